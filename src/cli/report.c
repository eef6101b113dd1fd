/* faultline report: writes a run as one HTML page. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/diagnose.h"
#include "report/page_run.h"

enum { FOLDS = 10 };

/* A slip such as "-o matrix.txt" must not cost the user a file. */
static bool check_destination(const char *path, GError **error) {
    if (!path) {
        return !isatty(STDOUT_FILENO) || fail(error, "name the page's file: faultline report -o report.html");
    }
    struct stat status;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
           g_regex_match_simple("\\.html?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
           fail_at(error, path, 0, "the file exists and its name does not end in .html; choose another");
}

static bool save(const char *path, const RunPage *page, GError **error) {
    FILE *file = fopen(path, "w");
    if (!file) {
        return fail_errno(error, path, "write");
    }
    page_write_run(file, page);
    bool is_written = !ferror(file);
    return (fclose(file) == 0 && is_written) || fail_errno(error, path, "write");
}

static bool write_page(Invocation *call, const char *path, const RunPage *page, GError **error) {
    if (!path || g_str_equal(path, "-")) {
        page_write_run(call->output.file, page);
        return true;
    }
    if (!save(path, page, error)) {
        return false;
    }
    feedback_remark(call->feedback, "Wrote %s", path);
    return true;
}

static bool has_java_source(const Evidence *evidence) {
    for (uint32_t i = 0; i < evidence->spectrum->element_count; i++) {
        const char *file = evidence->spectrum->elements[i].file;
        if (file && g_str_has_suffix(file, ".java") && sources_file(evidence->sources, file)) {
            return true;
        }
    }
    return false;
}

/* The page is worth having without it, so a failure is only a warning. */
static Assessment *assess(Invocation *call, const char *root, Features **features) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(Model) model = assessment_load_model(NULL, &problem);
    *features =
        model ? features_read((const char *[]){root ? root : ".", NULL}, (SourceOptions){0}, &problem) : NULL;
    Assessment *assessment = *features ? assessment_new(*features, model, NULL, NULL, &problem) : NULL;
    if (!assessment) {
        feedback_warn(call->feedback, "the page will not show testability: %s", problem->message);
    }
    return assessment;
}

static bool report(Invocation *call, GError **error) {
    g_auto(DiagnosisOptions) ranking = {0};
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the page to this file", "FILE"},
        {0},
    };
    invocation_add_options(call, entries);
    diagnosis_options_add(&ranking, call);
    if (!invocation_parse(call, 0, 1, error) || !diagnosis_options_check(&ranking, error) ||
        !check_destination(output, error)) {
        return false;
    }
    g_autoptr(Spectrum) spectrum =
        diagnoser_load(&ranking.diagnoser, call->operands[0], ranking.later_paths, error);
    const Evidence *evidence = spectrum ? diagnoser_gather(&ranking.diagnoser, spectrum, true, error) : NULL;
    if (!evidence) {
        return false;
    }
    g_autoptr(Diagnosis) diagnosis = NULL;
    if (spectrum->failed_count && !(diagnosis = diagnoser_diagnose(&ranking.diagnoser, spectrum, error))) {
        return false;
    }
    bool has_attributes = evidence->attributes && table_width(evidence->attributes->table) > 0;
    g_autoptr(Findings) findings = has_attributes ? findings_new(spectrum, evidence->attributes,
                                                                 (FindingOptions){evidence->rules, FOLDS})
                                                  : NULL;
    const char *root = ranking.source_root ? ranking.source_root : spectrum->root;
    g_autoptr(Features) features = NULL;
    g_autoptr(Assessment) assessment = has_java_source(evidence) ? assess(call, root, &features) : NULL;
    return write_page(call, output, &(RunPage){evidence, diagnosis, findings, assessment}, error);
}

const Command report_command = {
    .name = "report",
    .operands = "[RUN] -o FILE",
    .summary = "Write a run as one HTML page that works offline",
    .details = "The page holds the source code, the tests' names and the failure messages.",
    .examples = "faultline report -o report.html\n"
                "faultline report target/site/gzoltar --source src/main/java -o report.html",
    .run = report,
};
