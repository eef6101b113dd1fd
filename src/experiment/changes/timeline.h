/* The states that the project has been in, from the working tree backwards, and the search among them for the
 * step at which a test began to fail. */
#pragma once

#include "experiment/changes/suspicion.h"
#include "experiment/changes/trials.h"
#include "experiment/green.h"
#include "git/log.h"

typedef enum {
    END_SINCE,   /* the revision that the user named */
    END_GREEN,   /* the last green run */
    END_HISTORY, /* as far back as is searched; nothing is known of the tests there */
} TimelineEnd;

/* State 0 is the working tree, the log's commits follow, and the last is the end, unless that is END_HISTORY.
 */
typedef struct {
    const char *root;
    TimelineEnd end;
    unsigned count;
    GitLog *log; /* NULL without git */

    /* Private. */
    char *end_commit, *end_name;
    GPtrArray *snapshots;
    GHashTable *ages; /* of the lines of each file that has been traced; a value may be NULL */
} Timeline;

/* Each is NULL where there is no such timeline. */
Timeline *timeline_since(const char *root, const char *revision);
Timeline *timeline_since_green(const char *root, const GreenRun *green);
Timeline *timeline_of_history(const char *root);
void timeline_free(Timeline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Owned by the timeline. NULL if git cannot give it. */
Snapshot *timeline_snapshot(Timeline *self, unsigned state);

/* The hash of the commit that a state is or builds on; NULL for the working tree, and without git. */
const char *timeline_commit(const Timeline *self, unsigned state);

/* When the state's commit was made; 0 where that is not known. */
int64_t timeline_time(const Timeline *self, unsigned state);

/* "commit 1a2b3c4", or "the green run of 2025-03-01 14:05". */
char *timeline_name(const Timeline *self, unsigned state);

/* For each state, the probability that the step which led to it broke the test. For the last one, that is the
 * probability that the test has failed all along. */
double *timeline_weigh(Timeline *self, const Suspicion *suspicion);

/* Where a search ended. States before `bad` were not seen to pass, and those between the two tell nothing. */
typedef struct {
    unsigned bad;     /* the oldest state in which the test was seen to fail as it does now */
    unsigned good;    /* the newest older one in which it passes; or the timeline's count */
    bool is_new_test; /* it is absent from `bad`, and was run there as it is today */
    bool is_stopped;
    Snapshot *passing; /* the files with which it passed, for the caller to unref; or NULL */
} Bisection;

Bisection timeline_bisect(Timeline *self, Trials *trials, const Test *test, const double *weights);
