/* The search for a short conjunction that separates some chosen tests from the others of a pool. */
#pragma once

#include "rules/condition.h"

typedef struct {
    GArray *conditions; /* empty if nothing separates them */
    size_t chosen_met, others_met;
    /* The logarithm of how likely these counts are by chance, times the number of conjunctions that are as
     * simple. Lower is better; infinite if there are no conditions. */
    double cost;
} Separation;

typedef struct Separator Separator;

/* For searches in `pool`, in any order, with `chosen` tests to set apart. */
Separator *separator_new(const Attributes *attributes, const uint32_t *pool, size_t size, size_t chosen);
void separator_free(Separator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Separator, separator_free)

/* How many columns are of use in this pool. */
size_t separator_width(const Separator *self);

/* The chosen tests are the first of `pool`. The caller frees the conditions. */
Separation separator_search(Separator *self, const uint32_t *pool, size_t size, size_t chosen);
