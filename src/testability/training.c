/* Planning and running a study of testability. */
#include "testability/training.h"

#include "testability/features.h"
#include "testability/levels.h"

enum { USUAL_FOLDS = 5 };

static const char *const DATA_SETS[] = {"DS1", "DS2", "DS3", "DS4"};

const char *training_data_set_name(const Recipe *recipe) {
    return DATA_SETS[recipe->scale + 2 * recipe->select];
}

static bool choose_data_set(Recipe *recipe, const char *name, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(DATA_SETS); i++) {
        if (g_ascii_strcasecmp(name, DATA_SETS[i]) == 0) {
            recipe->scale = i % 2;
            recipe->select = i / 2;
            return true;
        }
    }
    return fail(error,
                "there is no data set '%s'; choose from DS1 (as it is), DS2 (scaled), DS3 (selected "
                "features), DS4 (both)",
                name);
}

static bool add_entrants(Training *self, const Learner *learner, GError **error) {
    const TrainingOptions *options = &self->options;
    if (learner->only_classifies && !options->classify) {
        return fail(error, "%s predicts only levels; add --classify", learner->name);
    }
    g_autoptr(GArray) grid = settings_grid(learner->defaults, options->grid, error);
    g_auto(GStrv) names =
        g_strsplit(options->data_sets ? options->data_sets : DATA_SETS[learner->needs_scaling], ",", -1);
    for (char **name = names; grid && *name; name++) {
        Entrant entrant = {{.learner = learner, .classify = options->classify, .seed = options->seed}};
        if (!choose_data_set(&entrant.recipe, g_strstrip(*name), error)) {
            return false;
        }
        entrant.grid = g_array_ref(grid);
        g_array_append_val(self->entrants, entrant);
    }
    return grid != NULL;
}

static bool check_grid(const Training *self, GError **error) {
    for (const char *const *axis = self->options.grid; axis && *axis; axis++) {
        const Learner *learner = NULL;
        bool offered = false;
        for (size_t i = 0; i < self->entrants->len && !offered; i++) {
            learner = g_array_index(self->entrants, Entrant, i).recipe.learner;
            offered = settings_offer(learner->defaults, *axis);
        }
        if (!offered) {
            return fail(error, "--grid %s: %s has no such setting; it has %s", *axis, learner->name,
                        learner->defaults);
        }
    }
    return true;
}

static TrainingOptions with_implied(TrainingOptions options) {
    if (options.paper) {
        options.learners =
            options.learners ? options.learners : "mlp,tree,forest,boosted-tree,boosted-forest";
        options.data_sets = options.data_sets ? options.data_sets : "DS1,DS2,DS3,DS4";
        options.cleaning = (Cleaning){true, true, true};
        options.classify = true;
        options.holdout |= !options.folds;
    }
    options.learners = options.learners ? options.learners : learners_list()->name;
    return options;
}

static void entrant_clear(void *entrant) {
    g_array_unref(((Entrant *)entrant)->grid);
}

static bool plan(Training *self, GError **error) {
    const TrainingOptions *options = &self->options;
    g_auto(GStrv) names = g_strsplit(options->learners, ",", -1);
    for (char **name = names; *name; name++) {
        const Learner *learner = learner_find(g_strstrip(*name), error);
        if (!learner || !add_entrants(self, learner, error)) {
            return false;
        }
    }
    if (self->entrants->len == 0) {
        return fail(error, "--learner and --data-set each need a name");
    }
    if (!options->evaluate && (self->entrants->len > 1 || options->analyse || !options->keep_model)) {
        return fail(error, "--no-evaluation only saves a model: it needs -o FILE, one learner on one data "
                           "set, and no analysis");
    }
    return check_grid(self, error) && (!options->split || split_parse(options->split, &self->split, error));
}

Training *training_new(const TrainingOptions *options, GError **error) {
    g_autoptr(Training) self = g_new0(Training, 1);
    self->options = with_implied(*options);
    self->entrants = g_array_new(false, false, sizeof(Entrant));
    g_array_set_clear_func(self->entrants, entrant_clear);
    return plan(self, error) ? g_steal_pointer(&self) : NULL;
}

void training_free(Training *self) {
    g_array_unref(self->entrants);
    g_free(self->folds);
    g_clear_pointer(&self->evaluations, g_array_unref);
    feature_analysis_free(self->analysis);
    g_clear_pointer(&self->kept, g_array_unref);
    g_free(self);
}

static Folds *make_folds(const Training *self, Feedback *feedback, GError **error) {
    const char *text = self->options.folds;
    if (text && text[strspn(text, "-0123456789")]) {
        if (self->split == SPLIT_PROJECT) {
            return split_read_folds(self->samples, text, feedback, error);
        }
        fail_at(error, text, 0, "a file of folds needs several projects, and a split by project");
        return NULL;
    }
    guint64 count = USUAL_FOLDS;
    if (text && !g_ascii_string_to_unsigned(text, 10, 2, FOLDS_MAX, &count, NULL)) {
        fail(error, "--folds takes a number from 2 to %d or a file, not '%s'", FOLDS_MAX, text);
        return NULL;
    }
    g_autofree Folds *folds = folds_by_group(self->samples->data, (unsigned)count, self->options.seed);
    if (folds->count < 2) {
        fail(error, "every row is of the same class, so none can be held out");
        return NULL;
    }
    return g_steal_pointer(&folds);
}

static size_t best_entrant(const Training *self) {
    g_autofree float *merits = g_new(float, self->evaluations->len);
    for (size_t i = 0; i < self->evaluations->len; i++) {
        const Scores *scores = &g_array_index(self->evaluations, Evaluation, i).scores;
        merits[i] = (float)(self->options.classify ? scores->macro_f1 : -scores->mae);
    }
    return floats_argmax(merits, self->evaluations->len);
}

bool training_run(Training *self, Samples *samples, Feedback *feedback, GError **error) {
    const TrainingOptions *options = &self->options;
    SplitUnit wanted = self->split;
    self->samples = samples;
    self->split = split_group(samples, wanted);
    if (self->split != wanted) {
        feedback_warn(feedback,
                      "there is only one %s, so the folds are by %s; expect worse figures on another project",
                      split_name(wanted), split_name(self->split));
    }
    Study study = {&g_array_index(self->entrants, Entrant, 0),
                   self->entrants->len,
                   options->cleaning,
                   options->intervals && !options->paper,
                   TESTABILITY_PURPOSE,
                   options->seed,
                   feedback};
    if (options->evaluate) {
        self->folds = make_folds(self, feedback, error);
        if (!self->folds) {
            return false;
        }
        self->tested_folds = options->holdout ? 1 : self->folds->count;
        self->evaluations = study_evaluate(&study, samples->data, self->folds, self->tested_folds);
        self->best = best_entrant(self);
    }
    if (options->analyse) {
        g_autoptr(Dataset) unseen = folds_part(self->folds, samples->data, 0, true);
        const Model *model = g_array_index(self->evaluations, Evaluation, self->best).first.model;
        self->analysis = feature_analysis_new(model, unseen, samples->data, options->seed, feedback);
    }
    if (options->keep_model) {
        study.entrants += self->best;
        study.entrant_count = 1;
        study.calibrate = options->intervals;
        self->kept = study_train(&study, samples->data);
    }
    return true;
}

const char *training_feature_attribute(const char *feature) {
    g_autoptr(GArray) columns = metrics_class_columns();
    for (size_t i = 0; i < columns->len; i++) {
        if (g_str_equal(g_array_index(columns, MetricColumn, i).name, feature)) {
            return g_array_index(columns, MetricColumn, i).attribute;
        }
    }
    return "other";
}
