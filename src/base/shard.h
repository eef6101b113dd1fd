/* A shard is the part of a suite that one machine runs. A test's name alone decides its shard, so that the
 * machines need not talk to each other. */
#pragma once

#include <stdbool.h>

enum { SHARD_LIMIT = 100000 };

/* A whole suite is the one shard of one. */
typedef struct {
    unsigned index; /* from 0 */
    unsigned count;
} Shard;

/* Reads "I/N", where I counts from 1. */
bool shard_parse(const char *text, Shard *shard);

bool shard_holds(Shard shard, const char *name);
