/* Where a Python module assigns names as it is imported, and where it reads names. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* An assignment in the body of the module or of a class. */
typedef struct {
    const char *name;
    const char *owner; /* the class, or NULL */
    uint32_t line;
} PythonConstant;

typedef struct {
    const char *name;
    const char *qualifier; /* the name before the dot; "" after any other expression; NULL without a dot */
    const char *const *classes; /* the class around it, then its bases; NULL outside classes */
    bool in_function;

    /* The line whose running reads it. That is the first line of a constant's assignment, and for a
     * parameter's default the first line of the function's body. */
    uint32_t line;
} PythonRead;

/* Equal strings of all modules that share `strings` are one pointer. */
typedef struct {
    GArray *constants;    /* PythonConstant */
    GArray *reads;        /* PythonRead, by line */
    GHashTable *imported; /* each word of its import statements, and "*" */
    GPtrArray *classes;
} PythonNames;

/* Accepts any text. */
PythonNames *python_names_scan(const char *text, GStringChunk *strings);
void python_names_free(PythonNames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PythonNames, python_names_free)
