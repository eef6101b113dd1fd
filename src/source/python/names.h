/* What a Python module does once, as it is imported or as a result is first needed, and where it reads names.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* An assignment in the body of the module or of a class. A class with bases or decorators counts as assigned
 * by its decorators and by the fields that it declares. */
typedef struct {
    const char *name;
    const char *owner; /* the class, or NULL */
    uint32_t line;
} PythonConstant;

typedef struct {
    const char *name;
    const char *qualifier; /* the name before the dot; "" after any other expression; NULL without a dot */
    const char *const *classes; /* the class around it, then its bases; NULL outside classes */
    bool in_function, is_call;
    uint32_t line; /* for a constant, decorator or default of several lines, the first */
} PythonRead;

/* A function that lies in no other. */
typedef struct {
    const char *name;
    const char *owner;              /* the class, or NULL */
    uint32_t first_line, last_line; /* with its decorators */
    uint32_t body_line;
    GArray *header_lines; /* uint32_t: its decorators and defaults, but for those that decide nothing */
    bool is_memoised;     /* by a decorator */

    /* Where it keeps a result by hand, in a variable of the module or class that it also reads; or 0. */
    uint32_t store_line;
    const char *store;
} PythonFunction;

/* Equal strings of all modules that share `strings` are one pointer. */
typedef struct {
    GArray *constants;    /* PythonConstant */
    GArray *functions;    /* PythonFunction, by line */
    GArray *reads;        /* PythonRead, by line */
    GHashTable *imported; /* each word of its import statements, and "*" */
    GPtrArray *classes;
} PythonNames;

/* Accepts any text. */
PythonNames *python_names_scan(const char *text, GStringChunk *strings);
void python_names_free(PythonNames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PythonNames, python_names_free)
