/* What Jansson needs to hold any text or number of ours. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);

/* Null for NaN, and the largest finite number for an infinity. */
json_t *json_number(double value);
