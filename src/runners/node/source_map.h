/* Reads a source map (ECMA-426), which leads from a compiled file back to the files that the user wrote. */
#pragma once

#include "base/error.h"

typedef struct SourceMap SourceMap;

typedef struct {
    const char *path; /* absolute; NULL where the map does not say */
    uint32_t line;
} SourcePlace;

/* `folder` is where the map lies. Returns NULL if the text is no source map. */
SourceMap *source_map_parse(const char *text, size_t length, const char *folder);

/* The map that a `//# sourceMappingURL=` comment in the file at `path` names or holds, or NULL. */
SourceMap *source_map_of_comment(const char *comment, const char *path);

void source_map_free(SourceMap *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceMap, source_map_free)

/* Lines count from 1 and columns from 0. */
SourcePlace source_map_find(const SourceMap *self, uint32_t line, uint32_t column);
