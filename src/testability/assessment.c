/* Gives each class its findings and its prediction, and adds the ratings up by package. */
#include "testability/assessment.h"

#include <math.h>
#include <string.h>

#include "base/embedded.h"
#include "learn/model_file.h"
#include "metrics/resolve.h"
#include "testability/comparison.h"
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

/* The rows of `features` are in the order of the ratings. */
static void predict(GArray *ratings, const Features *features, const Model *model, const uint32_t *columns,
                    const Labels *actual) {
    g_autoptr(Matrix) rows = feature_matrix(features, columns, g_strv_length(model->features));
    g_autofree Forecast *forecasts = forecast_rows(model, rows);
    Rating *rating = &g_array_index(ratings, Rating, 0);
    for (size_t row = 0; row < rows->rows; row++) {
        while (rating->class != features->classes->pdata[row]) {
            rating++;
        }
        const Label *label = actual ? labels_find(actual, "", rating->class->qualified) : NULL;
        rating->is_predicted = true;
        rating->forecast = forecasts[row];
        rating->limit = forecasts[row].level < LEVEL_COUNT - 1 ? features->limits[row] : NULL;
        rating->actual = label ? label->coverage : NAN;
        /* The model's count has what the compiler adds, and lacks what it folds away. */
        rating->branches = features->n_goals[row];
        rating->held = MIN(rating->held, rating->branches);
        for (unsigned i = 0; i < rating->reason_count; i++) {
            rating->reasons[i].branches = MIN(rating->reasons[i].branches, rating->branches);
        }
    }
}

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

/* Findings come first. The prediction orders the classes that they do not tell apart. */
static int by_hardness(const void *left, const void *right) {
    const Rating *a = left;
    const Rating *b = right;
    int order = compare(b->held, a->held);
    order = order ? order : compare(b->reason_count, a->reason_count);
    order = order ? order
                  : compare(a->is_predicted ? a->forecast.value : 1, b->is_predicted ? b->forecast.value : 1);
    return order ? order : compare(b->branches, a->branches);
}

static int by_package_hardness(const void *left, const void *right) {
    const Summary *a = left;
    const Summary *b = right;
    int order = compare((double)b->held, (double)a->held);
    return order ? order : compare(a->predicted ? a->coverage : 1, b->predicted ? b->coverage : 1);
}

static int by_shortfall(const void *a, const void *b) {
    return compare(rating_shortfall(*(Rating *const *)b), rating_shortfall(*(Rating *const *)a));
}

static void count_in(Summary *summary, const Rating *rating) {
    summary->classes++;
    summary->branches += rating->branches;
    summary->findings += rating->reason_count;
    summary->held += rating->held;
    if (rating->is_predicted) {
        summary->levels[rating->forecast.level]++;
        summary->predicted += rating->branches;
        summary->coverage += (rating->forecast.value - summary->coverage) * rating->branches /
                             (double)MAX(summary->predicted, 1);
    }
}

static void summarise(Assessment *self) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_array_sort(self->ratings, by_hardness);
    g_array_set_size(self->packages, 0);
    self->project = (Summary){0};
    if (self->shortfalls) {
        g_ptr_array_set_size(self->shortfalls, 0);
    }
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
    g_array_sort(self->packages, by_package_hardness);
    if (self->shortfalls) {
        g_ptr_array_sort(self->shortfalls, by_shortfall);
    }
}

Assessment *assessment_new(const Features *features, const Model *model, const char *model_path,
                           const Labels *actual, GError **error) {
    g_autoptr(Assessment) self = g_new0(Assessment, 1);
    self->ratings = g_array_ref(features->ratings);
    self->packages = g_array_new(false, false, sizeof(Summary));
    self->shortfalls = actual ? g_ptr_array_new() : NULL;
    if (features->classes->len) {
        g_autofree const char **names = feature_names(features);
        g_autofree uint32_t *columns =
            model_match_features(model, names, model_path ? model_path : "the built-in model", error);
        if (!columns) {
            return NULL;
        }
        predict(self->ratings, features, model, columns, actual);
    }
    summarise(self);
    return g_steal_pointer(&self);
}

void assessment_compare(Assessment *self, SourceProject *before, const char *revision) {
    resolve_project(before);
    g_autoptr(GArray) earlier = ratings_find(before);
    ratings_keep_harder(self->ratings, earlier);
    self->since = revision;
    summarise(self);
}

void assessment_free(Assessment *self) {
    g_array_unref(self->ratings);
    g_array_unref(self->packages);
    g_clear_pointer(&self->shortfalls, g_ptr_array_unref);
    g_free(self);
}
