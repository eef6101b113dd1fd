/* What a Cargo project's files and its test command say. */
#pragma once

#include "runners/runner.h"

/* As a Runner's `detect`. */
bool cargo_detect(const RunOptions *options);

/* The user's command or the project's own. Where it is Cargo itself, it goes on after a failure, and loses
 * any folder of its own to build in. */
GStrv cargo_command(const RunOptions *options);

/* The same for only these targets, such as "--lib", so that no others are built; NULL if it cannot be
 * narrowed. */
GStrv cargo_narrow(char *const *command, GHashTable *selectors);

/* "cargo test", with the command's choice of toolchain, features and profile. */
char *cargo_rerun_start(char *const *command);

/* Tells the catalog of the packages in Cargo.lock, and of the compiler that Cargo has used. */
void cargo_note_dependencies(const RunJob *job);

/* Brings a copy of the project in the workspace up to date with the variant, and returns its path. */
char *cargo_update_copy(const RunJob *job, const Variant *variant, GError **error);
