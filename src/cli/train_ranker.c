/* faultline train-ranker: learns the model behind --method auto, and measures it on unseen projects. */
#include "base/files.h"
#include "cli/commands.h"
#include "learn/model_file.h"
#include "report/accuracy.h"

static bool train_ranker(Invocation *call, GError **error) {
    g_autofree char *path = NULL;
    g_autofree char *folder = NULL;
    g_auto(GStrv) real = NULL;
    int folds = 0;
    gboolean refines = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Train on every case and save the model here",
         "FILE"},
        {"real", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &real,
         "A further set, whose bugs are real and not seeded", "SET"},
        {"refine", 0, 0, G_OPTION_ARG_NONE, &refines,
         "Keep the built-in model, and learn only the trees that refine its ranking", NULL},
        {"held-out", 0, 0, G_OPTION_ARG_FILENAME, &folder,
         "Save here, as PROJECT.model, the model that never saw each project", "DIR"},
        {"folds", 0, 0, G_OPTION_ARG_INT, &folds, "Leave the projects out in N groups, not one by one", "N"},
        {0},
    };
    invocation_add_options(call, entries);
    if (!invocation_parse(call, 0, SIZE_MAX, error) || (path && !model_check_destination(path, error)) ||
        (folder && !make_folder(folder, error))) {
        return false;
    }
    if (!real && !*call->operands) {
        return fail(error, "name a folder of cases, each with a run and its faults.csv");
    }
    if (folds < 0 || folds == 1) {
        return fail(error, "--folds takes a number from 2 up, not %d", folds);
    }
    g_autoptr(KnownCases) cases = known_cases_load(call->operands, real, refines, call->feedback, error);
    if (!cases) {
        return false;
    }
    if (path) {
        g_autoptr(Model) model = known_cases_train(cases);
        if (!model_save(model, path, error)) {
            return false;
        }
        feedback_remark(call->feedback, "Saved %s; use it with 'faultline locate --ranker'.", path);
    }
    if (path && !folder && !folds) {
        return true;
    }
    g_autoptr(GArray) accuracies =
        known_cases_hold_out(cases, (unsigned)folds, folder, call->feedback, error);
    if (accuracies) {
        report_accuracy(&call->output, accuracies);
    }
    return accuracies != NULL;
}

const Command train_ranker_command = {
    .name = "train-ranker",
    .operands = "SET...",
    .summary = "Learn the ranking model from runs with known faults, and measure it",
    .examples = "faultline train-ranker cases/c cases/java --real cases/fixes -o ranking.model\n"
                "faultline train-ranker cases/* --held-out models",
    .formats = FORMATS_USUAL,
    .run = train_ranker,
};
