/* An attempt is one run of a target's command: it ends the tests that hang, and finds which threads and
 * processes worked for which test. */
#pragma once

#include "base/process.h"
#include "runners/rust/program.h"
#include "runners/rust/target.h"

/* What the probe saw of one test. */
typedef struct {
    GArray *lines, *frames; /* RustLine. The first line is where the test starts */
    bool has_died;          /* it ended its process */
    bool has_hung;
    bool has_ended;
} Observed;

typedef struct {
    ProcessEnd end;
    char *output, *errors;
    HarnessReport *report; /* also has the tests that started and did not end */
    GHashTable *observed;  /* by the harness's name */
} Attempt;

typedef struct {
    const Target *target;
    const char *project;
    const char *folder; /* for scratch files */
    double timeout;     /* seconds per test */
    bool wants_lines;
} AttemptSettings;

/* The one test of a TARGET_CUSTOM is called "". Returns NULL if the command cannot be started. */
Attempt *attempt_run(const AttemptSettings *settings, const char *const *argv, GError **error);
void attempt_free(Attempt *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)
