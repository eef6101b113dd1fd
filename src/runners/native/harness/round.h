/* A round is one call of the runner: which tests are wanted, under which conditions, and where they go. */
#pragma once

#include "runners/native/cases/case.h"
#include "runners/native/harness/roster.h"
#include "runners/native/trace/supervisor.h"

typedef struct {
    const Build *build;
    Modules *modules;
    const Observer *observer; /* for the commands of round_run */
    Trace *trace;             /* likewise */
    Roster *roster;
    TestSink *sink;
    const TestSelection *selection;
    const Variant *variant; /* NULL in the run that is recorded */
    int jobs;
    double timeout;    /* that the user or the variant gave, or 0 */
    const char *pick;  /* a NAME=VALUE that narrows a program to some of its cases, or NULL */
    bool shards_tests; /* a shard takes whole tests, rather than cases */

    double usual_seconds; /* that the whole suite is known to take but for hangs, or 0 */

    /* What has happened. */
    double waited;  /* the seconds for which hangs were waited for */
    int has_failed; /* atomic: some test, whether or not it was wanted */
    bool found_nothing;

    /* Private. */
    GHashTable *named;    /* the names in the selection */
    GHashTable *reported; /* the names that have been used */
    int overruled;        /* atomic: how many cases were */
    GMutex lock;
} Round;

/* Completes a round whose first fields are set. */
void round_begin(Round *self);
void round_clear(Round *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

/* Tells whether a test must be run for any of its cases. If not, the sink hears that they are left out. */
bool round_wants(Round *self, const char *test);

/* Tells whether the sink has had a case of this name. */
bool round_has_delivered(const Round *self, const char *name);

/* Tells whether the tests that are still to come may be left out. */
bool round_may_stop(const Round *self);

/* The build's environment with all that the round adds. */
char **round_environment(const Round *self, char *const *base, const Trace *trace);

/* Runs a command under the trace, with its output in the log. Of `supervisor`, only the console and the
 * optional fields need be set; a `patience` below 0 says that the command has time limits of its own.
 * `environment` may be NULL for the build's. */
bool round_run(Round *self, Supervisor *supervisor, const char *const *argv, const char *folder,
               char *const *environment, ProcessEnd *end, GError **error);

/* Divides a test into cases, and gives the sink those that are wanted. May be called from several threads,
 * each with its own observer. */
bool round_report(Round *self, const Observer *observer, Case *test, GError **error);

/* If the command has failed and none of its tests has, reports the command itself as a failing test. */
bool round_report_command(Round *self, const char *name, const char *const *argv, const char *folder,
                          const ProcessEnd *end, const GString *output, GError **error);
