/* A line's score is multiplied by q ^ -EXPONENT, where q is the share of the suspects that are at least as
 * new. So the newest lines gain much if they are few, and nothing if all were written together. The exponent
 * was fitted to real fixes by bench/learn_recency.py; docs/changes.md has the figures. */
#include "rank/learnt/recency.h"

#include <math.h>

#include "learn/order.h"
#include "rank/cause.h"

#define EXPONENT 0.57
#define LEAST_SHARE 0.003 /* too few of those bugs lay below it to learn from */

/* An edit made after a commit at which the tests already failed cannot be why they do. */
static int64_t last_time_of_interest(const Spectrum *spectrum) {
    g_autoptr(GPtrArray) causes = causes_read(spectrum);
    int64_t time = 0;
    for (guint i = 0; i < causes->len; i++) {
        time = MAX(time, ((Cause *)causes->pdata[i])->time);
    }
    return time ? time : INT64_MAX;
}

void recency_weigh(const RankerFeatures *features, double *scores) {
    const Spectrum *spectrum = features->analysis->evidence->spectrum;
    int64_t limit = last_time_of_interest(spectrum);
    int64_t newest = 0, oldest = INT64_MAX;
    for (uint32_t row = 0; row < features->count; row++) {
        int64_t changed = spectrum->elements[features->elements[row]].changed;
        newest = MAX(newest, changed);
        oldest = changed ? MIN(oldest, changed) : oldest;
    }
    g_autofree float *ages = g_new(float, features->count);
    for (uint32_t row = 0; row < features->count; row++) {
        int64_t changed = spectrum->elements[features->elements[row]].changed;
        ages[row] =
            (float)((double)newest - (double)(changed > limit || !changed ? MIN(oldest, newest) : changed));
    }
    g_autofree uint32_t *order = order_ascending(ages, features->count);
    uint32_t as_new = features->count;
    for (uint32_t i = features->count; i-- > 0;) {
        as_new = i + 1 < features->count && ages[order[i]] != ages[order[i + 1]] ? i + 1 : as_new;
        scores[features->elements[order[i]]] *=
            pow(fmax((double)as_new / features->count, LEAST_SHARE), -EXPONENT);
    }
}
