/* From an address in a program or library to its place in the source. Not thread-safe. */
#pragma once

#include "runners/native/gcov/elf_file.h"

typedef struct DebugInfo DebugInfo;

/* A file without debug information gives an object that knows nothing. */
DebugInfo *debug_info_open(const char *path);
void debug_info_free(DebugInfo *self);

/* The strings last as long as the DebugInfo. */
typedef struct {
    const char *folder; /* where the compiler ran */
    const char *file;
    uint32_t line;
    uint32_t reached; /* the greatest line with code between the start of `line` and the address */
    bool is_optimised;
} CodePlace;

/* The CodePlace of the address, then that of each call which was inlined around it. Empty if it is unknown.
 */
GArray *debug_info_places(DebugInfo *self, uint64_t address);

/* NULL if it could not be read. */
Elf *debug_info_file(const DebugInfo *self);

/* The linker's names of the function around the address, of which a C++ constructor has several. Sets
 * `increments` to the function's Increments. */
GPtrArray *debug_info_function(DebugInfo *self, uint64_t address, GArray **increments);

/* The folders in which the compiler ran, each once. */
GPtrArray *debug_info_folders(DebugInfo *self);
