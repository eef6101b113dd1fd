/* Small helpers for the sentences that we write. */
#pragma once

#include <glib.h>

/* The ending of a regular noun: "%zu test%s". */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* "3 NOUNs REMARK:", and below it the first few names, one a line. */
char *words_list_names(const GPtrArray *names, const char *noun, const char *remark);
