/* The experiments run in the order of their table, and share one budget. Each sees a ranking that already
 * holds what those before it found. */
#include "workflow/run.h"

#include "base/files.h"
#include "experiment/changes/changes.h"
#include "experiment/dependencies.h"
#include "experiment/green.h"
#include "experiment/order.h"
#include "experiment/values/values.h"
#include "rank/cause_bugs.h"
#include "store/notes.h"
#include "store/store.h"

/* The default budget is this, or the run's own time if that is longer. */
#define LEAST_BUDGET_SECONDS 20.0

static const struct {
    const char *kind; /* of its note */
    ExperimentFunction run;
    bool suits_shards; /* `merge` can join its notes */
    bool runs_no_test; /* so it needs no budget */
    bool ranks_lines;  /* so it is of no use once the causes are settled */
} experiments[] = {
    {NOTE_CHANGES, experiment_changes, true},
    {NOTE_ORDER, experiment_order, true},
    {NOTE_DEPENDENCIES, experiment_dependencies, true, true},
    {NOTE_VALUES, values_experiment, .ranks_lines = true},
    {NULL},
};

static bool make_experiments(Experiment *experiment, Spectrum *spectrum, Diagnoser *diagnoser,
                             GError **error) {
    g_autoptr(Diagnosis) diagnosis = NULL;
    for (size_t i = 0; experiments[i].kind; i++) {
        if ((experiment->session->job.options->is_shard && !experiments[i].suits_shards) ||
            (experiment_must_stop(experiment) && !experiments[i].runs_no_test)) {
            continue;
        }
        if (!diagnosis && !(diagnosis = diagnoser_diagnose(diagnoser, spectrum, error))) {
            return false;
        }
        if (experiments[i].ranks_lines && causes_settle(diagnosis)) {
            continue;
        }
        experiment->diagnosis = diagnosis;
        g_autoptr(GError) problem = NULL;
        g_autofree char *note = experiments[i].run(experiment, &problem);
        feedback_progress(diagnoser->feedback, "", 0, 0);
        if (note) {
            g_clear_pointer(&diagnosis, diagnosis_free);
            store_save_note(spectrum, experiments[i].kind, note, problem ? NULL : &problem);
            diagnoser_take_notes(diagnoser, spectrum);
        }
        if (problem) {
            feedback_warn(diagnoser->feedback, "%s", problem->message);
        }
    }
    return true;
}

bool workflow_run(const RunOptions *options, const ExperimentOptions *wanted, Diagnoser *diagnoser,
                  RunSummary *summary, Spectrum **spectrum, GError **error) {
    *summary = (RunSummary){0};
    g_autoptr(Session) session = session_open(options, diagnoser->feedback, error);
    int64_t started = g_get_monotonic_time();
    if (!session) {
        return false;
    }
    session->job.expects_edits = wanted->budget != 0;
    if (!collect_run(session, summary, error)) {
        return false;
    }
    if (options->is_shard && (summary->failed == 0 || wanted->budget == 0)) {
        return true;
    }
    /* Messages name the run by its short path. */
    *spectrum = store_load(path_below(summary->folder, options->root), error);
    if (!*spectrum) {
        return false;
    }
    if (options->is_shard) {
        (*spectrum)->caveat = NULL; /* it would only say that this is a shard */
    } else if ((*spectrum)->failed_count == 0) {
        g_autoptr(GError) problem = NULL;
        if (!green_remember(session, *spectrum, &problem)) {
            feedback_warn(diagnoser->feedback, "this run is not remembered as the last green one: %s",
                          problem->message);
        }
        return true;
    }
    int64_t now = g_get_monotonic_time();
    double budget = wanted->budget >= 0 ? wanted->budget
                                        : MAX(LEAST_BUDGET_SECONDS, (double)(now - started) / G_USEC_PER_SEC);
    Experiment experiment = {session, *spectrum, .since = wanted->since,
                             .deadline = now + (int64_t)(budget * G_USEC_PER_SEC)};
    return budget == 0 || (*spectrum)->failed_count == 0 ||
           make_experiments(&experiment, *spectrum, diagnoser, error);
}
