/* Compares two versions of a text, line by line. */
#pragma once

#include "base/error.h"

/* A text cut into lines, each with its line ending. */
typedef struct {
    GBytes *bytes;
    const char *text;
    uint32_t count;
    size_t *starts; /* count + 1 offsets into `text` */
} Lines;

/* NULL is the empty text. */
Lines *lines_new(GBytes *bytes);
void lines_free(Lines *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)

/* Lines that follow one another, counted from 0. An empty span lies before the line `first`. */
typedef struct {
    uint32_t first, count;
} Span;

static inline uint32_t span_end(Span self) {
    return self.first + self.count;
}

/* The first byte of a span, which no NUL ends. */
const char *lines_text(const Lines *self, Span span, size_t *length);
void lines_append(const Lines *self, Span span, GString *to);

/* Some lines of the old version, and those that stand in their place in the new one. */
typedef struct {
    Span before, after;
} Edit;

/* The Edits that turn `before` into `after`, in order, with an unchanged line between any two. With
 * `ignores_line_ends`, lines that differ only in the white space at their ends are the same. */
GArray *diff_lines(const Lines *before, const Lines *after, bool ignores_line_ends);

/* Cuts an edit into smaller Edits that cover it: one for each line that was reworded, and one for each
 * stretch between those. */
GArray *diff_split(const Lines *before, const Lines *after, Edit edit);
