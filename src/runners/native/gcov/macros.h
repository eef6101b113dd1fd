/* A macro has no code of its own, so its definition counts as run whenever a line that uses it is. */
#pragma once

#include "runners/native/build/build.h"

typedef struct {
    const char *path; /* absolute */
    const char *name;
    uint32_t first_line, last_line;
} Macro;

typedef struct Macros Macros;

/* Reads the project's sources, or what the workspace remembers of them if none has changed. */
Macros *macros_read(const Build *build);
void macros_free(Macros *self);

/* The Macros that a line uses, also through other macros; or NULL. `path` is absolute. */
const GArray *macros_on_line(const Macros *self, const char *path, uint32_t line);
