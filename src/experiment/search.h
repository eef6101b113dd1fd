/* Finds a smallest set of suspects that has some effect: hunks whose undoing mends a test, or tests after
 * which another one fails. Each question costs a run of tests, so the likely answers are tried first. */
#pragma once

#include "base/error.h"

enum { SEARCH_GROUPINGS = 4 };

/* The first member of whatever is searched for. */
typedef struct {
    double weight; /* how suspicious it is, above 0 */

    /* Ways to group suspects that may only work together, the narrowest first. 0 is no group. */
    unsigned groups[SEARCH_GROUPINGS];
} SearchItem;

typedef enum {
    ANSWER_YES,     /* the set has the effect */
    ANSWER_NO,      /* all is as without it */
    ANSWER_UNCLEAR, /* something else happened, such as a build that failed */
    ANSWER_STOP,    /* the time is up */
} Answer;

typedef struct {
    Answer (*ask)(const GPtrArray *set, void *data);
    void *data;
    bool is_stopped; /* set at the first ANSWER_STOP */
} Search;

/* Sorts SearchItems, the most suspicious first. Equal ones keep their order. */
void search_sort(GPtrArray *items);

/* Tries each of the first `count` of the sorted `pool` alone, and with its groups where that is unclear.
 * Returns the first set that has the effect, or NULL. */
GPtrArray *search_singles(Search *self, const GPtrArray *pool, unsigned count);

/* The same with ever longer heads of the pool, up to all of it. */
GPtrArray *search_heads(Search *self, const GPtrArray *pool);

/* Bisects the sorted `pool` in the hope that one item has the effect by itself. Returns the smallest set that
 * was seen to have it if that is one item or the search is stopped, and otherwise NULL. */
GPtrArray *search_by_halves(Search *self, const GPtrArray *pool);

/* Asks about all of the sorted `pool`, and about each half of any part whose answer is unclear. Returns the
 * first part that has the effect, or NULL. It asks nothing after the monotonic time `until`. */
GPtrArray *search_by_elimination(Search *self, const GPtrArray *pool, int64_t until);

/* Takes out of `set`, which has the effect, all that it does not need for that. If the search is stopped,
 * what is left still has the effect. */
void search_shrink(Search *self, GPtrArray *set);
