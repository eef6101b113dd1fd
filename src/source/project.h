/* A project: the source files under some paths, read in parallel into the model. */
#pragma once

#include "source/model.h"

#include <glib.h>

typedef struct {
    gboolean include_tests;
    gboolean include_generated;
} SourceOptions;

enum { SOURCE_MAX_FILE_BYTES = 16 << 20 };

static inline bool source_options_include(SourceOptions self, SourceRole role) {
    return role == SOURCE_ROLE_TEST ? self.include_tests
                                    : role == SOURCE_ROLE_PRODUCT || self.include_generated;
}

typedef struct {
    GPtrArray *files;        /* SourceFile, in the order of their paths */
    GPtrArray *classes;      /* SourceClass of all files, in order */
    GPtrArray *methods;      /* SourceMethod of all those classes, in order */
    SourceClass *library;    /* the outline of the standard library, as a list */
    const SourceClass *root; /* resolved: the class above all others */
    const struct Language *language;
    unsigned n_left_out; /* test and generated files that are not measured */
    Names *names;
    Arena arena;
} SourceProject;

/* Reads the files and folders in `paths`, which NULL ends. A file that cannot be read or parsed has its
 * `problem` set, and the rest go on. Returns NULL and sets `error` if a path is missing or there is no
 * source. */
SourceProject *source_project_read(const char *const *paths, SourceOptions options, GError **error);

/* Makes a project of one file from `length` bytes of `text`. */
SourceProject *source_project_parse(const char *text, size_t length);

void source_project_free(SourceProject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceProject, source_project_free)
