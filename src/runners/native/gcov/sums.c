/* The ids in use are listed beside the totals. */
#include "runners/native/gcov/sums.h"

Sums sums_new(void) {
    return (Sums){g_array_new(FALSE, TRUE, sizeof(uint64_t)), g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

void sums_add(Sums *self, uint32_t id, int64_t count) {
    if (id == HIT_IGNORED || count <= 0) {
        return;
    }
    if (id >= self->totals->len) {
        g_array_set_size(self->totals, id + 1);
    }
    uint64_t *total = &g_array_index(self->totals, uint64_t, id);
    if (*total == 0) {
        g_array_append_val(self->used, id);
    }
    *total = MIN(*total + (uint64_t)count, UINT32_MAX);
}

void sums_drain(Sums *self, TestRecord *record, void (*add)(TestRecord *, uint32_t, uint64_t)) {
    for (unsigned i = 0; i < self->used->len; i++) {
        uint32_t id = g_array_index(self->used, uint32_t, i);
        add(record, id, g_array_index(self->totals, uint64_t, id));
        g_array_index(self->totals, uint64_t, id) = 0;
    }
    g_array_set_size(self->used, 0);
}

void sums_free(Sums *self) {
    g_array_unref(self->totals);
    g_array_unref(self->used);
}
