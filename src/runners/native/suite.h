/* What the native runners share once a project is built: finding its tests, and running them on all cores. */
#pragma once

#include "runners/native/build/build.h"

typedef struct Suite Suite;

/* Returns the TestCases that a build system knows of. */
typedef GPtrArray *(*TestLister)(const Build *build, GError **error);

/* Takes the build over, even if it fails. The tests are the user's inputs or command, if there are any; else
 * those of `list`; else, if that has none, the programs that look like tests. */
Suite *suite_new(Build *build, TestLister list, GError **error);

/* A Runner's `test` and `free`. */
bool suite_test(void *suite, const TestSelection *tests, const Variant *variant, TestSink *sink,
                GError **error);
void suite_free(void *suite);

bool suite_has_failed(const Suite *self);

/* For a Runner's `detect`: whether the root holds the build script `script`, and the options leave the
 * project to its build system, whose own test command is `tool`. */
bool suite_is_built_by(const RunOptions *options, const char *script, const char *tool);

/* Whether the tests are the user's inputs or command, rather than those that a build tool knows. */
bool suite_has_own_command(const Build *build);

#define MAKEFILES "{GNUmakefile,makefile,Makefile}"

/* The arguments that the user gave to `tool` after `--`, or NULL if that is not the command. */
char *const *suite_tool_arguments(const RunOptions *options, const char *tool);
