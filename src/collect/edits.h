/* Tells edits of code from edits of comments and layout. */
#pragma once

#include "git/diff.h"

/* The tokens of some lines of the file at `path`, as strings, without comments. NULL where the file is in no
 * language that faultline reads. */
GPtrArray *edit_tokens(const char *path, const Lines *lines, Span span);

/* Tells whether an edit changes only comments and layout. Indentation in Python is not layout. */
bool edit_is_layout(const char *path, const Lines *before, const Lines *after, Edit edit);
