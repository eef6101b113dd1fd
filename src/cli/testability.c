/* faultline testability: says what makes each class hard to test, and how far generated tests would get. */
#include "report/testability.h"
#include "cli/commands.h"
#include "cli/sources.h"
#include "report/page_testability.h"
#include "testability/label_files.h"
#include "testability/levels.h"
#include "testability/revision.h"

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

static void apply_gates(Invocation *call, const Assessment *assessment, unsigned least,
                        bool fails_if_harder) {
    size_t below = 0;
    for (unsigned level = 0; level < least; level++) {
        below += assessment->project.levels[level];
    }
    size_t harder = fails_if_harder ? assessment->project.classes : 0;
    call->gate_failed = below > 0 || harder > 0;
    if (harder > 0) {
        feedback_warn(call->feedback, "%zu %s harder to test than at %s", harder,
                      harder == 1 ? "class or function is" : "classes or functions are", assessment->since);
    }
    if (least > 0 && assessment->project.classes && !assessment->project.predicted) {
        feedback_warn(call->feedback,
                      "--fail-under has nothing to judge, since only Java has a predicted level");
    }
    if (below > 0) {
        feedback_warn(call->feedback, "%zu class%s below the level '%s'", below,
                      below == 1 ? " is" : "es are", level_name(least));
    }
}

static bool assess(Invocation *call, GError **error) {
    g_autofree char *model_path = NULL, *gate = NULL, *since = NULL;
    g_auto(GStrv) reports = NULL;
    gboolean by_package = false, fails_if_harder = false;
    SourceOptions options = {0};
    const GOptionEntry entries[] = {
        {"packages", 0, 0, G_OPTION_ARG_NONE, &by_package, "Give a row per package instead of per class",
         NULL},
        {"since", 0, 0, G_OPTION_ARG_FILENAME, &since,
         "Report only what has become harder to test since this git revision", "REV"},
        {"fail-if-harder", 0, 0, G_OPTION_ARG_NONE, &fails_if_harder,
         "With --since, exit with 1 if anything has become harder to test", NULL},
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
    if (fails_if_harder && !since) {
        return fail(error, "--fail-if-harder needs --since REV, the revision to compare with");
    }
    const char *const here[] = {".", NULL};
    g_autoptr(Model) model = assessment_load_model(model_path, error);
    const char *const *paths = call->operand_count ? (const char *const *)call->operands : here;
    SourceProject *project = model ? source_project_read(paths, options, error) : NULL;
    g_autoptr(Features) features =
        project ? features_of(project, features_name_metric((const char *const *)model->features)) : NULL;
    g_autoptr(Labels) actual = NULL;
    if (!features || (reports && !(actual = read_reports(reports, features, error)))) {
        return false;
    }
    sources_tell_problems(call, project);
    g_autoptr(Assessment) assessment = assessment_new(features, model, model_path, actual, error);
    if (!assessment) {
        return false;
    }
    if (since) {
        g_autoptr(SourceProject) before = revision_read(project, paths, options, since, error);
        if (!before) {
            return false;
        }
        assessment_compare(assessment, before, since);
    }
    if (call->output.format == FORMAT_HTML) {
        page_write_testability(call->output.file, assessment);
    } else {
        report_testability(&call->output, assessment, by_package);
    }
    apply_gates(call, assessment, least, fails_if_harder);
    return true;
}

const Command testability_command = {
    .name = "testability",
    .operands = "[PATH...]",
    .summary = "Find the Java and Python code that is hard to test, and say what to change",
    .examples = "faultline testability src/main/java\n"
                "faultline testability --jacoco target/site/jacoco/jacoco.xml\n"
                "faultline testability --since origin/main --fail-if-harder --format sarif\n"
                "faultline testability --format html > testability.html",
    .formats = FORMATS_USUAL | FORMAT_SARIF | FORMAT_QUICKFIX | FORMAT_HTML,
    .run = assess,
};
