/* What the experiment on values found, as read back from its note.
 *
 * The note is a JSON object. `tests` names the watched tests, of which the first 16 places are for failing
 * ones; a set of those is stored as the bits of a number. `lines` has, for each watched line, its `measures`,
 * in the order of the note's own list of `measures`, and the values `seen` there by a few tests. `calls` has
 * the arguments `seen` by each function. `conditions` has the traits of values that go with failure. */
#pragma once

#include "base/json.h"
#include "spectrum/spectrum.h"

#define NOTE_VALUES "values"

/* A value is odd as far as it has a trait that failing tests have and passing ones lack. That is in nats. */
typedef enum {
    MEASURE_ODD,        /* of the values that the line reads, */
    MEASURE_ODD_KIND,   /* by their types, signs, emptiness and relations, */
    MEASURE_ODD_DETAIL, /* or by their characters and sizes */
    MEASURE_ODD_ARGUMENT,
    MEASURE_ODD_RESULT,
    MEASURE_ODD_IN_FUNCTION,
    MEASURE_CHANCE_IN_FUNCTION,
    MEASURE_THROWS,

    MEASURE_LINES_AFTER, /* From here on, see experiment/values/order.c. */
    MEASURE_NEW_LINES_AFTER,
    MEASURE_IN_LAST_STEP,
    MEASURE_NEW_IN_LAST_STEP,
    MEASURE_AFTER_CHECKS,
    MEASURE_NEW_AFTER_CHECKS,
    MEASURE_NOVEL,
    MEASURE_ONLY_ORIGIN,
    MEASURE_READS_QUOTED,
    MEASURE_READS_WRONG,
    MEASURE_MAKES_WRONG,
    MEASURE_RETURNS_WRONG,

    MEASURE_STEPS_TO_CRASH, /* From here on, see experiment/values/flow.c. */
    MEASURE_STEPS_TO_ASSERTION,
    MEASURE_ODD_WRITTEN,
    LINE_MEASURES
} LineMeasure;

extern const char *const measure_names[LINE_MEASURES];

typedef struct Observations Observations;

/* NULL where the run has no such note. What is malformed in it is left out. */
Observations *observations_read(const Spectrum *spectrum);
void observations_free(Observations *self);

/* The functions below accept NULL for `self`. */

/* Fills `measures`, with NaN where unknown. Returns false where the line was not watched. */
bool observations_measure(const Observations *self, const Element *element, float measures[LINE_MEASURES]);

/* The values that one test had at one place. */
typedef struct {
    const char *test, *function;
    bool failed;
    json_t *values; /* an object from name to text, which belongs to the Observations */
} Sighting;

/* The Sightings just before the element's line ran, or else of the arguments of its function. Failing tests
 * come first. */
GArray *observations_at(const Observations *self, const Element *element, bool of_arguments);

/* "text = "", limit = 3". */
char *sighting_text(const Sighting *self);

/* A condition on values, under which some tests fail. Its strings belong to the Observations. */
typedef struct {
    const char *name, *function, *file;
    uint32_t line, first_line, last_line; /* of the place, and of its function */
    bool is_argument;                     /* it holds as the function is called, rather than at a line */
    const char *words;                    /* "`text` is empty" */
    const char *expression;               /* "len(text) == 0", or NULL */
    unsigned failing_met, failing; /* of the given tests, those that meet it and those that come there */
    unsigned passing_met, passing; /* likewise of the passing tests that were watched */
    double surprise, chance;       /* as in experiment/values/findings.h */
    bool is_incidental;            /* as in experiment/values/traits.h */
} ValueCondition;

/* The ValueConditions that hold for most of the watched ones among `tests`, which are uint32_t, and for few
 * passing tests. */
GArray *observations_conditions(const Observations *self, const Spectrum *spectrum, const GArray *tests);
