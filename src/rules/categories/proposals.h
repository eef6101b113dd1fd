/* The categories worth trying on single raw values and on pairs of them. */
#pragma once

#include "rules/categories/category.h"
#include "rules/categories/raw_values.h"

/* Kinds, signs, emptiness, relations, characters and sizes, in that order, of the values that some failing
 * test has. Appends to `texts` the raw columns that are worth searching for phrases. */
GPtrArray *propose_value_categories(const RawValues *raw, const bool *failed, GPtrArray *texts);
