/* What every fuzz target shares. Its seeds are in fuzz/corpus/NAME. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A folder of this process's own, removed at exit. */
const char *fuzz_folder(void);

/* Writes the bytes to `name` in that folder, for parsers that read files. The path lasts until exit. */
const char *fuzz_file(const char *name, const void *data, size_t size);
