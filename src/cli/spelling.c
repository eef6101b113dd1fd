/* Picks the known name that is the fewest edits away from what was typed. */
#include "cli/spelling.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_LENGTH = 40 };

/* How many letters must be added, dropped, changed or swapped with a neighbour to turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, MAX_LENGTH);
    size_t columns = strnlen(b, MAX_LENGTH);
    size_t cost[MAX_LENGTH + 1][MAX_LENGTH + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i && j) {
                cost[i][j] =
                    MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

char *spelling_hint(const char *const *names, const char *prefix, const char *typed) {
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    const char *best = NULL;
    size_t least = strlen(lower) / 3 + 1;
    for (; *names; names++) {
        bool is_start = strlen(lower) > 2 && g_str_has_prefix(*names, lower);
        size_t distance = is_start ? 1 : edit_distance(lower, *names);
        if (distance < least) {
            least = distance;
            best = *names;
        }
    }
    return best ? g_strdup_printf("; did you mean '%s%s'?", prefix, best) : g_strdup("");
}
