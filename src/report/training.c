/* Scores of the learners as tables. */
#include "report/training.h"

#include <math.h>

#include "report/json.h"
#include "report/records.h"
#include "report/text.h"
#include "testability/levels.h"

typedef struct {
    const char *key;
    const char *title;
    size_t offset; /* in Scores */
    bool percent;
} Figure;

static const Figure FIGURES[] = {
    {"accuracy", "Accuracy", offsetof(Scores, accuracy), true},
    {"balanced_accuracy", "Balanced", offsetof(Scores, balanced_accuracy), true},
    {"macro_f1", "Macro F1", offsetof(Scores, macro_f1)},
    {"macro_auc", "AUC", offsetof(Scores, macro_auc)},
    {"mae", "MAE", offsetof(Scores, mae)},
    {"r2", "R2", offsetof(Scores, r2)},
    {"spearman", "Spearman", offsetof(Scores, spearman)},
};
enum { FIGURE_COUNT = G_N_ELEMENTS(FIGURES), DIGITS = 4 };

static double figure_of(const Scores *scores, size_t index) {
    return *(const double *)((const char *)scores + FIGURES[index].offset);
}

static const Recipe *recipe_at(const Training *training, size_t index) {
    return &g_array_index(training->entrants, Entrant, index).recipe;
}

static const Evaluation *evaluation_at(const Training *training, size_t index) {
    return &g_array_index(training->evaluations, Evaluation, index);
}

static size_t evaluation_count(const Training *training) {
    return training->evaluations ? training->evaluations->len : 0;
}

static bool has_intervals(const Training *training) {
    return training->options.intervals && !training->options.paper;
}

static void print_figure(const Output *out, Style style, const Scores *scores, size_t index) {
    double value = figure_of(scores, index);
    if (isnan(value)) {
        text_print(out, STYLE_DIM, "%10s", "-");
    } else if (FIGURES[index].percent) {
        text_print(out, style, "%9.2f%%", 100 * value);
    } else {
        text_print(out, style, "%10.3f", value);
    }
}

static void print_scores(const Output *out, const Training *training) {
    text_print(out, STYLE_DIM, "%-20s", "Learner");
    for (size_t k = 0; k < FIGURE_COUNT; k++) {
        text_print(out, STYLE_DIM, "%10s", FIGURES[k].title);
    }
    for (size_t i = 0; i < evaluation_count(training); i++) {
        const Recipe *recipe = recipe_at(training, i);
        Style style = i == training->best ? STYLE_BOLD : STYLE_PLAIN;
        text_print(out, style, "\n%-16s%-4s", recipe->learner->name, training_data_set_name(recipe));
        for (size_t k = 0; k < FIGURE_COUNT; k++) {
            print_figure(out, style, &evaluation_at(training, i)->scores, k);
        }
    }
    text_print(out, STYLE_PLAIN, "\n");
}

/* As the paper lays it out: a row for each learner and a column for each data set. */
static void print_accuracy_grid(const Output *out, const Training *training) {
    text_print(out, STYLE_DIM, "\n%-20s", "Accuracy");
    for (size_t i = 0;
         i < evaluation_count(training) && recipe_at(training, i)->learner == recipe_at(training, 0)->learner;
         i++) {
        text_print(out, STYLE_DIM, "%10s", training_data_set_name(recipe_at(training, i)));
    }
    for (size_t i = 0; i < evaluation_count(training); i++) {
        if (i == 0 || recipe_at(training, i)->learner != recipe_at(training, i - 1)->learner) {
            text_print(out, STYLE_PLAIN, "\n%-20s", recipe_at(training, i)->learner->name);
        }
        print_figure(out, STYLE_PLAIN, &evaluation_at(training, i)->scores, 0);
    }
    text_print(out, STYLE_PLAIN, "\n");
}

static void print_best(const Output *out, const Training *training) {
    const Recipe *recipe = recipe_at(training, training->best);
    const Evaluation *evaluation = evaluation_at(training, training->best);
    g_autofree char *settings = settings_describe(&evaluation->first.settings);
    text_print(out, STYLE_BOLD, "\n%s on %s", recipe->learner->name, training_data_set_name(recipe));
    text_print(out, STYLE_DIM, ", in the first fold with %s\n%-20s", settings, "True \\ predicted");
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        text_print(out, STYLE_DIM, "%10s", level_name(level));
    }
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        text_print(out, STYLE_DIM, "\n%-20s", level_name(level));
        for (unsigned other = 0; other < LEVEL_COUNT; other++) {
            text_print(out, level == other ? STYLE_BOLD : STYLE_PLAIN, "%10zu",
                       evaluation->scores.confusion[level][other]);
        }
    }
    text_print(out, STYLE_PLAIN, "\n");
    if (has_intervals(training)) {
        text_print(out, STYLE_PLAIN,
                   "The 80%% interval held %.1f%% of the classes, and was %.0f points wide on average.\n",
                   100 * evaluation->scores.interval_share, 100 * evaluation->scores.interval_width);
    }
}

static void print_analysis(const Output *out, const FeatureAnalysis *analysis) {
    text_print(out, STYLE_DIM, "\n%-34s%-13s%12s%10s%13s%9s\n", "Feature", "Attribute", "Permutation",
               "Impurity", "Correlation", "Cluster");
    for (size_t i = 0; i < output_limit(out, analysis->count, analysis->leaders); i++) {
        const Importance *feature = &analysis->features[i];
        g_autofree char *impurity =
            isnan(feature->impurity) ? g_strdup("-") : g_strdup_printf("%.4f", feature->impurity);
        g_autofree char *cluster =
            feature->cluster ? g_strdup_printf("%s%u", feature->represents ? "*" : "", feature->cluster)
                             : g_strdup("-");
        text_print(out, feature->represents ? STYLE_BOLD : STYLE_PLAIN, "%-33s %-13s%12.4f%10s%13.3f%9s\n",
                   feature->name, training_feature_attribute(feature->name), feature->permutation, impurity,
                   feature->correlation, cluster);
    }
    text_print(out, STYLE_DIM, "* represents its cluster\n");
}

static void print_text(const Output *out, const Training *training) {
    const Dataset *data = training->samples->data;
    text_print(out, STYLE_PLAIN, "%zu classes, %zu features.", dataset_size(data), data->rows->columns);
    if (training->evaluations) {
        text_print(out, STYLE_PLAIN, " Tested on %zu held-out classes: %u of %u folds by %s.\n\n",
                   evaluation_at(training, 0)->scores.count, training->tested_folds, training->folds->count,
                   split_name(training->split));
        print_scores(out, training);
        if (training->options.paper) {
            print_accuracy_grid(out, training);
        }
        print_best(out, training);
    }
    if (training->analysis) {
        print_analysis(out, training->analysis);
    }
    if (training->kept) {
        g_autofree char *settings = settings_describe(&g_array_index(training->kept, Trained, 0).settings);
        text_print(out, STYLE_PLAIN, "\nSaved %s, trained on all classes with %s\n",
                   recipe_at(training, training->best)->learner->name, settings);
    }
}

static void write_csv(const Output *out, const Training *training) {
    const char *columns[FIGURE_COUNT + 6] = {"learner", "data_set", "tested",
                                             [FIGURE_COUNT + 3] = "interval_share", "settings"};
    for (size_t k = 0; k < FIGURE_COUNT; k++) {
        columns[3 + k] = FIGURES[k].key;
    }
    g_autoptr(Records) records = records_begin(out, columns);
    for (size_t i = 0; i < output_limit(out, evaluation_count(training), 0); i++) {
        const Evaluation *evaluation = evaluation_at(training, i);
        g_autofree char *settings = settings_describe(&evaluation->first.settings);
        records_text(records, recipe_at(training, i)->learner->name);
        records_text(records, training_data_set_name(recipe_at(training, i)));
        records_count(records, evaluation->scores.count);
        for (size_t k = 0; k < FIGURE_COUNT; k++) {
            records_number(records, figure_of(&evaluation->scores, k), DIGITS);
        }
        records_number(records, has_intervals(training) ? evaluation->scores.interval_share : NAN, DIGITS);
        records_text(records, settings);
    }
}

static json_t *floats_json(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_number(values[i]));
    }
    return list;
}

static json_t *result_json(const Training *training, size_t index) {
    const Evaluation *evaluation = evaluation_at(training, index);
    g_autofree char *settings = settings_describe(&evaluation->first.settings);
    json_t *confusion = json_array();
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        json_t *row = json_array();
        for (size_t other = 0; other < LEVEL_COUNT; other++) {
            json_array_append_new(row, json_integer((json_int_t)evaluation->scores.confusion[level][other]));
        }
        json_array_append_new(confusion, row);
    }
    json_t *result = json_pack(
        "{ss ss ss sb sI so so}", "learner", recipe_at(training, index)->learner->name, "data_set",
        training_data_set_name(recipe_at(training, index)), "settings", settings, "best",
        index == training->best, "tested", (json_int_t)evaluation->scores.count, "confusion", confusion,
        "interval_share", json_number(has_intervals(training) ? evaluation->scores.interval_share : NAN));
    for (size_t k = 0; k < FIGURE_COUNT; k++) {
        json_object_set_new(result, FIGURES[k].key, json_number(figure_of(&evaluation->scores, k)));
    }
    return result;
}

static json_t *predictions_json(const Output *out, const Training *training) {
    const Samples *samples = training->samples;
    json_t *list = json_array();
    size_t limit = training->evaluations ? output_limit(out, samples->classes->len, 0) : 0;
    for (size_t row = 0; row < samples->classes->len && json_array_size(list) < limit; row++) {
        const Forecast *forecast = &evaluation_at(training, training->best)->forecasts[row];
        if (training->folds->of_row[row] < training->tested_folds) {
            json_array_append_new(
                list,
                json_pack("{so so si so so so so so*}", "project", json_text(samples->projects->pdata[row]),
                          "class", json_text(samples->classes->pdata[row]), "fold",
                          training->folds->of_row[row] + 1, "label",
                          json_number(samples->data->examples[row].target), "coverage",
                          json_number(forecast->value), "low", json_number(forecast->low), "high",
                          json_number(forecast->high), "chances",
                          !isnan(forecast->chances[0]) ? floats_json(forecast->chances, LEVEL_COUNT) : NULL));
        }
    }
    return list;
}

static json_t *analysis_json(const FeatureAnalysis *analysis) {
    json_t *features = json_array();
    for (const Importance *feature = analysis->features; feature < analysis->features + analysis->count;
         feature++) {
        json_array_append_new(features,
                              json_pack("{so ss so so so so so? sb}", "name", json_text(feature->name),
                                        "attribute", training_feature_attribute(feature->name), "permutation",
                                        json_number(feature->permutation), "permutation_sd",
                                        json_number(feature->permutation_sd), "impurity",
                                        json_number(feature->impurity), "correlation",
                                        json_number(feature->correlation), "cluster",
                                        feature->cluster ? json_integer(feature->cluster) : NULL,
                                        "represents_cluster", feature->represents));
    }
    json_t *correlations = json_array();
    json_t *merges = json_array();
    for (size_t i = 0; i < analysis->leaders; i++) {
        const Merge *merge = &analysis->merges[i];
        json_array_append_new(correlations,
                              floats_json(matrix_row(analysis->correlations, i), analysis->leaders));
        if (i + 1 < analysis->leaders) {
            json_array_append_new(merges, json_pack("{si si so}", "left", merge->left, "right", merge->right,
                                                    "distance", json_number(merge->distance)));
        }
    }
    return json_pack("{so so so}", "features", features, "correlations", correlations, "merges", merges);
}

static void write_json(const Output *out, const Training *training) {
    const Dataset *data = training->samples->data;
    json_t *results = json_array();
    for (size_t i = 0; i < evaluation_count(training); i++) {
        json_array_append_new(results, result_json(training, i));
    }
    json_print(out->file,
               json_pack("{sI sI ss si so so* so}", "classes", (json_int_t)dataset_size(data), "features",
                         (json_int_t)data->rows->columns, "split", split_name(training->split),
                         "tested_folds", training->tested_folds, "results", results, "analysis",
                         training->analysis ? analysis_json(training->analysis) : NULL, "predictions",
                         predictions_json(out, training)));
}

void report_training(const Output *out, const Training *training) {
    (out->format == FORMAT_TEXT   ? print_text
     : out->format == FORMAT_JSON ? write_json
                                  : write_csv)(out, training);
}

void report_samples(const Output *out, const Samples *samples) {
    enum { EXACT = 9 }; /* digits that give a float back */
    const Dataset *data = samples->data;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "project", "class", "branch_coverage", NULL);
    g_strv_builder_addv(builder, (const char **)data->features);
    g_auto(GStrv) columns = g_strv_builder_end(builder);
    g_autoptr(Records) records = records_begin(out, (const char *const *)columns);
    for (size_t row = 0; row < output_limit(out, dataset_size(data), SIZE_MAX); row++) {
        records_text(records, samples->projects->pdata[row]);
        records_text(records, samples->classes->pdata[row]);
        records_number(records, data->examples[row].target, EXACT);
        for (size_t i = 0; i < data->rows->columns; i++) {
            records_number(records, matrix_row(data->rows, row)[i], EXACT);
        }
    }
}
