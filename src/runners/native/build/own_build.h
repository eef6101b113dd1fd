/* The user's own build, for the commands that rerun a test. Those never lead into the copy, which does not
 * see an edit until the next run. */
#pragma once

#include "runners/native/build/build.h"

/* `text` with the paths of the user's own files and build in place of the copy's. */
char *own_build_paths(const Build *build, const char *text);

/* A folder of the user's as they would type it in the project's root. */
const char *own_build_spell(const Build *build, const char *folder);

/* Remembers an option with which the copy's tests were switched on; with NULL, forgets them all. */
void own_build_note_switch(const Build *build, const char *option);

/* Those options and the words of --configure, each after a space: what the user's own build may lack. */
char *own_build_missing_options(const Build *build);
