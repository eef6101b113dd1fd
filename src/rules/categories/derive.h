/* Categories without a specification: proposed from the raw values themselves. */
#pragma once

#include "rules/categories/category.h"
#include "rules/categories/raw_values.h"

/* Returns a column per derived category, and appends the categories to `categories`: partition_tests gives
 * the same table from them. The ones that say most to a person come first; none is constant or repeats
 * another. `failed`, per test, only narrows the work to the values and names that some failing test has. */
Table *derive_categories(const RawValues *raw, const bool *failed, GPtrArray *categories, GError **error);

/* Whether a derived column comes from the names of tests rather than from what they were given. */
bool derived_from_name(const Column *column);
