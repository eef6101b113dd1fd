/* Where a report goes, and in what form. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum {
    FORMAT_TEXT = 1 << 0,
    FORMAT_CSV = 1 << 1,
    FORMAT_JSON = 1 << 2,
    FORMAT_SARIF = 1 << 3,
    FORMAT_QUICKFIX = 1 << 4,
    FORMAT_MARKDOWN = 1 << 5,
    FORMAT_SVG = 1 << 6,
    FORMAT_HTML = 1 << 7,
    FORMATS_USUAL = FORMAT_TEXT | FORMAT_CSV | FORMAT_JSON,
} Format;

typedef struct {
    FILE *file;
    Format format;
    bool colour;
    size_t top; /* from --top; 0 where it was not given */
} Output;

/* How many of `count` rows to write: --top where given, else `text_default` as text and all otherwise. */
static inline size_t output_limit(const Output *self, size_t count, size_t text_default) {
    size_t limit = self->top ? self->top : self->format == FORMAT_TEXT ? text_default : count;
    return limit < count ? limit : count;
}
