/* One row of GZoltar's matrix: "0 1 1 0 +". */
#pragma once

#include "base/input.h"
#include "spectrum/spectrum.h"

/* Fills the bits of `width` columns and the outcome. Returns NULL, or a sentence on what is wrong with the
 * row. */
char *gzoltar_row_parse(const Line *line, size_t width, const char *elements_path, uint64_t *bits,
                        Outcome *outcome);
