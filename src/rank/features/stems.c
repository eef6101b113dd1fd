#include "rank/features/stems.h"

#include <stdbool.h>
#include <string.h>

#include "base/strings.h"

enum { STEM_LENGTH = 5, BITS_PER_LETTER = 5, MAX_WORDS = 128 };

static bool contains(const GArray *stems, Stem stem) {
    for (guint i = 0; i < stems->len; i++) {
        if (g_array_index(stems, Stem, i) == stem) {
            return true;
        }
    }
    return false;
}

static void add_word(GArray *stems, const char *word, size_t length) {
    static const char *const empty_words[] = {"test", "case", "spec", "shoul", "get",
                                              "is",   "to",   "of",   "the",   NULL};
    char stem[STEM_LENGTH + 1] = {0};
    length -= length > 3 && g_ascii_tolower(word[length - 1]) == 's';
    Stem packed = 0;
    for (size_t i = 0; i < MIN(length, STEM_LENGTH); i++) {
        stem[i] = g_ascii_tolower(word[i]);
        packed = packed << BITS_PER_LETTER | ((Stem)stem[i] & ((1 << BITS_PER_LETTER) - 1));
    }
    if (length > 1 && !g_strv_contains(empty_words, stem) && !contains(stems, packed)) {
        g_array_append_val(stems, packed);
    }
}

GArray *stems_of(const char *text, gssize length) {
    GArray *stems = g_array_new(false, false, sizeof(Stem));
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    for (size_t word = 0; stems->len < MAX_WORDS && (text = identifier_word(text + word, end, &word));) {
        add_word(stems, text, word);
    }
    return stems;
}

guint stems_common(const GArray *a, const GArray *b) {
    guint common = 0;
    for (guint i = 0; i < a->len; i++) {
        common += contains(b, g_array_index(a, Stem, i));
    }
    return common;
}
