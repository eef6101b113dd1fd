/* Features from the inferred faults: how well a line, or a way out of it, could stand in for one of them. */
#include <math.h>

#include "base/bits.h"
#include "base/knob.h"
#include "localize/auto/features.h"
#include "localize/rubar.h"

/* Adds to each cause the probability that it is this fault. Failures are never as independent as the model
 * has them, so the likelihood is flattened until the fault is worth at most `worth` nats. */
static void add_posterior(const Causes *causes, const Fault *fault, double worth, double weight,
                          double *sums) {
    double best = fault->gains[fault->cause];
    double scale = fmin(1, worth / best);
    uint32_t count = causes->causes->len;
    g_autofree double *odds = g_new(double, count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += odds[i] =
            causes_at(causes, i)->prior * expf((float)fmin(scale * (fault->gains[i] - best), 20));
    }
    for (uint32_t i = 0; i < count; i++) {
        sums[i] += weight * odds[i] / total;
    }
}

/* Shares each cause's probability among its lines and the decisions that lead to it. */
static float *add_shares(RankerFeatures *self, const char *name, const double *posterior) {
    const Causes *causes = self->analysis->causes;
    double exit_weight = knob("SHAREW", 0.3);
    float *shares = feature_add(self, name, 0);
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t own = causes->own[self->elements[row]];
        if (own != NO_INDEX) {
            const Cause *cause = causes_at(causes, own);
            shares[row] = (float)(posterior[own] / (cause->lines + exit_weight * cause->exits));
        }
    }
    for (guint i = 0; i < causes->exits->len; i++) {
        const Exit *exit = &g_array_index(causes->exits, Exit, i);
        const Cause *cause = causes_at(causes, exit->cause);
        if (self->rows[exit->element] != NO_INDEX) {
            shares[self->rows[exit->element]] +=
                (float)(exit_weight * posterior[exit->cause] / (cause->lines + exit_weight * cause->exits));
        }
    }
    feature_add_rank(self, name, shares);
    return shares;
}

/* Adds NAME for the line's own cause, and NAME_exit for the best of its ways out. */
static void add_by_cause(RankerFeatures *self, const char *name, const double *values) {
    const Causes *causes = self->analysis->causes;
    g_autofree char *exit_name = g_strconcat(name, "_exit", NULL);
    float *own = feature_add(self, name, 0);
    float *exits = feature_add(self, exit_name, NAN);
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t cause = causes->own[self->elements[row]];
        own[row] = cause == NO_INDEX ? 0 : (float)values[cause];
    }
    for (guint i = 0; i < causes->exits->len; i++) {
        const Exit *exit = &g_array_index(causes->exits, Exit, i);
        uint32_t row = self->rows[exit->element];
        if (row != NO_INDEX) {
            exits[row] = fmaxf(exits[row], (float)values[exit->cause]);
        }
    }
}

static int compare_gains(const void *a, const void *b, void *gains) {
    float left = ((const float *)gains)[*(const uint32_t *)a];
    float right = ((const float *)gains)[*(const uint32_t *)b];
    return (left < right) - (left > right);
}

/* For each cause, its best showing in any fault's place: the share of the gain, and one over the lines read.
 */
static void add_standing(RankerFeatures *self) {
    const Causes *causes = self->analysis->causes;
    const Inference *inference = self->analysis->inference;
    uint32_t count = causes->causes->len;
    g_autofree double *fit = g_new0(double, count);
    g_autofree double *lead = g_new0(double, count);
    g_autofree double *explained = g_new0(double, count);
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t k = 0; k < inference->count; k++) {
        const Fault *fault = &inference->faults[k];
        for (uint32_t i = 0; i < count; i++) {
            order[i] = i;
        }
        g_qsort_with_data(order, (int)count, sizeof *order, compare_gains, fault->gains);
        double read = 0;
        for (uint32_t i = 0; i < count && fault->gains[order[i]] > 0; i++) {
            uint32_t cause = order[i];
            double lines = causes_at(causes, cause)->lines;
            double share = fault->gains[cause] / fault->gains[order[0]];
            fit[cause] = fmax(fit[cause], share);
            lead[cause] = fmax(lead[cause], 1 / (1 + read + lines / 2));
            explained[cause] += share * share * fault->failures / causes->failing_count;
            read += lines;
        }
    }
    add_by_cause(self, "fit", fit);
    add_by_cause(self, "lead", lead);
    add_by_cause(self, "explained", explained);
}

/* Adds to each cause a probability that falls with the reading needed to reach it in the order of `values`.
 */
static void add_by_order(const Causes *causes, const float *values, double weight, double *sums) {
    uint32_t count = causes->causes->len;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
    }
    g_qsort_with_data(order, (int)count, sizeof *order, compare_gains, (float *)values);
    double read = knob("ZOFF", 2);
    for (uint32_t start = 0, end = 0; start < count && values[order[start]] > 0; start = end) {
        double size = 0;
        for (; end < count && values[order[end]] == values[order[start]]; end++) {
            size += causes_at(causes, order[end])->lines +
                    knob("SHAREW", 0.3) * causes_at(causes, order[end])->exits;
        }
        double a = knob("ZPOW", 0.3);
        double mass = pow(read, -a) - pow(read + size, -a);
        for (uint32_t i = start; i < end; i++) {
            sums[order[i]] += weight * mass *
                              (causes_at(causes, order[i])->lines +
                               knob("SHAREW", 0.3) * causes_at(causes, order[i])->exits) /
                              size;
        }
        read += size;
    }
}

static void add_orders(RankerFeatures *self) {
    const Causes *causes = self->analysis->causes;
    const Inference *inference = self->analysis->inference;
    uint32_t count = causes->causes->len;
    g_autofree double *by_gain = g_new0(double, count);
    g_autofree double *by_cover = g_new0(double, count);
    g_autofree double *by_all = g_new0(double, count);
    g_autofree double *by_add = g_new0(double, count);
    g_autofree double *covered = g_new0(double, count);
    g_autofree float *values = g_new0(float, count);
    for (uint32_t k = 0; k < inference->count; k++) {
        const Fault *fault = &inference->faults[k];
        double size = (double)bits_count(fault->tests, causes->words);
        double weight = pow(fault->failures / causes->failing_count, knob("WPOW", 0));
        add_by_order(causes, fault->gains, weight, by_gain);
        for (uint32_t i = 0; size && i < count; i++) {
            double met = (double)bits_count_common(fault->tests, causes_bits(causes, i), causes->words);
            values[i] = (float)(pow(met / size, knob("RECALL", 30)) / (causes_at(causes, i)->passed + size));
            covered[i] += pow(met / size, knob("RECALL", 30)) / inference->count;
        }
        if (size)
            add_by_order(causes, values, weight, by_cover);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Cause *cause = causes_at(causes, i);
        values[i] = (float)(pow((double)cause->failed / causes->failing_count, knob("RECALL", 30)) /
                            (cause->passed + 1));
    }
    add_by_order(causes, values, 1, by_all);
    for (uint32_t i = 0; i < count; i++) {
        const Cause *cause = causes_at(causes, i);
        values[i] = (float)(cause->failed / (cause->failed + cause->passed + knob("SHRINK", 3)));
    }
    add_by_order(causes, values, 1, by_add);
    add_shares(self, "zgain", by_gain);
    add_shares(self, "zcover", by_cover);
    add_shares(self, "zall", by_all);
    add_shares(self, "zrate", by_add);
    add_by_cause(self, "covered", covered);
}

static void add_rules(RankerFeatures *self) {
    const Evidence *evidence = self->analysis->evidence;
    const Causes *causes = self->analysis->causes;
    const Columns *columns = self->analysis->columns;
    uint32_t count = causes->causes->len;
    g_autofree double *by_rule = g_new0(double, count);
    g_autofree double *scores = g_new0(double, evidence->spectrum->element_count);
    g_autofree float *values = g_new0(float, count);
    bool any = evidence->attributes && table_width(evidence->attributes->table) &&
               rubar_weigh(evidence->spectrum, evidence->attributes, evidence->rules, scores);
    float *rubar = feature_add(self, "rubar", NAN);
    for (uint32_t row = 0; any && row < self->count; row++)
        rubar[row] = scores[self->elements[row]];
    feature_add_rank(self, "rubar", rubar);
    if (any) {
        g_autoptr(C45Node) tree = c45_learn(evidence->attributes->coded, NULL, evidence->rules.tree);
        g_autoptr(GPtrArray) leaves = rules_from_tree(evidence->attributes, tree);
        g_autofree uint32_t *bit = g_new0(uint32_t, evidence->spectrum->test_count);
        for (uint32_t i = 0; i < columns->failing_count; i++)
            bit[columns->failing[i]] = i + 1;
        double total = 0;
        for (guint r = 0; r < leaves->len; r++) {
            const Rule *rule = leaves->pdata[r];
            if (rule->failing->len < 3)
                continue;
            g_autofree uint64_t *tests = g_new0(uint64_t, causes->words);
            for (guint i = 0; i < rule->failing->len; i++) {
                uint32_t b = bit[g_array_index(rule->failing, uint32_t, i)];
                if (b)
                    bits_set(tests, b - 1);
            }
            double size = bits_count(tests, causes->words);
            for (uint32_t i = 0; size && i < count; i++) {
                double met = (double)bits_count_common(tests, causes_bits(causes, i), causes->words);
                const Cause *cause = causes_at(causes, i);
                values[i] = (float)(pow(met / size, knob("RECALL", 30)) * cause->failed /
                                    (cause->passed + cause->failed + 1));
            }
            if (size)
                add_by_order(causes, values, sqrt(size), by_rule);
            total += sqrt(size);
        }
        for (uint32_t i = 0; total && i < count; i++)
            by_rule[i] /= total;
    }
    add_shares(self, "zrule", by_rule);
}

/* The logarithm of a probability that needs no training, which the trees then correct. Each view fails in its
 * own way, so they are mixed and not multiplied. */
static void add_prior(RankerFeatures *self) {
    const struct {
        const char *name;
        float weight;
    } views[] = {{"sharp", 0.2F},  {"bagged", 0.1F}, {"zgain", 1},
                 {"zcover", 0.3F}, {"zall", 1},      {"zrate", 2}};
    float *prior = feature_add(self, FEATURE_PRIOR, 0);
    double total = 1e-9;
    for (size_t v = 0; v < G_N_ELEMENTS(views); v++) {
        const float *shares = feature_column(self, views[v].name);
        for (uint32_t row = 0; row < self->count; row++) {
            prior[row] += views[v].weight * shares[row];
            total += views[v].weight * shares[row];
        }
    }
    for (uint32_t row = 0; row < self->count; row++) {
        prior[row] = logf((float)(prior[row] / total + 0.02 / self->count));
    }
}

void add_inference_features(RankerFeatures *self) {
    const Causes *causes = self->analysis->causes;
    const Inference *inference = self->analysis->inference;
    uint32_t count = causes->causes->len;
    g_autofree double *sharp = g_new0(double, count);
    g_autofree double *flat = g_new0(double, count);
    for (uint32_t k = 0; k < inference->count; k++) {
        const Fault *fault = &inference->faults[k];
        double weight = pow(fault->failures / causes->failing_count, knob("WPOW", 0));
        add_posterior(causes, fault, knob("SHARP", 100), weight, sharp);
        add_posterior(causes, fault, knob("FLAT", 12), weight, flat);
    }
    add_shares(self, "sharp", sharp);
    const float *flat_shares = add_shares(self, "flat", flat);
    feature_add_context(self, "flat", flat_shares);
    add_by_cause(self, "flat_cause", flat);

    g_autofree double *bagged = g_new0(double, count);
    size_t bags = MIN(causes->words, (size_t)knob("BAGS", 8));
    for (size_t bag = 0; bag < bags; bag++) {
        size_t first = bag * causes->words / bags;
        g_autoptr(Inference) part = inference_new(causes, first, (bag + 1) * causes->words / bags - first);
        for (uint32_t k = 0; k < part->count; k++) {
            add_posterior(causes, &part->faults[k], knob("BAGW", 30), 1.0 / bags, bagged);
        }
    }
    add_shares(self, "bagged", bagged);
    add_standing(self);
    add_orders(self);
    add_rules(self);
    add_prior(self);
    feature_add(self, "faults", (float)inference->count);
}
