/* Jansson refuses text that is not UTF-8, and numbers that are not finite. */
#include "base/json.h"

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
