/* Transposes the tests' sets of elements into each element's set of tests. */
#include "spectrum/columns.h"

#include <string.h>

#include "base/bits.h"
#include "base/random.h"

enum { MAX_FAILING = 8192, MAX_PASSING = 16384, MIN_SAMPLE = 512 };
static const size_t max_bits = (size_t)1 << 31;

static GArray *sample(const Spectrum *spectrum, Outcome outcome, size_t limit) {
    GArray *tests = spectrum_tests_with(spectrum, outcome);
    Random random = random_seeded(1, outcome);
    random_shuffle(&random, (uint32_t *)tests->data, tests->len);
    return g_array_set_size(tests, (guint)MIN(tests->len, limit));
}

/* Fills one word of every column from up to 64 rows. */
static void transpose_word(const IndexSet *const *rows, size_t row_count, size_t column_count, uint64_t *word,
                           size_t stride) {
    size_t width = bits_words(column_count);
    g_autofree uint64_t *dense = g_new0(uint64_t, 64 * width);
    for (size_t row = 0; row < row_count; row++) {
        index_set_mark(rows[row], dense + row * width);
    }
    for (size_t across = 0; across < width; across++) {
        uint64_t square[64];
        for (size_t row = 0; row < 64; row++) {
            square[row] = dense[row * width + across];
        }
        bits_transpose(square);
        for (size_t column = across * 64; column < MIN(column_count, across * 64 + 64); column++) {
            word[column * stride] = square[column % 64];
        }
    }
}

Columns *columns_new(const Spectrum *spectrum) {
    size_t affordable =
        MAX(max_bits / 2 / MAX(spectrum->element_count + spectrum->branch_count, 1), MIN_SAMPLE);
    GArray *failing = sample(spectrum, OUTCOME_FAIL, MIN(affordable, MAX_FAILING));
    GArray *passing = sample(spectrum, OUTCOME_PASS, MIN(affordable, MAX_PASSING));
    double failing_share = (double)failing->len / MAX(spectrum->failed_count, 1);
    double all_passing = spectrum->test_count - spectrum->failed_count;
    Columns *self = g_new(Columns, 1);
    *self = (Columns){
        .failing_count = failing->len,
        .passing = passing,
        .passing_weight = failing_share * all_passing / MAX(passing->len, 1),
        .failing_words = bits_words(failing->len),
        .words = bits_words(failing->len) + bits_words(passing->len),
    };
    self->elements = g_new(uint64_t, spectrum->element_count * self->words);
    self->branches = g_new(uint64_t, spectrum->branch_count * self->words);

#pragma omp parallel for schedule(static) if (spectrum->element_count * self->words > 200000)
    for (size_t word = 0; word < self->words; word++) {
        const GArray *tests = word < self->failing_words ? failing : passing;
        size_t first = 64 * (word < self->failing_words ? word : word - self->failing_words);
        size_t count = MIN(tests->len - first, 64);
        const IndexSet *elements[64];
        const IndexSet *branches[64];
        for (size_t row = 0; row < count; row++) {
            const Test *test = &spectrum->tests[g_array_index(tests, uint32_t, first + row)];
            elements[row] = test->elements;
            branches[row] = test->branches;
        }
        if (spectrum->element_count) {
            transpose_word(elements, count, spectrum->element_count, self->elements + word, self->words);
        }
        if (spectrum->branch_count) {
            transpose_word(branches, count, spectrum->branch_count, self->branches + word, self->words);
        }
    }
    self->failing = (uint32_t *)g_array_free(failing, false);
    return self;
}

void columns_free(Columns *self) {
    g_free(self->failing);
    g_array_unref(self->passing);
    g_free(self->elements);
    g_free(self->branches);
    g_free(self);
}
