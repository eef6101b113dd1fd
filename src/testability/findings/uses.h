/* Lists the places in a class that are hazards, or that call other classes which may turn out to hold one. */
#pragma once

#include "testability/findings/known_calls.h"
#include "testability/findings/origins.h"

/* The hazard that a method or variable of another class leads to, and the line that holds it. */
typedef struct {
    Hazard hazard;
    const SourceFile *file;
    unsigned line;
    bool is_kept; /* the method does not run that line, but uses a value that comes from it */
} Reach;

/* How the code comes to depend on the hazard. */
typedef enum {
    ROUTE_DIRECT,    /* it calls the library or uses the variable itself */
    ROUTE_STATIC,    /* through a static method or variable, a function, or its superclass's constructor */
    ROUTE_BUILT,     /* through an object that it builds */
    ROUTE_SINGLETON, /* through an object that it looks up */
} Route;

typedef struct {
    Hazard hazard; /* HAZARD_NONE where all depends on `callee` */
    Route route;
    Place shown;                /* the code to change; `code` is NULL where it is the method as a whole */
    Place trigger;              /* where the hazard takes effect; several can share what is shown */
    const SourceMethod *callee; /* the project's code that the trigger runs, or NULL */
    bool needs_branches;        /* `hazard` is too slight to tell unless it decides a branch */
    Reach reach;                /* where the hazard is in the value of another class's variable; else zero */
} Use;

/* Appends each Use in `method` to `uses`. */
void uses_find(const KnownCalls *known, const SourceMethod *method, GArray *uses);
