/* Identifiers as sets of word stems: "testParseISODates" is {pars, iso, date}. */
#pragma once

#include <glib.h>

/* The first letters of a word, packed. Never 0. */
typedef guint32 Stem;

/* Returns the distinct stems in the first `length` bytes of `text`, or in all of it where that is negative,
 * as Stems. Words that say nothing of the subject, such as "test", are left out. */
GArray *stems_of(const char *text, gssize length);

/* How many stems the two have in common. */
guint stems_common(const GArray *a, const GArray *b);
