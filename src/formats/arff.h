/* Reads Weka's ARFF, dense or sparse. */
#pragma once

#include "table/table.h"

/* Nominal attributes keep their declared order; string and date attributes become nominal with sorted
 * labels. Fails on relational attributes and on row weights. */
Table *arff_read(const char *path, GError **error);

/* As arff_read, from memory. `path` is for messages. */
Table *arff_read_text(const char *path, const char *text, size_t length, GError **error);
