/* The attributes of a run's tests, from which failure conditions are learnt. */
#pragma once

#include "base/feedback.h"
#include "learn/c45.h"
#include "rules/attribute_file.h"

/* All may be left unset. */
typedef struct {
    char *table;      /* a CSV or ARFF file; by default the run's attributes.csv, unless `inputs` is set */
    char *categories; /* a categories file */
    char *inputs;     /* a folder with an input file per test */
    bool derive;      /* derive categories even where there is a table: its columns are then raw values */
    AttributeFile *read_ahead; /* owned: see attributes_load_run */
} AttributeSources;

typedef struct {
    Table *table;     /* a row per test of the spectrum; it may have no columns */
    Column *outcomes; /* whose codes are OUTCOME_PASS and OUTCOME_FAIL */
    C45Data *coded;
    char *origin;  /* the file that defines the columns, or NULL where they were derived */
    char *derived; /* in that case, the text of a categories file that defines them */
} Attributes;

/* As load_spectrum. Meanwhile it reads the table that attributes_gather will probably take from `sources`. */
Spectrum *attributes_load_run(const char *run, AttributeSources *sources, GError **error);

/* With a categories file, its categories over the raw values; else the table's columns, joined by test name;
 * else derived categories. Columns that restate the verdict are left out. */
Attributes *attributes_gather(const Spectrum *spectrum, AttributeSources *sources, Feedback *feedback,
                              GError **error);

/* Takes `table`, which has a row per test. */
Attributes *attributes_new(const Spectrum *spectrum, Table *table);

void attributes_free(Attributes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attributes, attributes_free)

static inline bool attributes_failed(const Attributes *self, size_t test) {
    return self->outcomes->codes[test] == OUTCOME_FAIL;
}
