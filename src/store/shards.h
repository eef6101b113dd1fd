/* Shards: parts of one suite that ran apart, and their union. */
#pragma once

#include "base/error.h"
#include "base/feedback.h"

enum { SHARD_LIMIT = 100000 };

/* A whole suite is the one shard of one. */
typedef struct {
    unsigned index; /* from 0 */
    unsigned count;
} Shard;

/* Reads "I/N", where I counts from 1. */
bool shard_parse(const char *text, Shard *shard);

/* Tells whether a test belongs to the shard. That depends on its name alone. */
bool shard_holds(Shard shard, const char *name);

/* Joins the shards in or below `paths` into one run, kept as store_write_run does. Refuses shards of
 * different builds and, unless `allow_missing`, an incomplete set. Returns the run's folder. */
char *shards_merge(const char *const *paths, const char *folder, bool allow_missing, Feedback *feedback,
                   GError **error);
