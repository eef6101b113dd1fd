/* Evaluates SQL expressions over the raw values of every test, in a private database in memory. */
#pragma once

#include "rules/categories/category.h"
#include "rules/categories/raw_values.h"

typedef struct Evaluator Evaluator;

/* Prepares the expressions of `categories`, which it borrows, as it does `raw`. Fails, naming `path` and the
 * line, on one that is not a valid expression over the raw values. */
Evaluator *evaluator_new(const GPtrArray *categories, const char *path, const RawValues *raw, GError **error);
void evaluator_free(Evaluator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluator, evaluator_free)

/* A value per choice of each category, in order; "otherwise" is absent. They are valid until the next call.
 */
const Value *evaluator_run(Evaluator *self, size_t test, GError **error);

/* `name` as an SQL identifier, in quotes only if it needs them. */
char *sql_identifier(const char *name);

/* `text` as an SQL expression on one line. */
char *sql_string(const char *text);
