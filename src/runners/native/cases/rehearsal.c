/* Verdicts are found by name, so cases that share one are left unknown. */
#include "runners/native/cases/rehearsal.h"

#include <string.h>

Rehearsal *rehearsal_new(const char *verdict_line) {
    Rehearsal *self = g_rc_box_new(Rehearsal);
    *self = (Rehearsal){.verdict_line = verdict_line,
                        .names = g_ptr_array_new_with_free_func(g_free),
                        .outcomes = g_array_new(FALSE, FALSE, sizeof(InOrder))};
    g_mutex_init(&self->lock);
    return self;
}

static void clear(void *data) {
    Rehearsal *self = data;
    g_mutex_clear(&self->lock);
    g_ptr_array_unref(self->names);
    g_array_unref(self->outcomes);
}

void rehearsal_unref(Rehearsal *self) {
    g_rc_box_release_full(self, clear);
}

/* Maps each name to its worst InOrder. */
static GHashTable *read_verdicts(const Rehearsal *self, const GString *output) {
    GHashTable *verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) line = g_regex_new(self->verdict_line, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(line, output->str, (gssize)output->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch_named(match, "name");
        g_autofree char *verdict = g_match_info_fetch_named(match, "verdict");
        bool fails = strstr(verdict, "FAIL") || g_str_has_prefix(verdict, "not") ||
                     GPOINTER_TO_INT(g_hash_table_lookup(verdicts, name)) == IN_ORDER_FAILS;
        g_hash_table_insert(verdicts, name, GINT_TO_POINTER(fails ? IN_ORDER_FAILS : IN_ORDER_PASSES));
    }
    return verdicts;
}

void rehearsal_conclude(Rehearsal *self, const GString *output, bool failed) {
    g_autoptr(GHashTable) verdicts = read_verdicts(self, output);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned count = self->names->len, unfinished = count;
    bool blamed = false;
    for (unsigned i = 0; i < count; i++) {
        char *name = self->names->pdata[i];
        InOrder outcome = GPOINTER_TO_INT(g_hash_table_lookup(verdicts, name));
        blamed |= outcome == IN_ORDER_FAILS;
        unfinished = outcome == IN_ORDER_UNKNOWN ? MIN(unfinished, i) : unfinished;
        if (!g_hash_table_add(seen, name)) {
            g_hash_table_add(shared, name);
        }
    }
    /* A failure after the last verdict, such as a leak, may be that of any case. */
    bool verdicts_hold = blamed || unfinished < count;
    for (unsigned i = 0; i < count; i++) {
        const char *name = self->names->pdata[i];
        InOrder outcome = IN_ORDER_UNKNOWN;
        if (!failed) {
            outcome = IN_ORDER_PASSES;
        } else if (!blamed && unfinished > 0 && i == MIN(unfinished, count - 1)) {
            outcome = IN_ORDER_FAILS;
        } else if (verdicts_hold && !g_hash_table_contains(shared, name)) {
            outcome = GPOINTER_TO_INT(g_hash_table_lookup(verdicts, name));
        }
        g_array_append_val(self->outcomes, outcome);
    }
}
