/* The verdict and the message stay those of the recorded run. */
#include "runners/last_lines.h"

enum { SECONDS_TO_REACH_THE_HANG = 3 };

typedef struct {
    TestSink sink;
    TestRecord *record;
} LineTaker;

static bool take_lines(TestSink *sink, TestRecord *again, GError **error G_GNUC_UNUSED) {
    const TestRecord *record = ((LineTaker *)sink)->record;
    g_array_append_vals(record->lines, again->lines->data, again->lines->len);
    g_array_append_vals(record->branches, again->branches->data, again->branches->len);
    return true;
}

bool last_lines_recover(bool (*run)(void *, const TestSelection *, const Variant *, TestSink *, GError **),
                        void *state, TestRecord *record, GError **error) {
    g_autoptr(TestSelection) alone = selection_only(NULL);
    selection_add(alone, record->name);
    Variant eager = {.environment = (const char *[]){"FAULTLINE_EAGER=1", NULL},
                     .timeout = record->verdict == VERDICT_TIMED_OUT
                                    ? MIN(record->seconds, SECONDS_TO_REACH_THE_HANG)
                                    : 0};
    return run(state, alone, &eager, &(LineTaker){{take_lines}, record}.sink, error);
}
