/* The build systems. Each builds the copy as the user builds the project, and says which of the project's own
 * commands runs its tests. */
#pragma once

#include "runners/native/build/build.h"
#include "runners/native/harness/harness.h"

typedef struct {
    /* Tells whether the project has its scripts. */
    bool (*is_present)(const RunOptions *options);

    /* Opens a build with the options of the user's own. Nothing is copied yet. */
    Build *(*open)(const RunJob *job, GError **error);

    /* Each follows a build_refresh, in this order. */
    bool (*configure)(Build *build, const Changes *changes, GError **error);
    bool (*build)(Build *build, const Changes *changes, GError **error);

    /* Returns NULL with `error` unset if the build system knows of no tests. */
    Harness *(*find_harness)(Build *build, GError **error);

    /* Optional. If the configured build is sure to have no tests, returns the reason. */
    const char *(*why_no_tests)(const Build *build);

    /* Optional. A command for the copy's root that builds everything, step by step and past failures. */
    char **(*build_command)(const Build *build);
} BuildSystem;

extern const BuildSystem cmake_system, meson_system, make_system;

#define MAKEFILES "{GNUmakefile,makefile,Makefile}"

/* The names of the targets that may run a project's tests, the likeliest first. */
#define TEST_TARGETS                                                                                         \
    "check", "test", "tests", "run-tests", "run_tests", "runtests", "unittest", "unittests", "regress"
