/* Measures when each line ran in the failing tests, and follows a wrong value back to where it first
 * appeared.
 *
 * A wrong value is one that the failure's message quotes and the test itself does not hold, so the program
 * must have made it. Each measure is a mean over the failing tests that run the line. */
#include <math.h>

#include "experiment/values/study.h"
#include "source/syntax/outline.h"

/* What one failing test did at one place. */
typedef struct {
    uint64_t first, last; /* clocks; 0 where it did not come */
    bool reads_quoted, reads_wrong;
    bool reads_ungiven;  /* a value that the test itself does not hold */
    bool is_novel;       /* no passing test had all these values here */
    uint32_t wrong_line; /* of a function's returns, the one that gave a wrong value */
    float after_wrong;   /* how many lines ran between this one and the first sight of a wrong value */
} Passage;

/* A number ends where a letter begins, as in "5px". */
static bool are_joined(char first, char second) {
    return (g_ascii_isdigit(first) && g_ascii_isdigit(second)) ||
           (g_ascii_isalpha(first) && g_ascii_isalpha(second));
}

static bool holds_word(const char *text, size_t length, const char *word) {
    size_t size = strlen(word);
    const char *end = text + length;
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), word, size)); at++) {
        bool joins_before = at > text && are_joined(at[-1], *word);
        bool joins_after = at + size < end && are_joined(word[size - 1], at[size]);
        if (!joins_before && !joins_after) {
            return true;
        }
    }
    return false;
}

/* A small number is in many a message by accident, and counts only as a result. */
static bool is_quoted(const Test *test, const SeenValue *value, bool is_result) {
    bool is_telling = strchr("sy", (int)value->kind)
                          ? strlen(value->text) > 1
                          : strchr("if", (int)value->kind) && (is_result || fabs(value->number) > 1);
    return is_telling && test->message && holds_word(test->message, strlen(test->message), value->text);
}

/* All that the test itself holds: its name, body, parameters and input. */
static char *given_text(const Study *self, unsigned bit) {
    enum { INPUT_READ = 1 << 16 };
    const Test *test = &self->spectrum->tests[self->plan->tests[bit]];
    uint32_t own = self->plan->test_watches[bit];
    GString *text = g_string_new(test->input ? "" : test->name);
    if (own != NO_INDEX) {
        const SyntaxNode *body = plan_code(self->plan, own)->body;
        g_string_append_len(g_string_append_c(text, '\n'), body->text, body->end - body->start);
    }
    for (uint32_t i = 0; i < test->parameter_count; i++) {
        g_string_append_printf(text, "\n%s", test->parameters[i].value);
    }
    const SourceText *input = sources_file(self->sources, test->input);
    for (uint32_t i = 0; input && i < input->line_count && text->len < INPUT_READ; i++) {
        g_string_append_printf(text, "\n%s", input->lines[i]);
    }
    return g_string_free(text, false);
}

static bool is_given(const char *given, const SeenValue *value) {
    return strchr("syif", (int)value->kind) &&
           (!*value->text || holds_word(given, strlen(given), value->text));
}

static bool same_values(const Visit *visit, const Visit *other) {
    bool same = visit->value_count == other->value_count;
    for (unsigned i = 0; same && i < visit->value_count; i++) {
        const SeenValue *a = &visit->values[i], *b = &other->values[i];
        same = a->kind == b->kind && g_str_equal(a->text, b->text) &&
               (a->number == b->number || isnan(a->number));
    }
    return same;
}

static bool is_novel(const Place *place, const Visit *visit) {
    for (guint i = 0; i < place->visits->len; i++) {
        const TestVisit *entry = &g_array_index(place->visits, TestVisit, i);
        if (entry->bit >= MOST_FAILING && same_values(visit, entry->visit)) {
            return false;
        }
    }
    return true;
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
    g_autofree char *given = given_text(self, bit);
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
        passage->is_novel = passage->is_novel || is_novel(place, visit);
        for (const SeenValue *value = visit->values; value < visit->values + visit->value_count; value++) {
            bool quoted = is_quoted(test, value, visit->event == EVENT_RETURN);
            bool is_foreign = (quoted || visit->event == EVENT_CALL) && !is_given(given, value);
            bool is_wrong = quoted && is_foreign;
            passage->reads_ungiven |= is_foreign;
            passage->wrong_line = is_wrong ? visit->line : passage->wrong_line;
            passage->reads_quoted |= quoted;
            passage->reads_wrong |= is_wrong;
            if (is_wrong && g_hash_table_add(wrong, (char *)value->text)) {
                note_origin(self, seen, visit, passages);
            }
        }
    }
    return passages;
}

/* A line is the only origin of a failure if it computes and returns the wrong value, in a function that got
 * its arguments straight from the test, calls nothing, and had values on its other lines that passing tests
 * had too. */
static bool is_only_origin(const Study *self, GHashTable *passages, const Place *place) {
    const Passage *call = g_hash_table_lookup(passages, study_place(self, EVENT_CALL, place->watch, 0));
    const Passage *result = g_hash_table_lookup(passages, study_place(self, EVENT_RETURN, place->watch, 0));
    if (!call || call->reads_ungiven || !result || result->wrong_line != place->line) {
        return false;
    }
    const SyntaxTree *tree = plan_code(self->plan, place->watch)->tree;
    const Watch *watch = plan_watch(self->plan, place->watch);
    for (const WatchedLine *line = watch->lines; line < watch->lines + watch->line_count; line++) {
        const Passage *passage =
            g_hash_table_lookup(passages, study_place(self, EVENT_LINE, place->watch, line->line));
        NodeRange nodes = syntax_line(tree, line->line);
        bool is_result = line->line == place->line, computes = false;
        for (const SyntaxNode *node = nodes.first; passage && node < nodes.end; node++) {
            computes |= node_has(node, TAG_BINARY | TAG_UNARY);
            if (node_has(node, TAG_CALL | TAG_ASSIGNMENT | TAG_ACCESS | TAG_INDEX)) {
                return false;
            }
        }
        if (passage && (is_result ? !computes : passage->is_novel)) {
            return false;
        }
    }
    return true;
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
    sums[MEASURE_NOVEL] += passage->is_novel;
    sums[MEASURE_ONLY_ORIGIN] += is_only_origin(self, passages, place);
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
