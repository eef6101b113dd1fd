/* What the watched tests did, sorted by place, and the measures that are taken of it. */
#pragma once

#include "collect/secrets.h"
#include "experiment/values/plan.h"
#include "rank/observations.h"

typedef struct {
    const Visit *visit;
    unsigned bit; /* of its test in a TestMask */
} TestVisit;

/* One event on one line. All of a function's returns are one place, and so are its throws. */
typedef struct {
    WatchEvent event;
    uint32_t watch, line;
    GArray *visits; /* TestVisit, by test and then by clock */
    TestMask reached;
    GArray *findings;              /* Finding: its most telling traits */
    float measures[LINE_MEASURES]; /* of a line; NaN where unknown */
} Place;

/* When a failing test's own steps began, as clocks; 0 where its lines were not watched. */
typedef struct {
    uint64_t last_step;                 /* the last of its statements that called watched code */
    uint64_t after_check;               /* the statement after the last assertion that passed */
    uint32_t last_step_line, last_line; /* where that step is, and where the test ended */
} Steps;

typedef struct {
    const Plan *plan;
    const Spectrum *spectrum;
    Sources *sources;
    Visits *visits[MASK_BITS];            /* of each test whose verdict came out as before, or NULL */
    const TestRecord *records[MASK_BITS]; /* likewise */
    Steps steps[MOST_FAILING];
    GPtrArray *places;  /* Place, of the suspect functions */
    GHashTable *by_key; /* private */
    PublicText *secrets;
    GStringChunk *strings;
} Study;

/* `records` maps names to TestRecords, and must outlive the study. NULL where no failing test was observed.
 */
Study *study_new(const Plan *plan, const Experiment *experiment, GHashTable *records);
void study_free(Study *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

/* NULL where no test came there. `line` matters only for EVENT_LINE. */
Place *study_place(const Study *self, WatchEvent event, uint32_t watch, uint32_t line);

/* Tells whether a value that the test of `bit` had may be stored and shown. */
bool study_is_public(const Study *self, const SeenValue *value, unsigned bit);

/* The stages, a file each, in the order in which they must run. */
void study_find_traits(Study *self);
void study_measure_order(Study *self);
void study_measure_flow(Study *self);
void study_find_rules(Study *self);
char *study_write_note(const Study *self);
