/* faultline rules: says under which conditions the tests fail. */
#include <errno.h>

#include "cli/attribute_options.h"
#include "cli/commands.h"
#include "report/findings.h"

enum { MAX_FOLDS = 1000 };

static bool write_categories(const char *path, const Attributes *attributes, GError **error) {
    if (!*attributes->derived) {
        return fail_at(error, path, 0,
                       "there is nothing to write: no category could be derived from these tests");
    }
    FILE *file = fopen(path, "wx");
    if (!file && errno == EEXIST) {
        return fail_at(error, path, 0, "the file exists and may hold your edits; remove it, or name another");
    }
    if (!file) {
        return fail_errno(error, path, "create");
    }
    fprintf(file, "# Categories derived by faultline. Edit them, and pass this file to --categories.\n%s",
            attributes->derived);
    bool written = !ferror(file);
    return (fclose(file) == 0 && written) || fail_errno(error, path, "write");
}

static bool rules(Invocation *call, GError **error) {
    g_auto(AttributeOptions) options = {0};
    g_autofree char *categories_path = NULL, *source_root = NULL;
    gboolean tree = false, confusion = false, leaves = false;
    int folds = 10;
    const GOptionEntry entries[] = {
        {"tree", 0, 0, G_OPTION_ARG_NONE, &tree, "Show the whole tree", NULL},
        {"confusion", 0, 0, G_OPTION_ARG_NONE, &confusion, "Show the confusion matrix", NULL},
        {"leaves", 0, 0, G_OPTION_ARG_NONE, &leaves,
         "List the tree's Fail leaves as they are, not simplified", NULL},
        {"folds", 0, 0, G_OPTION_ARG_INT, &folds, "Cross-validate in this many folds, or 0 for none (10)",
         "N"},
        {"write-categories", 0, 0, G_OPTION_ARG_FILENAME, &categories_path,
         "Derive categories, and write them to a new file", "FILE"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &source_root, "Look for the source files here", "DIR"},
        {0},
    };
    invocation_add_options(call, entries);
    attribute_options_add(&options, call);
    if (!invocation_parse(call, 0, 1, error) || !attribute_options_check(&options, error)) {
        return false;
    }
    if (folds < 0 || folds == 1 || folds > MAX_FOLDS) {
        return fail(error, "--folds takes 0, or 2 to %d", MAX_FOLDS);
    }
    if (categories_path && options.sources.categories) {
        return fail(error,
                    "--write-categories writes derived categories, which --categories replaces; give one");
    }
    options.sources.derive |= categories_path != NULL;

    g_autoptr(Spectrum) spectrum = attributes_load_run(call->operands[0], &options.sources, error);
    if (!spectrum) {
        return false;
    }
    if (spectrum->failed_count == 0) {
        return fail_at(error, spectrum->origin, 0, "no test fails, so there is no failure to explain");
    }
    g_autoptr(Attributes) attributes = attribute_options_gather(&options, spectrum, call->feedback, error);
    if (!attributes || (categories_path && !write_categories(categories_path, attributes, error))) {
        return false;
    }
    bool shows_validation = call->output.format != FORMAT_CSV;
    g_autoptr(Findings) findings = findings_new(
        spectrum, attributes, (FindingOptions){options.rules, shows_validation ? (size_t)folds : 0, leaves});
    g_autoptr(Sources) sources = sources_new(source_root ? source_root : spectrum->root);
    report_findings(&call->output, findings, (FindingsView){tree, confusion, sources});
    return true;
}

const Command rules_command = {
    .name = "rules",
    .operands = "[RUN]",
    .summary = "Say under which conditions the tests fail",
    .examples = "faultline rules\n"
                "faultline rules RUN --inputs tests/inputs --write-categories categories.txt\n"
                "faultline rules RUN --attributes tests.csv --tree --confusion",
    .formats = FORMATS_USUAL,
    .run = rules,
};
