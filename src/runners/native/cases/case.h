/* A case is a test, or a part of one, as it was observed: a verdict, what it printed, and the pieces of the
 * trace that it ran. The project's own runner judges whole tests. A test is then divided into smaller cases
 * wherever there is evidence of them, and their verdicts are made to agree with its own. */
#pragma once

#include "runners/native/build/build.h"
#include "runners/native/gcov/counters.h"
#include "runners/native/gcov/names.h"

/* How a part's verdict is known. */
typedef enum {
    GROUND_NONE,      /* nothing speaks against it */
    GROUND_SUSPICION, /* it would be the one that failed, if any did */
    GROUND_STATED,    /* a line said so, or it crashed */
} Ground;

typedef struct {
    char *name;
    Verdict verdict;
    Ground ground;
    double seconds;
    char *output;  /* plain; never NULL */
    size_t offset; /* of the output within the text to which the starts' positions refer */
    char *reason;  /* the runner's words on a failure, where they say more than its status; or NULL */
    char *command; /* by which the runner runs it again, or NULL */
    bool is_built_by_command; /* so its programs cannot be started without that */
    bool is_direct;           /* it is one start, whose exit status alone gave the verdict */
    bool is_overruled;        /* it reported a failure, but its test passed */
    bool is_joined;    /* from starts that were cases of their own, so it is not divided by those again */
    bool is_whole;     /* it is not to be divided, and its verdict is final */
    GPtrArray *starts; /* closed */
    GPtrArray *pieces;

    char *file;
    uint32_t line;
    char *input;
    GPtrArray *parameters; /* name, value, name, value... */

    Framework framework;
    char *title;     /* the framework's name for it, or NULL */
    unsigned number; /* for CASE_VARIABLE, or 0 */
} Case;

/* It has passed, and printed nothing. */
Case *case_new(const char *name);
void case_free(Case *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)

/* An empty list that owns its Cases. */
GPtrArray *cases_new(void);

/* Adds a closed start, with all its pieces. */
void case_add_start(Case *self, Start *start);

/* Adds the pieces of a start from `first` up to `end`. */
void case_add_pieces(Case *self, const Start *start, unsigned first, unsigned end);

void case_set_output(Case *self, char *output);

/* Sets the output to a plain form of `text`, to which the positions of its starts refer, and moves them. */
void case_take_transcript(Case *self, const char *text, size_t length);

/* A new case with the name, verdict and all else of `whole`. */
Case *case_copy(const Case *whole);

/* Says how a failure came about, if one of its processes crashed or was stopped. */
Verdict case_manner_of_failure(const Case *self);

/* Makes the verdicts of the parts agree with the whole's: none fails if it passed. Returns false if it failed
 * and nothing tells which part did. */
bool cases_agree_with(GPtrArray *parts, const Case *whole);

/* Tells whether a name is that of the test, or one that a case of it could have. */
bool case_is_within(const char *name, const char *test);

/* Numbers the second and later cases of each name. */
void cases_make_names_unique(GPtrArray *cases);

/* Numbers one name if `uses`, which starts as an empty table of strings and borrows the names, has seen it.
 */
void name_make_unique(GHashTable *uses, char **name);

/* What the division of tests needs to know. */
typedef struct {
    const Build *build;
    Counters *counters;
    GHashTable *trees; /* the SyntaxTrees that have been needed, by path */
} Observer;

Observer *observer_new(const Build *build, Modules *modules, const Trace *trace);
void observer_free(Observer *self);

/* Tells whether the function is test code. */
bool observer_is_test_code(const Observer *self, const Entry *entry);

/* Tells whether the start's program is a test, rather than a program that is being tested. */
bool observer_is_test_program(const Observer *self, const Start *start);
