/* The inner loop of the readers of text formats. */
#pragma once

#include <stdint.h>

/* Reads the digits at `*at` and one `separator` after them, where NUL stands for anything. On a mismatch
 * `*at` becomes NULL and stays so, so that a run of calls needs one check. */
static inline uint64_t digits_read(const char **at, char separator) {
    const char *end = *at;
    uint64_t value = 0;
    for (; end && (unsigned)(*end - '0') < 10; end++) {
        value = value > UINT64_MAX / 16 ? UINT64_MAX : value * 10 + (uint64_t)(*end - '0');
    }
    *at = end == *at || (separator && *end != separator) ? 0 : end + (separator != '\0');
    return value;
}
