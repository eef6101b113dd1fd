/* The programs and libraries that tests have loaded: where each function's counters are, and what is at an
 * address. Everything is read when it is first needed, and kept. Every function here is thread-safe. */
#pragma once

#include "runners/native/gcov/flow.h"
#include "runners/native/gcov/unit.h"

typedef struct {
    const Function *function;
    size_t offset; /* of its counters in a slice, in bytes */
} Resident;

typedef struct Module Module;

/* What is at one address of a module. */
typedef struct Site {
    char *path;     /* the user's file; NULL if the build generated it */
    char *function; /* readable, or NULL */
    GcovStop stop;
    GPtrArray *residents; /* those whose code it may be: an inline function has a copy in many units */
    struct Site *caller;  /* into which the optimiser has put this function, or NULL */
} Site;

/* A function of the project, by its start. */
typedef struct {
    const char *symbol; /* the linker's name */
    const char *path;   /* the user's file, or NULL */
    uint32_t line;
} Entry;

typedef struct Modules Modules;

/* The probes write their layouts into `folder`. */
Modules *modules_new(const Build *build, const char *folder);
void modules_free(Modules *self);

/* Returns NULL if the module has no layout: it died while it was being loaded. An object file whose notes
 * cannot be read is left out, with a warning. */
Module *modules_get(Modules *self, uint64_t key);

/* The Modules that have been met. */
GList *modules_list(Modules *self);

const char *module_path(const Module *self);

/* Its `main`; NULL for a library, or where a test framework brings it. */
const Function *module_main(const Module *self);

/* NULL where no function of the project starts at the address. */
const Entry *modules_entry(Modules *self, Module *module, uint64_t address);

/* The Residents, in order of offset. */
const GArray *module_residents(const Module *self);

/* NULL where the address has no source line. */
const Site *modules_site(Modules *self, Module *module, uint64_t address);
