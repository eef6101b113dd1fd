#include "rank/learnt/views.h"

#include <math.h>

#include "base/bits.h"
#include "learn/order.h"

/* A line that one failing test in 40 misses keeps half of its standing. */
static double coverage(double met, double all) {
    return met < all / 2 ? 0 : pow(met / all, 30);
}

static void posterior(const Causes *causes, const Fault *fault, float *beliefs) {
    /* Failures are never as independent as the model has them, so a fault's weight of evidence is capped. */
    static const double most_nats = 100;
    double best = fault->gains[fault->cause];
    double scale = fmin(1, most_nats / best);
    double total = 0;
    for (guint i = 0; i < causes->causes->len; i++) {
        total += beliefs[i] =
            (float)causes_at(causes, i)->prior * expf((float)fmin(scale * (fault->gains[i] - best), 20));
    }
    for (guint i = 0; i < causes->causes->len; i++) {
        beliefs[i] /= (float)total;
    }
}

/* Turns merits into beliefs that fall, by a power law, with the reading that their order would take. */
static void believe_in_order(const Causes *causes, float *merits) {
    static const double tail = 0.3;
    uint32_t count = causes->causes->len;
    g_autofree uint32_t *order = order_descending(merits, count);
    double read = 2;
    for (uint32_t start = 0, end = 0; start < count && merits[order[start]] > 0; start = end) {
        double size = 0;
        for (; end < count && merits[order[end]] == merits[order[start]]; end++) {
            size += cause_size(causes_at(causes, order[end]));
        }
        double mass = pow(read, -tail) - pow(read + size, -tail);
        for (uint32_t i = start; i < end; i++) {
            merits[order[i]] = (float)(mass * cause_size(causes_at(causes, order[i])) / size);
        }
        read += size;
    }
}

static void gain(const Causes *causes, const Fault *fault, float *beliefs) {
    for (guint i = 0; i < causes->causes->len; i++) {
        beliefs[i] = fault->gains[i];
    }
    believe_in_order(causes, beliefs);
}

static void cover(const Causes *causes, const Fault *fault, float *beliefs) {
    double size = (double)bits_count(fault->tests, causes->words);
    for (guint i = 0; size > 0 && i < causes->causes->len; i++) {
        double met = (double)bits_count_common(fault->tests, causes_bits(causes, i), causes->words);
        beliefs[i] = (float)(coverage(met, size) / (causes_at(causes, i)->passed + size));
    }
    believe_in_order(causes, beliefs);
}

static void single(const Causes *causes, const Fault *fault G_GNUC_UNUSED, float *beliefs) {
    for (guint i = 0; i < causes->causes->len; i++) {
        const LikelyCause *cause = causes_at(causes, i);
        beliefs[i] = (float)(coverage(cause->failed, causes->failing_count) / (cause->passed + 1));
    }
    believe_in_order(causes, beliefs);
}

/* Three imagined passes keep a line that few tests run from the top. */
static void rate(const Causes *causes, const Fault *fault G_GNUC_UNUSED, float *beliefs) {
    for (guint i = 0; i < causes->causes->len; i++) {
        const LikelyCause *cause = causes_at(causes, i);
        beliefs[i] = (float)(cause->failed / (cause->failed + cause->passed + 3));
    }
    believe_in_order(causes, beliefs);
}

static const struct {
    const char *name;
    float weight;
    void (*believe)(const Causes *causes, const Fault *fault, float *beliefs);
} views[VIEW_COUNT] = {
    [VIEW_POSTERIOR] = {"view_posterior", 0.3F, posterior},
    [VIEW_GAIN] = {"view_gain", 1, gain},
    [VIEW_COVER] = {"view_cover", 0.3F, cover},
    [VIEW_SINGLE] = {"view_single", 1, single},
    [VIEW_RATE] = {"view_rate", 2, rate},
};

const char *view_name(View view) {
    return views[view].name;
}

float view_weight(View view) {
    return views[view].weight;
}

void view_add(View view, const Causes *causes, const Fault *fault, float weight, float *by_element) {
    g_autofree float *beliefs = g_new0(float, causes->causes->len);
    views[view].believe(causes, fault, beliefs);
    for (guint i = 0; i < causes->causes->len; i++) {
        beliefs[i] *= weight / (float)cause_size(causes_at(causes, i));
    }
    for (uint32_t element = 0; element < causes->element_count; element++) {
        by_element[element] += causes->own[element] == NO_INDEX ? 0 : beliefs[causes->own[element]];
    }
    for (guint i = 0; i < causes->exits->len; i++) {
        const Exit *exit = &g_array_index(causes->exits, Exit, i);
        by_element[exit->element] += (float)EXIT_WEIGHT * beliefs[exit->cause];
    }
}
