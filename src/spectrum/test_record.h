/* Everything that is known of one execution of one test: what a runner fills in and the run store keeps. */
#pragma once

#include "base/error.h"

/* Stored by number: append only. */
typedef enum {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_CRASHED,   /* failed by a signal, a sanitizer or the death of the interpreter */
    VERDICT_TIMED_OUT, /* failed by hanging */
    VERDICT_SKIPPED,   /* skipped, disabled or an expected failure: no evidence either way */
    VERDICT_FLAKY,     /* failed, then passed; set by a runner only if the project retried it */
} Verdict;

typedef struct {
    uint32_t id;
    uint32_t count;
} Hit;

typedef struct {
    char *name; /* unique, and the same in every run of the suite */
    Verdict verdict;
    bool is_settled; /* a rerun would tell nothing, as of a module that cannot be imported */
    double seconds;
    char *message;         /* why it failed, or NULL */
    char *output;          /* all that it printed, if it failed; or NULL */
    char *file;            /* path of the file that defines it, or NULL */
    uint32_t line;         /* its first line there, or 0 */
    bool passes_alone;     /* it failed in the suite, and passed when rerun; never set by a runner */
    char *input;           /* path of the file that it was given, or NULL */
    char *command;         /* a shell command that runs it alone from the project's root, or NULL */
    GString *observed;     /* its visits to watched functions (runners/watch.h), or NULL; never stored */
    GArray *lines;         /* Hit, in any order; of a repeated id the largest count is kept */
    GArray *branches;      /* Hit, likewise */
    GPtrArray *frames;     /* TestFrame, innermost first */
    GPtrArray *parameters; /* name, value, name, value... */
} TestRecord;

typedef struct {
    char *path;
    uint32_t line;
    char *function; /* may be NULL */
} TestFrame;

/* The id of a line or branch that is not the project's. Hits on it are dropped. */
#define HIT_IGNORED UINT32_MAX

/* The record owns its strings: assign them with g_strdup. They need not be valid UTF-8. */
TestRecord *test_record_new(const char *name);
void test_record_free(TestRecord *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestRecord, test_record_free)

/* Moves the contents into a new record. `self` keeps only its name and verdict. */
TestRecord *test_record_take(TestRecord *self);

/* Notes that the test ran a line `count` times, or took a branch. Use 1 where the count is unknown. */
void test_record_add_line(TestRecord *self, uint32_t id, uint64_t count);
void test_record_add_branch(TestRecord *self, uint32_t id, uint64_t count);

/* Appends a caller to the stack trace. `path` is absolute or relative to the project's root. */
void test_record_add_frame(TestRecord *self, const char *path, uint32_t line, const char *function);

void test_record_add_parameter(TestRecord *self, const char *name, const char *value);

/* Appends whole lines of visits. `length` is -1 where a NUL ends the text. */
void test_record_add_observed(TestRecord *self, const char *text, gssize length);

/* Tells whether `verdict` is one of the three kinds of failure. */
bool verdict_is_failure(Verdict verdict);
