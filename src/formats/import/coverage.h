/* What the readers of coverage files fill: the places of a program, and traces of which ones were run.
 * Each thread has its own. The fields are open for reading. */
#pragma once

#include "base/error.h"

enum { COVERAGE_MAX_LINE = 10000000, COVERAGE_MAX_SPAN = 50000, COVERAGE_MAX_PLACES = 20000000 };

typedef struct {
    uint32_t first, last;
    char *name;
} FunctionSpan;

typedef struct {
    char *path;            /* as the coverage file spells it */
    GHashTable *places;    /* private */
    GHashTable *functions; /* first line -> FunctionSpan */
} CoveredFile;

typedef struct {
    const CoveredFile *file;
    uint32_t line;
    uint32_t branch; /* 0 for the line itself, else one more than the reader's number for the branch */
} CoveredPlace;

typedef struct {
    uint32_t place;
    uint32_t count;
} PlaceHit;

/* What one input file says of one test. */
typedef struct {
    const char *input;
    char *name;   /* the test's name, where the format holds one */
    GArray *hits; /* PlaceHit, in any order; of a repeated place the largest count holds */
} Trace;

typedef struct {
    const char *root;     /* the absolute path of the project */
    bool trusts_contexts; /* skips the check of a coverage.py database for lost repeats */
    GHashTable *files;    /* path -> CoveredFile */
    GArray *places;       /* CoveredPlace */
    GPtrArray *traces;    /* Trace */

    /* Private. */
    const char *input;
    GHashTable *named_traces;
    Trace *trace;
    CoveredFile *file;
    uint32_t next_place;
    const char *excess;
} Coverage;

typedef bool CoverageReader(Coverage *coverage, const char *path, GError **error);

/* `root` must outlive it. */
Coverage *coverage_new(const char *root);
void coverage_free(Coverage *self);

/* Reads one more file, whose path must outlive `self`. Fails too where it passes one of the limits above. */
bool coverage_read(Coverage *self, CoverageReader *reader, const char *path, GError **error);

/* For readers. The first two say which test and which source file the calls after them speak of. Without a
 * call of the first, or with NULL, the test is known only by the input's path. */
void coverage_select_test(Coverage *self, const char *name);
void coverage_select_file(Coverage *self, const char *path);

/* A count of 0 declares a place that this test did not run. Line 0 is ignored. */
void coverage_add_line(Coverage *self, uint64_t line, uint64_t count);
void coverage_add_branch(Coverage *self, uint64_t line, uint32_t number, uint64_t count);

/* `last` is 0 where the function reaches to the next one. */
void coverage_add_function(Coverage *self, const char *name, uint64_t first, uint64_t last);

/* Whether a reader may walk through these lines one by one. If not, coverage_read fails. */
bool coverage_check_span(Coverage *self, uint64_t first, uint64_t last);
