/* A stand-in is the file that Go reads in place of another. Its last line is a comment that says what it was
 * made from, with a note of its maker's, so that it need not be made again while its source stays the same.
 */
#pragma once

#include "runners/runner.h"

/* Returns a stamp of the file at `source`, of `variety`, and of this program. */
char *go_stand_in_stamp(const char *source, bool variety);

/* Returns the note of the stand-in at `path` if that has this stamp; or else NULL. */
char *go_stand_in_note(const char *path, const char *stamp);

/* Appends the last line to `text`, and writes it to `path`. */
bool go_stand_in_write(const RunJob *job, const char *path, GString *text, const char *stamp,
                       const char *note, GError **error);
