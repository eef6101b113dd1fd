/* Orders and ranks of floats. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns 0, 1, ... `count` - 1. Free it with g_free. */
uint32_t *order_identity(size_t count);

/* Returns the positions of `values` from the smallest to the largest, NaN last and ties in their given
 * order. Free it with g_free. */
uint32_t *order_ascending(const float *values, size_t count);

/* The same, from the largest to the smallest. */
uint32_t *order_descending(const float *values, size_t count);

/* Returns each value's rank from 1, where ties share their mean rank. Free it with g_free. */
float *order_ranks(const float *values, size_t count);
