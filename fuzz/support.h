/* What every fuzz target shares. Its seeds are in fuzz/corpus/NAME. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A folder of this process's own, removed at exit. It becomes the working directory. */
const char *fuzz_folder(void);

/* Writes the bytes to `name` in that folder, for parsers that read files. The path lasts until exit. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* For parsers of several files: writes the bytes before the next `separator` as fuzz_file does, and moves
 * past it. */
const char *fuzz_next_file(const char *name, const char *separator, const uint8_t **data, size_t *size);
