/* What is known of each JavaScript or TypeScript file that the tests load: whether it is source or test code,
 * and which lines its sites stand for. The functions may be called from any thread. Paths are from the root.
 */
#pragma once

#include "runners/node/source_map.h"
#include "runners/runner.h"
#include "source/syntax/outline.h"

typedef struct Scripts Scripts;

Scripts *scripts_new(const RunJob *job);
void scripts_free(Scripts *self);

/* Reads the file `path` in `folder`, which is the root or a copy of it. Returns the text to serve in its
 * place, or NULL. That is the source with counters where `variant` is NULL, and its lines are then declared
 * to the catalog; or else with the variant's watches. */
GString *scripts_load(Scripts *self, const char *folder, const char *path, const Variant *variant,
                      bool *is_test);

/* Tells whether any file that was loaded seems to be the product of a build. */
bool scripts_need_build(Scripts *self);

/* `sites` is a list of INDEX:COUNT with spaces between. Adds their lines and branches to the record. */
void scripts_add_hits(Scripts *self, const char *path, const char *sites, TestRecord *record);

/* These sites ran during the top-level statement that is site number `statement` of the module `owner`. */
void scripts_note_loading(Scripts *self, const char *path, const char *sites, const char *owner,
                          unsigned statement);

/* Adds the lines of the top-level statements that the test depends on. `body` may be NULL. */
void scripts_credit(Scripts *self, TestRecord *record, const SyntaxNode *body);

/* The user's own file and line for a place in a loaded file; the place itself unless that was compiled. */
SourcePlace scripts_find_source(Scripts *self, const char *path, uint32_t line, uint32_t column);
