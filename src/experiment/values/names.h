/* The variables and chains of fields that a piece of source mentions. */
#pragma once

#include "source/syntax/outline.h"

/* The distinct names with `tag`, TAG_READ or TAG_WRITE, that start among `nodes`: of `a.b.c` both `a` and the
 * whole chain. `self` and `this` alone, and names that begin with a capital, are left out. The array ends in
 * NULL. */
GPtrArray *names_among(NodeRange nodes, SyntaxTags tag);

/* Tells whether one name is the other, or a chain that begins with it. */
bool names_overlap(const char *name, const char *other);
