/* When each line's code was last edited. Edits of comments and layout count for nothing. */
#pragma once

#include "git/log.h"
#include "runners/runner.h"
#include "store/run_writer.h"

/* A line's age is 0 if its code is uncommitted, 1 if the log's first commit last edited it, and so on. */
#define AGE_BEFORE_LOG UINT32_MAX

/* For each of `paths`, a GArray with the age of each line as a uint32_t, the first line at 0; or NULL for a
 * file that the repository does not track or that cannot be read. */
GPtrArray *history_ages(const char *root, const GitLog *log, const GPtrArray *paths);

/* Stores when each line last changed, in the files that failing tests ran. Outside git, nothing is stored. */
void history_date_lines(const RunJob *job, RunWriter *writer);
