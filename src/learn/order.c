/* A radix sort over the bits of floats: binning sorts every column, and qsort would cost more than the trees.
 */
#include "learn/order.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1U << DIGIT_BITS };

/* Unsigned keys that sort as the floats do. */
static uint32_t sort_key(float value) {
    if (isnan(value)) {
        return UINT32_MAX;
    }
    value += 0.0F; /* -0 becomes 0 */
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31U ? 0U - bits : bits | 0x80000000U;
}

static uint32_t *order_by(const float *values, size_t count, float sign) {
    g_autofree uint64_t *storage = g_new(uint64_t, 2 * count + 1);
    uint64_t *from = storage;
    uint64_t *to = storage + count;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        from[i] = (uint64_t)sort_key(sign * values[i]) << 32U | i;
        varying |= from[i] ^ from[0];
    }
    for (unsigned shift = 32; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0) {
            continue;
        }
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            starts[(from[i] >> shift) % DIGITS + 1]++;
        }
        for (size_t digit = 1; digit < DIGITS; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
        }
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    uint32_t *order = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)from[i];
    }
    return order;
}

uint32_t *order_identity(size_t count) {
    uint32_t *order = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)i;
    }
    return order;
}

uint32_t *order_ascending(const float *values, size_t count) {
    return order_by(values, count, 1);
}

uint32_t *order_descending(const float *values, size_t count) {
    return order_by(values, count, -1);
}

float *order_ranks(const float *values, size_t count) {
    g_autofree uint32_t *order = order_ascending(values, count);
    float *ranks = g_new0(float, count + 1);
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = first + 1;
        while (end < count && values[order[end]] == values[order[first]]) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            ranks[order[i]] = (float)(first + end + 1) / 2;
        }
    }
    return ranks;
}
