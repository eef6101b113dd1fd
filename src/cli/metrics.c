/* faultline metrics: measures source code. */
#include "report/metrics.h"
#include "cli/commands.h"
#include "cli/sources.h"

static bool measure(Invocation *call, GError **error) {
    SourceOptions options = {0};
    gboolean list = false, of_methods = false;
    const GOptionEntry entries[] = {
        {"methods", 0, 0, G_OPTION_ARG_NONE, &of_methods, "Give a row per method instead of per class", NULL},
        {"list", 0, 0, G_OPTION_ARG_NONE, &list, "Show the name and meaning of each metric", NULL},
        {0},
    };
    invocation_add_options(call, entries);
    sources_add_options(call, &options);
    if (!invocation_parse(call, 0, SIZE_MAX, error)) {
        return false;
    }
    if (list) {
        g_autoptr(GArray) columns = of_methods ? metrics_method_columns() : metrics_class_columns();
        report_metric_list(&call->output, columns);
        return true;
    }
    const char *const here[] = {".", NULL};
    g_autoptr(SourceProject) project =
        source_project_read(call->operand_count ? (const char *const *)call->operands : here, options, error);
    if (!project) {
        return false;
    }
    sources_tell_problems(call, project);
    g_autoptr(Metrics) metrics = metrics_measure(project);
    report_metrics(&call->output, project, metrics, of_methods);
    return true;
}

const Command metrics_command = {
    .name = "metrics",
    .operands = "[PATH...]",
    .summary = "Measure Java and Python source: size, complexity, coupling and more, a row per class",
    .examples = "faultline metrics src/main/java\n"
                "faultline metrics --methods --top 30\n"
                "faultline metrics . --format csv > metrics.csv",
    .formats = FORMATS_USUAL,
    .run = measure,
};
