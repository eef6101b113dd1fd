/* A copy of the built project, in which a variant's files are put and compiled without the build tool. */
#pragma once

#include "runners/jvm/outputs.h"

typedef struct JvmCopy JvmCopy;

typedef enum {
    COPY_READY,
    COPY_NEEDS_TOOL, /* only the build tool can build these files */
    COPY_FAILED,     /* there is an error, as when they do not compile */
} CopyState;

JvmCopy *jvm_copy_new(const JvmProject *project, const JvmLaunches *launches);
void jvm_copy_free(JvmCopy *self);

const char *jvm_copy_folder(const JvmCopy *self);

/* Returns `text` with each path into the project turned into one into `folder`. */
char *jvm_move_paths(const char *text, const char *root, const char *folder);

/* Brings sources, resources and classes to the state of the variant's files. That costs nothing if they are
 * those of the last call. */
CopyState jvm_copy_apply(JvmCopy *self, const Variant *variant, GError **error);
