/* Writes a run. What has been committed survives the death of the process and a full disk.
 * Not for several threads at once.
 *
 * The calls that add rows do not fail: the first error is kept, and returned by the next commit. */
#pragma once

#include "store/stored_run.h"

typedef struct RunWriter RunWriter;

/* Starts a run in `folder`, or goes on with the unfinished one that is there, keeping its ids. */
RunWriter *run_writer_open(const char *folder, GError **error);

/* Drops what has not been committed. */
void run_writer_free(RunWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunWriter, run_writer_free)

void run_writer_set_property(RunWriter *self, const char *key, const char *value);

/* Each returns the id of the row, adding it unless there is one: a file is known by its path, a line by its
 * file and number unless it has a name, and a branch by its line and ordinal. */
uint32_t run_writer_file(RunWriter *self, const StoredFile *file);
uint32_t run_writer_line(RunWriter *self, const StoredLine *line);
uint32_t run_writer_branch(RunWriter *self, StoredBranch branch);

void run_writer_set_role(RunWriter *self, uint32_t file, FileRole role);
void run_writer_set_changed(RunWriter *self, uint32_t line, int64_t changed);

/* Returns the test's id. They count from 0. */
uint32_t run_writer_test(RunWriter *self, const TestRecord *record);
void run_writer_set_verdict(RunWriter *self, uint32_t test, Verdict verdict);
void run_writer_mark_passes_alone(RunWriter *self, uint32_t test);

/* Removes that test and all after it. */
void run_writer_drop_tests_from(RunWriter *self, uint32_t test);

/* Adds the rows of another run, but for the files for which `skipped` (by id; may be NULL) is true, and for
 * the tests for which `keep` returns false. */
typedef bool (*TestFilter)(const TestRecord *record, void *data);
bool run_writer_copy(RunWriter *self, StoredRun *from, const bool *skipped, TestFilter keep, void *data,
                     GError **error);

bool run_writer_commit(RunWriter *self, GError **error);

/* Marks the run as finished and leaves it as one file, safely on disk. Only run_writer_free may follow. */
bool run_writer_finish(RunWriter *self, GError **error);
