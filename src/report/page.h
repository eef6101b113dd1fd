/* The one HTML page behind every command that writes one. It is our style and script, which never vary, and
 * named parts of JSON; the script shows whatever parts there are, and sets users' text only as text. */
#pragma once

#include "report/json.h"

/* Opens the page. `fallback`, unless NULL, is plain text for viewers that run no script. */
void page_begin(FILE *file, const char *title, const char *fallback);

/* Adds a part, and releases `value`. */
void page_add(FILE *file, const char *name, json_t *value);

/* Adds a part that is JSON text already. */
void page_add_text(FILE *file, const char *name, const char *json);

void page_end(FILE *file);
