/* The words in the names of tests, files and functions. */
#pragma once

#include <glib.h>

/* The stems of what follows the suite, without the parameters. */
GArray *title_words(const char *test_name);

/* The stems of the last part of a path or a qualified name. */
GArray *base_words(const char *name, size_t length);

/* The bare name in "Class.method(int)" or "ns::Class::method"; empty where `function` is NULL. */
char *bare_function(const char *function);
