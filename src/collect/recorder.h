/* The recorder is the sink that turns a runner's results into a stored run. It saves each test as it ends,
 * with the files and lines that the catalog has met since the last one, and remembers the verdicts. */
#pragma once

#include "runners/runner.h"
#include "store/run_writer.h"

typedef struct Recorder Recorder;

Recorder *recorder_new(const RunJob *job);
void recorder_free(Recorder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* Takes in an unfinished run, and removes its tests from `tests`. The writer must go on with that same run.
 */
bool recorder_resume(Recorder *self, StoredRun *run, TestSelection *tests, GError **error);

/* Returns the sink, which saves with `writer`. */
TestSink *recorder_sink(Recorder *self, RunWriter *writer);

/* Saves what the catalog has met since the last test. */
void recorder_save_catalog(Recorder *self);

/* After an interruption, takes back the crashes of the last moment, so that --resume runs them again. A job
 * scheduler signals every process, and a test may die of that before faultline hears of it. */
void recorder_withdraw_last_crashes(Recorder *self);

/* Tells whether the sink has stopped the runner, since hangs took most of the time. What it has is a run. */
bool recorder_has_given_up(const Recorder *self);

/* Fails if the disk is as good as full. */
bool recorder_check_disk(const Recorder *self, GError **error);

/* What is remembered of a test. */
typedef struct {
    const char *name;
    uint32_t id; /* in the stored run */
    Verdict verdict;
    bool is_settled; /* as in TestRecord */
    bool ran_source; /* it ran a line that can be ranked */
    unsigned reruns;
    bool passed_rerun;
    int64_t ended; /* by g_get_monotonic_time; 0 if before --resume */
} RecordedTest;

/* The RecordedTests, in the order in which they ended. Not while a runner is running. */
const GPtrArray *recorder_tests(const Recorder *self);

/* Tells whether the runner has left that test out, and so whether it still exists. */
bool recorder_has_omitted(const Recorder *self, const char *name);

typedef struct {
    unsigned by_verdict[VERDICT_FLAKY + 1];
    unsigned recorded, failed, omitted;
} RecorderTotals;

RecorderTotals recorder_totals(const Recorder *self);
