/* Runs a test command whose processes hold a probe of ours, and reads what the probes write.
 *
 * A probe finds a folder in $FAULTLINE_SPOOL and appends to a file there of its own, ANYTHING.probe, flushing
 * after each `start` and `end`. A record is a line of UTF-8 fields separated by tabs; in a field, backslash,
 * tab, line feed and carriage return are written \\, \t, \n and \r. The probe picks each ID (a small number,
 * one series for lines and branches, declared before use) and each KEY (a number that tells apart the tests
 * that are running at once).
 *
 *   process  PID WAITER               first; whom to signal when a test hangs. WAITER (optional) would wait
 *                                     for ever if PID died, and is then ended too
 *   base     NUMBER                   is added to each ID in the `lines` and `branches` that follow
 *   lines    PATH FUNCTION ID:LINE ID:LINE ...          executable lines; FUNCTION may be empty
 *   branches ID:LINE_ID:ORDINAL ...                     ways out of declared lines; ID may be a line's too
 *   testcode PATH                     this file holds tests
 *   depend   PATH                     any test may depend on this file, which has no executable lines
 *   package  NAME VERSION PATH        something installed, as a Dependency of runners/catalog.h
 *   expect   COUNT                    so many more tests will run (optional)
 *   complete                          those of them that have not run never will (optional)
 *   omit     NAME                     this test exists, but the selection leaves it out
 *   outside  ID ID ...                these ran outside any test, as in an import
 *   start    KEY NAME WHOLE           WHOLE (optional) names the test within which this case ran
 *   place    KEY PATH LINE            where the test is defined; LINE may be empty
 *   param    KEY NAME VALUE
 *   command  KEY TEXT                 a shell command that runs the test alone
 *   hits     KEY ID ID:COUNT ...      may be repeated
 *   frame    KEY PATH LINE FUNCTION   innermost first
 *   output   KEY TEXT                 what the test printed; may be repeated
 *   observed KEY TEXT                 whole lines of visits (runners/watch.h); may be repeated
 *   limit    KEY SECONDS GRACE        the project's own time limit; GRACE (optional) is added to any limit
 *   settled  KEY                      if it fails, do not rerun it
 *   end      KEY VERDICT MESSAGE SECONDS                passed, failed, skipped, crashed, timeout, or
 *                                                       flaky if the project's runner retried with success
 *   divided  KEY                      the test has ended, and its cases stand for it
 *   cancel   KEY                      forget the open test: it was not one, or will start again
 *   warn     TEXT
 *   own      KEY KIND A B C D         whatever the probe and its runner agree on; KEY need not be open
 *
 * The items of a list are separated by spaces. If the process dies within a test, that test has crashed. The
 * probe may keep its marks in a mapped file ANYTHING.hits, where byte ID is not 0 once ID has run: the test
 * then keeps its lines however the process ends.
 *
 * The file `selection` in the spool says what to run. Its first line is `only` or `skip`, a tab, the shard
 * from 0, a tab and the number of shards; each other line is a test's name, escaped as above. A test is in
 * the shard if the CRC-32 of its name, modulo the number of shards, is the shard. A probe that cannot leave a
 * test out may run and report it: unwanted results are dropped.
 *
 * The file `variant` is there unless this is the run that is recorded. Its records follow runners/variant.h:
 *
 *   ordered                           run the tests one at a time, in the order of `selection`
 *   loaded                            other test modules may be loaded too
 *   timeout  SECONDS                  for a probe that stops a test itself; we end the process otherwise
 *   stop                              the tests after the first failure may be left out
 *   verdicts                          messages, output and frames may be left out
 *   set      NAME=VALUE               for the environment, in which a new process already finds it
 *   changed  PATH                     this file differs from the project's
 *   file     PATH STAND_IN            read the file STAND_IN in place of PATH; if it is empty, PATH is absent
 *
 * $FAULTLINE_PROBED is set if the variant `has_probes`. If it has watches, the file `watches` holds them, as
 * in runners/watch.h. */
#pragma once

#include "base/process.h"
#include "runners/probe_server.h"
#include "runners/runner.h"

/* The name of the record that stands for the command itself, where that fails although no test does. To
 * select it is to run the whole suite. A probe may report it, if it knows why no test can start. */
#define PROBE_COMMAND_TEST "(the test command)"

typedef struct {
    const char *const *argv;
    const char *const *environment; /* NULL: ours. FAULTLINE_SPOOL is added */

    /* A copy of the root to run in, or NULL. A PATH in it stands for the same one in the root. */
    const char *folder;
    const char *working_folder; /* if the command starts below that, or below the root; or NULL */

    /* As given to the runner. Its files are the runner's to put in place, unless `passes_files` is set: then
     * they are written to the spool, for the probe to read in place of the user's. */
    const Variant *variant;
    bool passes_files;

    /* Optional. The command is started once, and then serves this call and later ones. */
    ProbeServer *server;

    /* Seconds that are added to each time limit, in which the probe may stop a test itself. */
    double grace;

    /* A shell command that does what `argv` does, for the user to paste; NULL: `argv` itself. */
    const char *shown;

    /* Sent to a process whose test hangs, two seconds before SIGKILL, so that it can write its stack. */
    int last_signal;

    /* The `expect` records count all tests before any runs, so a relaunch can be spared once they have ended.
     */
    bool expects_all;

    /* The runner has told the command to pass even if tests fail, so its status forgives nothing. */
    bool is_made_lenient;

    /* Optional. Returns the file that a probe's PATH stands for, newly allocated, or NULL to ignore it. */
    char *(*resolve)(const char *path, void *data);

    /* Optional. Adds what else is known of a test whose process died; `stem` is the path of ANYTHING. */
    void (*explain_death)(const char *stem, TestRecord *record, void *data);

    /* Optional. Takes the five fields after the KEY of an `own` record, and that key's open test or NULL. */
    void (*read_own)(char **fields, TestRecord *record, void *data);

    /* Optional. Adds to a test that is about to be saved. */
    void (*complete)(TestRecord *record, void *data);

    /* Optional. Takes the lines, as Hit, that ran outside any test. */
    void (*note_outside)(const GArray *lines, void *data);

    void *data;
} ProbeCommand;

typedef struct {
    ProcessEnd end;      /* of the last launch */
    unsigned failures;   /* among the tests that were reported */
    unsigned processes;  /* that held a probe */
    unsigned tests;      /* that were reported or omitted */
    unsigned unfinished; /* tests that the last launch announced and did not end */
} ProbeSummary;

/* Runs the command, with its output in the log, and gives each test to the sink as it ends, without colour
 * codes. After a test has crashed or hung, launches the command again for the tests that remain.
 *
 * If tests ran, none failed and the command did, adds the failure PROBE_COMMAND_TEST with the command's own
 * words, unless the selection lists other tests only. If no test ran, the caller judges from `summary`.
 * The variant's deadline is an error. */
bool probe_run(const RunJob *job, const ProbeCommand *command, const TestSelection *tests, TestSink *sink,
               ProbeSummary *summary, GError **error);

/* Starts the command's server ahead of its first call, and does not wait for it. Its own spool lists no test.
 * If it cannot serve it must just end, and the call then starts another. */
void probe_start_server(const RunJob *job, const ProbeCommand *command);
