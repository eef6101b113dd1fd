/* Tells the format of a file from its first bytes. */
#pragma once

#include "formats/import/readers.h"

typedef struct {
    const char *name;
    const char *signature;         /* a regular expression for the start of the file */
    CoverageReader *read_coverage; /* either this, */
    ResultsReader *read_results;   /* or this, */
    const char *remedy;            /* or what to do with a file that is known but not read */
} InputKind;

typedef struct Kinds Kinds;

Kinds *kinds_new(void);
void kinds_free(Kinds *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kinds, kinds_free)

/* Sets `kind`, to NULL if the file is of none. Fails if it cannot be read. May be called from any thread. */
bool kinds_detect(const Kinds *self, const char *path, const InputKind **kind, GError **error);

/* The names of the formats that are read, with commas between them. */
char *kinds_list(void);
