/* Rates each class with the model, and adds the ratings up by package. */
#include "testability/assessment.h"

#include <math.h>
#include <string.h>

#include "base/embedded.h"
#include "learn/model_file.h"
#include "testability/feature_matrix.h"
#include "testability/levels.h"

EMBEDDED_DECLARE(testability_model);

Model *assessment_load_model(const char *path, GError **error) {
    g_autoptr(Model) model = path
                                 ? model_load(path, TESTABILITY_PURPOSE, error)
                                 : model_decode(EMBEDDED(testability_model), EMBEDDED_SIZE(testability_model),
                                                TESTABILITY_PURPOSE, "the built-in model", error);
    if (model && !forecast_supports(model)) {
        fail_at(error, path, 0, "the model predicts neither coverage nor levels; train it again");
        return NULL;
    }
    return g_steal_pointer(&model);
}

static void rating_clear(void *data) {
    Rating *rating = data;
    for (size_t i = 0; i < rating->reason_count; i++) {
        g_free(rating->reasons[i].sentence);
    }
}

static GArray *rate_classes(const Features *features, const Model *model, const uint32_t *columns,
                            const Labels *actual) {
    g_autoptr(Matrix) rows = feature_matrix(features, columns, g_strv_length(model->features));
    g_autofree Forecast *forecasts = forecast_rows(model, rows);
    GArray *ratings = g_array_sized_new(false, false, sizeof(Rating), (guint)rows->rows);
    g_array_set_clear_func(ratings, rating_clear);
    for (size_t row = 0; row < rows->rows; row++) {
        const SourceClass *class = features->classes->pdata[row];
        const Label *label = actual ? labels_find(actual, "", class->qualified) : NULL;
        Rating rating = {class, forecasts[row], features->n_goals[row], label ? label->coverage : NAN};
        while (rating.reason_count < RATING_MAX_REASONS &&
               features_reason(features, (unsigned)row, rating.reason_count,
                               &rating.reasons[rating.reason_count])) {
            rating.reason_count++;
        }
        g_array_append_val(ratings, rating);
    }
    return ratings;
}

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int by_hardness(const void *left, const void *right) {
    const Rating *a = left;
    const Rating *b = right;
    int order = compare(a->forecast.value, b->forecast.value);
    return order ? order : compare(b->branches, a->branches);
}

static int by_coverage(const void *a, const void *b) {
    return compare(((const Summary *)a)->coverage, ((const Summary *)b)->coverage);
}

static int by_shortfall(const void *a, const void *b) {
    return compare(rating_shortfall(*(Rating *const *)b), rating_shortfall(*(Rating *const *)a));
}

static void count_in(Summary *summary, const Rating *rating) {
    summary->classes++;
    summary->levels[rating->forecast.level]++;
    summary->branches += rating->branches;
    summary->coverage +=
        (rating->forecast.value - summary->coverage) * rating->branches / (double)MAX(summary->branches, 1);
}

static void summarise(Assessment *self) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < self->ratings->len; i++) {
        Rating *rating = &g_array_index(self->ratings, Rating, i);
        const char *package = rating->class->package;
        if (!g_hash_table_contains(places, package)) {
            g_hash_table_insert(places, (char *)package, GUINT_TO_POINTER(self->packages->len));
            g_array_append_vals(self->packages, &(Summary){package}, 1);
        }
        count_in(
            &g_array_index(self->packages, Summary, GPOINTER_TO_UINT(g_hash_table_lookup(places, package))),
            rating);
        count_in(&self->project, rating);
        if (rating_shortfall(rating) > 0) {
            g_ptr_array_add(self->shortfalls, rating);
        }
    }
    g_array_sort(self->packages, by_coverage);
    if (self->shortfalls) {
        g_ptr_array_sort(self->shortfalls, by_shortfall);
    }
}

Assessment *assessment_new(const Features *features, const Model *model, const char *model_path,
                           const Labels *actual, GError **error) {
    g_autofree const char **names = feature_names(features);
    g_autofree uint32_t *columns =
        model_match_features(model, names, model_path ? model_path : "the built-in model", error);
    if (!columns) {
        return NULL;
    }
    Assessment *self = g_new0(Assessment, 1);
    self->ratings = rate_classes(features, model, columns, actual);
    self->packages = g_array_new(false, false, sizeof(Summary));
    self->shortfalls = actual ? g_ptr_array_new() : NULL;
    g_array_sort(self->ratings, by_hardness);
    summarise(self);
    return self;
}

void assessment_free(Assessment *self) {
    g_array_unref(self->ratings);
    g_array_unref(self->packages);
    g_clear_pointer(&self->shortfalls, g_ptr_array_unref);
    g_free(self);
}
