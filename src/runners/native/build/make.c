/* The runner for Make and any other build system. The user's command builds a copy of the project. */
#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/cases/ctest.h"
#include "runners/native/inputs/inputs.h"
#include "runners/native/runners.h"
#include "runners/native/suite.h"

#include <unistd.h>

enum { TIME_OUTS_FOR_A_SUITE = 5 };

/* What Autoconf wrote in the user's folder names that folder, so it is written anew. Many a Makefile fails
 * when it is run in parallel. */
static const char usual_build[] =
    "{ ! grep -qs ^ac_pwd= config.status || grep -qxF \"ac_pwd='$PWD'\" config.status || "
    "{ ./config.status --recheck && ./config.status; }; } && "
    "{ [ -f configure ] || [ ! -f configure.ac ] || autoreconf --install; } && "
    "{ [ ! -x configure ] || [ -f config.status ] || [ -f config.mk ] || [ -f config.h ] || "
    "[ -f configure.log ] || ./configure; } && { make -j \"$1\" || make; }";

typedef struct {
    const RunJob *job;
    Suite *suite;
    char *own_command; /* such as "make check", if it has run to its end */
    bool own_command_failed;
} CommandRun;

static bool any_file_matches(const RunOptions *options, const char *pattern) {
    g_autoptr(GPtrArray) found = files_matching(options->root, pattern);
    return found->len > 0;
}

static bool has_makefile(const RunOptions *options) {
    return any_file_matches(options, "{" MAKEFILES ",configure,configure.ac}");
}

/* Projects in any language have a Makefile. */
static bool detect(const RunOptions *options) {
    return options->build || options->inputs || options->table ||
           (has_makefile(options) && any_file_matches(options, "{.,src,src/*,lib,source}/*.{c,cc,cpp,cxx}") &&
            suite_is_built_by(options, ".", "make"));
}

static bool build_copy(const Build *build, const char *script, GError **error) {
    const RunOptions *options = build->job->options;
    feedback_remark(build->job->feedback, "Building a copy in %s", build_short_path(build, build->folder));
    g_autofree char *jobs = g_strdup_printf("%d", options->jobs);
    const char *const command[] = {
        "sh", "-c", "cd \"$1\" && exec sh -c \"$2\" sh \"$3\"", "sh", build->folder, script, jobs, NULL};
    return mirror_update(options->root, build->folder, NULL, error) &&
           build_step(build, "the build", command, error);
}

static const char *find_test_target(const Build *build) {
    enum { NO_SUCH_TARGET = 2 };
    static const char *const targets[] = {"check", "test", "tests", NULL};
    const char *const *target = targets;
    for (ProcessEnd end; *target; target++) {
        ProcessSpec question = {(const char *[]){"make", "--question", *target, NULL},
                                (const char *const *)build->environment, build->folder};
        if (process_run(&question, RUN_DEFAULT_TIMEOUT, &end, NULL) && end.status != NO_SUCH_TARGET) {
            break;
        }
    }
    return *target;
}

/* Only the target that runs the tests is sure to build them. */
static bool make_tests(CommandRun *self, const Build *build, GError **error) {
    const RunJob *job = build->job;
    const char *target = job->options->command ? NULL : find_test_target(build);
    if (!target && !job->options->command) {
        return true;
    }
    const char *const *argv =
        target ? (const char *[]){"make", target, NULL} : (const char **)job->options->command;
    g_autofree char *spelt = g_strjoinv(" ", (char **)argv);
    feedback_remark(job->feedback, "Building the tests with '%s'", spelt);
    int log = runner_open_log(job, argv, error);
    if (log < 0) {
        return false;
    }
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(build->environment), "GNUMAKEFLAGS", "-k", true);
    ProcessSpec spec = {argv, (const char *const *)environment, build->folder, .output = log, .errors = log};
    double limit = TIME_OUTS_FOR_A_SUITE * MAX(job->options->timeout, RUN_DEFAULT_TIMEOUT);
    ProcessEnd end;
    bool ran = process_run(&spec, limit, &end, error);
    close(log);
    if (ran && end.timed_out) {
        feedback_warn(job->feedback, "'%s' timed out, so tests may be missing; name their targets in --build",
                      spelt);
    } else if (ran) {
        self->own_command = g_steal_pointer(&spelt);
        self->own_command_failed = end.status != 0;
    }
    return ran;
}

/* A compiler that is killed leaves half a file, which make would take to be up to date. */
static bool build_everything(CommandRun *self, const Build *build, const char *script, GError **error) {
    g_autofree char *mark = g_strconcat(build->folder, ".building", NULL);
    if ((g_file_test(mark, G_FILE_TEST_EXISTS) && !build_empty(build, error)) || !make_folder(mark, error)) {
        return false;
    }
    bool wants_target = !build->job->options->build && !suite_has_own_command(build);
    bool built = build_copy(build, script, error) && (!wants_target || make_tests(self, build, error));
    rmdir(mark);
    return built;
}

static void command_run_free(CommandRun *self) {
    g_clear_pointer(&self->suite, suite_free);
    g_free(self->own_command);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommandRun, command_run_free)

static void *prepare(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    if (!inputs_check_options(options, error)) {
        return NULL;
    }
    if (!options->build && !has_makefile(options)) {
        fail(error, "say how the program is built, as in --build 'cc -o program *.c'");
        return NULL;
    }
    if (folder_holds(options->root, "CMakeCache.txt")) {
        fail(error, "CMake has been run in the sources, so a build of a copy would write into them; use "
                    "--runner cmake");
        return NULL;
    }
    const char *script = options->build ? options->build : usual_build;
    g_autoptr(Build) build = build_open(job, "copy", NULL, script, NULL, NULL, error);
    if (!build) {
        return NULL;
    }
    g_autoptr(CommandRun) self = g_new0(CommandRun, 1);
    self->job = job;
    if (!build_everything(self, build, script, error)) {
        return NULL;
    }
    self->suite = suite_new(g_steal_pointer(&build), ctest_list_tests, error);
    return self->suite ? g_steal_pointer(&self) : NULL;
}

/* Which programs are tests, and how they are called, is a guess. The project's own verdict checks it. */
static bool test(void *state, const TestSelection *tests, const Variant *variant, TestSink *sink,
                 GError **error) {
    CommandRun *self = state;
    const RunJob *job = self->job;
    g_autofree char *own = g_steal_pointer(&self->own_command);
    if (!suite_test(self->suite, tests, variant, sink, error)) {
        return false;
    }
    bool any_failed = suite_has_failed(self->suite);
    if (own && any_failed && !self->own_command_failed) {
        feedback_warn(job->feedback,
                      "'%s' passes, so the programs that fail here may need arguments or another folder; "
                      "name the tests with --each",
                      own);
    }
    if (!own || any_failed || !self->own_command_failed || job->options->is_shard) {
        return true;
    }
    g_autofree char *problem = g_strdup_printf(
        "'%s' fails, but each test program passes. If it runs scripts or inputs, name them, as in "
        "--each 'tests/*.sh' -- {}",
        own);
    return runner_fail_with_log(job, problem, error);
}

const Runner command_runner = {"command", detect, prepare, test, (GDestroyNotify)command_run_free};
