/* A target is what Cargo runs tests from: one test program, or the doc tests of one crate. This file knows
 * its command line, and how its tests are named and run again.
 *
 * A test's name is the target's first source file and the harness's name, as in "src/lib.rs::tests::adds". A
 * doc test is "src/lib.rs - add", and the second of that item "src/lib.rs - add #2": with the harness's line
 * number in it, the name would change with every edit above. */
#pragma once

#include "runners/rust/harness.h"

typedef struct {
    enum { TARGET_STANDARD, TARGET_CUSTOM, TARGET_DOC } kind; /* CUSTOM has `harness = false` */
    GStrv argv;
    char *folder; /* from which the harness's and compiler's paths start */
    char *source; /* from the project's root */
    char *mark;   /* " [2]" where the command builds this target a second time, with other features; or "" */
    char *package;
    char *selector; /* Cargo's options for it, such as "--test api" */
    bool is_optimised;
} Target;

/* `argv` is what Cargo wants to run. Returns NULL if that runs no tests. */
Target *target_new(char **argv, const char *project, const char *spool);
void target_free(Target *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* The command with one more option for the harness; and for the tests `only`, by the harness's names, unless
 * that is NULL. It may run more doc tests than those. `option` may be NULL. */
GStrv target_command(const Target *self, const char *option, const GPtrArray *only);

/* The harness's name of each test in a whole list, to ours. */
GHashTable *target_names(const Target *self, const HarnessReport *list);

/* Reads a doc test's file, as an absolute path, and its line from the harness's name. NULL for another test.
 */
char *target_doc_place(const Target *self, const char *name, uint32_t *line);

/* The words after `cargo test` that run one test. */
char *target_rerun_words(const Target *self, const char *name);
