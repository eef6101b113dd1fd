/* Variants are built in the same copy as the project, so that each needs only an incremental build. The copy
 * is left as the last one had it, and the next run puts it right. */
#include "runners/native/suite.h"

#include "base/files.h"
#include "base/process.h"
#include "runners/native/build/libraries.h"
#include "runners/native/build/stale.h"
#include "runners/native/build/tuning.h"
#include "runners/native/gcov/macros.h"
#include "runners/native/harness/dispatch.h"
#include "runners/native/inputs/executor.h"
#include "runners/native/inputs/inputs.h"
#include "runners/native/inputs/programs.h"

#include <string.h>
#include <unistd.h>

#define EXPERIMENT_VARIABLE "FAULTLINE_EXPERIMENT"

typedef struct {
    const BuildSystem *system;
    Build *build;
    Harness *harness;
    bool runs_programs;   /* the project has no command that runs its tests */
    bool has_rivals;      /* other build systems may have the tests, so it is not built unless it has some */
    char **build_command; /* NULL unless the build is what fails */
    Roster *roster;
    Trace *trace;
    Modules *modules;
    Observer *observer;
    Macros *macros;
    Catalog *spare_catalog;
    double seconds_but_for_hangs; /* of the recorded run, if a test hung in it */
    bool is_partial;              /* some test programs were left out of the last build */
    char *files; /* a digest of the files of the variant that is built; NULL after a build that failed */
} Suite;

static void forget_modules(Suite *self) {
    g_clear_pointer(&self->observer, observer_free);
    g_clear_pointer(&self->modules, modules_free);
    g_clear_pointer(&self->spare_catalog, catalog_free);
}

static void forget_harness(Suite *self) {
    if (self->harness) {
        self->harness->free(self->harness);
        self->harness = NULL;
    }
}

static void suite_free(Suite *self) {
    forget_modules(self);
    forget_harness(self);
    g_clear_pointer(&self->macros, macros_free);
    g_clear_pointer(&self->roster, roster_free);
    g_clear_pointer(&self->trace, trace_close);
    g_clear_pointer(&self->build, build_free);
    g_strfreev(self->build_command);
    g_free(self->files);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

static char *digest(const Variant *variant) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; variant && i < variant->file_count; i++) {
        const VariantFile *file = &variant->files[i];
        g_autofree char *sum =
            file->contents ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, file->contents) : NULL;
        g_string_append_printf(text, "%s %d %s\n", file->path, file->is_executable, sum ? sum : "");
    }
    return g_string_free(text, FALSE);
}

static Harness *find_harness(const Suite *self, GError **error) {
    Build *build = self->build;
    const RunOptions *options = build->job->options;
    if (self->build_command) {
        return script_harness_of_build(build, (const char *const *)self->build_command);
    }
    if (self->runs_programs || inputs_are_given(options)) {
        return executor_new(build, self->runs_programs ? inputs_list_programs(build)
                                                       : inputs_list_tests(build, error));
    }
    Harness *harness = self->system->find_harness(build, error);
    if (harness || *error || !options->command || command_arguments(options, "ctest")) {
        return harness;
    }
    g_auto(GStrv) command = inputs_locate_command(build, error);
    return command ? script_harness_new(build, (const char *const *)command) : NULL;
}

static const char *why_no_tests(const Suite *self) {
    return self->system->why_no_tests ? self->system->why_no_tests(self->build) : NULL;
}

/* A build may run tests, or a tool of the project. If it has failed though everything compiled, it is itself
 * the test command from then on. */
static bool build_programs(Suite *self, const Changes *changes, GError **error) {
    Build *build = self->build;
    g_autoptr(GError) problem = NULL;
    build_take_note(build, "failed", NULL);
    if (self->build_command || (self->has_rivals && why_no_tests(self)) ||
        self->system->build(build, changes, &problem)) {
        return true;
    }
    if (problem->code == FAULTLINE_ERROR_RED && !build->is_experiment && self->system->build_command &&
        !inputs_are_given(build->job->options) && !build_take_note(build, "failed", NULL)) {
        self->build_command = self->system->build_command(build);
        stale_programs_remove(build);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

/* Sets `is_configured` once that much has worked. */
static bool build_variant(Suite *self, const Variant *variant, bool *is_configured, GError **error) {
    Build *build = self->build;
    g_clear_pointer(&self->files, g_free);
    forget_harness(self);
    forget_modules(self);
    build->environment = variant && variant->file_count > 0
                             ? g_environ_setenv(build->environment, EXPERIMENT_VARIABLE, "1", TRUE)
                             : g_environ_unsetenv(build->environment, EXPERIMENT_VARIABLE);
    g_auto(Changes) changes = {0};
    bool ok = build_refresh(build, variant, &changes, error) &&
              (*is_configured = self->system->configure(build, &changes, error)) &&
              build_programs(self, &changes, error);
    build_set_mark(build, "settled", ok || (*is_configured && (*error)->code == FAULTLINE_ERROR_RED));
    if (!ok || (!(self->harness = find_harness(self, error)) && *error) || !tuning_tune_build(build, error)) {
        return false;
    }
    if (self->harness && (self->harness->builds_tests || changes.has_scripts)) {
        roster_forget_replays(self->roster);
    }
    self->files = digest(variant);
    return true;
}

static Suite *open_with(const RunJob *job, const BuildSystem *system, GError **error) {
    g_autoptr(Suite) self = g_new0(Suite, 1);
    g_autofree char *roster = g_build_filename(job->workspace, "native/roster", NULL);
    g_autofree char *trace = g_build_filename(job->scratch, "trace", NULL);
    self->system = system;
    self->roster = roster_open(roster);
    bool ok = (self->trace = trace_open(trace, error)) && (self->build = system->open(job, error));
    return ok ? g_steal_pointer(&self) : NULL;
}

static bool fall_back_on_programs(Suite *self, GError **error) {
    const RunJob *job = self->build->job;
    forget_harness(self);
    self->runs_programs = true;
    self->harness = job->options->command ? NULL : find_harness(self, error);
    const char *reason = self->harness ? NULL : why_no_tests(self);
    g_autofree char *problem = g_strdup_printf(
        "no test was found%s%s. Have the build make its tests (--configure, --build), give their command "
        "after '--', or name their inputs, as in: faultline run --each 'tests/*.in' -- ./run-test {}",
        reason ? ": " : "", reason ?: "");
    return self->harness || (reason ? fail(error, "%s", problem) : runner_fail_with_log(job, problem, error));
}

/* A project with two build systems may keep only one of them in working order, or its tests in only one. */
void *suite_open(const RunJob *job, const BuildSystem *const *systems, GError **error) {
    g_autoptr(Suite) first = NULL;
    g_autoptr(GError) first_problem = NULL;
    if (!inputs_check_options(job->options, error)) {
        return NULL;
    }
    for (const BuildSystem *const *system = systems; *system; system++) {
        g_autoptr(GError) problem = NULL;
        bool is_configured = false;
        g_autoptr(Suite) self = open_with(job, *system, &problem);
        if (self) {
            self->has_rivals = systems[1] && !inputs_are_given(job->options);
        }
        if (self && !build_variant(self, NULL, &is_configured, &problem)) {
            g_clear_pointer(&self, suite_free);
        }
        if (self && self->harness) {
            return g_steal_pointer(&self);
        }
        if (system == systems) {
            first = g_steal_pointer(&self);
            first_problem = g_steal_pointer(&problem);
        }
        if (process_interrupted(NULL) || (system == systems && !first && is_configured)) {
            break;
        }
    }
    if (!first) {
        g_propagate_error(error, g_steal_pointer(&first_problem));
        return NULL;
    }
    bool is_built = !first->has_rivals;
    first->has_rivals = false;
    bool ok = is_built || build_variant(first, NULL, &(bool){false}, error);
    return ok && (first->harness || fall_back_on_programs(first, error)) ? g_steal_pointer(&first) : NULL;
}

void *suite_open_plain(const void *suite, const RunJob *job) {
    const Suite *model = suite;
    g_autoptr(GError) problem = NULL;
    bool has_own_command = !model->runs_programs && !inputs_are_given(job->options);
    g_autoptr(Suite) self = has_own_command ? open_with(job, model->system, &problem) : NULL;
    if (!self) {
        return NULL;
    }
    /* The stand-ins then take each call for one of their own, and pass it on as it is. */
    self->build->environment = g_environ_setenv(self->build->environment, "FAULTLINE_COMPILING", "1", TRUE);
    bool ok = build_variant(self, NULL, &(bool){false}, &problem);
    return ok && (self->harness || model->build_command) ? g_steal_pointer(&self) : NULL;
}

const Build *suite_build(const void *suite) {
    return ((const Suite *)suite)->build;
}

bool suite_has_added_jobs(const void *suite) {
    const Suite *self = suite;
    return self->harness && self->harness->has_added_jobs;
}

/* The lines of a variant are not the project's, and go to a catalog that nobody reads. */
static void prepare_observer(Suite *self, const Variant *variant) {
    const RunJob *job = self->build->job;
    bool needs_spare = variant && variant->file_count > 0;
    if (self->observer && needs_spare == (self->spare_catalog != NULL)) {
        return;
    }
    forget_modules(self);
    self->spare_catalog = needs_spare ? catalog_new(job->options->root, NULL, NULL) : NULL;
    self->build->catalog = needs_spare ? self->spare_catalog : job->catalog;
    self->macros = self->macros || variant ? self->macros : macros_read(self->build);
    self->build->macros = needs_spare ? NULL : self->macros;
    self->modules = modules_new(self->build, job->scratch);
    self->observer = observer_new(self->build, self->modules, self->trace);
}

static char *green_time_path(const Suite *self) {
    return g_build_filename(self->build->folder, ".faultline-seconds", NULL);
}

/* How long the last green run of all the tests took, or 0. */
static double read_green_time(const Suite *self) {
    g_autofree char *path = green_time_path(self);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, NULL) : 0;
}

static void note_time(Suite *self, const Round *round, double seconds) {
    self->seconds_but_for_hangs = round->waited > 0 ? MAX(seconds - round->waited, 1) : 0;
    if (!round->has_failed && selection_is_whole(round->selection) && !self->build->job->options->command) {
        g_autofree char *path = green_time_path(self);
        g_autofree char *text = g_strdup_printf("%d", 1 + (int)seconds);
        unlink(path);
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
    }
}

static bool finish_recording(Suite *self, GError **error) {
    g_autofree char *plain = NULL;
    if (build_take_note(self->build, "uninstrumented", &plain)) {
        feedback_warn(self->build->job->feedback,
                      "these could be built only without counters, so their lines cannot be ranked: %s",
                      g_strdelimit(g_strstrip(plain), "\n", ' '));
    }
    libraries_note(self->build, self->modules);
    return roster_save(self->roster, error);
}

bool suite_run(void *suite, const TestSelection *tests, const Variant *variant, TestSink *sink,
               GError **error) {
    Suite *self = suite;
    const RunOptions *options = self->build->job->options;
    g_autoptr(GError) problem = NULL;
    g_autofree char *files = digest(variant);
    self->build->deadline = variant ? variant->deadline : 0;
    self->build->is_experiment = variant != NULL;
    g_autoptr(GHashTable) spared = variant && variant->file_count && tests->only
                                       ? roster_other_programs(self->roster, tests->names)
                                       : NULL;
    /* Where programs were spared, this call may need one of them. */
    bool is_built = g_strcmp0(files, self->files) == 0 && !self->is_partial;
    self->is_partial = !is_built && spared && g_hash_table_size(spared) > 0;
    self->build->spared = self->is_partial ? spared : NULL;
    bool ok = is_built || build_variant(self, variant, &(bool){false}, &problem);
    self->build->spared = NULL;
    prepare_observer(self, variant);
    /* Failures are rerun one by one, in case they only clashed over a file or a port. */
    bool is_rerun = variant && (variant->is_ordered || (variant->file_count == 0 && !variant->environment));
    g_auto(Round) round = {self->build,
                           self->modules,
                           self->observer,
                           self->trace,
                           self->roster,
                           sink,
                           tests,
                           variant,
                           is_rerun ? 1 : options->jobs,
                           variant && variant->timeout > 0 ? variant->timeout : options->timeout};
    round.usual_seconds = variant            ? self->seconds_but_for_hangs
                          : options->command ? 0
                                             : read_green_time(self);
    int64_t began = g_get_monotonic_time();
    round_begin(&round);
    bool compiles = ok && self->harness && self->harness->builds_tests;
    if (compiles) {
        build_set_mark(self->build, "settled", false);
    }
    ok = ok && (!self->harness || dispatch(self->harness, &round, &problem));
    if (compiles) {
        build_set_mark(self->build, "settled",
                       ok || process_interrupted(NULL) || problem->code == FAULTLINE_ERROR_RED);
    }
    if (ok && round.found_nothing && !variant) {
        ok = fall_back_on_programs(self, &problem) && dispatch(self->harness, &round, &problem);
    }
    if (ok && !variant) {
        note_time(self, &round, (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    }
    if (!variant) {
        ok = finish_recording(self, ok ? &problem : NULL) && ok;
    }
    if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
    }
    return ok;
}

void suite_close(void *suite) {
    suite_free(suite);
}
