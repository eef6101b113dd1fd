/* The project's Python modules, and what the names in them stand for. Names are matched by spelling: within a
 * module, and with the modules that its imports name. Equal names are one pointer. */
#pragma once

#include "runners/catalog.h"
#include "source/python/names.h"

typedef struct {
    const CatalogFile *file;
    const char *stem, *package;
    PythonNames *names;
    GHashTable *definitions; /* private */
} PythonModule;

/* A constant, or else a memoised function. */
typedef struct {
    const PythonModule *module;
    const PythonConstant *constant;
    const PythonFunction *function;
} PythonDefinition;

typedef struct PythonModules PythonModules;

PythonModules *python_modules_new(const char *root);
void python_modules_free(PythonModules *self);

/* Reads the file on the first call. */
const PythonModule *python_modules_get(PythonModules *self, const CatalogFile *file);

const char *python_modules_intern(PythonModules *self, const char *name);

/* Appends each PythonDefinition that `read` may mean, among the modules that have been read. */
void python_modules_resolve(PythonModules *self, const PythonModule *reader, const PythonRead *read,
                            GArray *found);

/* The reads of lines `first` to `last` are those from the result up to `*end`. */
const PythonRead *python_module_reads(const PythonModule *self, uint32_t first, uint32_t last,
                                      const PythonRead **end);

/* The function that holds the line, or NULL. */
const PythonFunction *python_module_function_at(const PythonModule *self, uint32_t line);
