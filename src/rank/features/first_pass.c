/* Features from the first expert's verdict: how likely it finds the line, the line's function, and the lines
 * next to it. A real fix often adds code beside the line that shows the symptom. */
#include <math.h>

#include "learn/order.h"
#include "rank/features/features.h"

enum { ODDS, RANK, ROUTINE, SHARE_OF_ROUTINE, BEFORE, AFTER, COLUMNS };

static const char *const names[COLUMNS] = {"first_odds",  "first_rank",   "first_routine",
                                           "first_share", "first_before", "first_after"};

void add_first_pass_features(RankerFeatures *self) {
    for (int i = 0; i < COLUMNS; i++) {
        feature_add(self, names[i], NAN);
    }
}

void fill_first_pass_features(RankerFeatures *self, const float *log_odds) {
    const Layout *layout = self->analysis->layout;
    float *columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        columns[i] = (float *)feature_column(self, names[i]);
    }
    g_autofree double *routines = g_new0(double, layout->routine_count);
    double total = 0;
    for (uint32_t row = 0; row < self->count; row++) {
        total += exp((double)log_odds[row]);
        routines[layout->positions[self->elements[row]].routine] += exp((double)log_odds[row]);
    }
    g_autofree float *ranks = order_ranks(log_odds, self->count);
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t routine = layout->positions[self->elements[row]].routine;
        bool has_before = row > 0 && layout->positions[self->elements[row - 1]].routine == routine;
        bool has_after =
            row + 1 < self->count && layout->positions[self->elements[row + 1]].routine == routine;
        columns[ODDS][row] = log_odds[row] - (float)log(total);
        columns[RANK][row] = logf((float)self->count + 1 - ranks[row]);
        columns[ROUTINE][row] = (float)log(routines[routine] / total);
        columns[SHARE_OF_ROUTINE][row] = log_odds[row] - (float)log(routines[routine]);
        columns[BEFORE][row] = has_before ? log_odds[row - 1] - log_odds[row] : NAN;
        columns[AFTER][row] = has_after ? log_odds[row + 1] - log_odds[row] : NAN;
    }
}
