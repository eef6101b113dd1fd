/* The expressions are kept by the address of their source. */
#include "runners/native/cases/pattern.h"

const GRegex *pattern_compiled(const char *source) {
    static GMutex lock;
    static GHashTable *compiled;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    compiled = compiled ? compiled : g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(compiled, source);
    if (!regex) {
        regex = g_regex_new(source, G_REGEX_RAW, 0, NULL);
        g_assert(regex);
        g_hash_table_insert(compiled, (char *)source, regex);
    }
    return regex;
}

bool pattern_matches(const char *source, const char *text) {
    return g_regex_match(pattern_compiled(source), text, 0, NULL);
}

char *pattern_find(const char *source, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern_compiled(source), text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *pattern_replace(const char *source, const char *text, const char *replacement) {
    char *replaced = g_regex_replace(pattern_compiled(source), text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(text);
}
