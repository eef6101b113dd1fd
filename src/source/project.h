/* A project: the source files under some paths, read in parallel into the model. */
#pragma once

#include "source/model.h"

#include <glib.h>

typedef struct {
    gboolean include_tests;
    gboolean include_generated;
    bool only_java;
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
    SourceClass *library;    /* the outline of Java's standard library, as a list; NULL without Java */
    const SourceClass *root; /* resolved: the class above all others */
    unsigned n_left_out;     /* test and generated files that are not measured */
    unsigned n_foreign;      /* files in other languages of the JVM, which are not read */
    Names *names;
    Arena arena;
} SourceProject;

/* Reads the files and folders in `paths`, which NULL ends. A file that cannot be read or parsed has its
 * `problem` set, and the rest go on. Returns NULL and sets `error` if a path is missing or there is no
 * source. */
SourceProject *source_project_read(const char *const *paths, SourceOptions options, GError **error);

/* The steps of that, for a caller that chooses the files itself. The last reads those that were added, and
 * returns how many are measured. */
SourceProject *source_project_new(void);
SourceFile *source_project_add(SourceProject *project, const char *path);
unsigned source_project_load(SourceProject *self, SourceOptions options);

/* Makes a project of one file called `path` from `length` bytes of `text`. */
SourceProject *source_project_parse(const char *path, const char *text, size_t length);

void source_project_free(SourceProject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceProject, source_project_free)
