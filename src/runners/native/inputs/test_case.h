/* A test that faultline starts and judges itself: a file of --each, a row of --table, or a test program that
 * no runner knows of. */
#pragma once

#include "base/error.h"

enum { ANY_STATUS = -1, AUTOMAKE_SKIP_STATUS = 77 };

typedef struct {
    char *name;
    char **argv;
    char *folder;
    GPtrArray *parameters; /* name, value, name, value... */
    char *input;           /* the file that it is given, or NULL */
    char *standard_input;  /* a file, or NULL */
    bool is_program;       /* a test in its own right, which may hold cases and may say that it is skipped */

    /* It passes if it ends with `status` and prints what one of the others gives, where one is set. */
    int status;
    char *expected_file, *expected_text;
    char **reference;
} TestCase;

/* Takes `argv` over. The case expects the status 0. */
TestCase *test_case_new(const char *name, char **argv, const char *folder);

/* An empty list that owns its TestCases. */
GPtrArray *test_cases_new(void);

/* Tells whether the case's standard output is compared with anything. */
bool test_case_compares_output(const TestCase *self);
