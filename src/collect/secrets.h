/* Keeps secrets out of what faultline stores and shows.
 *
 * A test may get a key from the environment and never print it. So a text value is public only if it already
 * stands in a file that git does not ignore, in an input that the user named, or in the runner's own output.
 * Any other text is replaced by its shape, such as `<12 characters: letters, digits>`. Not for several
 * threads at once. */
#pragma once

#include "runners/runner.h"

typedef struct PublicText PublicText;

/* The project's files are read when they are first needed. */
PublicText *public_text_new(const RunOptions *options);
void public_text_free(PublicText *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PublicText, public_text_free)

/* Returns `value` if it is public, and else its shape. It may be spelt as a language prints it, with quotes
 * and escapes; of a list or a record, only the strings that are not public are replaced. Numbers are no text.
 * `test`, which may be NULL, adds that test's name, message, output and input file to what is public. */
char *public_text_screen(PublicText *self, const char *value, const TestRecord *test);

/* The shape of a text of so many characters, of which `start` is the beginning. */
char *text_shape(const char *start, size_t characters);

/* Tells whether the whole of `text` is public. */
bool public_text_holds(PublicText *self, const char *text, const TestRecord *test);
