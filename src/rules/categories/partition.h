/* Category-partition: turns the raw values of each test into its choices. */
#pragma once

#include "rules/categories/category.h"
#include "rules/categories/raw_values.h"

/* A column per category and a row per test. A test for which every predicate of a category is NULL, as when
 * it lacks the value, has a missing cell. Warns of tests that match no choice (missing too) or several (the
 * first counts), and of choices that no test takes. `path` names the categories in messages. */
Table *partition_tests(const GPtrArray *categories, const char *path, const RawValues *raw,
                       Feedback *feedback, GError **error);

/* The empty column of a CATEGORY_WHETHER: code 0 says that it does not hold, and 1 that it does. */
Column *whether_column(const Category *category, size_t tests);
