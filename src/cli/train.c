/* faultline train: learns and evaluates a model of testability. */
#include "base/files.h"
#include "cli/commands.h"
#include "learn/model_file.h"
#include "report/figures.h"
#include "report/page_testability.h"
#include "report/training.h"
#include "testability/label_files.h"

typedef struct {
    GStrv labels, only, ignore, grid;
    char *output, *figures, *learners, *data_sets, *split, *folds;
    gboolean paper, classify, holdout, drop_trivial, drop_outliers, smoteenn, no_evaluation, no_intervals,
        analyse, print_table;
    gint64 seed;
} TrainArguments;

static void train_arguments_clear(TrainArguments *self) {
    g_strfreev(self->labels);
    g_strfreev(self->only);
    g_strfreev(self->ignore);
    g_strfreev(self->grid);
    g_free(self->output);
    g_free(self->figures);
    g_free(self->learners);
    g_free(self->data_sets);
    g_free(self->split);
    g_free(self->folds);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrainArguments, train_arguments_clear)

static bool parse(Invocation *call, TrainArguments *a, GError **error) {
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY,
                     flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"labels", 'l', 0, texts, &a->labels, "Read each class's coverage from here; see 'label'", "FILE"},
        {"output", 'o', 0, text, &a->output, "Save the best model, trained on all classes", "FILE"},
        {"learner", 0, 0, text, &a->learners,
         "Any of boosting (the default), tree, forest, boosted-tree, boosted-forest, mlp", "NAME,..."},
        {"grid", 0, 0, texts, &a->grid, "Fix a setting, or search among values: depth=8,16",
         "NAME=VALUE,..."},
        {"classify", 0, 0, flag, &a->classify, "Learn the level instead of the coverage", NULL},
        {"data-set", 0, 0, text, &a->data_sets,
         "Any of DS1 (as it is), DS2 (scaled), DS3 (20 features by CFS), DS4 (both)", "NAME,..."},
        {"drop-trivial", 0, 0, flag, &a->drop_trivial, "Do not train on data classes and simple ones", NULL},
        {"drop-outliers", 0, 0, flag, &a->drop_outliers, "Do not train on classes with any |z| of 3 or more",
         NULL},
        {"smoteenn", 0, 0, flag, &a->smoteenn, "Balance the levels of the training classes", NULL},
        {"paper", 0, 0, flag, &a->paper, "The paper's pipeline: five learners on four data sets, split 80/20",
         NULL},
        {"only", 0, 0, texts, &a->only, "Use only the features that match", "PATTERN"},
        {"ignore", 0, 0, texts, &a->ignore, "Leave out the features that match", "PATTERN"},
        {"split", 0, 0, text, &a->split, "Hold out each project (the default), package or class whole",
         "UNIT"},
        {"folds", 0, 0, text, &a->folds,
         "The number of folds (5), or a table with the columns project and fold", "FILE"},
        {"holdout", 0, 0, flag, &a->holdout, "Test on the first fold alone", NULL},
        {"no-evaluation", 0, 0, flag, &a->no_evaluation, "Only train and save", NULL},
        {"no-intervals", 0, 0, flag, &a->no_intervals, "Skip the cross-validation that gives the intervals",
         NULL},
        {"analyse", 0, 0, flag, &a->analyse, "Rank and cluster the features", NULL},
        {"figures", 0, 0, text, &a->figures, "Also draw that analysis as SVG files in this folder", "DIR"},
        {"print-table", 0, 0, flag, &a->print_table, "Write the labelled features instead of training", NULL},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &a->seed, "Seed every random choice (0)", "N"},
        {0},
    };
    invocation_add_options(call, entries);
    return invocation_parse(call, 1, SIZE_MAX, error);
}

static TrainingOptions training_options(const TrainArguments *a) {
    return (TrainingOptions){
        .learners = a->learners,
        .data_sets = a->data_sets,
        .grid = (const char *const *)a->grid,
        .split = a->split,
        .folds = a->folds,
        .cleaning = {a->drop_trivial, a->drop_outliers, a->smoteenn},
        .paper = a->paper,
        .classify = a->classify,
        .holdout = a->holdout,
        .evaluate = !a->no_evaluation,
        .intervals = !a->no_intervals,
        .analyse = a->analyse || a->figures,
        .keep_model = a->output != NULL,
        .seed = (uint64_t)a->seed,
    };
}

static Samples *read_samples(Invocation *call, const TrainArguments *a, GError **error) {
    g_autoptr(Labels) labels = a->labels ? labels_new() : NULL;
    for (char **path = a->labels; path && *path; path++) {
        if (!labels_read(labels, *path, "", error)) {
            return NULL;
        }
    }
    FeatureChoice choice = {(const char *const *)a->only, (const char *const *)a->ignore, a->paper};
    if (call->operand_count == 1 && !g_file_test(call->operands[0], G_FILE_TEST_IS_DIR)) {
        return samples_from_table(call->operands[0], labels, choice, call->feedback, error);
    }
    if (!labels) {
        fail(error, "sources need --labels FILE; make one with 'faultline label'");
        return NULL;
    }
    return samples_from_sources((const char *const *)call->operands, labels, choice, call->feedback, error);
}

static bool write_figures(const FeatureAnalysis *analysis, const char *folder, GError **error) {
    for (const AnalysisFigure *figure = figures_list(); figure->name; figure++) {
        g_autofree char *svg = figure->draw(analysis);
        g_autofree char *path = g_strdup_printf("%s/%s.svg", folder, figure->name);
        if (svg && !g_file_set_contents(path, svg, -1, error)) {
            return false;
        }
    }
    return true;
}

static bool train(Invocation *call, GError **error) {
    g_auto(TrainArguments) arguments = {0};
    if (!parse(call, &arguments, error) ||
        (arguments.output && !model_check_destination(arguments.output, error))) {
        return false;
    }
    if (arguments.print_table && call->output.format == FORMAT_HTML) {
        return fail(error, "--print-table writes csv or json, not html");
    }
    TrainingOptions options = training_options(&arguments);
    g_autoptr(Training) training = training_new(&options, error);
    g_autoptr(Samples) samples = training ? read_samples(call, &arguments, error) : NULL;
    if (!samples) {
        return false;
    }
    if (arguments.print_table) {
        report_samples(&call->output, samples);
        return true;
    }
    if ((arguments.figures && !make_folder(arguments.figures, error)) ||
        !training_run(training, samples, call->feedback, error) ||
        (arguments.output &&
         !model_save(g_array_index(training->kept, Trained, 0).model, arguments.output, error))) {
        return false;
    }
    if (call->output.format == FORMAT_HTML) {
        page_write_training(call->output.file, training);
    } else {
        report_training(&call->output, training);
    }
    return !arguments.figures || write_figures(training->analysis, arguments.figures, error);
}

const Command train_command = {
    .name = "train",
    .operands = "TABLE | PROJECT...",
    .summary = "Learn a testability model from labelled classes, and evaluate it on unseen projects",
    .examples = "faultline train --labels labels.csv projects/* -o team.model\n"
                "faultline train metrics.csv --learner forest,mlp --classify --grid depth=8,16\n"
                "faultline train --labels labels.csv projects/* --paper --figures figures\n"
                "faultline train metrics.csv --analyse --format html > training.html",
    .formats = FORMATS_USUAL | FORMAT_HTML,
    .run = train,
};
