/* faultline run: runs the tests with per-test coverage, stores the run, and prints the diagnosis. */
#include <stdlib.h>

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/diagnose.h"
#include "cli/reaper.h"
#include "cli/suite_options.h"
#include "git/git.h"
#include "store/store_folder.h"
#include "workflow/run.h"

enum { JOB_LIMIT = 4096, RERUN_LIMIT = 100, BUDGET_LIMIT = 365 * 24 * 3600 };

static bool check_options(RunOptions *options, const char *shard, GError **error) {
    options->is_shard = shard != NULL;
    if (shard && !shard_parse(shard, &options->shard)) {
        return fail(error, "--shard takes I/N with I from 1 to N, such as 2/8, not '%s'", shard);
    }
    if (options->jobs < 1 || options->jobs > JOB_LIMIT) {
        return fail(error, "--jobs takes a number from 1 to %d, not %d", JOB_LIMIT, options->jobs);
    }
    if (options->reruns < 0 || options->reruns > RERUN_LIMIT) {
        return fail(error, "--reruns takes a number from 0 to %d, not %d", RERUN_LIMIT, options->reruns);
    }
    if (!(options->timeout >= 0)) {
        return fail(error, "--timeout takes a number of seconds above 0, not %g", options->timeout);
    }
    options->root = realpath(".", NULL);
    return options->root || fail_errno(error, ".", "open");
}

static bool conclude(Invocation *call, Diagnoser *diagnoser, const RunOptions *options,
                     const RunSummary *summary, const Spectrum *spectrum, GError **error) {
    const char *folder = path_below(summary->folder, options->root);
    if (options->affected && summary->carried) {
        feedback_remark(call->feedback, "Ran %u test%s; kept the earlier results of %u", summary->ran,
                        plural(summary->ran), summary->carried);
    }
    if (options->is_shard) {
        feedback_remark(call->feedback,
                        "Shard %u/%u: %u of %u test%s failed. It is in %s, for 'faultline merge'",
                        options->shard.index + 1, options->shard.count, summary->failed, summary->ran,
                        plural(summary->ran), folder);
        return true;
    }
    return print_diagnosis(call, diagnoser, spectrum, error);
}

static bool run(Invocation *call, GError **error) {
    g_auto(RunOptions) options = {.jobs = (int)g_get_num_processors(), .reruns = 1, .shard = {0, 1}};
    g_auto(DiagnosisOptions) ranking = {0};
    g_autofree char *shard = NULL;
    g_autofree char *output = NULL;
    gboolean resume = false;
    gboolean affected = false;
    gboolean gate = false;
    g_autofree char *since = NULL;
    ExperimentOptions experiments = {.budget = -1};
    g_autofree GOptionEntry *suite = suite_entries(&options);
    const GOptionEntry entries[] = {
        {"affected", 0, 0, G_OPTION_ARG_NONE, &affected,
         "Run only the tests that failed or ran a changed file"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &resume, "Go on with the run that was cut short"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs, "Run N native tests at once (default: all cores)",
         "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.timeout, "End a test that takes longer (default: 60)",
         "SECONDS"},
        {"reruns", 0, 0, G_OPTION_ARG_INT, &options.reruns,
         "Rerun a failure N times to see if it is flaky (default: 1)", "N"},
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Run only the I-th of N parts of the suite, for merge",
         "I/N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Also keep a copy of the run in this folder",
         "DIR"},
        {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &experiments.budget,
         "Spend this long on experiments; 0 for none (default: 20, or the run's own time)", "SECONDS"},
        {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "The tests passed at this revision", "REV"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &gate, "Exit with status 1 if the tests fail"},
        {0},
    };
    invocation_add_options(call, entries);
    invocation_add_options(call, suite);
    diagnosis_options_add(&ranking, call);
    if (!invocation_parse(call, 0, 0, error) || !diagnosis_options_check(&ranking, error) ||
        !check_options(&options, shard, error)) {
        return false;
    }
    options.resume = resume;
    options.affected = affected;
    options.command = call->trailing && *call->trailing ? g_strdupv(call->trailing) : NULL;
    options.suite = spell_suite(suite, options.command);
    if ((resume || affected) && !recall_suite(call->feedback, &options, suite, error)) {
        return false;
    }

    if (output && !store_prepare_copy(output, error)) {
        return false;
    }

    g_autofree char *good = since ? git_commit(options.root, since) : NULL;
    if (since && !good) {
        return fail(error,
                    "--since takes a commit, tag or branch of this project's git repository, not '%s'; a "
                    "shallow clone may have to fetch it first",
                    since);
    }
    experiments.since = good;
    experiments.budget = MIN(experiments.budget, BUDGET_LIMIT);

    reaper_start();
    process_defer_interruptions(true);
    RunSummary summary;
    g_autoptr(Spectrum) spectrum = NULL;
    bool ok = workflow_run(&options, &experiments, &ranking.diagnoser, &summary, &spectrum, error) &&
              (!output || store_copy_run(summary.folder, output, error)) &&
              conclude(call, &ranking.diagnoser, &options, &summary, spectrum, error);
    bool is_red = summary.is_red || g_error_matches(*error, FAULTLINE_ERROR, FAULTLINE_ERROR_RED);
    call->gate_failed = gate && is_red;
    g_free(summary.folder);
    /* A pending signal now ends the process, which is how a shell learns to stop its script. */
    fflush(stdout);
    process_defer_interruptions(false);
    return ok;
}

const Command run_command = {
    .name = "run",
    .operands = "[-- COMMAND...]",
    .summary = "Run the tests with per-test coverage, and tell where the bugs are",
    .examples = "faultline run\n"
                "faultline run -- pytest tests/unit -n 4\n"
                "faultline run --affected\n"
                "faultline run --shard 2/8",
    .formats = DIAGNOSIS_FORMATS,
    .run = run,
};
