/* How the cases of a program fare when it runs whole. cmocka and Unity run their cases in order, and these
 * may count on it, so a case that is run alone is checked against this. */
#pragma once

#include "base/error.h"

typedef enum { IN_ORDER_UNKNOWN, IN_ORDER_PASSES, IN_ORDER_FAILS } InOrder;

typedef struct {
    GMutex lock;              /* held while the program runs */
    const char *verdict_line; /* see Framework */
    GPtrArray *names;         /* of the cases, in order */
    GArray *outcomes;         /* InOrder for each; empty until concluded */
} Rehearsal;

/* Rehearsals are counted references. */
Rehearsal *rehearsal_new(const char *verdict_line);
void rehearsal_unref(Rehearsal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rehearsal, rehearsal_unref)

/* Draws the outcomes from the program's output. A program that failed always gets a failing case, unless it
 * gave no verdict at all. */
void rehearsal_conclude(Rehearsal *self, const GString *output, bool failed);
