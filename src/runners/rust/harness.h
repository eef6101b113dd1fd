/* Reads what Rust's standard test harness prints, in a test program or in rustdoc. */
#pragma once

#include "spectrum/test_record.h"

typedef struct {
    char *name; /* as the harness lists it */
    bool has_verdict;
    Verdict verdict;
    bool should_panic;
    char *output; /* of a failure, once the harness has ended; or NULL */
} HarnessTest;

typedef struct {
    GPtrArray *tests; /* HarnessTest, in the order of their first mention */
    GHashTable *by_name;
    bool has_ended; /* the harness printed its totals */
} HarnessReport;

/* Takes the output of a run or of `--list`. */
HarnessReport *harness_parse(const char *text);
void harness_report_free(HarnessReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HarnessReport, harness_report_free)

/* The test of that name, which is added if it is new. */
HarnessTest *harness_test(HarnessReport *self, const char *name);

/* The words of the panic, error or abort in a failed test's output; NULL if it has none. */
char *harness_message(const char *output);
