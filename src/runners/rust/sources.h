/* Decides which lines of a Rust project are ranked: those in the bodies of functions and macros, and the
 * constants, but not what is compiled only for tests. */
#pragma once

#include "runners/runner.h"

typedef struct RustSources RustSources;

RustSources *rust_sources_new(const RunJob *job);
void rust_sources_free(RustSources *self);

/* `counts` is a list of LINE:COUNT with spaces between. Adds those of the lines that are ranked. */
void rust_sources_add_hits(RustSources *self, const char *path, const char *counts, TestRecord *record);

/* Adds the constants that the record's lines name, and gives its frames their functions. */
void rust_sources_complete(RustSources *self, TestRecord *record);
