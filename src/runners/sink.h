/* A sink takes what a runner finds. The recorder is one, which stores it; an experiment is another. A runner
 * may call a sink from several threads at once. */
#pragma once

#include "spectrum/test_record.h"

typedef struct TestSink TestSink;
struct TestSink {
    /* Takes a finished test of the selection, and may reorder, shorten or steal the record's contents. A
     * second record of one name, in one call of `run`, is a rerun of a failure that the runner made itself.
     */
    bool (*add)(TestSink *self, TestRecord *record, GError **error);

    /* Optional. The test exists, but the selection leaves it out. */
    void (*omit)(TestSink *self, const char *name);

    /* Optional. So many tests are still to come, as far as is known. */
    void (*expect)(TestSink *self, unsigned count);
};

static inline void sink_omit(TestSink *self, const char *name) {
    if (self->omit) {
        self->omit(self, name);
    }
}

static inline void sink_expect(TestSink *self, unsigned count) {
    if (self->expect) {
        self->expect(self, count);
    }
}
