/* Measures of classification and regression, defined as in scikit-learn. */
#include "learn/scores.h"

#include <math.h>

#include "learn/correlation.h"
#include "learn/order.h"

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

static void measure_levels(Scores *scores, const Example *truth, const Forecast *forecasts, size_t count) {
    for (size_t row = 0; row < count; row++) {
        scores->confusion[level_of(truth[row].target)][forecasts[row].level]++;
    }
    double right = 0;
    double recalls = 0;
    double f1s = 0;
    double occurring = 0;
    double mentioned = 0;
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        double hits = (double)scores->confusion[level][level];
        double actual = 0;
        double claimed = 0;
        for (size_t other = 0; other < LEVEL_COUNT; other++) {
            actual += (double)scores->confusion[level][other];
            claimed += (double)scores->confusion[other][level];
        }
        right += hits;
        recalls += hits / MAX(actual, 1);
        occurring += actual > 0;
        f1s += 2 * hits / MAX(actual + claimed, 1);
        mentioned += actual + claimed > 0;
    }
    scores->accuracy = ratio(right, (double)count);
    scores->balanced_accuracy = ratio(recalls, occurring);
    scores->macro_f1 = ratio(f1s, mentioned);
}

/* By the Mann-Whitney statistic, over the levels that some rows have and some lack. */
static double macro_auc(const Example *truth, const Forecast *forecasts, size_t count) {
    g_autofree float *chances = g_new(float, count);
    double total = 0;
    double levels = 0;
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        for (size_t row = 0; row < count; row++) {
            chances[row] = forecasts[row].chances[level];
        }
        g_autofree float *ranks = order_ranks(chances, count);
        double members = 0;
        double rank_sum = 0;
        for (size_t row = 0; row < count; row++) {
            if (level_of(truth[row].target) == level) {
                members++;
                rank_sum += ranks[row];
            }
        }
        double pairs = members * ((double)count - members);
        if (pairs > 0) {
            total += (rank_sum - members * (members + 1) / 2) / pairs;
            levels++;
        }
    }
    return ratio(total, levels);
}

static double mean_absolute_error(const Example *truth, const Forecast *forecasts, size_t count) {
    double total = 0;
    for (size_t row = 0; row < count; row++) {
        total += fabsf(truth[row].target - forecasts[row].value);
    }
    return ratio(total, (double)count);
}

static void measure_values(Scores *scores, const Example *truth, const Forecast *forecasts, size_t count) {
    g_autofree float *targets = g_new0(float, count + 1);
    g_autofree float *values = g_new0(float, count + 1);
    double sum = 0;
    for (size_t row = 0; row < count; row++) {
        targets[row] = truth[row].target;
        values[row] = forecasts[row].value;
        sum += targets[row];
    }
    double unexplained = 0;
    double spread = 0;
    double held = 0;
    double widths = 0;
    for (size_t row = 0; row < count; row++) {
        unexplained += pow(targets[row] - values[row], 2);
        spread += pow(targets[row] - sum / (double)count, 2);
        held += forecasts[row].low <= targets[row] && targets[row] <= forecasts[row].high;
        widths += forecasts[row].high - forecasts[row].low;
    }
    scores->mae = mean_absolute_error(truth, forecasts, count);
    scores->r2 = 1 - ratio(unexplained, spread);
    scores->spearman = spread > 0 ? correlation_spearman(targets, values, count) : NAN;
    scores->interval_share = ratio(held, (double)count);
    scores->interval_width = ratio(widths, (double)count);
}

Scores scores_measure(const Example *truth, const Forecast *forecasts, size_t count) {
    Scores scores = {.count = count};
    measure_levels(&scores, truth, forecasts, count);
    measure_values(&scores, truth, forecasts, count);
    scores.macro_auc = count > 0 && !isnan(forecasts->chances[0]) ? macro_auc(truth, forecasts, count) : NAN;
    return scores;
}

double scores_merit(const Example *truth, const Forecast *forecasts, size_t count, bool classify) {
    if (!classify) {
        return -mean_absolute_error(truth, forecasts, count);
    }
    Scores scores = {0};
    measure_levels(&scores, truth, forecasts, count);
    return scores.balanced_accuracy;
}
