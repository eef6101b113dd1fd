/* Tells which lines count as run with a statement. Besides its own lines, those are the lines that gave a
 * value to the package-level constants and variables that it reads: that happens before any test, and may
 * hold the bug.
 *
 * Whatever else runs at a package's start-up has effects that we cannot trace, and counts for each of its
 * tests. */
#pragma once

#include "runners/go/files.h"

typedef struct GoReach GoReach;

/* `files` holds GoFile. */
GoReach *go_reach_new(Catalog *catalog, const GArray *files);
void go_reach_free(GoReach *self);

/* Returns the catalog's id of the line on which a node starts. */
uint32_t go_reach_declare(const GoReach *self, const GoFile *file, const SyntaxNode *node);

/* Notes that a statement ran at start-up. Returns false if that was known. */
bool go_reach_note_start_up(GoReach *self, const SyntaxNode *statement);

/* Returns the ids of the lines that count with a statement. */
GArray *go_reach_of(const GoReach *self, const GoFile *file, const SyntaxNode *statement);

/* Returns the set of the nodes of those statements of the start-up that served to give a variable its value.
 */
GHashTable *go_reach_explained(const GoReach *self);
