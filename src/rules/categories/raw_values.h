/* The raw values of a run's tests, over which categories are defined: parameters, arguments, the text of
 * input files, the parts of the name, and the columns of an attributes file. None says how a test ended. */
#pragma once

#include "base/feedback.h"
#include "spectrum/spectrum.h"
#include "table/table.h"

#define RAW_INPUT "input"
#define RAW_NAME "test_name"
#define RAW_FAMILY "test_family"
#define RAW_WORDS "test_words"

/* Whether `text` mentions one of the three values that come from the name of a test. */
bool raw_is_about_name(const char *text);

typedef enum { VALUE_ABSENT, VALUE_NUMBER, VALUE_TEXT } ValueType;

typedef struct {
    ValueType type;
    union {
        double number;
        const char *text; /* valid UTF-8 */
    };
} Value;

typedef struct {
    char *name;    /* unique in any letter case, as SQL requires */
    Value *values; /* per test */
} RawColumn;

typedef struct {
    size_t tests;
    GPtrArray *columns; /* of RawColumn, in order of first appearance */

    /* Private. */
    GHashTable *by_name, *sql_names;
    GStringChunk *strings;
} RawValues;

RawValues *raw_values_new(size_t tests);
void raw_values_free(RawValues *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RawValues, raw_values_free)

/* Gives `test` a value, unless it already has one of that name. A text is copied. */
void raw_values_set(RawValues *self, const char *name, size_t test, Value value);

/* The column that was set under `name`, or NULL. */
const RawColumn *raw_values_find(const RawValues *self, const char *name);

/* Adds every column of `table`, which has a row per test. */
void raw_values_add_table(RawValues *self, const Table *table);

/* Adds the recorded parameters, or else those in each name, and RAW_NAME, RAW_FAMILY and RAW_WORDS. */
void raw_values_add_tests(RawValues *self, const Spectrum *spectrum);

/* Adds as RAW_INPUT the files that the tests were recorded to read, where they are still below the root. */
void raw_values_add_recorded_inputs(RawValues *self, const Spectrum *spectrum, Feedback *feedback);

/* Adds as RAW_INPUT the file below `folder` whose path or name, with or without its extension, is the test's
 * name. Other files are ignored. Fails if no test has a file, or one has two. */
bool raw_values_add_input_folder(RawValues *self, const Spectrum *spectrum, const char *folder,
                                 Feedback *feedback, GError **error);
