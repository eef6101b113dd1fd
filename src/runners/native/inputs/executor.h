/* Runs one test case into a record: its verdict, lines, branches, stack and parameters. A worker has its own.
 */
#pragma once

#include "runners/native/build/products.h"
#include "runners/native/gcov/counters.h"
#include "runners/native/inputs/test_case.h"

typedef struct Executor Executor;

Executor *executor_new(const Build *build, GPtrArray *products, Modules *modules, unsigned worker,
                       GError **error);
void executor_free(Executor *self);

/* `fresh` rules out the fork server. A test that cannot start is skipped with a warning. */
TestRecord *executor_run(Executor *self, const TestCase *test, bool fresh, GError **error);

/* What the last test printed. */
const GString *executor_output(const Executor *self);

/* The build's environment with the test's changes, after `extras`, which end in NULL. The strings are
 * borrowed; free the array alone. */
const char **test_environment(const Build *build, const TestSettings *settings, const char *const *extras);
