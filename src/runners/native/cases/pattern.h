/* Regular expressions that are written in the code, and compiled when they are first used. */
#pragma once

#include "base/error.h"

/* `source` must be a string literal, or last as long. The text that it is matched with may be any bytes. */
const GRegex *pattern_compiled(const char *source);

bool pattern_matches(const char *source, const char *text);

/* What the first group matched, or NULL. */
char *pattern_find(const char *source, const char *text);

char *pattern_replace(const char *source, const char *text, const char *replacement);
