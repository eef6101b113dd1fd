/* faultline locate: ranks the code of a run. */
#include "cli/commands.h"
#include "cli/diagnose.h"
#include "report/text.h"

static void list_methods(const Output *out) {
    g_autoptr(GArray) methods = methods_list();
    for (guint i = 0; i < methods->len; i++) {
        const Method *method = &g_array_index(methods, Method, i);
        text_print(out, STYLE_BOLD, "%-17s", method->name);
        text_print(out, STYLE_PLAIN, "%s\n", method->definition);
    }
    text_print(out, STYLE_DIM, "\nf of the F failing tests and p of the P passing ones run the line.\n");
}

static bool locate(Invocation *call, GError **error) {
    g_auto(DiagnosisOptions) ranking = {0};
    gboolean list = false;
    const GOptionEntry entries[] = {
        {"list-methods", 0, 0, G_OPTION_ARG_NONE, &list, "Show the ranking methods", NULL},
        {0},
    };
    diagnosis_options_add(&ranking, call);
    diagnosis_options_add_steps(&ranking, call);
    invocation_add_options(call, entries);
    if (!invocation_parse(call, 0, 1, error) || !diagnosis_options_check(&ranking, error)) {
        return false;
    }
    if (list) {
        list_methods(&call->output);
        return true;
    }
    g_autoptr(Spectrum) spectrum =
        diagnoser_load(&ranking.diagnoser, call->operands[0], ranking.later_paths, error);
    return spectrum && print_diagnosis(call, &ranking.diagnoser, spectrum, error);
}

const Command locate_command = {
    .name = "locate",
    .operands = "[RUN]",
    .summary = "Rank the code of the last run, or of GZoltar's or a TCM file's",
    .examples = "faultline locate\n"
                "faultline locate --top 30\n"
                "faultline locate target/site/gzoltar --method ochiai --by function --format csv",
    .formats = DIAGNOSIS_FORMATS,
    .run = locate,
};
