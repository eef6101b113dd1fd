/* Counts the branches of a class that each hazard holds up: those that its value decides, and those that a
 * test reaches only through such a branch or by getting past the hazard itself.
 *
 * A branch is an outcome of a condition. A method that has no condition counts as one. */
#pragma once

#include "source/project.h"

/* A set of hazards, a bit for each. More than fit are traced in turns. */
typedef uint64_t Marks;
enum { MARKS_AT_ONCE = 64 };

typedef struct {
    unsigned count;
    Marks holders;  /* the hazards that hold these branches up */
    Marks deciders; /* those of them whose value is tested here */
} Branches;

typedef struct {
    Marks result;  /* what its result depends on */
    Marks touched; /* what it can set off, itself or through methods of its class */
    Marks entry;   /* what stands before every call of it */
    Marks exit;    /* what a caller has got past when it returns */
    Marks callers; /* private: `entry`, as far as the calls seen so far go */
} MethodMarks;

typedef struct {
    /* Set by the caller. */
    GHashTable *triggers; /* Code to the Marks that it sets off */
    Marks blocking;       /* the hazards that stand before the code after them */
    Marks initial;        /* those that stand before every object of the class */

    /* Results. */
    GArray *branches;    /* Branches, in the same order whatever the hazards are */
    GHashTable *methods; /* SourceMethod to MethodMarks */
    Marks escaped;       /* the hazards whose value is returned, kept or passed on, other than to a log */
} Trace;

Trace *trace_new(void);
void trace_free(Trace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

void trace_add_trigger(Trace *self, const Code *code, Marks marks);

/* Follows the triggers through `top` and the classes inside it. Call it once. */
void trace_run(Trace *self, const SourceProject *project, const SourceClass *top);
