/* Guesses which hunks only build or run together, such as the two halves of a renaming. */
#pragma once

#include "experiment/changes/hunks.h"

/* Sets the groups of each hunk's SearchItem. */
void hunks_group(const Difference *difference);

/* The set of the names in some lines of a file, outside its comments. */
GHashTable *names_in(const char *path, const Lines *lines, Span span);
