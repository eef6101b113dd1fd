/* faultline merge: joins the shards of a suite into one run, and prints its diagnosis. */
#include "cli/commands.h"
#include "cli/diagnose.h"
#include "store/shards.h"
#include "store/store.h"
#include "store/store_folder.h"

static bool merge(Invocation *call, GError **error) {
    g_auto(DiagnosisOptions) ranking = {0};
    g_autofree char *output = NULL;
    gboolean allow_missing = false;
    gboolean gate = false;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Keep the run in this folder, not in the store",
         "DIR"},
        {"allow-missing", 0, 0, G_OPTION_ARG_NONE, &allow_missing, "Join the shards that there are"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &gate, "Exit with status 1 if the tests fail"},
        {0},
    };
    invocation_add_options(call, entries);
    diagnosis_options_add(&ranking, call);
    if (!invocation_parse(call, 0, SIZE_MAX, error) || !diagnosis_options_check(&ranking, error)) {
        return false;
    }
    const char *const own[] = {STORE_NAME "/shards", NULL};
    g_autofree char *folder = shards_merge(call->operand_count ? (const char **)call->operands : own, output,
                                           allow_missing, call->feedback, error);
    g_autoptr(Spectrum) spectrum = folder ? store_load(folder, error) : NULL;
    if (spectrum) {
        diagnoser_take_notes(&ranking.diagnoser, spectrum);
    }
    call->gate_failed = gate && spectrum && spectrum_was_red(spectrum);
    return spectrum && print_diagnosis(call, &ranking.diagnoser, spectrum, error);
}

const Command merge_command = {
    .name = "merge",
    .operands = "[SHARD...]",
    .summary = "Join the shards of 'run --shard' into one run, and diagnose it",
    .examples = "faultline merge\n"
                "faultline merge downloaded-shards/ --format json",
    .formats = DIAGNOSIS_FORMATS,
    .run = merge,
};
