/* The escaping of one field of a record, as runners/probe.h defines it. */
#pragma once

#include <glib.h>

/* `end` is a tab, or a line feed after the last field of a record. */
void probe_append_field(GString *text, const char *field, char end);

/* Works in place, and returns `field`. */
char *probe_unescape(char *field);
