/* faultline import: makes a run of other tools' coverage and test results, and prints its diagnosis. */
#include "formats/import/import.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/diagnose.h"
#include "store/store.h"

static bool import(Invocation *call, GError **error) {
    g_auto(DiagnosisOptions) ranking = {0};
    g_auto(GStrv) include = NULL;
    g_auto(GStrv) exclude = NULL;
    g_autofree char *output = NULL;
    gboolean trusts_contexts = false;
    gboolean gate = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Keep the run in this folder, not in the store",
         "DIR"},
        {"include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &include,
         "Rank these files, though they look like tests or third-party code", "GLOB"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &exclude, "Do not rank these files", "GLOB"},
        {"trust-contexts", 0, 0, G_OPTION_ARG_NONE, &trusts_contexts,
         "Accept a .coverage file whose tests share hardly a line"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &gate, "Exit with status 1 if a test fails"},
        {0},
    };
    invocation_add_options(call, entries);
    diagnosis_options_add(&ranking, call);
    if (!invocation_parse(call, 1, SIZE_MAX, error) || !diagnosis_options_check(&ranking, error)) {
        return false;
    }
    ImportOptions options = {ranking.source_root, (const char **)include, (const char **)exclude,
                             trusts_contexts, call->feedback};
    g_autoptr(Spectrum) spectrum = import_spectrum((const char **)call->operands, &options, error);
    g_autofree char *folder = spectrum ? store_save_spectrum(spectrum, output, error) : NULL;
    if (!folder) {
        return false;
    }
    spectrum->folder = spectrum_keep(spectrum, folder);
    size_t tests = spectrum->test_count + spectrum->set_aside_count;
    feedback_remark(call->feedback, "Imported %zu test%s and %u line%s", tests, plural(tests),
                    spectrum->element_count, plural(spectrum->element_count));
    call->gate_failed = gate && spectrum->failed_count > 0;
    return print_diagnosis(call, &ranking.diagnoser, spectrum, error);
}

const Command import_command = {
    .name = "import",
    .operands = "COVERAGE... RESULTS...",
    .summary = "Diagnose other tools' per-test coverage and results, and keep them as a run",
    .details = "Give files or folders in any order; formats are told by content.\n"
               "Coverage: lcov, .coverage, gcov or llvm-cov JSON, Go profiles, Istanbul JSON, JaCoCo or "
               "Cobertura XML.\n"
               "Results: JUnit XML, TAP, or CSV with the columns test and outcome (or exit).\n"
               "A test's coverage is named by lcov's TN: line, by its context, or by its file or folder.",
    .examples = "faultline import per-test.info results.csv\n"
                "faultline import .coverage junit.xml\n"
                "faultline import coverage/ results.tap --format json",
    .formats = DIAGNOSIS_FORMATS,
    .run = import,
};
