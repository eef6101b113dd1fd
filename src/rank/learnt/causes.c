#include "rank/learnt/causes.h"

#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "base/random.h"

typedef struct {
    Causes *causes;
    const Columns *columns;
    GHashTable *by_hash; /* 64 bits of hash stand for the cause itself */
} Builder;

static uint32_t intern(Builder *builder, const uint64_t *column, double passed) {
    Causes *self = builder->causes;
    uint32_t failed = (uint32_t)bits_count(column, self->words);
    if (failed == 0) {
        return NO_INDEX;
    }
    uint64_t hash = (uint64_t)llround(passed * 1024);
    for (size_t i = 0; i < self->words; i++) {
        hash = random_mix(hash + 1) ^ column[i];
    }
    void *key = GSIZE_TO_POINTER(random_mix(hash));
    uint32_t cause = GPOINTER_TO_UINT(g_hash_table_lookup(builder->by_hash, key)) - 1;
    if (cause == NO_INDEX) {
        cause = self->causes->len;
        g_array_append_val(self->causes, ((LikelyCause){.passed = passed, .failed = failed}));
        g_array_append_vals(self->bits, column, (guint)self->words);
        g_hash_table_insert(builder->by_hash, key, GUINT_TO_POINTER(cause + 1));
    }
    return cause;
}

static double count_passed(const Columns *columns, const uint64_t *column) {
    return columns->passing_weight *
           (double)bits_count(column + columns->failing_words, columns->words - columns->failing_words);
}

static void add_exit(Causes *self, uint32_t element, uint32_t cause) {
    if (cause != NO_INDEX && cause != self->own[element]) {
        g_array_append_val(self->exits, ((Exit){element, cause}));
        causes_at(self, cause)->exits++;
    }
}

/* A decision is left into each arm that it controls, or past it. */
static void add_inferred_exits(Builder *builder, const Layout *layout, uint32_t element_count) {
    const Columns *columns = builder->columns;
    g_autofree uint64_t *past = g_new(uint64_t, columns->words);
    for (uint32_t arm = 0; arm < element_count; arm++) {
        const Position *position = &layout->positions[arm];
        if (!position->opens_arm) {
            continue;
        }
        const uint64_t *decision = columns_element(columns, position->controller);
        for (size_t i = 0; i < columns->words; i++) {
            past[i] = decision[i] & ~columns_element(columns, arm)[i];
        }
        add_exit(builder->causes, position->controller, builder->causes->own[arm]);
        add_exit(builder->causes, position->controller, intern(builder, past, count_passed(columns, past)));
    }
}

/* A cause whose lines only report the failure fits it perfectly and explains nothing, and so does the
 * decision that leads there. It is weighed as if all the passing tests met it too. */
static void excuse_reporters(Causes *self, const bool *reporters, double passed) {
    g_autofree uint32_t *counts = g_new0(uint32_t, self->causes->len);
    for (uint32_t i = 0; i < self->element_count; i++) {
        if (reporters[i] && self->own[i] != NO_INDEX &&
            ++counts[self->own[i]] == causes_at(self, self->own[i])->lines) {
            causes_at(self, self->own[i])->passed = passed;
        }
    }
}

Causes *causes_new(const Spectrum *spectrum, const Tally *tallies, const Columns *columns,
                   const Layout *layout, const bool *reporters) {
    Causes *self = g_new(Causes, 1);
    *self = (Causes){
        .causes = g_array_new(false, false, sizeof(LikelyCause)),
        .bits = g_array_new(false, false, sizeof(uint64_t)),
        .words = columns->failing_words,
        .failing_count = columns->failing_count,
        .element_count = spectrum->element_count,
        .own = g_new(uint32_t, spectrum->element_count),
        .exits = g_array_new(false, false, sizeof(Exit)),
    };
    g_autoptr(GHashTable) by_hash = g_hash_table_new(NULL, NULL);
    Builder builder = {self, columns, by_hash};
    double failing_share = (double)columns->failing_count / spectrum->failed_count;
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        self->own[i] = intern(&builder, columns_element(columns, i), failing_share * tallies[i].passed);
        if (self->own[i] != NO_INDEX) {
            causes_at(self, self->own[i])->lines++;
        }
    }
    add_inferred_exits(&builder, layout, spectrum->element_count);
    for (uint32_t i = 0; i < spectrum->branch_count; i++) {
        const uint64_t *column = columns_branch(columns, i);
        add_exit(self, spectrum->branches[i].element,
                 intern(&builder, column, count_passed(columns, column)));
    }

    /* Long stretches that the same tests run are duller than their length suggests. */
    static const double size_power = 0.7;
    double total = 0;
    for (guint i = 0; i < self->causes->len; i++) {
        LikelyCause *cause = causes_at(self, i);
        total += cause->prior = pow(cause_size(cause), size_power);
    }
    for (guint i = 0; i < self->causes->len; i++) {
        causes_at(self, i)->prior /= total;
    }
    if (reporters) {
        excuse_reporters(self, reporters, failing_share * (spectrum->test_count - spectrum->failed_count));
    }
    return self;
}

void causes_free(Causes *self) {
    g_array_unref(self->causes);
    g_array_unref(self->bits);
    g_array_unref(self->exits);
    g_free(self->own);
    g_free(self);
}
