/* Finds the project's lines in the text of a stack trace, in any language that prints "file:line". */
#pragma once

#include "spectrum/spectrum.h"

typedef struct StackReader StackReader;

/* The spectrum must have all its elements, named "file:line", and outlive the reader. */
StackReader *stack_reader_new(const Spectrum *spectrum);
void stack_reader_free(StackReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackReader, stack_reader_free)

/* The elements, as uint32_t, innermost first. `text` may be NULL. */
GArray *stack_reader_read(const StackReader *self, const char *text);
