/* Counts that are added up by id, and can be emptied in time proportional to the ids used. */
#pragma once

#include "spectrum/test_record.h"

typedef struct {
    GArray *totals; /* uint64_t, by id */
    GArray *used;   /* uint32_t */
} Sums;

Sums sums_new(void);
void sums_free(Sums *self);

/* Ignores HIT_IGNORED, and counts that are not above 0. */
void sums_add(Sums *self, uint32_t id, int64_t count);

/* Gives each total to `add`, and empties the sums. */
void sums_drain(Sums *self, TestRecord *record, void (*add)(TestRecord *, uint32_t, uint64_t));
