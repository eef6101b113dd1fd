/* Tells which of the three build systems a project uses. */
#include "runners/native/runners.h"

#include "base/files.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/interference.h"
#include "runners/python/runner.h"
#include "source/roles.h"

#include <string.h>

static bool any_file_matches(const RunOptions *options, const char *pattern) {
    g_autoptr(GPtrArray) found = files_matching(options->root, pattern);
    return found->len > 0;
}

/* A Python package may be built by CMake, Meson or Make, but is tested as Python. */
static bool is_python_package(const RunOptions *options) {
    g_autofree char *path = g_build_filename(options->root, "pyproject.toml", NULL);
    g_autofree char *text = NULL;
    bool is_package = any_file_matches(options, "{setup.py,tox.ini,manage.py}") ||
                      (g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "[build-system]"));
    return is_package && !any_file_matches(options, "{test,tests}/*.{c,cc,cpp,cxx}")
               ? true
               : is_package && any_file_matches(options, "{.,test,tests}/{test_*,conftest}.py");
}

/* Whether the options leave the project to a build system whose own test command is `tool`. */
static bool is_meant(const RunOptions *options, const BuildSystem *system, const char *tool) {
    if (options->build || !system->is_present(options)) {
        return false;
    }
    if (options->inputs || options->table || options->configure || command_arguments(options, tool)) {
        return true;
    }
    return options->command ? !python_runner.detect(options) : !is_python_package(options);
}

static bool has_users_folder(const RunOptions *options, const char *marker) {
    g_autofree char *folder = build_find_users(options->root, marker);
    return folder != NULL;
}

/* Where there are several build systems, the user's command or their own build tells which is in use. */
static bool prefers_make(const RunOptions *options) {
    bool has_own_makefile = any_file_matches(options, "{" MAKEFILES ",configure,configure.ac}");
    return !has_users_folder(options, "CMakeCache.txt") && !has_users_folder(options, "meson-private") &&
           !command_arguments(options, "ctest") && !command_arguments(options, "meson") &&
           !options->configure &&
           (has_users_folder(options, "config.status") ||
            (has_own_makefile && command_arguments(options, "make") &&
             !command_option(options->command, "-C")));
}

static bool detect_cmake(const RunOptions *options) {
    return is_meant(options, &cmake_system, "ctest") && !command_arguments(options, "meson") &&
           !prefers_make(options) &&
           (!has_users_folder(options, "meson-private") || command_arguments(options, "ctest"));
}

static bool detect_meson(const RunOptions *options) {
    return is_meant(options, &meson_system, "meson") && !prefers_make(options);
}

static WalkStep stop_at_source(const char *path, const struct stat *file, void *data G_GNUC_UNUSED) {
    if (S_ISDIR(file->st_mode)) {
        return is_outside_sources(path) || role_of_folder(strrchr(path, '/') + 1) == ROLE_THIRD_PARTY
                   ? WALK_PAST
                   : WALK_ON;
    }
    return pattern_matches("\\.(c|cc|cpp|cxx|c\\+\\+)$", path) ? WALK_STOP : WALK_ON;
}

/* A script may build the project too, where no other language has a claim to it. */
static bool is_script_for_c(const RunOptions *options) {
    return options->command && pattern_matches("^(\\S*/)?(ba|da)?sh$|^\\./|\\.sh$", options->command[0]) &&
           !any_file_matches(
               options,
               "{*.py,*/*.py,pyproject.toml,package.json,go.mod,Cargo.toml,pom.xml,build.gradle*}") &&
           !walk_tree(options->root, stop_at_source, NULL);
}

/* Projects in any language have a Makefile, and some have a little C. */
static bool detect_command(const RunOptions *options) {
    return options->build || options->inputs || options->table || is_script_for_c(options) ||
           (is_meant(options, &make_system, "make") && !walk_tree(options->root, stop_at_source, NULL) &&
            (command_arguments(options, "make") || !any_file_matches(options, "{go.mod,Cargo.toml}")));
}

/* The other build systems are tried only where the user has not chosen. */
static void *open_first(const RunJob *job, const BuildSystem *first, GError **error) {
    const RunOptions *options = job->options;
    bool has_chosen = options->runner || options->command || options->build || options->configure;
    const BuildSystem *all[] = {&cmake_system, &meson_system, &make_system},
                      *systems[G_N_ELEMENTS(all) + 1] = {first};
    for (size_t i = 0, count = 1; i < G_N_ELEMENTS(all) && !has_chosen; i++) {
        if (all[i] != first && all[i]->is_present(options)) {
            systems[count++] = all[i];
        }
    }
    return interference_open(job, systems, error);
}

static void *open_cmake(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    if (!options->runner && !options->command && meson_system.is_present(options) &&
        !has_users_folder(options, "CMakeCache.txt")) {
        feedback_remark(job->feedback, "There is a meson.build too; --runner meson would use that");
    }
    return open_first(job, &cmake_system, error);
}

static void *open_meson(const RunJob *job, GError **error) {
    return open_first(job, &meson_system, error);
}

static void *open_command(const RunJob *job, GError **error) {
    return open_first(job, &make_system, error);
}

const Runner cmake_runner = {"cmake", detect_cmake, open_cmake, interference_run, interference_close};
const Runner meson_runner = {"meson", detect_meson, open_meson, interference_run, interference_close};
const Runner command_runner = {"command", detect_command, open_command, interference_run, interference_close};
