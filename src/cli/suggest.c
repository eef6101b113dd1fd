/* faultline suggest: tries small changes at the suspect lines of the last run, and prints those that mend it.
 */
#include <stdlib.h>

#include "base/process.h"
#include "cli/commands.h"
#include "cli/suite_options.h"
#include "report/patches.h"
#include "workflow/suggest.h"

static bool list_mutations(const Output *out, const char *path, GError **error) {
    g_autoptr(SyntaxTree) tree = syntax_parse_file(path);
    if (!tree) {
        return fail_at(
            error, path, 0,
            "cannot read it as source; give a file of at most 4 MB in a language that faultline runs");
    }
    report_mutations(out, tree);
    return true;
}

static bool suggest(Invocation *call, GError **error) {
    g_auto(RunOptions) options = {.jobs = (int)g_get_num_processors(), .shard = {0, 1}};
    g_autoptr(Spectrum) spectrum = NULL;
    AttributeSources attributes = {0};
    g_auto(Diagnoser) diagnoser = {
        .attributes = &attributes, .rules = RULE_DEFAULTS, .feedback = call->feedback};
    g_autofree char *listed = NULL;
    SearchLimits limits = {0};
    const GOptionEntry entries[] = {
        {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &limits.budget,
         "Spend up to this long (default: about 10, more if the tests are slow)", "SECONDS"},
        {"tries", 0, 0, G_OPTION_ARG_INT, &limits.tries, "Try up to N changes, however long that takes", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs, "Try N changes at once (default: all cores)", "N"},
        {"list", 0, 0, G_OPTION_ARG_FILENAME, &listed,
         "Run nothing, and list the changes that can be made to a file", "FILE"},
        {0},
    };
    invocation_add_options(call, entries);
    if (!invocation_parse(call, 0, 0, error) || !method_find("auto", &diagnoser.method, error)) {
        return false;
    }
    if (!(limits.budget >= 0) || limits.tries < 0 || options.jobs < 1) {
        return fail(error, "%s takes a number above 0",
                    options.jobs < 1   ? "--jobs"
                    : limits.tries < 0 ? "--tries"
                                       : "--budget");
    }
    if (listed) {
        return list_mutations(&call->output, listed, error);
    }
    options.root = realpath(".", NULL);
    g_autofree GOptionEntry *suite = suite_entries(&options);
    options.suite = spell_suite(suite, NULL);
    if (!(options.root || fail_errno(error, ".", "open")) || !recall_suite(NULL, &options, suite, error)) {
        return false;
    }
    process_defer_interruptions(true);
    g_autoptr(Suggestions) found = workflow_suggest(&options, limits, &diagnoser, &spectrum, error);
    if (found) {
        report_patches(&call->output, found);
    }
    /* A pending signal now ends the process, which is how a shell learns to stop its script. */
    fflush(stdout);
    process_defer_interruptions(false);
    return found != NULL;
}

const Command suggest_command = {
    .name = "suggest",
    .operands = "",
    .summary = "Find a small change that makes the failing tests of the last run pass",
    .details = "It edits nothing, and runs changed code only in confinement.\n"
               "A patch is a lead: about half of those that pass are not the right fix.",
    .examples = "faultline suggest\n"
                "faultline suggest --budget 120\n"
                "faultline suggest --format json | jq -j '.patches[0].diff' | patch -p1",
    .formats = FORMAT_TEXT | FORMAT_JSON,
    .run = suggest,
};
