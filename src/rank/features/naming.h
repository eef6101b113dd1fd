/* Takes apart the names of tests, files and functions, as the usual frameworks spell them. */
#pragma once

#include "spectrum/sources.h"

/* The length of the suite in "pkg.Suite#title", "tests/suite.py::Class::title[1]" or "Suite.Title/3". */
size_t suite_length(const char *test_name);

/* The stems of what follows the suite, without the parameters. */
GArray *title_words(const char *test_name);

/* The stems of the last part of a path or a qualified name. */
GArray *base_words(const char *name, size_t length);

/* The bare name in "Class.method(int)" or "ns::Class::method"; empty where `function` is NULL. */
char *bare_function(const char *function);

/* The source of a Python or Java test's function, or NULL where it cannot be found. */
char *test_body(const char *test_name, Sources *sources);
