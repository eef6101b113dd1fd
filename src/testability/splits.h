/* Which classes are tested together. */
#pragma once

#include "learn/folds.h"
#include "testability/samples.h"

typedef enum { SPLIT_PROJECT, SPLIT_PACKAGE, SPLIT_CLASS, SPLIT_COUNT } SplitUnit;

const char *split_name(SplitUnit unit);
bool split_parse(const char *text, SplitUnit *unit, GError **error);

/* Sets each example's group. Where there is only one of the wanted unit, takes the next smaller, and returns
 * the one taken. */
SplitUnit split_group(Samples *samples, SplitUnit wanted);

/* Reads the columns `project` and `fold`. Projects that the file does not list are always trained on: their
 * fold is FOLDS_MAX. Free the result with g_free. */
Folds *split_read_folds(const Samples *samples, const char *path, Feedback *feedback, GError **error);
