/* Faults are added greedily, and each is then chosen again given the others. A passing test only adds
 * log(1 - rate) for each fault that it meets, so all the work is on the failing tests' bits. */
#include "rank/learnt/inference.h"

#include <math.h>
#include <string.h>

#include "base/bits.h"

enum { MAX_LEVELS = 16, SWEEPS = 2, RATE_STEPS = 6, NEWTON_STEPS = 5 };

/* A doubtful fault is kept, since it only adds suspects, and the diagnosis merges it with its like. */
#define LEAST_LOG_ODDS (-3)

/* The share of failures that no cause need explain. */
#define UNEXPLAINED 0.01

typedef struct {
    const Causes *causes;
    Inference *result;
    size_t words, tests;
    double leak; /* the chance of failing with no cause */
} Search;

/* The failing tests, grouped by the odds that they would have passed but for the fault being chosen. */
typedef struct {
    uint32_t count;
    double odds[MAX_LEVELS];
    uint64_t *members;
    uint8_t *of_test;
} Levels;

/* Half a passing test keeps a rate below certainty. */
static double passed_of(const Search *search, uint32_t cause) {
    return causes_at(search->causes, cause)->passed + 0.5;
}

/* Each failing test's chance of passing under all faults but `left_out`. */
static double *survival_without(const Search *search, uint32_t left_out) {
    double *survival = g_new(double, search->tests);
    for (size_t test = 0; test < search->tests; test++) {
        survival[test] = 1 - search->leak;
    }
    for (uint32_t k = 0; k < search->result->count; k++) {
        const Fault *fault = &search->result->faults[k];
        for (size_t i = 0; k != left_out && i < search->words; i++) {
            for (uint64_t word = causes_bits(search->causes, fault->cause)[i]; word; word &= word - 1) {
                survival[64 * i + __builtin_ctzll(word)] *= 1 - fault->failure_rate;
            }
        }
    }
    return survival;
}

static Levels levels_without(const Search *search, uint32_t left_out) {
    static const double lowest_band = -4;
    g_autofree double *survival = survival_without(search, left_out);
    double step = (-log(search->leak) - lowest_band) / MAX_LEVELS;
    Levels levels = {.members = g_new0(uint64_t, MAX_LEVELS * search->words), g_malloc(search->tests)};
    uint32_t slots[MAX_LEVELS] = {0};
    double sizes[MAX_LEVELS] = {0};
    for (size_t test = 0; test < search->tests; test++) {
        float log_odds = logf((float)(survival[test] / (1 - survival[test])) + 1e-4F);
        int band = (int)CLAMP((log_odds - lowest_band) / step, 0, MAX_LEVELS - 1);
        slots[band] = slots[band] ? slots[band] : ++levels.count;
        uint32_t level = slots[band] - 1;
        bits_set(levels.members + level * search->words, test);
        levels.of_test[test] = (uint8_t)level;
        levels.odds[level] += log_odds;
        sizes[level]++;
    }
    for (uint32_t level = 0; level < levels.count; level++) {
        levels.odds[level] = exp(levels.odds[level] / sizes[level]);
    }
    return levels;
}

/* Of many failing tests most causes meet few, which are quicker to look up than to count as bits. */
static void count_by_level(const Search *search, const Levels *levels, uint32_t cause, size_t *counts) {
    const uint64_t *tests = causes_bits(search->causes, cause);
    bool few = 4 * (size_t)causes_at(search->causes, cause)->failed < levels->count * search->words;
    for (uint32_t level = 0; level < levels->count; level++) {
        counts[level] =
            few ? 0 : bits_count_common(tests, levels->members + level * search->words, search->words);
    }
    for (size_t i = 0; few && i < search->words; i++) {
        for (uint64_t word = tests[i]; word; word &= word - 1) {
            counts[levels->of_test[64 * i + __builtin_ctzll(word)]]++;
        }
    }
}

/* Maximises sum(n log(1 + rate odds)) + passed log(1 - rate), which is concave in the rate. */
static double best_gain(const Search *search, const Levels *levels, uint32_t cause, double *best_rate) {
    double counts[MAX_LEVELS];
    double odds[MAX_LEVELS];
    uint32_t used = 0;
    double failed = 0;
    double slope_at_zero = 0;
    double passed = passed_of(search, cause);
    size_t by_level[MAX_LEVELS];
    count_by_level(search, levels, cause, by_level);
    for (uint32_t level = 0; level < levels->count; level++) {
        counts[used] = (double)by_level[level];
        odds[used] = levels->odds[level];
        failed += counts[used];
        slope_at_zero += counts[used] * odds[used];
        used += counts[used] > 0;
    }
    *best_rate = 0;
    if (slope_at_zero <= passed) {
        return 0;
    }
    /* At the best rate, the failures due to the cause and the passes stand as rate to 1 - rate. */
    double rate = failed / (failed + passed);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double due = 0;
        double due_slope = 0;
        for (uint32_t i = 0; i < used; i++) {
            double inverse = 1 / (1 + rate * odds[i]);
            due += counts[i] * rate * odds[i] * inverse;
            due_slope += counts[i] * odds[i] * inverse * inverse;
        }
        double excess = due * (1 - rate) - passed * rate;
        double slope = due_slope * (1 - rate) - due - passed;
        rate = slope < 0 ? fmax(rate - excess / slope, rate / 16) : rate;
    }
    double gain = passed * log1p(-rate);
    for (uint32_t i = 0; i < used; i++) {
        gain += counts[i] * logf((float)(1 + rate * odds[i]));
    }
    *best_rate = rate;
    return fmax(gain, 0);
}

/* Chooses fault `k`, which may be a new one, given the others. Returns false, and drops it, where no cause
 * earns its place. */
static bool choose(Search *search, uint32_t k) {
    Inference *result = search->result;
    uint32_t cause_count = search->causes->causes->len;
    Levels levels = levels_without(search, k);
    if (k == result->count) {
        result->faults[result->count++] = (Fault){.gains = g_new(float, cause_count)};
    }
    Fault *fault = &result->faults[k];
    double best = result->count == 1 ? -INFINITY : LEAST_LOG_ODDS;
    bool found = false;
    for (uint32_t cause = 0; cause < cause_count; cause++) {
        double rate = 0;
        double gain = best_gain(search, &levels, cause, &rate);
        fault->gains[cause] = (float)gain;
        if (gain > MAX(best, 0) && gain + log(causes_at(search->causes, cause)->prior) > best) {
            best = gain + log(causes_at(search->causes, cause)->prior);
            fault->cause = cause;
            fault->failure_rate = rate;
            found = true;
        }
    }
    g_free(levels.members);
    g_free(levels.of_test);
    if (!found) {
        g_free(fault->gains);
        memmove(fault, fault + 1, (--result->count - k) * sizeof *fault);
    }
    return found;
}

/* Expectation maximisation on all the rates at once, which choosing one at a time would take long to reach.
 */
static void settle_rates(Search *search) {
    for (int step = 0; step < RATE_STEPS; step++) {
        g_autofree double *survival = survival_without(search, NO_INDEX);
        for (uint32_t k = 0; k < search->result->count; k++) {
            Fault *fault = &search->result->faults[k];
            double met = passed_of(search, fault->cause);
            double fired = 0;
            for (size_t i = 0; i < search->words; i++) {
                for (uint64_t word = causes_bits(search->causes, fault->cause)[i]; word; word &= word - 1) {
                    fired += fault->failure_rate / (1 - survival[64 * i + __builtin_ctzll(word)]);
                    met++;
                }
            }
            fault->failure_rate = fired / met;
            fault->failures = fired;
        }
    }
}

static void assign_tests(const Search *search) {
    Inference *result = search->result;
    for (uint32_t k = 0; k < result->count; k++) {
        result->faults[k].tests = g_new0(uint64_t, search->words);
    }
    for (size_t test = 0; test < search->tests; test++) {
        Fault *likeliest = NULL;
        for (Fault *fault = result->faults; fault < result->faults + result->count; fault++) {
            if (bits_test(causes_bits(search->causes, fault->cause), test) &&
                (!likeliest || fault->failure_rate > likeliest->failure_rate)) {
                likeliest = fault;
            }
        }
        if (likeliest) {
            bits_set(likeliest->tests, test);
        }
    }
}

Inference *inference_new(const Causes *causes) {
    size_t tests = causes->failing_count;
    double most_passed = 0;
    for (guint i = 0; i < causes->causes->len; i++) {
        most_passed = fmax(most_passed, causes_at(causes, i)->passed);
    }
    Search search = {causes, g_new0(Inference, 1), causes->words, tests};
    search.leak = UNEXPLAINED * (double)tests / ((double)tests + most_passed + 1);
    Inference *self = search.result;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        while (self->count < INFERENCE_MAX_FAULTS && choose(&search, self->count)) {
            settle_rates(&search);
        }
        for (uint32_t k = 0; k < self->count;) {
            k += choose(&search, k);
        }
        settle_rates(&search);
    }
    assign_tests(&search);
    return self;
}

void inference_free(Inference *self) {
    for (uint32_t k = 0; k < self->count; k++) {
        g_free(self->faults[k].gains);
        g_free(self->faults[k].tests);
    }
    g_free(self);
}
