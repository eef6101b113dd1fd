/* Views: ways of spreading belief over the causes, each wrong in its own kind of run. */
#pragma once

#include "rank/learnt/inference.h"

typedef enum {
    VIEW_POSTERIOR, /* the noisy OR's own probability that the cause is this fault */
    VIEW_GAIN,      /* the order of the gains, trusting their sizes less */
    VIEW_COVER,  /* what all of the fault's tests meet, and few passing ones: the fault may be only a symptom
                  */
    VIEW_SINGLE, /* the same for all failing tests at once: there may be one bug only */
    VIEW_RATE,   /* the share of its tests that fail: a bug may be masked by others */
    VIEW_COUNT,
    VIEWS_PER_FAULT = VIEW_SINGLE, /* those before it are of one fault, the rest of the whole run */
} View;

const char *view_name(View view);

/* Its weight where the views are mixed. */
float view_weight(View view);

/* Adds `weight` times the view's belief to each element's. A cause's belief is shared among its lines and the
 * decisions that lead to it. `fault` is unused by the views of the whole run. */
void view_add(View view, const Causes *causes, const Fault *fault, float weight, float *by_element);
