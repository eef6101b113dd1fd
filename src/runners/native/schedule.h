/* Which test may start when: dependencies, fixtures, locks, and tests that run alone. */
#pragma once

#include "runners/native/inputs/test_case.h"

typedef struct Schedule Schedule;

typedef struct {
    const TestCase *test;
    bool wanted; /* false for a fixture that is only run for the sake of others */
} Turn;

/* Orders the wanted cases, with the fixtures that they need. Cases that share settings must be adjacent.
 * With `one_by_one`, every test that might disturb another runs alone. */
Schedule *schedule_new(GPtrArray *cases, const bool *wanted, bool one_by_one);
void schedule_free(Schedule *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)

unsigned schedule_length(const Schedule *self);
Turn schedule_turn(const Schedule *self, unsigned index);

/* Waits until turn `index` may start; workers must take the turns in order. Returns false if it must not run,
 * since a fixture that it needs has failed or the run is being given up. Either way, schedule_end must
 * follow. */
bool schedule_begin(Schedule *self, unsigned index);
void schedule_end(Schedule *self, unsigned index, bool failed);
