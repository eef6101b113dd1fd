/* A Go test is named `FOLDER::TestName/subtest[row]`, without the first part in the root's own package. The
 * part that `go test` can start by itself, up to the subtest or row, is its top-level test. */
#pragma once

#include <glib.h>

/* The test that stands for a package's initialisers and TestMain, if the process dies in them. */
#define GO_START_UP "(start-up)"

/* The folder of its package, from the root; "." for the root. */
char *go_name_package(const char *name);

char *go_name_top_level(const char *name);

/* The pattern for -run that selects `TestName/subtest`. */
char *go_name_pattern(const char *go_name);

/* Turns the runtime's "host/module/package.(*Type).Method.func1" into "Type.Method". */
char *go_name_function(const char *symbol);
