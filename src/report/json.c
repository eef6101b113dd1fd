#include "report/json.h"

#include <float.h>
#include <math.h>

json_t *json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string_nocheck(valid) : json_null();
}

json_t *json_number(double value) {
    /* Rounded to 15 digits, DBL_MAX itself would overflow in the reader. */
    static const double largest = 1e308;
    return isnan(value) ? json_null() : json_real(CLAMP(value, -largest, largest));
}

void json_print(FILE *file, json_t *document) {
    json_dumpf(document, file, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    fputc('\n', file);
    json_decref(document);
}
