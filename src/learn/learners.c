/* The table of learners, each of which turns named settings into the options of its algorithm. */
#include "learn/learners.h"

#include <math.h>

#include "learn/correlation.h"
#include "learn/forecast.h"
#include "learn/forest.h"
#include "learn/objectives.h"
#include "learn/scaling.h"

static unsigned whole(const Recipe *recipe, Setting setting) {
    return (unsigned)recipe->settings.value[setting];
}

static float real(const Recipe *recipe, Setting setting) {
    return (float)recipe->settings.value[setting];
}

/* The share of the features that a tree or a node may use, where 0 asks for the root of their number. */
static float feature_fraction(const Recipe *recipe, const Matrix *rows) {
    float given = real(recipe, SETTING_FEATURES);
    return given > 0 ? given : floorf(sqrtf((float)rows->columns)) / (float)rows->columns;
}

static void fit_boosting(Model *model, const Dataset *data, const Matrix *targets, const Recipe *recipe) {
    BoostOptions options = boost_defaults();
    options.rounds = whole(recipe, SETTING_ROUNDS);
    options.rate = real(recipe, SETTING_RATE);
    options.leaves = whole(recipe, SETTING_LEAVES);
    options.depth = whole(recipe, SETTING_DEPTH);
    options.min_leaf = whole(recipe, SETTING_MIN_LEAF);
    options.l2 = real(recipe, SETTING_L2);
    options.row_fraction = real(recipe, SETTING_ROWS);
    options.feature_fraction = feature_fraction(recipe, data->rows);
    options.bins = whole(recipe, SETTING_BINS);
    options.seed = recipe->seed;
    g_autoptr(Matrix) values = matrix_take_columns(targets, (uint32_t[]){1}, 1);
    Objective loss = recipe->classify              ? objective_softmax(targets)
                     : whole(recipe, SETTING_LOSS) ? objective_joint(data)
                                                   : objective_squared(values);
    Grouped grouped = {loss, data, real(recipe, SETTING_DAMPING)};
    Objective objective = grouped.damping > 0 ? objective_grouped(&grouped) : loss;
    model->kind = recipe->classify ? MODEL_SOFTMAX : MODEL_SUM;
    g_ptr_array_add(model->ensembles, boost_train(data->rows, &objective, &options));
    if (objective.outputs == JOINT_OUTPUTS) {
        forecast_prepare(model);
    }
}

/* A learner without the setting "trees" grows a single tree on all the rows. */
static ForestOptions forest_options(const Matrix *rows, const Recipe *recipe) {
    return (ForestOptions){
        .tree = {.impurity = whole(recipe, SETTING_CRITERION),
                 .depth = whole(recipe, SETTING_DEPTH),
                 .min_split = whole(recipe, SETTING_MIN_SPLIT),
                 .min_leaf = whole(recipe, SETTING_MIN_LEAF),
                 .features =
                     MAX((unsigned)lroundf(feature_fraction(recipe, rows) * (float)rows->columns), 1)},
        .trees = MAX(whole(recipe, SETTING_TREES), 1),
        .bootstrap = whole(recipe, SETTING_TREES) > 0,
        .balanced = whole(recipe, SETTING_WEIGHTS),
        .seed = recipe->seed,
    };
}

static void fit_forest(Model *model, const Dataset *data, const Matrix *targets, const Recipe *recipe) {
    ForestOptions options = forest_options(data->rows, recipe);
    model->kind = MODEL_SUM;
    g_ptr_array_add(model->ensembles, forest_train(data->rows, targets, &options));
}

static void fit_adaboost(Model *model, const Dataset *data, const Matrix *targets, const Recipe *recipe) {
    ForestOptions options = forest_options(data->rows, recipe);
    model->kind = MODEL_VOTE;
    forest_adaboost(data->rows, targets, &options, whole(recipe, SETTING_ROUNDS), model->ensembles,
                    model->votes);
}

static void fit_network(Model *model, const Dataset *data, const Matrix *targets, const Recipe *recipe) {
    BackpropOptions options = {
        .activation = whole(recipe, SETTING_ACTIVATION),
        .solver = whole(recipe, SETTING_SOLVER),
        .rate = real(recipe, SETTING_RATE),
        .adaptive = whole(recipe, SETTING_SCHEDULE),
        .epochs = whole(recipe, SETTING_EPOCHS),
        .batch = whole(recipe, SETTING_BATCH),
        .l2 = real(recipe, SETTING_L2),
        .seed = recipe->seed,
    };
    memcpy(options.hidden, recipe->settings.layers, sizeof options.hidden);
    model->kind = MODEL_NETWORK;
    model->network = backprop_train(data->rows, targets, &options);
}

#define TREE_SETTINGS " criterion=gini weights=none min-split=2 min-leaf=1"

static const Learner LEARNERS[] = {
    {"boosting",
     "rounds=350 rate=0.05 leaves=4 depth=0 min-leaf=10 l2=1 rows=0.8 features=0.1 bins=63 loss=joint "
     "damping=0.35",
     .fit = fit_boosting},
    {"mlp",
     "layers=128x64x32,256x256x128 activation=tanh solver=adam schedule=constant rate=0.001 epochs=100 "
     "batch=200 l2=0.0001",
     .needs_scaling = true, .fit = fit_network},
    {"tree", "depth=6,12,0 features=1" TREE_SETTINGS, .fit = fit_forest},
    {"forest", "trees=200 depth=12,0 features=0" TREE_SETTINGS, .fit = fit_forest},
    {"boosted-tree", "rounds=50 depth=6,12 features=1" TREE_SETTINGS, .only_classifies = true,
     .fit = fit_adaboost},
    {"boosted-forest", "rounds=10 trees=40 depth=12,0 features=0" TREE_SETTINGS, .only_classifies = true,
     .fit = fit_adaboost},
    {0},
};

const Learner *learners_list(void) {
    return LEARNERS;
}

const Learner *learner_find(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Learner *learner = LEARNERS; learner->name; learner++) {
        if (g_ascii_strcasecmp(name, learner->name) == 0) {
            return learner;
        }
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", learner->name);
    }
    fail(error, "there is no learner '%s'; choose from %s", name, names->str);
    return NULL;
}

static Matrix *target_distributions(const Dataset *data, bool classify) {
    Matrix *targets = matrix_new(dataset_size(data), classify ? LEVEL_COUNT : 2);
    for (size_t row = 0; row < targets->rows; row++) {
        float target = data->examples[row].target;
        float *shares = matrix_row(targets, row);
        if (classify) {
            shares[level_of(target)] = 1;
        } else {
            shares[0] = 1 - target;
            shares[1] = target;
        }
    }
    return targets;
}

static Dataset *select_features(const Dataset *data) {
    g_autofree float *targets = dataset_targets(data);
    uint32_t chosen[RECIPE_SELECTED];
    return dataset_take_features(data, chosen,
                                 correlation_select(data->rows, targets, RECIPE_SELECTED, chosen));
}

Model *recipe_fit(const Recipe *self, const Dataset *data, const char *purpose) {
    g_autoptr(Dataset) selected = self->select ? select_features(data) : NULL;
    data = selected ? selected : data;
    Model *model = model_new(purpose, (const char *const *)data->features, MODEL_SUM);
    g_autoptr(Matrix) scaled = NULL;
    if (self->scale) {
        model_set_table(model, MODEL_SCALING, scaling_fit(data->rows));
        scaled = scaling_apply(model_table(model, MODEL_SCALING), data->rows);
    }
    g_autoptr(Matrix) targets = target_distributions(data, self->classify);
    self->learner->fit(model, &(Dataset){data->features, scaled ? scaled : data->rows, data->examples},
                       targets, self);
    return model;
}
