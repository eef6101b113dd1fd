/* faultline score: compares the ranking methods on a run whose faults are known. */
#include "base/input.h"
#include "cli/commands.h"
#include "cli/diagnose.h"
#include "report/scorecards.h"

static bool add_card(Diagnoser *diagnoser, const Spectrum *spectrum, const GArray *faults, GArray *cards,
                     GError **error) {
    g_autoptr(Diagnosis) diagnosis = diagnoser_diagnose(diagnoser, spectrum, error);
    if (diagnosis) {
        Scorecard card = {diagnosis->method,
                          cost_of_faults(diagnosis->scores, spectrum->element_count, faults),
                          cost_curve(diagnosis->scores, spectrum->element_count, faults)};
        g_array_append_val(cards, card);
    }
    return diagnosis != NULL;
}

static bool score(Invocation *call, GError **error) {
    g_auto(DiagnosisOptions) ranking = {0};
    g_autofree char *faults_path = NULL;
    gboolean curves = false;
    const GOptionEntry entries[] = {
        {"faults", 0, 0, G_OPTION_ARG_FILENAME, &faults_path,
         "The known faults, as rows of fault,location; by default faults.csv beside the run", "FILE"},
        {"curve", 0, 0, G_OPTION_ARG_NONE, &curves, "Write the cost-effectiveness curves as CSV", NULL},
        {0},
    };
    invocation_add_options(call, entries);
    diagnosis_options_add(&ranking, call);
    diagnosis_options_add_steps(&ranking, call);
    if (!invocation_parse(call, 0, 1, error)) {
        return false;
    }
    if (ranking.granularity && g_ascii_strcasecmp(ranking.granularity, "line") != 0) {
        return fail(error, "score counts lines, so it takes no other --by");
    }
    g_autofree char *named = g_steal_pointer(&ranking.method); /* a list of them */
    if (!diagnosis_options_check(&ranking, error)) {
        return false;
    }
    g_autoptr(Spectrum) spectrum =
        diagnoser_load(&ranking.diagnoser, call->operands[0], ranking.later_paths, error);
    if (!spectrum) {
        return false;
    }
    if (!faults_path && spectrum->folder) {
        faults_path = input_find(spectrum->folder, "faults.csv");
    }
    if (!faults_path) {
        return fail(error, "name the known faults with --faults FILE: rows such as bug1,src/a.c:12");
    }
    g_autoptr(GArray) faults = faults_read(faults_path, spectrum, call->feedback, error);
    if (!faults) {
        return false;
    }
    const AttributeSources *sources = &ranking.attributes.sources;
    g_autofree char *table = spectrum->folder ? input_find(spectrum->folder, "attributes.csv") : NULL;
    const char *usual = table || sources->table || sources->inputs || sources->categories
                            ? "auto,rubar,tarantula,ochiai,dstar"
                            : "auto,tarantula,ochiai,dstar";
    g_auto(GStrv) methods = g_strsplit(named ? named : usual, ",", -1);
    g_autoptr(GArray) cards = g_array_new(false, false, sizeof(Scorecard));
    g_array_set_clear_func(cards, scorecard_clear);
    for (char **method = methods; *method; method++) {
        if (!method_find(g_strstrip(*method), &ranking.diagnoser.method, error) ||
            !add_card(&ranking.diagnoser, spectrum, faults, cards, error)) {
            return false;
        }
    }
    report_scorecards(&call->output, cards, faults, curves);
    return true;
}

const Command score_command = {
    .name = "score",
    .operands = "[RUN]",
    .summary = "Compare the ranking methods on a run whose faults are known",
    .examples = "faultline score --faults faults.csv\n"
                "faultline score run --faults faults.csv --method auto,rubar,op2 --format svg > curve.svg\n"
                "faultline score before-fix --then after-fix --faults faults.csv --curve",
    .formats = FORMATS_USUAL | FORMAT_SVG,
    .run = score,
};
