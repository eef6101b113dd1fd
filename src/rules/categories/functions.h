/* The SQL functions that categories may use beside SQLite's own; docs/rules.md describes them. */
#pragma once

#include <sqlite3.h>

#include "rules/categories/raw_values.h"

/* What divides the fields that field(text, n) counts. */
#define FIELD_SEPARATORS " \t\r\n"

typedef struct Functions Functions;

/* Registers them with `database`, which must be closed before they are freed. Borrows `raw`. */
Functions *functions_new(sqlite3 *database, const RawValues *raw);
void functions_free(Functions *self);

/* Says which test the next expressions are about. */
void functions_set_test(Functions *self, size_t test);

/* What kind(value) returns: "number", "none", "boolean", "list" or "text"; NULL if it is absent. */
const char *value_kind(Value value);
