/* Nested cross-validation. The costly cleaning of a training part is done once for all the recipes tried on
 * it, and threads take whole fits where there are enough of them. */
#include "learn/study.h"

#include <math.h>

enum { INNER_FOLDS = 4 };

typedef struct {
    const Study *study;
    const char *task;
    size_t fits;
    gint done;
} Progress;

static bool needs_search(const Study *study, const Entrant *entrant) {
    return entrant->grid->len > 1 || study->calibrate;
}

static Progress start_progress(const Study *study, const char *task, size_t trainings) {
    size_t fits = 0;
    for (const Entrant *entrant = study->entrants; entrant < study->entrants + study->entrant_count;
         entrant++) {
        fits += 1 + (needs_search(study, entrant) ? INNER_FOLDS * entrant->grid->len : 0);
    }
    feedback_progress(study->feedback, task, 0, fits * trainings);
    return (Progress){study, task, fits * trainings, 0};
}

static void advance(Progress *progress, size_t fits) {
    size_t done = (size_t)g_atomic_int_add(&progress->done, (gint)fits) + fits;
    feedback_progress(progress->study->feedback, progress->task, done, progress->fits);
}

static Model *fit(Progress *progress, const Recipe *recipe, const Dataset *cleaned) {
    Model *model = recipe_fit(recipe, cleaned, progress->study->purpose);
    advance(progress, 1);
    return model;
}

static Recipe recipe_at(const Entrant *entrant, size_t point) {
    Recipe recipe = entrant->recipe;
    recipe.settings = g_array_index(entrant->grid, Settings, point);
    return recipe;
}

/* Copies the forecasts of one fold's rows to their places among all rows. */
static void scatter(const Folds *folds, unsigned fold, const Forecast *part, Forecast *all, size_t size) {
    for (size_t row = 0; row < size; row++) {
        if (folds->of_row[row] == fold) {
            all[row] = *part++;
        }
    }
}

/* By group where there are several, and otherwise by row. */
static Folds *inner_folds(const Dataset *data, uint64_t seed) {
    g_autofree Folds *folds = folds_by_group(data, INNER_FOLDS, seed);
    if (folds->count > 1) {
        return g_steal_pointer(&folds);
    }
    g_autoptr(Dataset) ungrouped = dataset_take_features(data, NULL, 0);
    for (size_t row = 0; row < dataset_size(data); row++) {
        ungrouped->examples[row].group = (uint32_t)row;
    }
    return folds_by_group(ungrouped, INNER_FOLDS, seed);
}

/* Returns, for each recipe in turn, a forecast of every row by a model that did not see it; or NULL if the
 * data cannot be divided. */
static Forecast *cross_predict(Progress *progress, const GArray *recipes, const Dataset *data) {
    const Study *study = progress->study;
    size_t size = dataset_size(data);
    g_autofree Folds *folds = inner_folds(data, study->seed);
    unsigned fold_count = folds->count > 1 && recipes->len > 0 ? folds->count : 0;
    advance(progress, (size_t)(INNER_FOLDS - fold_count) * recipes->len);
    if (fold_count == 0) {
        return NULL;
    }
    Forecast *forecasts = g_new(Forecast, recipes->len * size);
#pragma omp parallel for schedule(dynamic)
    for (unsigned fold = 0; fold < fold_count; fold++) {
        g_autoptr(Dataset) training = folds_part(folds, data, fold, false);
        g_autoptr(Dataset) cleaned = cleaning_apply(training, study->cleaning, study->seed);
        g_autoptr(Dataset) test = folds_part(folds, data, fold, true);
        for (size_t i = 0; i < recipes->len; i++) {
            g_autoptr(Model) model = fit(progress, &g_array_index(recipes, Recipe, i), cleaned);
            g_autofree Forecast *part = forecast_dataset(model, test);
            scatter(folds, fold, part, forecasts + i * size, size);
        }
    }
    return forecasts;
}

static size_t best_point(const Dataset *data, const Forecast *forecasts, const Entrant *entrant) {
    size_t points = entrant->grid->len;
    g_autofree float *merits = g_new(float, points);
    for (size_t i = 0; i < points; i++) {
        merits[i] = (float)scores_merit(data->examples, forecasts + i * dataset_size(data),
                                        dataset_size(data), entrant->recipe.classify);
    }
    return floats_argmax(merits, points);
}

static void clear_trained(void *trained) {
    model_free(((Trained *)trained)->model);
}

static GArray *train(Progress *progress, const Dataset *data) {
    const Study *study = progress->study;
    size_t size = dataset_size(data);
    g_autoptr(GArray) recipes = g_array_new(false, false, sizeof(Recipe));
    g_autofree size_t *first_recipe = g_new(size_t, study->entrant_count);
    for (size_t i = 0; i < study->entrant_count; i++) {
        const Entrant *entrant = &study->entrants[i];
        first_recipe[i] = recipes->len;
        for (size_t point = 0; needs_search(study, entrant) && point < entrant->grid->len; point++) {
            Recipe recipe = recipe_at(entrant, point);
            g_array_append_val(recipes, recipe);
        }
    }
    g_autofree Forecast *unseen = cross_predict(progress, recipes, data);

    g_autoptr(Dataset) cleaned = cleaning_apply(data, study->cleaning, study->seed);
    GArray *results =
        g_array_set_size(g_array_new(false, true, sizeof(Trained)), (guint)study->entrant_count);
    g_array_set_clear_func(results, clear_trained);
    for (size_t i = 0; i < study->entrant_count; i++) {
        const Entrant *entrant = &study->entrants[i];
        const Forecast *own = unseen && needs_search(study, entrant) ? unseen + first_recipe[i] * size : NULL;
        size_t point = own ? best_point(data, own, entrant) : 0;
        Recipe recipe = recipe_at(entrant, point);
        Model *model = fit(progress, &recipe, cleaned);
        if (own && study->calibrate) {
            forecast_calibrate(model, data, own + point * size);
        }
        g_array_index(results, Trained, i) = (Trained){model, recipe.settings};
    }
    return results;
}

GArray *study_train(const Study *self, const Dataset *data) {
    Progress progress = start_progress(self, "Training", 1);
    return train(&progress, data);
}

static Scores score_tested(const Dataset *data, const Forecast *forecasts, const Folds *folds,
                           unsigned tested_folds) {
    g_autofree Example *truth = g_new(Example, dataset_size(data));
    g_autofree Forecast *tested = g_new(Forecast, dataset_size(data));
    size_t count = 0;
    for (size_t row = 0; row < dataset_size(data); row++) {
        truth[count] = data->examples[row];
        tested[count] = forecasts[row];
        count += folds->of_row[row] < tested_folds;
    }
    return scores_measure(truth, tested, count);
}

static void clear_evaluation(void *data) {
    Evaluation *evaluation = data;
    g_free(evaluation->forecasts);
    model_free(evaluation->first.model);
}

GArray *study_evaluate(const Study *self, const Dataset *data, const Folds *folds, unsigned tested_folds) {
    Progress progress = start_progress(self, "Evaluating", tested_folds);
    GArray *evaluations =
        g_array_set_size(g_array_new(false, true, sizeof(Evaluation)), (guint)self->entrant_count);
    g_array_set_clear_func(evaluations, clear_evaluation);
    for (size_t i = 0; i < self->entrant_count; i++) {
        g_array_index(evaluations, Evaluation, i).forecasts = g_new0(Forecast, dataset_size(data));
    }

#pragma omp parallel for schedule(dynamic) if (tested_folds > 1)
    for (unsigned fold = 0; fold < tested_folds; fold++) {
        g_autoptr(Dataset) training = folds_part(folds, data, fold, false);
        g_autoptr(Dataset) test = folds_part(folds, data, fold, true);
        g_autoptr(GArray) results = train(&progress, training);
        for (size_t i = 0; i < self->entrant_count; i++) {
            Trained *trained = &g_array_index(results, Trained, i);
            Evaluation *evaluation = &g_array_index(evaluations, Evaluation, i);
            g_autofree Forecast *part = forecast_dataset(trained->model, test);
            scatter(folds, fold, part, evaluation->forecasts, dataset_size(data));
            if (fold == 0) {
                evaluation->first = (Trained){g_steal_pointer(&trained->model), trained->settings};
            }
        }
    }
    for (size_t i = 0; i < self->entrant_count; i++) {
        Evaluation *evaluation = &g_array_index(evaluations, Evaluation, i);
        evaluation->scores = score_tested(data, evaluation->forecasts, folds, tested_folds);
    }
    return evaluations;
}
