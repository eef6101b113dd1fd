#include "rank/cost.h"

#include <math.h>

static bool *mark_faulty(size_t element_count, const GArray *faults) {
    bool *faulty = g_new0(bool, element_count);
    for (guint f = 0; f < faults->len; f++) {
        const GArray *elements = g_array_index(faults, KnownFault, f).elements;
        for (guint i = 0; i < elements->len; i++) {
            faulty[g_array_index(elements, uint32_t, i)] = true;
        }
    }
    return faulty;
}

double *cost_of_faults(const double *scores, size_t element_count, const GArray *faults) {
    g_autofree bool *faulty = mark_faulty(element_count, faults);
    double *costs = g_new(double, faults->len);
    for (guint f = 0; f < faults->len; f++) {
        const GArray *elements = g_array_index(faults, KnownFault, f).elements;
        double best = -INFINITY;
        size_t at_best = 0;
        for (guint i = 0; i < elements->len; i++) {
            double score = scores[g_array_index(elements, uint32_t, i)];
            at_best = score > best ? 1 : at_best + (score == best);
            best = fmax(best, score);
        }
        size_t above = 0;
        size_t tied = 0;
        for (size_t i = 0; i < element_count; i++) {
            above += !faulty[i] && scores[i] > best;
            tied += !faulty[i] && scores[i] == best;
        }
        costs[f] = 1 + (double)above + (double)tied / (double)(at_best + 1);
    }
    return costs;
}

static int compare_descending(const void *a, const void *b, void *scores) {
    double left = ((const double *)scores)[*(const uint32_t *)a];
    double right = ((const double *)scores)[*(const uint32_t *)b];
    return (left < right) - (left > right);
}

GArray *cost_curve(const double *scores, size_t element_count, const GArray *faults) {
    g_autofree bool *faulty = mark_faulty(element_count, faults);
    g_autofree uint32_t *order = g_new(uint32_t, element_count);
    double faulty_count = 0;
    for (uint32_t i = 0; i < element_count; i++) {
        order[i] = i;
        faulty_count += faulty[i];
    }
    g_qsort_with_data(order, (int)element_count, sizeof *order, compare_descending, (double *)scores);
    GArray *curve = g_array_new(false, false, sizeof(CurvePoint));
    CurvePoint last = {0, 0};
    g_array_append_val(curve, last);
    size_t found = 0;
    for (size_t start = 0, end = 0; start < element_count; start = end) {
        size_t before = found;
        do {
            found += faulty[order[end++]];
        } while (end < element_count && scores[order[end]] == scores[order[start]]);
        CurvePoint opening = {(double)start / (double)element_count, last.found};
        if (found > before && opening.read > last.read) {
            g_array_append_val(curve, opening);
        }
        if (found > before || end == element_count) {
            last = (CurvePoint){(double)end / (double)element_count, (double)found / faulty_count};
            g_array_append_val(curve, last);
        }
    }
    return curve;
}

void scorecard_clear(void *scorecard) {
    g_free(((Scorecard *)scorecard)->costs);
    g_array_unref(((Scorecard *)scorecard)->curve);
}

void cost_summary_add(CostSummary *self, const double *costs, size_t count) {
    double first = INFINITY;
    for (size_t i = 0; i < count; i++) {
        first = fmin(first, costs[i]);
        self->log_each += log(costs[i]);
        self->sum += costs[i];
    }
    self->cases++;
    self->faults += count;
    self->top1 += first < 1.5;
    self->log_first += log(first);
}

double cost_summary_first(const CostSummary *self) {
    return exp(self->log_first / (double)self->cases);
}

double cost_summary_each(const CostSummary *self) {
    return exp(self->log_each / (double)self->faults);
}

double cost_summary_mean(const CostSummary *self) {
    return self->sum / (double)self->faults;
}
