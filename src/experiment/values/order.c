/* Measures when each line ran in the failing tests, and follows a wrong value back to where it first
 * appeared.
 *
 * A wrong value is one that the failure's message quotes and the test itself does not hold, so the program
 * must have made it. Each measure is a mean over the failing tests that run the line. */
#include <math.h>

#include "experiment/values/study.h"

/* What one failing test did at one place. */
typedef struct {
    uint64_t first, last; /* clocks; 0 where it did not come */
    bool reads_quoted, reads_wrong;
    float after_wrong; /* how many lines ran between this one and the first sight of a wrong value */
} Passage;

static bool holds_word(const char *text, size_t length, const char *word) {
    size_t size = strlen(word);
    const char *end = text + length;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), word, size)); at++) {
        bool joins_before = at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(*word);
        bool joins_after = at + size < end && g_ascii_isalnum(at[size]) && g_ascii_isalnum(word[size - 1]);
        if (!joins_before && !joins_after) {
            return true;
        }
    }
    return false;
}

static bool is_quoted(const Test *test, const SeenValue *value) {
    bool is_telling = strchr("sy", (int)value->kind)
                          ? strlen(value->text) > 1
                          : strchr("if", (int)value->kind) && fabs(value->number) > 1;
    return is_telling && test->message && holds_word(test->message, strlen(test->message), value->text);
}

static bool is_given(const Test *test, const SyntaxNode *body, const SeenValue *value) {
    bool given = (body && holds_word(body->text, body->end - body->start, value->text)) ||
                 strstr(test->name, value->text);
    for (uint32_t i = 0; !given && i < test->parameter_count; i++) {
        given = strstr(test->parameters[i].value, value->text);
    }
    return given;
}

/* The lines that ran just before a value is first seen are those that may have made it. */
static void note_origin(const Study *self, const Visits *seen, const Visit *sight, GHashTable *passages) {
    enum { LINES_BACK = 12 };
    unsigned distance = 0;
    for (const Visit *visit = sight; visit-- > seen->visits && distance < LINES_BACK;) {
        Passage *passage =
            visit->event == EVENT_LINE
                ? g_hash_table_lookup(passages, study_place(self, EVENT_LINE, visit->watch, visit->line))
                : NULL;
        if (passage) {
            passage->after_wrong = fminf(passage->after_wrong, (float)distance++);
        }
    }
}

/* Returns a table from Place to Passage. */
static GHashTable *follow_test(const Study *self, unsigned bit) {
    const Test *test = &self->spectrum->tests[self->plan->tests[bit]];
    uint32_t own = self->plan->test_watches[bit];
    const SyntaxNode *body = own == NO_INDEX ? NULL : plan_code(self->plan, own)->body;
    const Visits *seen = self->visits[bit];
    GHashTable *passages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) wrong = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Visit *visit = seen->visits; visit < seen->visits + seen->count; visit++) {
        Place *place = study_place(self, visit->event, visit->watch, visit->line);
        Passage *passage = g_hash_table_lookup(passages, place);
        if (!place) {
            continue;
        }
        if (!passage) {
            passage = g_memdup2(&(Passage){visit->clock, .after_wrong = INFINITY}, sizeof(Passage));
            g_hash_table_insert(passages, place, passage);
        }
        passage->last = visit->clock;
        for (const SeenValue *value = visit->values; value < visit->values + visit->value_count; value++) {
            bool quoted = is_quoted(test, value), is_wrong = quoted && !is_given(test, body, value);
            passage->reads_quoted |= quoted;
            passage->reads_wrong |= is_wrong;
            if (is_wrong && g_hash_table_add(wrong, (char *)value->text)) {
                note_origin(self, seen, visit, passages);
            }
        }
    }
    return passages;
}

static void measure_passage(const Study *self, unsigned bit, GHashTable *passages, Place *place,
                            float *sums) {
    const Passage *passage = g_hash_table_lookup(passages, place);
    unsigned ended_later = 0, began_later = 0;
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, passages); g_hash_table_iter_next(&each, &key, &value);) {
        bool is_line = ((Place *)key)->event == EVENT_LINE;
        ended_later += is_line && ((Passage *)value)->last > passage->last;
        began_later += is_line && ((Passage *)value)->first > passage->first;
    }
    const Passage *call = g_hash_table_lookup(passages, study_place(self, EVENT_CALL, place->watch, 0));
    const Passage *result = g_hash_table_lookup(passages, study_place(self, EVENT_RETURN, place->watch, 0));
    Steps steps = self->steps[bit];
    sums[MEASURE_LINES_AFTER] += log1pf((float)ended_later);
    sums[MEASURE_NEW_LINES_AFTER] += log1pf((float)began_later);
    sums[MEASURE_IN_LAST_STEP] += passage->last > steps.last_step;
    sums[MEASURE_NEW_IN_LAST_STEP] += passage->first > steps.last_step;
    sums[MEASURE_AFTER_CHECKS] += passage->last > steps.after_check;
    sums[MEASURE_NEW_AFTER_CHECKS] += passage->first > steps.after_check;
    sums[MEASURE_READS_QUOTED] += passage->reads_quoted;
    sums[MEASURE_READS_WRONG] += passage->reads_wrong;
    sums[MEASURE_MAKES_WRONG] += 1 / (1 + passage->after_wrong);
    sums[MEASURE_RETURNS_WRONG] += result && result->reads_wrong && !(call && call->reads_wrong);
}

void study_measure_order(Study *self) {
    GHashTable *passages[MOST_FAILING] = {0};
    for (unsigned bit = 0; bit < MOST_FAILING; bit++) {
        passages[bit] = self->visits[bit] ? follow_test(self, bit) : NULL;
    }
    for (guint p = 0; p < self->places->len; p++) {
        Place *place = self->places->pdata[p];
        float sums[LINE_MEASURES] = {0};
        unsigned count = 0;
        for (unsigned bit = 0; place->event == EVENT_LINE && bit < MOST_FAILING; bit++) {
            if (place->reached & MASK_OF(bit)) {
                measure_passage(self, bit, passages[bit], place, sums);
                count++;
            }
        }
        for (LineMeasure measure = MEASURE_LINES_AFTER; count && measure <= MEASURE_RETURNS_WRONG;
             measure++) {
            place->measures[measure] = sums[measure] / (float)count;
        }
    }
    for (unsigned bit = 0; bit < MOST_FAILING; bit++) {
        g_clear_pointer(&passages[bit], g_hash_table_unref);
    }
}
