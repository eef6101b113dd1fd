/* Reads a file, plain or compressed with gzip or zstd, as a stream. The path "-" is standard input. */
#pragma once

#include "base/error.h"

enum { INPUT_MAX_LINE = 256 << 20, INPUT_MAX_WHOLE = 1 << 30 };

typedef struct Input Input;

/* NUL-terminated, without its line ending, writable, and valid until the next read. */
typedef struct {
    char *text;
    size_t length;
    size_t number;
} Line;

Input *input_open(const char *path, GError **error);
void input_close(Input *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_close)

/* Returns false at the end of the file, or with `error` set. Drops a UTF-8 BOM and the CR of CRLF. */
bool input_next_line(Input *self, Line *line, GError **error);

/* Gives the next run of bytes, valid until the next read. Returns false at the end, or with `error` set. */
bool input_next_chunk(Input *self, const char **bytes, size_t *length, GError **error);

/* The whole file, NUL-terminated. `length` may be NULL. */
char *input_read_all(const char *path, size_t *length, GError **error);

/* The file `name` in `folder`, as it is or with .zst or .gz added. NULL where there is none. */
char *input_find(const char *folder, const char *name);
