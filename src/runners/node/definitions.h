/* Credits a test with the top-level statements that it depends on.
 *
 * Such a statement runs once, when its module loads, and so in no test or in the first only. A test depends
 * on it if a line that the test ran, or the test's own body, mentions a name that the statement defines. One
 * that defines no name counts for every test that runs code of its module. */
#pragma once

#include "runners/node/sites.h"
#include "spectrum/test_record.h"

typedef struct Definitions Definitions;
typedef struct Definition Definition;

Definitions *definitions_new(void);
void definitions_free(Definitions *self);

/* Adds the top-level statements of a module. `definitions` has room for one for each site, and takes them. */
void definitions_add_module(Definitions *self, const char *path, const GArray *sites,
                            Definition **definitions);

/* Notes that a token of the module `path` stands on the line with this id. */
void definitions_add_token(Definitions *self, const char *path, const SyntaxNode *token, uint32_t line_id);

/* Notes that a line ran while the statement did. */
void definition_add_line(Definition *self, uint32_t line_id);

/* Adds the lines of the statements that the record's lines, or `body`, depend on. `body` may be NULL. */
void definitions_credit(Definitions *self, TestRecord *record, const SyntaxNode *body);
