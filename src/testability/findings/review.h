/* What stands in the way of a person who tests a class with mocks: each finding has its line, its remedy, and
 * the branches that the remedy would free. */
#pragma once

#include "testability/findings/uses.h"

typedef struct {
    Use use;     /* the one that names the worst hazard, of those that are shown at this place */
    Reach reach; /* where the hazard is in another class; else zero */
    const SourceClass *class;
    unsigned line;
    unsigned branches; /* that it holds up */
    unsigned decided;  /* those of them that its value decides */
} Finding;

/* Of a top-level class or function, and all that is inside it. */
typedef struct {
    GArray *list;      /* Finding, the most branches first; NULL where there is none */
    unsigned held;     /* branches that any of them holds up */
    unsigned decided;  /* branches that any of them decides */
    unsigned branches; /* in all; counted only where there are findings, and in Python */
} ClassReview;

typedef struct {
    ClassReview *classes; /* by the id of a top-level class */
    unsigned count;
} Review;

/* `project` must be resolved, and outlive the result. */
Review *review_new(SourceProject *project);
void review_free(Review *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)

static inline unsigned class_review_count(const ClassReview *self) {
    return self->list ? self->list->len : 0;
}

static inline const Finding *class_review_at(const ClassReview *self, unsigned index) {
    return &g_array_index(self->list, Finding, index);
}
