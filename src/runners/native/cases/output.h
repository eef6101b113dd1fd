/* Reads what tests print: the lines that give a case's verdict, and the words that say why it failed. */
#pragma once

#include "spectrum/test_record.h"

/* A copy without colour codes, carriage returns and NULs. */
char *output_plain(const char *text, size_t length);

/* The ways in which a verdict is printed. */
typedef enum {
    STYLE_NONE,
    STYLE_OPENING,  /* [ RUN      ] name: a case begins */
    STYLE_BRACKETS, /* [       OK ] name: the case that began has ended */
    STYLE_TAP,      /* not ok 3 - name */
    STYLE_UNITY,    /* file.c:12:name:PASS */
    STYLE_CTEST,    /* 1/3 Test #1: name ....   Passed */
    STYLE_AUTOTEST, /*   3: name       FAILED (name.at:12) */
    STYLE_LEADING,  /* PASS: name */
    STYLE_TRAILING, /* name... ok */
    STYLE_COUNT
} VerdictStyle;

typedef struct {
    VerdictStyle style;
    Verdict verdict; /* passed, failed or skipped */
    char *name;      /* may be empty. It leaves out what would differ between a pass and a failure */
} VerdictLine;

/* `line` is plain. The style is STYLE_NONE and the name NULL for any other line, such as a total. */
VerdictLine output_verdict(const char *line);

/* Verdicts that a framework prints after its cases have run. Most list only the failures. */
typedef struct {
    char *name, *text;
    Verdict verdict;
} LateVerdict;
GArray *output_late_verdicts(const char *text);

typedef enum {
    BLAME_NONE,
    BLAME_WEAK,   /* it has a word such as "error", which a passing test may print too */
    BLAME_STRONG, /* it reports a failed check */
} Blame;

/* The most that any line of the plain text says. */
Blame output_blame(const char *text);

/* The lines of the plain text that say why a test failed; else its end. May be empty. */
char *output_message(const char *output);
