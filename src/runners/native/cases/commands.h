/* Spells what was observed of a start for people: as a test's name, and as a command to paste.
 *
 * An argument may be a secret that a script took from its environment. Such an argument is never spelt out,
 * unless it is among what the project's runner has `printed`. */
#pragma once

#include "runners/native/cases/case.h"

/* The program and its arguments, with paths from the project's root. */
char *start_name(const Build *build, const Start *start, const char *printed);

/* Gives a case of one start the parameters and the input file that its arguments show. */
void case_describe_start(const Build *build, Case *self, const char *printed);

/* A shell command, for the project's root, that starts the user's own build of its program in the same way,
 * with one more argument, which may be NULL. NULL if it needs more than can be said: a secret, or settings of
 * its environment that are not paths. */
char *start_command(const Build *build, const Start *start, const char *argument, const char *printed);

/* A shell command for the project's root that runs `words` in `folder`, after the assignments of `settings`,
 * which may be NULL. Paths into the copy become the user's own. */
char *command_in_folder(const Build *build, const char *folder, const char *settings, char *const *words);

/* One of those commands, or an empty one, after the steps that build the programs of `test` in the user's own
 * folders. */
char *command_after_build(const Build *build, const Case *test, const char *command);
