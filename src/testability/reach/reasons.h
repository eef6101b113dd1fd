/* The places that cost a class most, one for each topic, and the words for them. */
#pragma once

#include "testability/reach/walker.h"

typedef struct {
    Obstacle obstacle;
    Site site;
    float loss; /* roughly, the share of the class's goals that the topic keeps a generator from */
} Reason;

/* Returns a Reason for each topic that stands before any of the walker's goals, the greatest loss first. */
GArray *reasons_find(const Walker *walker);

static inline const char *reason_topic(const Reason *self) {
    return obstacle_kind(self->obstacle)->topic;
}

/* Returns a phrase such as "uses the network through new Socket() in its constructor". */
char *reason_describe(const Reason *self);
