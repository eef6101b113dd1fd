/* What sets a group of failing tests apart from passing ones. */
#pragma once

#include "rules/condition.h"

/* Up to this many failing tests are compared with their siblings, not with the whole suite. */
enum { CONTRAST_FEW = 3 };

typedef struct {
    char *text; /* "zone = outer and age >= 0" */
    GArray *conditions;
    size_t failing_met,
        failing; /* of the given tests, how many meet the conditions, and how many there are */
    size_t passing_met, passing; /* likewise of the passing tests that they were compared with */
    bool siblings;               /* those were their siblings: cases of the same test, or else of its class */
    double chance;               /* roughly, that tests drawn at random would be set apart as well */
    bool is_about_names;         /* it only restates what the tests are called */
} Contrast;

/* The most `chance` that a condition on so many failing tests may have. One test of a handful cannot stand
 * out by much; its counts say so, and it is still a lead. */
static inline double contrast_most_chance(size_t failing) {
    return failing == 1 ? 0.2 : failing <= CONTRAST_FEW ? 0.1 : 0.05;
}

/* Finds a short condition that holds for all of a few `failing` tests, or for most of many, and for few
 * passing ones. Returns NULL if there is none that luck would not explain. It is safe to call from several
 * threads, and takes about a pass over the table. */
Contrast *contrast_find(const Spectrum *spectrum, const Attributes *attributes, const uint32_t *failing,
                        size_t count);
void contrast_free(Contrast *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contrast, contrast_free)
