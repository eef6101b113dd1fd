/* Elements, functions or files in order of suspicion. */
#pragma once

#include "spectrum/tally.h"

typedef enum { GRANULARITY_LINE, GRANULARITY_FUNCTION, GRANULARITY_FILE } Granularity;

typedef struct {
    const char *name;
    double score;
    uint32_t element; /* itself, or its most suspicious element */
    uint32_t rank;    /* one more than the number that score higher, so ties share it */
    uint32_t tied;    /* how many have this rank, itself included */
} Ranked;

typedef struct {
    Granularity granularity;
    Ranked *items;
    uint32_t count;
    GStringChunk *names; /* private */
} Ranking;

/* A function or file scores as its best element does. Fails where the run names no functions or files. */
Ranking *ranking_new(const Spectrum *spectrum, const Tally *tallies, const double *scores,
                     Granularity granularity, GError **error);
void ranking_free(Ranking *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)
