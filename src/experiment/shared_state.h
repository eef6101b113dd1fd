/* Guesses through which variable one test could reach another, and which lines hand it on. */
#pragma once

#include "rank/diagnosis.h"

typedef struct SharedState SharedState;

SharedState *shared_state_new(const Diagnosis *diagnosis, const Test *victim);
void shared_state_free(SharedState *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedState, shared_state_free)

/* From 0 upwards: how much the test does to what the victim uses. */
double shared_state_weigh(SharedState *self, const Test *test);

/* Gives the cause the lines at which `polluter` may leave its mark, and their probability. */
void shared_state_add_places(SharedState *self, const Test *polluter, Cause *cause);
