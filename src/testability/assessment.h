/* The testability of a project: its classes with their findings and predictions, and their summaries. */
#pragma once

#include "testability/features.h"
#include "testability/labels.h"
#include "testability/ratings.h"

typedef struct {
    const char *name; /* of the package */
    size_t classes;
    size_t branches;
    size_t findings;
    size_t held;                /* branches that they hold up */
    size_t predicted;           /* branches in the classes that have a prediction */
    double coverage;            /* over those branches */
    size_t levels[LEVEL_COUNT]; /* classes at each */
} Summary;

typedef struct {
    GArray *ratings;  /* Rating, the hardest first */
    GArray *packages; /* Summary, the hardest first */
    Summary project;
    const char *since;     /* the revision that it has been compared with, or NULL */
    GPtrArray *shortfalls; /* Rating whose real coverage is below the predicted, by the most branches first;
                              NULL if no real coverage was given */
} Assessment;

/* Returns the model in `path`, or the built-in one if that is NULL. */
Model *assessment_load_model(const char *path, GError **error);

/* `features` must outlive the result, which completes and sorts its ratings. `actual` may be NULL. Fails,
 * naming `model_path`, if the model needs a feature that is not measured. */
Assessment *assessment_new(const Features *features, const Model *model, const char *model_path,
                           const Labels *actual, GError **error);

/* Keeps only the classes that are harder to test than in `before`, which has been read and not resolved, and
 * only the findings that make them so. `revision` names `before`, and must outlive the assessment. */
void assessment_compare(Assessment *self, SourceProject *before, const char *revision);

void assessment_free(Assessment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_free)

/* The branches between the real coverage and the predicted; negative where the tests do better. */
static inline double rating_shortfall(const Rating *self) {
    return (self->forecast.value - self->actual) * self->branches;
}
