/* The side of the recorder that looks at the run as a whole. */
#pragma once

#include "base/feedback.h"
#include "runners/catalog.h"

Recorder *recorder_new(const RunOptions *options, Feedback *feedback);
void recorder_free(Recorder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* Takes in an unfinished run, whose tests are then not wanted. The writer must go on with that same run. */
bool recorder_resume(Recorder *self, StoredRun *run, GError **error);

/* Must come before anything is recorded. */
void recorder_write_to(Recorder *self, RunWriter *writer);

/* Fails if the disk is as good as full. */
bool recorder_check_disk(const Recorder *self, GError **error);

/* Withdraws the announced tests that have not ended. */
void recorder_expect_no_more(Recorder *self);

/* Makes a test unwanted because an earlier result of it stands. */
void recorder_spare(Recorder *self, const char *name);

/* Tells whether such a test has since been asked about, and so still exists. */
bool recorder_met_spared(Recorder *self, const char *name);

/* From now on, only those failures are wanted that have run `round` times at most. Returns their number. */
unsigned recorder_begin_reruns(Recorder *self, unsigned round);

/* The tests that are wanted if `only` comes back true; else those of the shard that are not. */
GPtrArray *recorder_selection(Recorder *self, bool *only);

typedef struct {
    unsigned by_verdict[VERDICT_FLAKY + 1];
    unsigned recorded, failed;
    unsigned met;         /* tests that were asked about or reported, wanted or not */
    bool ran_source;      /* some test ran a line that can be ranked */
    const char *left_out; /* a file that was run but will not be ranked, or NULL */
} RecorderTotals;

RecorderTotals recorder_totals(Recorder *self);

/* The names of the tests with that verdict, sorted; with `uncovered`, only those that ran no source. */
GPtrArray *recorder_names(Recorder *self, Verdict verdict, bool uncovered);

/* For use while no other thread records. */
const Catalog *recorder_catalog(const Recorder *self);
