#include "collect/run.h"

#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"
#include "collect/affected.h"
#include "collect/checks.h"
#include "collect/history.h"
#include "collect/recording.h"
#include "store/store_folder.h"

/* Each shard has a home of its own in the store, so that shards can run side by side in one checkout. */
typedef struct {
    char *home;
    char *draft;    /* the run that is being written */
    char *starting; /* marks a draft that holds nothing yet */
    char *last;     /* the run that finished last */
    char *workspace, *scratches, *log;
} Places;

static Places places_of(const RunOptions *options) {
    g_autofree char *store = g_build_filename(options->root, STORE_NAME, NULL);
    g_autofree char *shard = g_strdup_printf("%u-of-%u", options->shard.index + 1, options->shard.count);
    char *home = options->is_shard ? g_strconcat(store, "/shard-", shard, NULL) : g_strdup(store);
    return (Places){
        .home = home,
        .draft = g_build_filename(home, "unfinished", NULL),
        .starting = g_build_filename(home, "unfinished", "starting", NULL),
        .last = options->is_shard ? g_build_filename(store, "shards", shard, NULL)
                                  : g_build_filename(store, "last", NULL),
        .workspace = g_build_filename(home, "work", NULL),
        .scratches = g_build_filename(home, "scratch", NULL),
        .log = g_build_filename(home, "log", NULL),
    };
}

static void places_clear(Places *self) {
    g_free(self->home);
    g_free(self->draft);
    g_free(self->starting);
    g_free(self->last);
    g_free(self->workspace);
    g_free(self->scratches);
    g_free(self->log);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Places, places_clear)

/* A run that is stopped before its first commit leaves a file that is no run yet. */
static bool has_begun(const Places *places) {
    return stored_run_exists(places->draft) && !g_file_test(places->starting, G_FILE_TEST_EXISTS);
}

static bool make_draft(const Places *places, GError **error) {
    return remove_tree(places->draft, error) && make_folder(places->starting, error);
}

char *collect_earlier_suite(const RunOptions *options) {
    g_auto(Places) places = places_of(options);
    bool resumes = options->resume && has_begun(&places);
    g_autoptr(StoredRun) run = stored_run_open(resumes ? places.draft : places.last, NULL);
    return run ? g_strdup(stored_run_property(run, "suite")) : NULL;
}

static bool resume(const RunJob *job, const char *draft, GError **error) {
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
    if (!recorder_resume(job->recorder, run, error)) {
        return false;
    }
    unsigned done = recorder_totals(job->recorder).recorded;
    recorder_status(job->recorder, "Resuming after %u test%s", done, plural(done));
    return true;
}

static void describe_run(RunWriter *writer, const RunOptions *options, const Runner *runner) {
    g_autofree char *started = g_strdup_printf("%" G_GINT64_FORMAT, g_get_real_time());
    run_writer_set_property(writer, "started", started);
    run_writer_set_property(writer, "root", options->root);
    run_writer_set_property(writer, "runner", runner->name);
    run_writer_set_property(writer, "suite", options->suite);
    if (options->is_shard) {
        g_autofree char *shard = g_strdup_printf("%u/%u", options->shard.index + 1, options->shard.count);
        g_autofree char *commit = history_commit(options->root);
        run_writer_set_property(writer, "shard", shard);
        run_writer_set_property(writer, "commit", commit);
    }
}

static bool run_tests(const Runner *runner, const RunJob *job, Feedback *feedback, GError **error) {
    void *state = runner->prepare(job, error);
    bool ok = state && runner->test(state, job, error) && check_tests_ran(job, error);
    for (int round = 1; ok && round <= job->options->reruns; round++) {
        g_autoptr(GError) problem = NULL;
        if (recorder_begin_reruns(job->recorder, round) > 0 && !runner->test(state, job, &problem)) {
            ok = !process_interrupted(error);
            if (ok) {
                feedback_warn(feedback, "the failures could not be rerun, so some may be flaky: %s",
                              problem->message);
            }
            break;
        }
    }
    feedback_progress(feedback, "", 0, 0);
    if (state) {
        runner->free(state);
    }
    return ok;
}

static bool record(const Runner *runner, RunJob *job, const Places *places, Feedback *feedback,
                   RunSummary *summary, GError **error) {
    const RunOptions *options = job->options;
    g_autoptr(Recorder) recorder = job->recorder = recorder_new(options, feedback);
    bool is_new = !options->resume || !has_begun(places);
    if (options->resume && is_new) {
        feedback_remark(feedback, "No run was cut short: starting from the first test");
    }
    if (is_new ? !make_draft(places, error) : !resume(job, places->draft, error)) {
        return false;
    }
    g_autoptr(RunWriter) writer = run_writer_open(places->draft, error);
    if (!writer) {
        return false;
    }
    recorder_write_to(recorder, writer);
    if (is_new) {
        describe_run(writer, options, runner);
    }
    g_autoptr(Baseline) baseline = options->affected ? baseline_apply(places->last, job) : NULL;
    bool ok = run_writer_commit(writer, error) && remove_tree(places->starting, error) &&
              run_tests(runner, job, feedback, error);
    RecorderTotals totals = recorder_totals(recorder);
    *summary = (RunSummary){.ran = totals.recorded, .failed = totals.failed};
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
    check_doubtful_tests(job);
    history_date_lines(job, writer);
    return !process_interrupted(error) &&
           (!baseline || baseline_carry_over(baseline, writer, &summary->carried, error)) &&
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

static bool run_in_store(const Runner *runner, const RunOptions *options, Feedback *feedback,
                         RunSummary *summary, GError **error) {
    g_auto(Places) places = places_of(options);
    g_autoptr(Store) store = store_open(options->root, error);
    if (!store || !store_hold(store, places.home, feedback, error)) {
        return false;
    }
    /* A name of its own: tests that outlived a killed run may still be writing to that run's scratch. */
    g_autofree char *scratch = g_strdup_printf("%s/%d-%x", places.scratches, getpid(), g_random_int());
    remove_tree(places.scratches, NULL);
    unlink(places.log);
    bool ok = make_folder(places.workspace, error) && make_folder(scratch, error);
    /* The store may be a link to another disk, and compilers report true paths. */
    g_autofree char *workspace = realpath(places.workspace, NULL);
    RunJob job = {options, NULL, workspace ? workspace : places.workspace, scratch, places.log};
    ok = ok && record(runner, &job, &places, feedback, summary, error) &&
         (summary->folder = publish(store, options, &places, error));
    remove_tree(places.scratches, NULL);
    return ok;
}

bool collect_run(const RunOptions *options, Feedback *feedback, RunSummary *summary, GError **error) {
    *summary = (RunSummary){0};
    const Runner *runner = runner_find(options->runner, options, error);
    if (!runner) {
        return false;
    }
    process_defer_interruptions(true);
    bool ok = run_in_store(runner, options, feedback, summary, error);
    if (summary->ran && !ok && process_interrupted(NULL)) {
        feedback_remark(feedback, "Stopped after %u test%s; 'faultline run --resume' goes on from there",
                        summary->ran, plural(summary->ran));
    }
    /* A pending signal now ends the process, which is how a shell learns to stop its script. */
    process_defer_interruptions(false);
    return ok;
}
