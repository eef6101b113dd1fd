/* Features that only a collected run has: stack traces, hit counts and branch outcomes. */
#include <math.h>

#include "base/bits.h"
#include "rank/features/features.h"

enum { TESTS_READ = 2048, LINES_BEFORE_FRAME = 12 };

static void add_stack(RankerFeatures *self) {
    const Analysis *analysis = self->analysis;
    const Spectrum *spectrum = analysis->evidence->spectrum;
    const Position *positions = analysis->layout->positions;
    g_autofree float *routine_nearness = g_new0(float, analysis->layout->routine_count);
    float *on_stack = feature_add(self, "on_stack", 0);
    float *on_top = feature_add(self, "stack_top_share", 0);
    float *before_frame = feature_add(self, "before_frame", 0);
    float *routine = feature_add(self, "routine_on_stack", 0);
    float *traced = feature_add(self, "traced_share", 0);
    uint32_t count = MIN(analysis->columns->failing_count, TESTS_READ);
    g_autofree uint64_t *with_trace = g_new0(uint64_t, analysis->columns->failing_words);
    for (uint32_t i = 0; i < count; i++) {
        const Test *test = &spectrum->tests[analysis->columns->failing[i]];
        for (uint32_t depth = 0; depth < test->frame_count; depth++) {
            uint32_t element = test->frames[depth];
            float nearness = 1 / (1 + (float)depth);
            routine_nearness[positions[element].routine] =
                fmaxf(routine_nearness[positions[element].routine], nearness);
            bits_set(with_trace, i);
            for (int back = 0; element != NO_INDEX && back < LINES_BEFORE_FRAME;
                 element = positions[element].previous) {
                uint32_t row = self->rows[element];
                if (row != NO_INDEX && index_set_contains(test->elements, element)) {
                    float *column = back ? before_frame : on_stack;
                    column[row] = fmaxf(column[row], nearness / (float)MAX(back, 1));
                    on_top[row] += depth == 0 && back == 0;
                    back++;
                }
            }
        }
    }
    bool any = bits_count(with_trace, analysis->columns->failing_words) > 0;
    for (uint32_t row = 0; row < self->count; row++) {
        const uint64_t *column = columns_element(analysis->columns, self->elements[row]);
        float runs = fmaxf((float)bits_count(column, bits_words(count)), 1);
        routine[row] = routine_nearness[positions[self->elements[row]].routine];
        traced[row] = (float)bits_count_common(column, with_trace, bits_words(count)) / runs;
        on_top[row] /= runs;
        if (!any) {
            on_stack[row] = on_top[row] = before_frame[row] = routine[row] = traced[row] = NAN;
        }
    }
}

typedef struct {
    float count, sum, squares, most;
} Moments;

static void gather_hits(const RankerFeatures *self, Outcome outcome, Moments *moments) {
    const Spectrum *spectrum = self->analysis->evidence->spectrum;
    g_autoptr(GArray) tests = spectrum_tests_with(spectrum, outcome);
    g_autofree uint32_t *members = g_new(uint32_t, spectrum->element_count);
    float logarithms[UINT8_MAX + 1];
    for (int class = 0; class <= UINT8_MAX; class ++) {
        logarithms[class] = class <= 128 ? log2f((float)MAX(class, 1)) : 7 + (float)(class - 128) / 4;
    }
    for (guint i = 0; i < tests->len; i += tests->len / TESTS_READ + 1) {
        const Test *test = &spectrum->tests[g_array_index(tests, uint32_t, i)];
        size_t count = test->hits ? index_set_list(test->elements, members) : 0;
        for (size_t m = 0; m < count; m++) {
            Moments *line = &moments[members[m]];
            float hits = logarithms[test->hits[m]];
            *line = (Moments){line->count + 1, line->sum + hits, line->squares + hits * hits,
                              fmaxf(line->most, hits)};
        }
    }
}

static void add_hits(RankerFeatures *self) {
    uint32_t element_count = self->analysis->evidence->spectrum->element_count;
    g_autofree Moments *failing = g_new0(Moments, element_count);
    g_autofree Moments *passing = g_new0(Moments, element_count);
    gather_hits(self, OUTCOME_FAIL, failing);
    gather_hits(self, OUTCOME_PASS, passing);
    float *hits = feature_add(self, "hits", NAN);
    float *excess = feature_add(self, "hits_excess", NAN);
    float *passing_hits = feature_add(self, "passing_hits", NAN);
    bool counted = false;
    for (uint32_t row = 0; row < self->count; row++) {
        counted |= failing[self->elements[row]].most > 0;
    }
    for (uint32_t row = 0; counted && row < self->count; row++) {
        Moments f = failing[self->elements[row]];
        Moments p = passing[self->elements[row]];
        hits[row] = f.sum / f.count;
        passing_hits[row] = p.sum / p.count;
        excess[row] = (hits[row] - passing_hits[row]) /
                      sqrtf(fabsf(p.squares / p.count - passing_hits[row] * passing_hits[row]) + 0.5F);
    }
}

/* A decision that only ever goes one way, or that failing tests leave as no passing one does, is telling. */
static void add_branches(RankerFeatures *self) {
    const Spectrum *spectrum = self->analysis->evidence->spectrum;
    const Columns *columns = self->analysis->columns;
    float none = spectrum->branch_count ? 0 : NAN;
    float *branches = feature_add(self, "branches", none);
    float *untaken = feature_add(self, "branches_untaken", none);
    float *avoided = feature_add(self, "branch_avoided", none);
    for (uint32_t i = 0; i < spectrum->branch_count; i++) {
        uint32_t element = spectrum->branches[i].element;
        uint32_t row = self->rows[element];
        if (row == NO_INDEX) {
            continue;
        }
        const uint64_t *column = columns_branch(columns, i);
        size_t failed = bits_count(column, columns->failing_words);
        size_t passed = bits_count(column, columns->words) - failed;
        size_t reached = bits_count(columns_element(columns, element), columns->words);
        branches[row]++;
        untaken[row] += failed + passed == 0;
        avoided[row] = fmaxf(avoided[row], failed ? 0 : (float)passed / (float)MAX(reached, 1));
    }
}

void add_execution_features(RankerFeatures *self) {
    add_stack(self);
    add_hits(self);
    add_branches(self);
}
