/* Commands and paths with placeholders such as {name}. */
#pragma once

#include "base/error.h"

/* Returns the value of the placeholder `name`, or NULL if there is none: the braces then stay as they are. */
typedef const char *(*TemplateLookup)(const char *name, void *data);

char *template_fill(const char *text, TemplateLookup lookup, void *data);

/* Fills in each word. A value stays within its word, and is quoted in the script of `sh -c`. The word
 * {name...} gives as many words as a shell would read in the value; if they cannot be read, this fails. */
char **template_fill_command(char *const *words, TemplateLookup lookup, void *data, GError **error);
