/* Writes the shell command that shows one test polluting another. */
#pragma once

#include <glib.h>

/* A command that runs just these Tests, in this order. NULL if one of them has no command of its own. */
char *order_command(const GPtrArray *tests);
