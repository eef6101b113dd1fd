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
typedef struct {
    char *path;     /* the user's file; NULL if the build generated it */
    char *function; /* readable, or NULL */
    GcovStop stop;
    GPtrArray *residents; /* those whose code it may be: an inline function has a copy in many units */
} Site;

typedef struct Modules Modules;

/* The probes write their layouts into `folder`. */
Modules *modules_new(const Build *build, const char *folder);
void modules_free(Modules *self);

/* Returns NULL with `error` unset if the module has no layout: it died while it was being loaded. */
Module *modules_get(Modules *self, uint64_t key, GError **error);

/* The Residents, in order of offset. */
const GArray *module_residents(const Module *self);

/* NULL where the address has no source line. */
const Site *modules_site(Modules *self, Module *module, uint64_t address);
