/* The runner for Make and any other build system. The user's command builds a copy of the project. */
#include "collect/native/ctest.h"
#include "collect/native/inputs.h"
#include "collect/native/mirror.h"
#include "collect/native/runners.h"
#include "collect/native/suite.h"

static bool detect(const RunOptions *options) {
    return options->build || options->inputs || options->table;
}

static bool has_makefile(const RunOptions *options) {
    return runner_sees(options, "Makefile") || runner_sees(options, "makefile") ||
           runner_sees(options, "GNUmakefile");
}

static void *prepare(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    if (!inputs_check_options(options, error)) {
        return NULL;
    }
    if (!options->build && !has_makefile(options)) {
        fail(error, "say how the program is built, as in --build 'cc -o program *.c'");
        return NULL;
    }
    if (runner_sees(options, "CMakeCache.txt")) {
        fail(error, "CMake has been run in the sources, so a build of a copy would write into them; use "
                    "--runner cmake");
        return NULL;
    }
    const char *script = options->build ? options->build : "make";
    g_autoptr(Build) build = build_open(job, "copy", script, NULL, NULL, error);
    if (!build) {
        return NULL;
    }
    build->is_copy = true;
    recorder_status(job->recorder, "Building a copy in %s", build_short_path(build, build->folder));
    const char *const command[] = {"sh",   "-c", "cd \"$1\" && exec sh -c \"$2\"", "sh", build->folder,
                                   script, NULL};
    bool built =
        mirror_update(options->root, build->folder, error) && build_step(build, "the build", command, error);
    return built ? suite_new(g_steal_pointer(&build), ctest_list_tests, error) : NULL;
}

const Runner command_runner = {"command", detect, prepare, suite_test, suite_free};
