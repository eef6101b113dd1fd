/* Catches what a writer prints, so that a page can hold a command's own text or JSON. */
#pragma once

#include "report/output.h"

typedef struct {
    Output out;
    char *text;
    size_t length;
} Capture;

/* Returns the output to write to. */
static inline const Output *capture_begin(Capture *self, Format format) {
    *self = (Capture){.out.format = format};
    self->out.file = open_memstream(&self->text, &self->length);
    return &self->out;
}

/* Returns the text, to be freed. */
static inline char *capture_end(Capture *self) {
    fclose(self->out.file);
    return self->text;
}
