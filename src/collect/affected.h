/* --affected: an earlier result stands if the test passed and nothing that has changed since can reach it.
 * Where that is in doubt, the test runs. */
#pragma once

#include "collect/recorder.h"

typedef struct Baseline Baseline;

/* Removes from `tests` those whose result in the run in `folder` stands. Returns NULL, and tells the user
 * why, where all tests must run. */
Baseline *baseline_apply(const char *folder, const RunJob *job, TestSelection *tests);
void baseline_free(Baseline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Copies the results of the spared tests that still exist, and counts them. */
bool baseline_carry_over(Baseline *self, const Recorder *recorder, RunWriter *writer, unsigned *count,
                         GError **error);
