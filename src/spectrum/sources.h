/* Finds and caches the source text behind a spectrum's elements. */
#pragma once

#include "source/syntax/tree.h"
#include "spectrum/spectrum.h"

enum { SOURCES_MAX_FILE = 32 << 20 };

typedef struct {
    char *path;   /* as the user would type it in the working directory */
    char **lines; /* lines[0] is line 1; without line endings, and not necessarily UTF-8 */
    uint32_t line_count;
    uint32_t size; /* in bytes */
} SourceText;

typedef struct Sources Sources;

/* Files are looked for below `root`, or the working directory where that is NULL: at their own path, or
 * else, for Java's package paths and bare names, at the one longer path that ends in it. Nothing outside
 * the root is read, so a run from elsewhere cannot pull other files into a report. Nor is a file
 * that git ignores, which may hold secrets. */
Sources *sources_new(const char *root);
void sources_free(Sources *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* NULL where `file` is NULL or cannot be found. */
const SourceText *sources_file(Sources *self, const char *file);

/* The file's syntax tree, parsed on first use; NULL where it is not found or its language is unknown. */
const SyntaxTree *sources_tree(Sources *self, const char *file);

/* Parses several distinct files at once on all cores, for later calls of sources_tree. */
void sources_parse(Sources *self, const GPtrArray *files);

/* The first of the project's test files that holds `word`, or NULL. */
const char *sources_test_file_with(Sources *self, const char *word);

/* The element's text, or NULL. */
const char *sources_line(Sources *self, const Element *element);
