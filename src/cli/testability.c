/* faultline testability: predicts how far tests can be generated for each class. */
#include "report/testability.h"
#include "cli/commands.h"
#include "cli/sources.h"
#include "report/page_testability.h"
#include "testability/label_files.h"
#include "testability/levels.h"

static bool knows_any(const Labels *actual, const Features *features) {
    for (size_t i = 0; i < features->classes->len; i++) {
        if (labels_find(actual, "", ((const SourceClass *)features->classes->pdata[i])->qualified)) {
            return true;
        }
    }
    return false;
}

static Labels *read_reports(char **paths, const Features *features, GError **error) {
    g_autoptr(Labels) actual = labels_new();
    for (char **path = paths; *path; path++) {
        if (!labels_read_jacoco(actual, *path, "", error)) {
            return NULL;
        }
    }
    if (!knows_any(actual, features)) {
        fail_at(error, paths[0], 0, "covers none of these classes; give the report of this project");
        return NULL;
    }
    return g_steal_pointer(&actual);
}

static void apply_gate(Invocation *call, const Assessment *assessment, unsigned least) {
    size_t below = 0;
    for (unsigned level = 0; level < least; level++) {
        below += assessment->project.levels[level];
    }
    call->gate_failed = below > 0;
    if (below > 0) {
        feedback_warn(call->feedback, "%zu class%s below the level '%s'", below,
                      below == 1 ? " is" : "es are", level_name(least));
    }
}

static bool assess(Invocation *call, GError **error) {
    g_autofree char *model_path = NULL, *gate = NULL;
    g_auto(GStrv) reports = NULL;
    gboolean by_package = false;
    SourceOptions options = {0};
    const GOptionEntry entries[] = {
        {"packages", 0, 0, G_OPTION_ARG_NONE, &by_package, "Give a row per package instead of per class",
         NULL},
        {"jacoco", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reports,
         "Compare with the real coverage in this XML report", "FILE"},
        {"fail-under", 0, 0, G_OPTION_ARG_FILENAME, &gate,
         "Exit with 1 if any class is below low, mean, high or very-high", "LEVEL"},
        {"model", 0, 0, G_OPTION_ARG_FILENAME, &model_path,
         "Use this model, from 'train', instead of the built-in one", "FILE"},
        {0},
    };
    invocation_add_options(call, entries);
    sources_add_options(call, &options);
    unsigned least = 0;
    if (!invocation_parse(call, 0, SIZE_MAX, error) || (gate && !level_parse(gate, &least, error))) {
        return false;
    }
    const char *const here[] = {".", NULL};
    g_autoptr(Model) model = assessment_load_model(model_path, error);
    const char *const *paths = call->operand_count ? (const char *const *)call->operands : here;
    SourceProject *project = model ? source_project_read(paths, options, error) : NULL;
    g_autoptr(Features) features = project ? features_of(project) : NULL;
    g_autoptr(Labels) actual = NULL;
    if (!features || (reports && !(actual = read_reports(reports, features, error)))) {
        return false;
    }
    sources_tell_problems(call, project);
    g_autoptr(Assessment) assessment = assessment_new(features, model, model_path, actual, error);
    if (!assessment) {
        return false;
    }
    if (call->output.format == FORMAT_HTML) {
        page_write_testability(call->output.file, assessment);
    } else {
        report_testability(&call->output, assessment, by_package);
    }
    apply_gate(call, assessment, least);
    return true;
}

const Command testability_command = {
    .name = "testability",
    .operands = "[PATH...]",
    .summary = "Predict which Java classes are hard to test, and say why",
    .examples = "faultline testability src/main/java\n"
                "faultline testability --jacoco target/site/jacoco/jacoco.xml\n"
                "faultline testability --fail-under low --format csv\n"
                "faultline testability --format html > testability.html",
    .formats = FORMATS_USUAL | FORMAT_SARIF | FORMAT_QUICKFIX | FORMAT_HTML,
    .run = assess,
};
