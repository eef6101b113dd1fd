/* Features from the experiment on values, and from the literals that a failure's message repeats. */
#include <math.h>

#include "rank/features/features.h"
#include "rank/features/test_bodies.h"
#include "source/syntax/outline.h"

enum { FAILURES_READ = 8, SHORTEST_PIECE = 3 };

static void add_measures(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    float *columns[LINE_MEASURES];
    for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
        columns[measure] = feature_add(self, measure_names[measure], NAN);
    }
    float *behind = feature_add(self, "odd_behind", NAN), most = 0;
    for (uint32_t row = 0; evidence->observations && row < self->count; row++) {
        float measures[LINE_MEASURES];
        observations_measure(evidence->observations, &evidence->spectrum->elements[self->elements[row]],
                             measures);
        for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
            columns[measure][row] = measures[measure];
        }
        most = fmaxf(most, measures[MEASURE_ODD]);
    }
    for (uint32_t row = 0; most > 0 && row < self->count; row++) {
        behind[row] = most - columns[MEASURE_ODD][row];
    }
}

/* What a failing test says: what went wrong, and what the test asked for. */
typedef struct {
    const char *message;
    const SyntaxNode *body;
} TestText;

/* The longest piece of the literal, between escapes and placeholders, that the message holds; and the longest
 * that the test does not hold too, which the program must have put there. */
static void match_literal(const SyntaxNode *literal, const TestText *test, float *quoted, float *wrong) {
    g_autofree char *text = node_text(literal);
    char *rest = text + strcspn(text, "\"'`");
    for (char *piece; (piece = strsep(&rest, "\"'`\\%{}\n"));) {
        piece += piece > text && strchr("\\%", literal->text[piece - text - 1]) && *piece;
        size_t length = strlen(g_strstrip(piece));
        if (length >= SHORTEST_PIECE && strstr(test->message, piece)) {
            bool is_given =
                test->body && memmem(test->body->text, test->body->end - test->body->start, piece, length);
            *quoted = fmaxf(*quoted, (float)length);
            *wrong = fmaxf(*wrong, is_given ? 0 : (float)length);
        }
    }
}

static void add_literals(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    const Columns *columns = self->analysis->columns;
    const float *tokens = feature_column(self, "tokens"), *strings = feature_column(self, "strings");
    float *quoted = feature_add(self, "literal_quoted", NAN),
          *wrong = feature_add(self, "literal_wrong", NAN);
    for (size_t i = 0; self->with_source && i < MIN(columns->failing_count, FAILURES_READ); i++) {
        const Test *test = &evidence->spectrum->tests[columns->failing[i]];
        TestText text = {test->message, test_body(test, evidence->sources, NULL)};
        for (uint32_t row = 0; text.message && row < self->count; row++) {
            const Element *element = &evidence->spectrum->elements[self->elements[row]];
            if (isnan(tokens[row]) || !strings[row] ||
                !index_set_contains(test->elements, self->elements[row])) {
                continue;
            }
            quoted[row] = fmaxf(quoted[row], 0);
            wrong[row] = fmaxf(wrong[row], 0);
            NodeRange nodes = syntax_line(sources_tree(evidence->sources, element->file), element->line);
            for (const SyntaxNode *node = nodes.first; node < nodes.end; node++) {
                if (node_has(node, TAG_STRING)) {
                    match_literal(node, &text, &quoted[row], &wrong[row]);
                }
            }
        }
    }
}

void add_observed_features(RankerFeatures *self) {
    add_literals(self);
    add_measures(self);
}
