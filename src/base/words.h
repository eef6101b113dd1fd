/* Small helpers for the sentences that we write. */
#pragma once

#include <stddef.h>

/* The ending of a regular noun: "%zu test%s". */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
