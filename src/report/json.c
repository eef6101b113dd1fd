/* Prints a whole JSON document. */
#include "report/json.h"

#include <float.h>

void json_print(FILE *file, json_t *document) {
    json_dumpf(document, file, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    fputc('\n', file);
    json_decref(document);
}
