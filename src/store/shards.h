/* Shards: parts of one suite that ran apart, and their union. */
#pragma once

#include "base/error.h"
#include "base/feedback.h"
#include "base/shard.h"

/* Joins the shards in or below `paths` into one run, kept as store_write_run does. Refuses shards of
 * different builds and, unless `allow_missing`, an incomplete set. Returns the run's folder. */
char *shards_merge(const char *const *paths, const char *folder, bool allow_missing, Feedback *feedback,
                   GError **error);
