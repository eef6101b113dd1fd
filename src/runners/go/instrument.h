/* Rewrites a Go file so that it marks each statement before it runs, and each way out of an `if`. In a test
 * file, each turn of a loop over a table is also announced as a row. No line moves. */
#pragma once

#include "source/syntax/tree.h"

/* The way of a mark that stands for its line itself. */
enum { GO_NO_WAY = -1 };

typedef struct {
    uint32_t line;
    int way;                     /* GO_NO_WAY, or which way out of the line */
    const SyntaxNode *statement; /* or the clause of a switch */
} GoMark;

/* Returns the new text, and appends its GoMarks to `marks`. `key` is a word that tells the file from the
 * others of the project. With `has_race_detector`, marks are set by a function that the detector does not
 * look at. */
GString *go_instrument(const SyntaxTree *tree, const char *key, bool is_test, bool has_race_detector,
                       GArray *marks);

/* Go text that imports the probe, and a format for the text that hands it a file's marks; that takes the key
 * twice. */
#define GO_IMPORT_PROBE ";import _faultline \"testing\""
#define GO_MOVE_MARKS ";var _=_faultline.FaultlineMove(\"%s\",&_faultline_%s)"

/* A file's marks take up a whole number of these bytes, so that the probe can search them by words. */
enum { GO_MARKS_ALIGNMENT = 8 };
static inline unsigned go_marks_size(unsigned count) {
    return (count / GO_MARKS_ALIGNMENT + 1) * GO_MARKS_ALIGNMENT;
}

/* Text to be put into a file before the byte at `offset`, in place of `removed` bytes. */
typedef struct {
    uint32_t offset, removed;
    char *text;
} GoEdit;

GArray *go_edits_new(void);

/* Edits at one offset keep their order. */
GString *go_edits_apply(GArray *edits, const SyntaxTree *tree);
