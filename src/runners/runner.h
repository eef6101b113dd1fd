/* A runner builds one kind of project and runs its tests. It is opened once and asked many times: first for
 * the run that is recorded, then for reruns and experiments. It knows nothing of the store, of flaky tests or
 * of ranking. To add one, list it in the table of runners/runner.c. */
#pragma once

#include "base/feedback.h"
#include "runners/catalog.h"
#include "runners/selection.h"
#include "runners/sink.h"
#include "runners/variant.h"

/* What the user asked for. A runner's own options are fields here and entries in cli/suite_options.c. */
typedef struct {
    char *root;     /* the project's folder: absolute, without symbolic links */
    char **command; /* the words after `--`, or NULL */
    char *build;    /* --build: a shell command, or NULL */
    int jobs;       /* at least 1 */
    double timeout; /* seconds per test; 0 if the user gave none: then the project's own, or the default */
    int reruns;     /* how often a failure is run again; a runner may do so itself, more cheaply */

    /* For C and C++; each may be NULL. docs/c.md describes them. */
    char *configure, *split;
    char **inputs; /* --each */
    char *table, *standard_input, *expect, *reference;

    /* Not a runner's concern. */
    char *runner;
    char **include, **exclude;
    char *suite; /* the options that decide which tests there are and how they are built, as shell words */
    Shard shard;
    bool is_shard, resume, affected;
} RunOptions;

#define RUN_DEFAULT_TIMEOUT 60.0

typedef struct {
    const RunOptions *options;
    Catalog *catalog;
    Feedback *feedback;
    const char
        *workspace;      /* a folder under .faultline for builds and agents; locked, and kept between runs */
    const char *scratch; /* an empty folder, removed after the run */
    const char *log;     /* the file to which tools' output is appended */
    unsigned
        *forgiven; /* a runner adds the recorded failures in spite of which the project's command passed */
    bool expects_edits; /* if tests fail, variants with files are likely to follow */
} RunJob;

typedef struct {
    const char *name; /* for --runner */

    /* Tells whether the options, or else the files in the root, are this runner's. If there is a command
     * after `--`, go by that. The first runner of the table to say yes is used. */
    bool (*detect)(const RunOptions *options);

    /* Gets ready to run tests, and returns the state that `run` needs; NULL on an error, which names the
     * cause and the remedy. `job` outlives the state. */
    void *(*open)(const RunJob *job, GError **error);

    /* Runs the selected tests, and gives each to the sink as it ends. Failing tests are no error. A test cut
     * short by an interruption must not be added. If the project's own command fails, some record must be a
     * failure, if need be one that stands for the command itself.
     *
     * `variant` is NULL for the run that is recorded. With a variant, only verdicts, messages and what it
     * asks for are needed; a variant with files declares no lines to the catalog; and the user's reports and
     * build folders stay as the recorded run left them. A variant that does not build is an error of
     * runner_fail_red, with the compiler's words. */
    bool (*run)(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error);

    GDestroyNotify close;
} Runner;

/* Returns the runner called `name` or, if that is NULL, the one that detects the project. */
const Runner *runner_find(const char *name, const RunOptions *options, GError **error);

/* Runs one step of a build in the root, with its output in the log. If it fails, the error is "`what`
 * failed", the end of the output and the log's path. `environment` may be NULL. */
bool runner_step(const RunJob *job, const char *what, const char *const *argv, const char *const *environment,
                 GError **error);

/* Notes a command in the log, and returns a descriptor for its output, to be closed; -1 on an error. */
int runner_open_log(const RunJob *job, const char *const *argv, GError **error);

/* Sets `error` to `problem`, followed by the end of the log and its path. Returns false. */
bool runner_fail_with_log(const RunJob *job, const char *problem, GError **error);

/* The same where the project's own build or test command failed, so that `--check` can tell the suite is red.
 */
bool runner_fail_red(const RunJob *job, const char *problem, GError **error);

/* Writes an embedded file to `name`, absolute or in the workspace, making folders, unless it is already there
 * unchanged. Returns its absolute path. */
char *runner_install(const RunJob *job, const char *name, const void *data, size_t size, GError **error);

/* Calls `task(index, worker, data, error)` for each index below `count`, on options->jobs threads, numbered
 * by `worker` from 0. Stops at the first error or interruption. */
typedef bool (*RunnerTask)(unsigned index, unsigned worker, void *data, GError **error);
bool runner_for_each(const RunJob *job, unsigned count, RunnerTask task, void *data, GError **error);
