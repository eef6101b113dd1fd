/* Writing shell commands for people to read and paste. */
#pragma once

#include <glib.h>

/* Appends a word to a command, after a space unless it is the first, in quotes if the shell needs them. */
void shell_append(GString *line, const char *word);
