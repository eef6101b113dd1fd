/* A cause is what an experiment found to make some tests fail: a change, another test, or a dependency.
 * Experiments store their causes as notes of the run, and the diagnosis reads them back. */
#pragma once

#include "spectrum/spectrum.h"

/* The notes that hold causes, in the order in which they claim tests. */
#define NOTE_ORDER "order"
#define NOTE_CHANGES "changes"
#define NOTE_DEPENDENCIES "dependencies"

typedef enum {
    CAUSE_CHANGE,
    CAUSE_TEST,
    CAUSE_DEPENDENCY,
    CAUSE_NONE, /* the failures are no regression, and `title` says why not */
} CauseKind;

/* A line at which the cause may be mended. It need not be one that tests can run. */
typedef struct {
    char *file;
    uint32_t line;
    double weight; /* beside the cause's other places, before the ranker is asked */
} CausePlace;

/* It owns its strings. All but `title` may be NULL. */
typedef struct {
    CauseKind kind;
    bool is_confirmed;  /* reruns proved it */
    GPtrArray *tests;   /* the names of the failing tests that it explains */
    char *title;        /* "a change to rates.json, not yet committed" */
    char *proof;        /* what the reruns showed, or what is still open, in whole sentences */
    char *diff;         /* the guilty hunks as a unified diff, or the versions that differ */
    char *commit;       /* the full hash of the commit that made the change */
    char *test;         /* the polluting test */
    char *command;      /* the shortest shell command that shows the pollution */
    char *file;         /* the likeliest line of the change, or where the polluting test is defined */
    uint32_t line;      /* or 0 */
    GArray *places;     /* CausePlace */
    int64_t time;       /* of CAUSE_NONE: that of a commit at which the tests fail too; or 0 */
    double probability; /* that the bug is at one of the places */
} Cause;

Cause *cause_new(CauseKind kind);
void cause_free(Cause *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cause, cause_free)

void cause_add_place(Cause *self, const char *file, uint32_t line, double weight);

/* The set of the names of its tests, which it still owns. */
GHashTable *cause_test_set(const Cause *self);

/* "change", "test", "dependency" or "none". */
const char *cause_kind_name(CauseKind kind);

/* An empty list that owns its Causes. */
GPtrArray *cause_list_new(void);

/* The text of a note, or NULL for an empty list. */
char *causes_encode(const GPtrArray *causes);

/* The Causes in all of a run's notes. Equal ones, as shards may find, are joined. What is malformed is left
 * out. */
GPtrArray *causes_read(const Spectrum *spectrum);

/* Makes an element of each place that is none yet, such as a line of a data file, so that it can be ranked.
 * Tells whether any was added. */
bool causes_add_places(Spectrum *spectrum);
