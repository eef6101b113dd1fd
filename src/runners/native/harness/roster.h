/* The roster remembers which cases each test had, so that a selection of cases can be turned into one of
 * tests; and how a test was started, so that it can be started again without its runner. Not thread-safe. */
#pragma once

#include "runners/native/cases/case.h"

typedef struct Roster Roster;

/* Reads the file of an earlier run, if there is one. */
Roster *roster_open(const char *path);
void roster_free(Roster *self);

/* Writes the names. How tests were started may hold secrets, and is never written. */
bool roster_save(const Roster *self, GError **error);

/* `variant` may be NULL. */
void roster_note(Roster *self, const Case *test, const GPtrArray *cases, const Variant *variant);

/* The names of the test's cases, or NULL if it is unknown. */
const GPtrArray *roster_cases_of(const Roster *self, const char *test);

/* The name of the case's test, or NULL. */
const char *roster_test_of(const Roster *self, const char *name);

/* A NAME=VALUE that narrows the test to the cases of `names`, or NULL. The cases of cmocka and Unity often
 * count on their order, and are picked only if they are to run `alone`. */
char *roster_pick(const Roster *self, const GPtrArray *names, bool alone);

typedef struct {
    char **argv, **environment;
    char *folder;
} Replay;

/* NULL unless the test is one program whose exit status is its verdict. */
const Replay *roster_replay(const Roster *self, const char *test);

void roster_forget_replays(Roster *self);

/* The set of the paths of the programs that only tests other than the cases `names` consist of. NULL unless
 * each of those cases is known to run just one program. */
GHashTable *roster_other_programs(const Roster *self, const GPtrArray *names);
