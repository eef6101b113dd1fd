/* Runs the project's own command with the probe of agents/python in each Python that it starts.
 *
 * An experiment with other files runs in a copy of the project. One that lists its tests is served by a warm
 * process: there is one for the copy, and one for the project itself. Each is started ahead of need on a
 * spare core, the project's at the first failure and the copy's as the failures are rerun. */
#include "runners/python/runner.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/words.h"
#include "git/log.h"
#include "runners/mirror.h"
#include "runners/probe_status.h"
#include "runners/python/command.h"
#include "runners/python/launch.h"
#include "runners/python/shared_work.h"

/* pytest and unittest end with this where they find no test, which the caller reports. */
enum { STATUS_NO_TESTS = 5 };

typedef struct {
    const RunJob *job;
    PythonLaunch *own;
    PythonLaunch *inner; /* of the tests' process, where `own` only starts that; or NULL */
    bool has_run, has_failure;
    unsigned reruns; /* the plain ones so far */
    char *shown;     /* the command, for the user to paste */
    char *copy;      /* the folder for variants with files */
    char *temporary; /* outside the project; NULL until an experiment needs it */
    ProbeServer *root_server, *copy_server;
    SharedWork *shared_work;

    /* Of the call that is running: the tests that ran, and the modules that could not be imported for want of
     * a package or of settings. */
    unsigned started, unprepared;
    bool is_recording;
    GArray *outside; /* Hit: the lines that ran outside any test */
} Python;

static void *open_python(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    if (options->build &&
        !runner_step(job, "the build", (const char *[]){"sh", "-c", options->build, NULL}, NULL, error)) {
        return NULL;
    }
    PythonLaunch *own = python_launch_new(job, error);
    if (!own) {
        return NULL;
    }
    for (const char *const *name = python_settings_files; *name; name++) {
        catalog_depend_on(job->catalog, *name);
    }
    Python *self = g_new(Python, 1);
    *self = (Python){job,
                     own,
                     .shown = probe_shell_command((const char **)own->argv),
                     .copy = g_build_filename(job->workspace, "python-copy", NULL),
                     .root_server = probe_server_new(),
                     .copy_server = probe_server_new(),
                     .shared_work = shared_work_new(job),
                     .outside = g_array_new(false, false, sizeof(Hit))};
    return self;
}

static void close_python(void *state) {
    Python *self = state;
    probe_server_dismiss(self->copy_server);
    probe_server_free(self->root_server);
    probe_server_free(self->copy_server);
    if (self->temporary) {
        remove_tree(self->temporary, NULL);
    }
    python_launch_free(self->own);
    g_clear_pointer(&self->inner, python_launch_free);
    shared_work_free(self->shared_work);
    g_array_unref(self->outside);
    g_free(self->shown);
    g_free(self->copy);
    g_free(self->temporary);
    g_free(self);
}

/* Reads the stack that faulthandler wrote, innermost first, and the signal that it names. */
static void explain_death(const char *stem, TestRecord *record, void *data G_GNUC_UNUSED) {
    g_autofree char *path = g_strconcat(stem, ".trace", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return;
    }
    g_autoptr(GRegex) frame = g_regex_new("^  File \"(.*)\", line (\\d+) in (.*)$", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_regex_split(frame, *line, 0);
        if (g_strv_length(parts) > 3) {
            test_record_add_frame(record, parts[1], strtoul(parts[2], NULL, 10), parts[3]);
        } else if (g_str_has_prefix(*line, "Fatal Python error") && !record->message) {
            record->message = g_strdup(*line);
        }
    }
}

static void note_outside(const GArray *lines, void *state) {
    Python *self = state;
    shared_work_note_outside(self->shared_work, lines);
    g_array_append_vals(self->outside, lines->data, lines->len);
}

static bool make_temporary(Python *self, GError **error) {
    self->temporary = self->temporary ? self->temporary : g_dir_make_tmp("faultline-XXXXXX", error);
    return self->temporary != NULL;
}

static bool can_start_ahead(Python *self, const ProbeServer *server) {
    return self->job->options->jobs > 1 && !probe_server_is_running(server) &&
           python_command_can_wait(self->own->argv) && make_temporary(self, NULL);
}

/* `copy` is NULL for the project itself. */
static void start_ahead(const Python *self, ProbeServer *server, const char *copy) {
    g_autoptr(PythonLaunch) how =
        python_launch_for_variant(self->own, self->job->options->root, copy, self->temporary, true);
    probe_start_server(self->job, &(ProbeCommand){(const char **)how->argv, (const char **)how->environment,
                                                  copy, how->folder, &(Variant){0}, .server = server});
}

static void complete(TestRecord *record, void *state) {
    Python *self = state;
    if (self->is_recording) {
        if (verdict_is_failure(record->verdict) && !self->has_failure) {
            self->has_failure = true;
            if (self->job->options->reruns > 0 && can_start_ahead(self, self->root_server)) {
                start_ahead(self, self->root_server, NULL);
            }
        }
        shared_work_credit(self->shared_work, record);
    }
    if (g_str_equal(record->name, PROBE_COMMAND_TEST) && !record->command) {
        record->command = g_strdup(self->shown);
    }
    if (!record->is_settled) {
        self->started++;
    } else if (verdict_is_failure(record->verdict) && record->message) {
        bool is_unprepared = g_regex_match_simple(
            "^(ModuleNotFoundError: [^.]*$|[\\w.]*(ImproperlyConfigured|AppRegistryNotReady):)",
            record->message, G_REGEX_RAW, 0);
        self->unprepared += is_unprepared;
        self->started += !is_unprepared;
    }
}

static bool judge(const Python *self, const ProbeSummary *summary, const Variant *variant, GError **error) {
    const RunJob *job = self->job;
    if (summary->processes == 0 && !variant && summary->end.status == 0) {
        return runner_fail_with_log(job,
                                    "the command started no Python 3.9 or later that heeds PYTHONPATH; "
                                    "name one, as in 'faultline run -- python3 -m pytest'",
                                    error);
    }
    bool has_failed = summary->end.status != 0 && summary->end.status != STATUS_NO_TESTS;
    if ((summary->tests == 0 && has_failed) ||
        (!variant && self->unprepared > 0 && self->started == 0 && summary->tests == summary->failures)) {
        g_autofree char *problem = g_strdup_printf(
            "the tests could not start under `%s`; fix this, or give their command after '--'%s:",
            self->shown, python_command_hint(job->options));
        return runner_fail_red(job, problem, error);
    }
    if (summary->unfinished == 0 || variant) {
        return true;
    }
    g_autofree char *problem =
        g_strdup_printf("the command ended with %u test%s still to run; 'faultline run --resume' goes on:",
                        summary->unfinished, plural(summary->unfinished));
    return has_failed ? runner_fail_red(job, problem, error) : runner_fail_with_log(job, problem, error);
}

/* A script that checks the project without any framework is one test. If it fails, the probe reports that. */
static bool add_passing_script(const Python *self, const ProbeSummary *summary, const TestSelection *tests,
                               TestSink *sink, GError **error) {
    bool is_asked = tests->only ? selection_holds(tests, PROBE_COMMAND_TEST) : self->outside->len > 0;
    if (summary->tests > 0 || summary->end.status != 0 || !is_asked ||
        python_command_names_framework(self->own->argv)) {
        return true;
    }
    g_autoptr(TestRecord) record = test_record_new(PROBE_COMMAND_TEST);
    g_array_append_vals(record->lines, self->outside->data, self->outside->len);
    return sink->add(sink, record, error);
}

static bool launch(Python *self, const PythonLaunch *how, ProbeServer *server, const TestSelection *tests,
                   const Variant *variant, TestSink *sink, GError **error) {
    ProbeCommand command = {(const char **)how->argv,
                            (const char **)how->environment,
                            .folder = variant && variant->file_count ? self->copy : NULL,
                            .working_folder = how->folder,
                            .variant = variant,
                            .server = server,
                            .last_signal = SIGUSR2,
                            .expects_all = !g_environ_getenv(how->environment, "FAULTLINE_UNITTEST"),
                            .explain_death = explain_death,
                            .complete = complete,
                            .note_outside = note_outside,
                            .data = self};
    ProbeSummary summary;
    self->started = self->unprepared = 0;
    self->is_recording = !variant;
    g_array_set_size(self->outside, 0);
    bool ok = probe_run(self->job, &command, tests, sink, &summary, error) &&
              judge(self, &summary, variant, error) && add_passing_script(self, &summary, tests, sink, error);
    PythonLaunch *reported = python_launch_take_reported(self->job, how);
    if (reported && !self->has_run) {
        self->inner = g_steal_pointer(&reported);
    }
    g_clear_pointer(&reported, python_launch_free);
    self->has_run = true;
    return ok;
}

/* Environments and tools' caches are large, and no experiment changes them. */
static bool is_environment(const char *path) {
    static const char *const names[] = {".tox", ".nox", ".mypy_cache", ".ruff_cache", "node_modules", NULL};
    const char *name = strrchr(path, '/') + 1;
    return g_strv_contains(names, name) ||
           (!strstr(name, ".py") && (folder_holds(path, "pyvenv.cfg") || folder_holds(path, "conda-meta")));
}

/* Python trusts compiled code while its source has the same size and time, in whole seconds. So a variant's
 * file gets a time that follows from its contents. */
static bool update_copy(const Python *self, const Variant *variant, GError **error) {
    enum { SECONDS_BEFORE_2004 = 1 << 30 };
    if (!mirror_update_without(self->job->options->root, self->copy, variant, is_environment, error)) {
        return false;
    }
    for (const VariantFile *file = variant->files; file < variant->files + variant->file_count; file++) {
        if (file->contents && g_str_has_suffix(file->path, ".py")) {
            g_autofree char *path = g_build_filename(self->copy, file->path, NULL);
            g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, file->contents);
            hash[8] = '\0';
            struct timespec time = {(time_t)(strtoul(hash, NULL, 16) % SECONDS_BEFORE_2004)};
            utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0);
        }
    }
    return true;
}

static bool run_variant(Python *self, const TestSelection *tests, const Variant *variant, TestSink *sink,
                        GError **error) {
    const char *root = self->job->options->root;
    if (!make_temporary(self, error)) {
        return false;
    }
    if (!self->has_run && !python_command_is_direct(self->own->argv)) {
        /* A call for no test shows how the command starts the tests' process. */
        g_autoptr(PythonLaunch) how =
            python_launch_for_variant(self->own, root, NULL, self->temporary, false);
        g_autoptr(TestSelection) none = selection_only(NULL);
        launch(self, how, NULL, none, &(Variant){.deadline = variant->deadline}, sink, NULL);
    }
    bool has_files = variant->file_count > 0;
    if (has_files && !update_copy(self, variant, error)) {
        return false;
    }
    bool is_as_is = tests->only && selection_holds(tests, PROBE_COMMAND_TEST);
    const PythonLaunch *base = self->inner && !is_as_is ? self->inner : self->own;
    g_autoptr(PythonLaunch) how = python_launch_for_variant(base, root, has_files ? self->copy : NULL,
                                                            self->temporary, tests->only && !is_as_is);
    if (is_as_is) {
        how->environment = g_environ_setenv(how->environment, "FAULTLINE_AS_IS", "1", true);
    }
    bool is_plain = !has_files && !variant->is_ordered && !variant->watch_count;
    bool is_first_rerun = is_plain && tests->only && self->reruns++ == 0;
    if (is_first_rerun && self->job->expects_edits && can_start_ahead(self, self->copy_server) &&
        git_tracks(root) && update_copy(self, variant, NULL)) {
        start_ahead(self, self->copy_server, self->copy);
    }
    /* Plain reruns look for chance, such as the seed of hashes, which a fork would inherit. So only the first
     * is warm, and the whole suite after it, unless that may need Django's workers. */
    bool is_servable =
        tests->only ? !is_as_is : is_plain && !g_environ_getenv(how->environment, "FAULTLINE_UNITTEST");
    bool is_warm = is_servable && !variant->is_cold && !variant->environment &&
                   (!is_plain || self->reruns == 1) && python_command_is_direct(how->argv);
    ProbeServer *server = has_files ? self->copy_server : self->root_server;
    return launch(self, how, is_warm ? server : NULL, tests, variant, sink, error);
}

static bool run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    Python *self = state;
    return variant ? run_variant(self, tests, variant, sink, error)
                   : launch(self, self->own, NULL, tests, NULL, sink, error);
}

const Runner python_runner = {"python", python_detect, open_python, run, close_python};
