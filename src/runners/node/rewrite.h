/* Makes the text that the probe serves in place of a file: the same text, with calls put in at its sites. */
#pragma once

#include "runners/node/sites.h"
#include "runners/watch.h"

/* Each site calls the probe's counter with its index. No line moves. `path` is the name by which the probe
 * reports the file. */
GString *text_with_counters(const SyntaxTree *tree, const GArray *sites, const char *path);

/* Takes the counters out of code that a message quotes, in place. `text` may be NULL. */
void remove_counters(char *text);

/* The functions and lines of those watches that are in the file `path` report their values.
 * Returns NULL if there are none. */
GString *text_with_watches(const SyntaxTree *tree, const GArray *sites, const char *path,
                           const Watch *watches, unsigned watch_count);
