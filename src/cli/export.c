/* faultline export: writes a run for other tools. */
#include "formats/export/export.h"

#include <string.h>

#include "cli/attribute_options.h"
#include "cli/commands.h"
#include "store/load.h"

static const ExportFormat *choose_format(const char *name, const char *output, GError **error) {
    const char *dot = output ? strrchr(output, '.') : NULL;
    const ExportFormat *implied = dot ? export_find(dot + 1, NULL) : NULL;
    if (!name && !implied) {
        fail(error, "say what to write with --format: gzoltar, tcm, arff or arff-attributes");
        return NULL;
    }
    const ExportFormat *format = name ? export_find(name, error) : implied;
    if (format && format->files[0].name && !output) {
        fail(error, "%s is several files; name their folder with -o", format->name);
        return NULL;
    }
    return format;
}

static bool export(Invocation *call, GError **error) {
    g_autofree char *name = NULL;
    g_autofree char *output = NULL;
    g_auto(AttributeOptions) sources = {0};
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &name, "Write one of: gzoltar, tcm, arff, arff-attributes",
         "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to this new file, or folder for gzoltar",
         "FILE"},
        {0},
    };
    invocation_add_options(call, entries);
    attribute_options_add_sources(&sources, call);
    if (!invocation_parse(call, 0, 1, error) || !attribute_options_check(&sources, error)) {
        return false;
    }
    if (g_strcmp0(output, "-") == 0) {
        g_clear_pointer(&output, g_free);
    }
    const ExportFormat *format = choose_format(name, output, error);
    g_autoptr(Spectrum) spectrum = format ? load_spectrum(call->operands[0], error) : NULL;
    if (!spectrum) {
        return false;
    }
    g_autoptr(Attributes) attributes =
        format->needs_attributes ? attribute_options_gather(&sources, spectrum, call->feedback, error) : NULL;
    if (format->needs_attributes && !attributes) {
        return false;
    }
    const Table *table = attributes ? attributes->table : NULL;
    if (output) {
        return export_save(format, spectrum, table, output, error);
    }
    format->files[0].write(call->output.file, spectrum, table);
    return true;
}

const Command export_command = {
    .name = "export",
    .operands = "[RUN]",
    .summary = "Write a run in GZoltar's layout, as TCM, or as ARFF for Weka",
    .examples = "faultline export --format gzoltar -o spectrum/\n"
                "faultline export -o run.tcm\n"
                "faultline export --format arff-attributes > tests.arff",
    .run = export,
};
