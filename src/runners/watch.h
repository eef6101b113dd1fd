/* A watch asks a probe for the values in one function. This file defines both directions as text: lines of
 * fields between tabs, in which backslash, tab, line feed and carriage return are written \\, \t, \n and \r.
 *
 * The probe is sent the watches, which are numbered from 0 in their order:
 *
 *   function PATH FUNCTION FIRST_LINE LAST_LINE NAME...      the names are its parameters
 *   line     LINE NAME...                                    of the function above, and what that line reads
 *
 * PATH is absolute. FUNCTION is for people: find the code by its lines. A listed line is watched whatever
 * code holds it, a lambda included. A NAME is a variable or a chain of fields, such as `self.limit`.
 *
 * For each test the probe answers with visits, in any order:
 *
 *   EVENT WATCH LINE CLOCK NAME VALUE NAME VALUE...
 *
 * EVENT is `call` (the arguments; LINE is FIRST_LINE), `line` (just before the line runs), `return` (one
 * value named "return", or none) or `throw` (the exception that leaves the function, named "throw"). CLOCK
 * counts the test's events from 1, kept or not. A name that cannot be read without running the user's code is
 * left out. A VALUE is a letter and a text:
 *
 *   n               null                   sLENGTH:TEXT   a string or character; TEXT is its first 80 at most
 *   b0, b1          a boolean              yLENGTH:TEXT   bytes, each written as the character of that number
 *   iDIGITS         an integer             cLENGTH:TYPE   an array, or a collection of the standard library
 *   fNUMBER         also inf, -inf, nan    eNAME          a constant of an enumeration
 *   oTYPE           anything else
 *
 * A place is one EVENT, WATCH and LINE. Of a test's visits to a place the probe keeps the first 6 that
 * differ, and always the last. It should also keep, up to 24 in all, each visit with a new pattern of
 * letters, types, signs and emptiness. After 2,000 visits to a place it need only keep the last one's CLOCK.
 */
#pragma once

#include "base/error.h"

typedef struct {
    uint32_t line;
    char **names; /* ends in NULL */
} WatchedLine;

typedef struct {
    const char *path; /* from the root */
    const char *function;
    uint32_t first_line, last_line; /* with any annotations or decorators */
    char **parameters;              /* ends in NULL */
    WatchedLine *lines;
    unsigned line_count;
} Watch;

/* The text that a probe is sent. */
char *watches_text(const Watch *watches, unsigned count, const char *root);

typedef enum { EVENT_CALL, EVENT_LINE, EVENT_RETURN, EVENT_THROW } WatchEvent;

typedef enum {
    VALUE_NULL = 'n',
    VALUE_BOOLEAN = 'b',
    VALUE_INTEGER = 'i',
    VALUE_REAL = 'f',
    VALUE_STRING = 's',
    VALUE_BYTES = 'y',
    VALUE_COLLECTION = 'c',
    VALUE_CONSTANT = 'e',
    VALUE_OBJECT = 'o',
} ValueKind;

typedef struct {
    const char *name;
    ValueKind kind;
    double number;    /* the value of a boolean or number; the length of a string, bytes or collection */
    const char *text; /* what follows the letter and any length; valid UTF-8 */
} SeenValue;

typedef struct {
    WatchEvent event;
    uint32_t watch, line;
    uint64_t clock;
    const SeenValue *values;
    unsigned value_count;
} Visit;

/* The visits of one test, in the order of their clocks. */
typedef struct {
    Visit *visits;
    unsigned count;

    /* Private. */
    char *text;
    SeenValue *values;
} Visits;

/* Passes over what is damaged, as the last line of a process that crashed may be. */
Visits *visits_parse(const char *text, size_t length, unsigned watch_count);
void visits_free(Visits *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Visits, visits_free)
