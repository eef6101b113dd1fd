/* The kinds of thing that a person who writes tests with mocks still cannot control, and what to do about
 * each. */
#pragma once

#include "source/model.h"

/* Of two hazards behind one call, the later here is named. */
typedef enum {
    HAZARD_NONE,

    /* These give a value that a test cannot choose. */
    HAZARD_REFLECTION,
    HAZARD_COLLABORATOR,
    HAZARD_STATIC_STATE,
    HAZARD_SINGLETON,
    HAZARD_ENVIRONMENT,
    HAZARD_RANDOMNESS,
    HAZARD_CLOCK,
    HAZARD_FILE_LOOKUP,

    /* These act on the world, whatever becomes of their value. */
    HAZARD_DEAD_CODE,
    HAZARD_THREAD,
    HAZARD_EXIT,

    /* These also stand before all the code that follows them. */
    HAZARD_SLEEP,
    HAZARD_CONSOLE,
    HAZARD_FILE,
    HAZARD_NATIVE,
    HAZARD_PROCESS,
    HAZARD_SCREEN,
    HAZARD_URL,
    HAZARD_NETWORK,
    HAZARD_DATABASE,
    HAZARDS,
} Hazard;

typedef struct {
    const char *topic;
    const char *deed; /* "reads the clock" */
    const char *java_remedy, *python_remedy;
} HazardKind;

const HazardKind *hazard_kind(Hazard hazard);

static inline bool hazard_acts(Hazard hazard) {
    return hazard >= HAZARD_DEAD_CODE;
}

static inline bool hazard_blocks(Hazard hazard) {
    return hazard >= HAZARD_SLEEP;
}
