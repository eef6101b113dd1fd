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

/* A shell command, for the project's root, that starts it again with one more argument, which may be NULL.
 * NULL if it needs more than can be said: a secret, or settings of its environment that are not paths. */
char *start_command(const Build *build, const Start *start, const char *argument, const char *printed);

/* A shell command for the project's root that runs `words` in `folder`, after the assignments of `settings`,
 * which may be NULL. */
char *command_in_folder(const Build *build, const char *folder, const char *settings, char *const *words);

/* The same for a command that may compile. It is for the user's own folder if Make can work there, so that it
 * sees their edits; else for the copy, with the compilers' stand-ins. */
char *command_in_build(const Build *build, const char *folder, char *const *words);
