/* A run is written as a draft, test by test, and takes its place in the store only when it is whole. */
#include "collect/run.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "collect/affected.h"
#include "collect/checks.h"
#include "collect/history.h"
#include "collect/reruns.h"
#include "collect/snapshot.h"
#include "git/git.h"

/* In a draft, marks that it holds nothing yet. */
#define STARTING "starting"

/* A run that is stopped before its first commit leaves a file that is no run yet. */
static bool has_begun(const Places *places) {
    return stored_run_exists(places->draft) && !folder_holds(places->draft, STARTING);
}

char *collect_earlier_suite(const RunOptions *options) {
    g_auto(Places) places = places_of(options);
    bool resumes = options->resume && has_begun(&places);
    g_autoptr(StoredRun) run = stored_run_open(resumes ? places.draft : places.last, NULL);
    return run ? g_strdup(stored_run_property(run, "suite")) : NULL;
}

static bool resume(const RunJob *job, const char *draft, Recorder *recorder, TestSelection *tests,
                   GError **error) {
    g_autoptr(StoredRun) run = stored_run_open(draft, error);
    if (!run) {
        return false;
    }
    const char *suite = stored_run_property(run, "suite");
    if (!g_str_equal(suite, job->options->suite)) {
        return fail(error, "the unfinished run had other options (%s); give --resume alone, or leave it out",
                    *suite ? suite : "none");
    }
    for (unsigned i = 0; i < run->files->len; i++) {
        const StoredFile *file = &g_array_index(run->files, StoredFile, i);
        if (stored_file_has_changed(file, job->options->root)) {
            return fail_at(error, file->path, 0,
                           "it has changed since the unfinished run; leave out --resume");
        }
    }
    if (!recorder_resume(recorder, run, tests, error)) {
        return false;
    }
    unsigned done = recorder_totals(recorder).recorded;
    feedback_remark(job->feedback, "Resuming after %u test%s", done, plural(done));
    return true;
}

static void describe_run(RunWriter *writer, const RunOptions *options, const Runner *runner) {
    g_autofree char *started = g_strdup_printf("%" G_GINT64_FORMAT, g_get_real_time());
    run_writer_set_property(writer, "started", started);
    run_writer_set_property(writer, "root", options->root);
    run_writer_set_property(writer, "runner", runner->name);
    run_writer_set_property(writer, "suite", options->suite);
    g_autofree char *commit = git_commit(options->root, "HEAD");
    run_writer_set_property(writer, "commit", commit);
    if (options->is_shard) {
        g_autofree char *shard = g_strdup_printf("%u/%u", options->shard.index + 1, options->shard.count);
        run_writer_set_property(writer, "shard", shard);
    }
}

static void warn_of_refused_repository(const RunJob *job) {
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GString) answer =
        folder_holds(job->options->root, ".git")
            ? git_run(job->options->root, (const char *[]){"rev-parse", NULL}, NULL, &refusal)
            : NULL;
    if (refusal && !process_interrupted(NULL)) {
        feedback_warn(job->feedback, "the history cannot be searched, since %s", refusal->message);
    }
}

static bool run_tests(Session *session, const TestSelection *tests, Recorder *recorder, RunWriter *writer,
                      GError **error) {
    if (session_run(session, tests, NULL, recorder_sink(recorder, writer), error)) {
        return true;
    }
    if (!recorder_has_given_up(recorder)) {
        return false;
    }
    g_clear_error(error);
    feedback_warn(
        session->job.feedback,
        "tests keep hanging, so the rest of the suite was not run; with --timeout SECONDS all of it is");
    return true;
}

static bool record(Session *session, RunSummary *summary, GError **error) {
    const RunJob *job = &session->job;
    const RunOptions *options = job->options;
    const Places *places = &session->places;
    g_autoptr(Recorder) recorder = recorder_new(job);
    g_autoptr(TestSelection) tests = selection_all(options->shard);
    g_autofree char *starting = g_build_filename(places->draft, STARTING, NULL);
    bool is_new = !options->resume || !has_begun(places);
    if (options->resume && is_new) {
        feedback_remark(job->feedback, "No run was cut short: starting from the first test");
    }
    bool ok = is_new ? remove_tree(places->draft, error) && make_folder(starting, error)
                     : resume(job, places->draft, recorder, tests, error);
    g_autoptr(RunWriter) writer = ok ? run_writer_open(places->draft, error) : NULL;
    if (!writer) {
        return false;
    }
    if (is_new) {
        describe_run(writer, options, session->runner);
    }
    g_autoptr(Baseline) baseline = options->affected ? baseline_apply(places->last, job, tests) : NULL;
    ok = run_writer_commit(writer, error) && remove_tree(starting, error) &&
         run_tests(session, tests, recorder, writer, error) && check_tests_ran(job, recorder, error);
    /* A test that the project's own runner retried with success has left its command green. */
    unsigned retried = recorder_totals(recorder).by_verdict[VERDICT_FLAKY];
    ok = ok && rerun_failures(session, recorder, writer, error);
    feedback_progress(job->feedback, "", 0, 0);
    if (!ok && recorder_totals(recorder).failed > 0 && process_interrupted(NULL)) {
        recorder_withdraw_last_crashes(recorder);
    }
    RecorderTotals totals = recorder_totals(recorder);
    *summary =
        (RunSummary){.ran = totals.recorded,
                     .failed = totals.failed,
                     .is_red = totals.failed + totals.by_verdict[VERDICT_FLAKY] - retried > *job->forgiven};
    if (!ok) {
        /* A full disk is the cause, whatever else seemed to go wrong. */
        if (!recorder_check_disk(recorder, NULL)) {
            g_clear_error(error);
            recorder_check_disk(recorder, error);
        }
        if (totals.recorded == 0) {
            remove_tree(places->draft, NULL);
        }
        return false;
    }
    recorder_save_catalog(recorder);
    check_doubtful_tests(job, recorder);
    if (totals.failed > 0) {
        warn_of_refused_repository(job);
    }
    if (totals.failed > 0 && !summary->is_red) {
        feedback_warn(job->feedback,
                      "the project's test command passes although tests fail, and so does --check");
    }
    run_writer_set_property(writer, "passed", summary->is_red ? "" : "yes");
    history_date_lines(job, writer);
    return !process_interrupted(error) &&
           (!baseline || baseline_carry_over(baseline, recorder, writer, &summary->carried, error)) &&
           run_writer_finish(writer, error);
}

/* Shards of another count belong to an earlier run, and would stand in the way of `merge`. */
static void remove_other_shards(const char *shards, unsigned count) {
    g_autofree char *ours = g_strdup_printf("-of-%u", count);
    g_autoptr(GDir) folder = g_dir_open(shards, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (strstr(name, "-of-") && !g_str_has_suffix(name, ours)) {
            g_autofree char *run = g_build_filename(shards, name, NULL);
            store_drop_run(run);
        }
    }
}

static char *publish(const Store *store, const RunOptions *options, const Places *places, GError **error) {
    if (!options->is_shard) {
        return store_publish(store, places->draft, error);
    }
    g_autofree char *shards = g_path_get_dirname(places->last);
    remove_other_shards(shards, options->shard.count);
    bool ok = store_copy_run(places->draft, places->last, error) && remove_tree(places->draft, error);
    return ok ? g_strdup(places->last) : NULL;
}

bool collect_run(Session *session, RunSummary *summary, GError **error) {
    *summary = (RunSummary){0};
    bool ok = record(session, summary, error) &&
              (summary->folder = publish(session->store, session->job.options, &session->places, error));
    g_autoptr(StoredRun) run = ok ? stored_run_open(summary->folder, NULL) : NULL;
    if (run) {
        snapshot_save(&session->job, run);
    }
    if (summary->ran && !ok && process_interrupted(NULL)) {
        feedback_remark(session->job.feedback,
                        "Stopped after %u test%s; 'faultline run --resume' goes on from there", summary->ran,
                        plural(summary->ran));
    }
    return ok;
}
