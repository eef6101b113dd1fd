/* The recorded run is the project's own command, with every Go file instrumented through an overlay. A
 * variant needs no lines, so only its test files are, for the sake of their rows. It tests just the packages
 * that it must, and if it has files it does so in a copy. Go's build cache keeps each step incremental. */
#include "runners/go/runner.h"

#include <string.h>

#include "runners/go/call.h"
#include "runners/go/names.h"
#include "runners/go/overlay.h"
#include "runners/mirror.h"
#include "runners/probe.h"

/* In the workspace: the names of the last recorded run's tests, a line each. */
#define NAMES_FILE "go/tests"

typedef struct {
    GoProject *project;
    json_t *probe; /* its part of each overlay */
} GoRun;

static void declare_files(const RunJob *job, const GArray *files) {
    for (unsigned i = 0; i < files->len; i++) {
        const GoFile *file = &g_array_index(files, GoFile, i);
        if (!file->stand_in) {
            feedback_warn(job->feedback, "no coverage of %s: it is too large, or cannot be read as Go",
                          file->path);
        }
    }
    const char *const names[] = {"go.mod", "go.sum", "go.work"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        catalog_depend_on(job->catalog, names[i]);
    }
}

static bool record(const GoRun *self, GoCall call, TestSink *sink, GError **error) {
    const RunJob *job = self->project->job;
    const char *const build[] = {"sh", "-c", job->options->build, NULL};
    if (job->options->build && !runner_step(job, "the build", build, NULL, error)) {
        return false;
    }
    g_autoptr(GPtrArray) paths = go_list_files(call.folder, ".go");
    json_auto_t *overlay = json_object();
    g_autoptr(GArray) files =
        go_files_instrument(job, call.folder, paths, self->project->has_race_detector, overlay, error);
    if (!files) {
        return false;
    }
    declare_files(job, files);
    g_autoptr(GoCoverage) coverage = go_coverage_new(job->catalog, files, call.folder);
    g_autofree char *path = g_build_filename(job->workspace, NAMES_FILE, NULL);
    g_autofree char *names = NULL;
    g_file_get_contents(path, &names, NULL, NULL);
    /* A run that was cut short may have met tests that the last whole one did not. */
    g_auto(GStrv) earlier = g_strsplit(names && !job->options->resume ? names : "", "\n", -1);
    call.files = files;
    call.coverage = coverage;
    call.earlier = earlier;
    feedback_remark(job->feedback, "Running the tests with %s",
                    self->project->flags ? "go test" : call.argv[0]);
    if (!go_overlay_write(self->project, self->probe, overlay, error) || !go_call_run(&call, sink, error)) {
        return false;
    }
    g_autofree char *seen = g_strjoinv("\n", (char **)call.seen->pdata);
    g_autofree char *written = runner_install(job, NAMES_FILE, seen, strlen(seen), error);
    return written != NULL;
}

/* Where no copy can be built, the overlay holds the variant's files. The tests then read the project's own
 * data. */
static bool overlay_files(const RunJob *job, const Variant *variant, json_t *overlay, GError **error) {
    for (const VariantFile *file = variant->files; file < variant->files + variant->file_count; file++) {
        if (!g_str_has_suffix(file->path, ".go") || g_str_has_suffix(file->path, "_test.go")) {
            return fail_at(error, file->path, 0,
                           "it cannot be changed in a copy, since the project needs modules outside it");
        }
        size_t size = 0;
        const char *text = file->contents ? g_bytes_get_data(file->contents, &size) : NULL;
        g_autofree char *name = g_build_filename(job->scratch, "variant", file->path, NULL);
        g_autofree char *stand_in =
            file->contents ? runner_install(job, name, size ? text : "", size, error) : g_strdup("");
        g_autofree char *path = g_build_filename(job->options->root, file->path, NULL);
        if (!stand_in) {
            return false;
        }
        json_object_set_new(overlay, path, json_string(stand_in));
    }
    return true;
}

/* Returns the folders of the selected tests' packages, or NULL if the whole command must run. */
static GPtrArray *packages_of(const GoProject *project, const TestSelection *tests) {
    if (!project->flags || !tests->only || selection_holds(tests, PROBE_COMMAND_TEST)) {
        return NULL;
    }
    GPtrArray *packages = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < tests->names->len; i++) {
        g_autofree char *package = go_name_package(tests->names->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(packages, package, g_str_equal, NULL)) {
            g_ptr_array_add(packages, g_steal_pointer(&package));
        }
    }
    return packages;
}

static GPtrArray *test_files_of(const char *folder, const GPtrArray *packages) {
    GPtrArray *paths = go_list_files(folder, "_test.go");
    for (unsigned i = paths->len; packages && i-- > 0;) {
        g_autofree char *package = g_path_get_dirname(paths->pdata[i]);
        if (!g_ptr_array_find_with_equal_func((GPtrArray *)packages, package, g_str_equal, NULL)) {
            g_ptr_array_remove_index(paths, i);
        }
    }
    return paths;
}

static bool try_variant(const GoRun *self, GoCall call, TestSink *sink, GError **error) {
    const GoProject *project = self->project;
    const RunJob *job = project->job;
    json_auto_t *overlay = json_object();
    g_autofree char *name = g_path_get_basename(call.folder);
    g_autofree char *copy = g_build_filename(job->workspace, "go", "copy", name, NULL);
    if (call.variant->file_count && project->reaches_outside) {
        if (!overlay_files(job, call.variant, overlay, error)) {
            return false;
        }
    } else if (call.variant->file_count) {
        if (!mirror_update(call.folder, copy, call.variant, error)) {
            return false;
        }
        call.folder = copy;
    }
    g_autoptr(GPtrArray) packages = packages_of(project, call.tests),
                         paths = call.variant->has_probes ? go_list_files(call.folder, ".go")
                                                          : test_files_of(call.folder, packages);
    g_autoptr(GArray) files =
        go_files_instrument(job, call.folder, paths, project->has_race_detector, overlay, error);
    if (!files) {
        return false;
    }
    call.files = call.variant->has_probes ? files : NULL;
    g_autoptr(GString) script = g_string_new("s=0; ");
    for (unsigned i = 0; packages && i < packages->len; i++) {
        g_autofree char *command = go_project_package_command(project, packages->pdata[i], NULL);
        g_string_append_printf(script, "%s || s=1; ", command);
    }
    const char *const narrowed[] = {"sh", "-c", g_string_append(script, "exit $s")->str, NULL};
    call.argv = packages ? narrowed : call.argv;
    return go_overlay_write(project, self->probe, overlay, error) && go_call_run(&call, sink, error);
}

static bool run(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error) {
    const GoRun *self = state;
    g_autoptr(GPtrArray) seen = g_ptr_array_new_null_terminated(64, g_free, true);
    GoCall call = {self->project,
                   (const char **)self->project->argv->pdata,
                   self->project->job->options->root,
                   .variant = variant,
                   .tests = tests,
                   .earlier = (char *[]){NULL},
                   .seen = seen};
    if (variant && variant->watch_count) {
        return true; /* there is no watcher for Go, so no test has anything to report */
    }
    return (variant ? try_variant : record)(self, call, sink, error);
}

static void *open_run(const RunJob *job, GError **error) {
    g_autoptr(GoProject) project = go_project_open(job, error);
    json_t *probe = project ? go_overlay_install(project, error) : NULL;
    return probe ? g_memdup2(&(GoRun){g_steal_pointer(&project), probe}, sizeof(GoRun)) : NULL;
}

static void close_run(void *state) {
    GoRun *self = state;
    go_project_free(self->project);
    json_decref(self->probe);
    g_free(self);
}

const Runner go_runner = {"go", go_project_detect, open_run, run, close_run};
