/* The predicted testability of a project's classes, with reasons and summaries. */
#pragma once

#include "learn/forecast.h"
#include "testability/features.h"
#include "testability/labels.h"

enum { RATING_MAX_REASONS = 3 };

typedef struct {
    const SourceClass *class;
    Forecast forecast;
    unsigned branches; /* a method without one counts as one */
    double actual;     /* the coverage that the project's tests reach; NaN if not known */
    FeatureReason reasons[RATING_MAX_REASONS]; /* the costliest first */
    unsigned reason_count;
} Rating;

typedef struct {
    const char *name; /* of the package */
    size_t classes;
    size_t branches;
    double coverage;            /* over all those branches */
    size_t levels[LEVEL_COUNT]; /* classes at each */
} Summary;

typedef struct {
    GArray *ratings;  /* Rating, the hardest first */
    GArray *packages; /* Summary, the hardest first */
    Summary project;
    GPtrArray *shortfalls; /* Rating whose real coverage is below the predicted, by the most branches first;
                              NULL if no real coverage was given */
} Assessment;

/* Returns the model in `path`, or the built-in one if that is NULL. */
Model *assessment_load_model(const char *path, GError **error);

/* `features` must outlive the result. `actual` may be NULL. Fails, naming `model_path`, if the model needs a
 * feature that is not measured. */
Assessment *assessment_new(const Features *features, const Model *model, const char *model_path,
                           const Labels *actual, GError **error);
void assessment_free(Assessment *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assessment, assessment_free)

/* The branches between the real coverage and the predicted; negative where the tests do better. */
static inline double rating_shortfall(const Rating *self) {
    return (self->forecast.value - self->actual) * self->branches;
}
