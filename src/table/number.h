/* Numbers as programs write them and as spreadsheets display them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    NUMBER_NONE,      /* some other text */
    NUMBER_PLAIN,     /* 12, -1.5, 2e3, inf */
    NUMBER_MISSING,   /* n/a, NaN, #DIV/0! */
    NUMBER_DISPLAYED, /* 1,5 or 1 234.5 or (4) or $3 or 3 kg: one reading only */
    NUMBER_AMBIGUOUS, /* 1,234 */
} NumberForm;

/* Whether all of `text` is a decimal number or infinity, which is then stored in `value`. */
bool number_parse(const char *text, double *value);

/* Writes `value` in the fewest digits that read back exactly, and returns `text`. */
const char *number_format(char text[G_ASCII_DTOSTR_BUF_SIZE], double value);

typedef struct {
    NumberForm form;
    double value;     /* if ambiguous, with the comma read as a decimal mark */
    char decimal;     /* the decimal mark that this spelling proves: '.', ',' or 0 */
    const char *unit; /* what follows the number, within the text; "" if nothing */
} Number;

/* Reads `text`, which is valid UTF-8, in any of the forms above. */
Number number_read(const char *text);
