/* A native test: one command, and how to judge it. */
#pragma once

#include "runners/native/cases/rehearsal.h"

enum { ANY_STATUS = -1, AUTOMAKE_SKIP_STATUS = 77 };

/* What the cases that were split from one test have in common. Lists are of strings unless noted. */
typedef struct {
    char *name; /* by which other tests refer to it */
    char *folder;
    GPtrArray *environment; /* changes: "NAME=VALUE", or "NAME" to unset; the last of a name counts */
    char *rerun;            /* the project's own command for this test, or NULL */
    double timeout;         /* 0: not set; below 0: none */

    bool disabled;
    bool must_fail;                                           /* the test passes if the command fails */
    bool known_bug;                                           /* with must_fail: that pass is no evidence */
    int skip_status;                                          /* or ANY_STATUS for none */
    GPtrArray *pass_patterns, *fail_patterns, *skip_patterns; /* GRegex, sought in the output */
    GPtrArray *required_files;

    bool alone;       /* nothing may run beside it */
    bool independent; /* its cases cannot disturb one another */
    GPtrArray *locks;
    GPtrArray *after; /* names of tests */
    GPtrArray *fixtures_needed, *fixtures_set_up, *fixtures_cleaned;
} TestSettings;

/* Settings are counted references. */
TestSettings *test_settings_new(const char *name, const char *folder);
void test_settings_unref(TestSettings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestSettings, test_settings_unref)

/* Adds a pattern in PCRE's syntax. Returns false if it is not valid. */
bool patterns_add(GPtrArray *patterns, const char *pattern);

typedef struct {
    char *name;
    char **argv;
    TestSettings *settings;
    GPtrArray *parameters; /* name, value, name, value... */
    bool disabled;
    char *input;          /* the file that it is given, or NULL */
    char *standard_input; /* a file, or NULL */

    /* It passes if it ends with `status` and prints what one of the others gives, where one is set. */
    int status;
    char *expected_file, *expected_text;
    char **reference;

    GRegex *skipped;      /* how its framework says so in the output, or NULL */
    unsigned number;      /* by which the probe picks it from its program; else 0 */
    Rehearsal *rehearsal; /* of that program, or NULL */
} TestCase;

/* Takes `argv` over. The case expects the status 0. */
TestCase *test_case_new(const char *name, char **argv, TestSettings *settings);
void test_case_free(TestCase *self);

/* An empty list that owns its TestCases. */
GPtrArray *test_cases_new(void);

/* Numbers the second and later cases of each name. */
void test_cases_make_names_unique(GPtrArray *cases);

/* Tells whether the case's standard output is compared with anything. */
bool test_case_compares_output(const TestCase *self);
