/* What is said of one class or function: its findings in words, and its predicted coverage. */
#pragma once

#include "learn/forecast.h"
#include "source/project.h"

/* A finding. Its file is that of its class. */
typedef struct {
    const char *topic; /* "clock" */
    char *subject;     /* "LocalDate.now()" */
    char *text;        /* "reads the clock through LocalDate.now() in tax()" */
    const char *remedy;
    const char *method; /* the name of the method that holds it, or NULL */
    unsigned line;
    unsigned branches;    /* that the remedy would free */
    unsigned decided;     /* those of them that its value decides */
    unsigned fingerprint; /* of the names on its line, by which it is known after an edit elsewhere */
} Reason;

typedef struct {
    const SourceClass *class;
    Reason *reasons; /* the most branches first */
    unsigned reason_count;
    unsigned branches; /* a method without one counts as one */
    unsigned held;     /* branches that any of its findings holds up */
    unsigned decided;  /* branches that any of them decides */

    bool is_predicted; /* false for Python, which has none of what follows */
    Forecast forecast;
    const char *limit; /* what holds a test generator back most, or NULL */
    double actual;     /* the coverage that the project's tests reach; NaN if not known */
} Rating;

/* Returns a Rating without a prediction for each top-level class and function that has code to test, in the
 * order of the project. `project` must be resolved, and outlive the result. */
GArray *ratings_find(SourceProject *project);

/* Frees the strings of a reason. */
void reason_clear(Reason *self);

/* Tells whether the class is at the top level of a measured file, and has code to cover. */
bool class_is_rated(const SourceProject *project, const SourceClass *class);
