/* What git knows of the project: a fresh edit is a likelier place for a bug. */
#pragma once

#include "runners/runner.h"
#include "store/run_writer.h"

/* Stores when each line last changed, in the files that failing tests ran. Outside git, nothing is stored. */
void history_date_lines(const RunJob *job, RunWriter *writer);

/* Reads `git blame --incremental` into `dates`, a zeroed int64_t for each line number. */
void history_read_blame(const char *text, int64_t uncommitted, GArray *dates);
