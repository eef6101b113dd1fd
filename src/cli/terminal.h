/* Standard error: warnings, errors and, on a terminal, a progress bar. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/feedback.h"

typedef struct {
    Feedback feedback;
    GMutex lock;
    GHashTable *warnings; /* those already shown */
    bool interactive;
    bool bar_shown;
    gint64 next_draw;
} Terminal;

void terminal_init(Terminal *self);

/* Takes down any progress bar, and prints `error` unless it is NULL. */
void terminal_finish(Terminal *self, const char *error);

bool terminal_has_colour(FILE *file);
