/* What the readers of test results fill: how each test ended. The fields are open for reading. */
#pragma once

#include "base/feedback.h"
#include "spectrum/spectrum.h"

/* All but the name and the outcome may be NULL or 0. */
typedef struct {
    const char *group; /* the class, package or suite */
    const char *name;  /* a subtest is "parent/child" */
    Outcome outcome;
    double seconds;
    const char *message;
    const char *stack;     /* text that holds the stack trace */
    const char *parameter; /* the value of a parametrized case */
} TestResult;

typedef struct {
    GArray *items; /* TestResult, in the order read */

    /* Private. */
    Feedback *feedback;
    GHashTable *by_name;
    GStringChunk *strings;
} Results;

typedef bool ResultsReader(Results *results, const char *path, GError **error);

Results *results_new(Feedback *feedback);
void results_free(Results *self);

/* Copies the strings. A test that is reported twice is one test, and fails if either report says so. */
void results_add(Results *self, TestResult result);

static inline const TestResult *results_at(const Results *self, uint32_t index) {
    return &g_array_index(self->items, TestResult, index);
}

/* The index of the test of which this one is a subtest, or NO_INDEX. */
uint32_t results_parent(const Results *self, uint32_t index);

/* "group.name", or the name where there is no group. */
char *result_full_name(const TestResult *result);
