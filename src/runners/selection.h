/* Which tests a runner is asked to run: the named ones, or all of a shard but the named ones. */
#pragma once

#include "base/error.h"
#include "base/shard.h"

/* The fields are open for reading. */
typedef struct {
    bool only; /* whether `names` are the tests to run, or those to leave out */
    Shard shard;
    GPtrArray *names; /* in the order added */

    /* Private. */
    GHashTable *set;
} TestSelection;

/* Selects the tests of `names`, which may be NULL for none yet. */
TestSelection *selection_only(const GPtrArray *names);
TestSelection *selection_all(Shard shard);
TestSelection *selection_copy(const TestSelection *self);
void selection_free(TestSelection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestSelection, selection_free)

/* Adds a test to a selection that was made by selection_only. */
void selection_add(TestSelection *self, const char *name);

/* Takes a test out. Returns false if it was not selected. */
bool selection_remove(TestSelection *self, const char *name);

bool selection_holds(const TestSelection *self, const char *name);

/* Tells whether every test of the suite is selected. */
bool selection_is_whole(const TestSelection *self);
