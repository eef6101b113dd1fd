/* Prints JSON documents. Long lists stream through records.h. */
#pragma once

#include <stdio.h>

#include "base/json.h"

/* Writes the document with a final newline, and releases it. */
void json_print(FILE *file, json_t *document);
