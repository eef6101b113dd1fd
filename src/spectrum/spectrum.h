/* A spectrum: which elements of a program each test ran, how each test ended, and what else was recorded.
 * The fields are open for reading. The spectrum owns all that it points to. */
#pragma once

#include "base/error.h"
#include "base/index_set.h"

#define NO_INDEX UINT32_MAX

/* The unit that is ranked, usually a line. */
typedef struct {
    const char *name;     /* unique: "src/a.c:12", or the spelling of the imported file */
    const char *file;     /* relative to the root; NULL where unknown */
    const char *function; /* NULL where unknown */
    uint32_t line;        /* 0 where unknown */
    int64_t changed;      /* when it was last edited, in seconds since the epoch; 0 where unknown */
} Element;

/* One way out of a decision on an element. */
typedef struct {
    uint32_t element;
    uint32_t ordinal; /* tells apart the branches of one element */
} Branch;

typedef enum { OUTCOME_PASS, OUTCOME_FAIL, OUTCOME_SKIP, OUTCOME_FLAKY } Outcome;

typedef struct {
    const char *name;
    const char *value; /* as the test's language prints it */
} Parameter;

/* A call on the stack of a failure. It may be in test code, which has no elements. */
typedef struct {
    const char *file;
    uint32_t line;
    const char *function; /* NULL where unknown */
} StackCall;

/* Only the name, the outcome and the elements are required; the rest is NULL or 0 where not recorded. */
typedef struct {
    const char *name;
    Outcome outcome;
    IndexSet *elements;
    uint8_t *hits;      /* hit_class() of each member of `elements`, in ascending order of index */
    IndexSet *branches; /* the branches taken */
    uint32_t *frames;   /* the elements on the stack at the failure, innermost first */
    uint32_t frame_count;
    uint32_t call_count;
    StackCall *calls; /* the whole of that stack, where the run was recorded by faultline */
    uint32_t parameter_count;
    Parameter *parameters;
    const char *message; /* why it failed */
    const char *input;   /* the file that it read, relative to the root */
    const char *rerun;   /* a shell command that runs it alone, from the root */
    double seconds;
    const char *output; /* all that it printed, if it failed */
    const char *file;   /* where it is defined, from the root */
    uint32_t line;
    uint32_t position; /* its place in the order in which the tests ended */
    bool passes_alone; /* it failed in the suite, and passed when faultline reran it */
} Test;

typedef struct {
    Element *elements;
    Branch *branches;
    Test *tests;     /* those that passed or failed, in the order added */
    Test *set_aside; /* skipped and flaky ones, which are no evidence */
    uint32_t element_count, branch_count, test_count, set_aside_count;
    uint32_t failed_count;
    const char *origin;  /* what it was loaded from, for messages */
    const char *folder;  /* where files that go with it, such as attributes.csv, are looked for; or NULL */
    const char *root;    /* the folder that source paths are relative to, or NULL */
    const char *caveat;  /* what the user should know before trusting it, or NULL */
    bool command_passed; /* the project's own command is known to have passed, whatever its tests did */

    /* Private. */
    GStringChunk *strings;
    GHashTable *element_by_name, *notes;
} Spectrum;

Spectrum *spectrum_new(const char *origin);
void spectrum_free(Spectrum *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spectrum, spectrum_free)

/* A copy of `text` that lives as long as the spectrum. NULL stays NULL. */
const char *spectrum_keep(Spectrum *self, const char *text);

/* A note is what an experiment found, as JSON in a shape of that experiment's own. NULL where there is none.
 */
const char *spectrum_note(const Spectrum *self, const char *kind);
void spectrum_set_note(Spectrum *self, const char *kind, const char *text);

/* Returns the index of the element of that name, adding it if it is new. The strings are copied.
 * Without a name it is called "file:line"; without a file, its place is read from its name. */
uint32_t spectrum_add_element(Spectrum *self, Element element);

/* NO_INDEX where there is none. */
uint32_t spectrum_find_element(const Spectrum *self, const char *name);

/* A table from "file:line" to one more than the index of an element there. */
GHashTable *spectrum_index_places(const Spectrum *self);

uint32_t spectrum_add_branch(Spectrum *self, Branch branch);

/* Takes over `elements` and `branches`, and copies all else. */
void spectrum_add_test(Spectrum *self, const Test *test);

/* The indices of the tests with that outcome, as uint32_t. */
GArray *spectrum_tests_with(const Spectrum *self, Outcome outcome);

/* Tells whether the project's command failed: by a flaky test too, unless the command itself retried that. */
bool spectrum_was_red(const Spectrum *self);

/* A hit count in a byte: exact up to 128, then four steps to each doubling. */
uint8_t hit_class(uint64_t count);
