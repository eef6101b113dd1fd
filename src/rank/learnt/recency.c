#include "rank/learnt/recency.h"

#include "learn/order.h"

/* Seeded faults say nothing of history, so recency is not learnt. The newest lines gain in inverse proportion
 * to their share of all suspects, as if a quarter of all bugs were among them. */
void recency_weigh(const RankerFeatures *features, double *scores) {
    static const double recent_share = 0.25;
    static const double most_gain = 30;
    const Element *elements = features->analysis->evidence->spectrum->elements;
    int64_t newest = 0;
    for (uint32_t row = 0; row < features->count; row++) {
        newest = MAX(newest, elements[features->elements[row]].changed);
    }
    g_autofree float *ages = g_new(float, features->count);
    for (uint32_t row = 0; row < features->count; row++) {
        ages[row] = (float)(newest - elements[features->elements[row]].changed);
    }
    g_autofree uint32_t *order = order_ascending(ages, features->count);
    for (uint32_t i = features->count, as_new = i; i-- > 0;) {
        as_new = i + 1 < features->count && ages[order[i]] != ages[order[i + 1]] ? i + 1 : as_new;
        scores[features->elements[order[i]]] *= CLAMP(recent_share * features->count / as_new, 1, most_gain);
    }
}
