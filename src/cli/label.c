/* faultline label: gathers the coverage that `train` learns from. */
#include "base/process.h"
#include "cli/commands.h"
#include "cli/reaper.h"
#include "cli/sources.h"
#include "report/testability.h"
#include "testability/evosuite.h"
#include "testability/label_files.h"

enum { MAX_RUNS = 1000, MAX_JOBS = 256, MAX_SECONDS = 86400 };

static bool generate(Invocation *call, EvoSuiteOptions options, SourceOptions source_options, Labels *labels,
                     GError **error) {
    if (options.runs - 1 >= MAX_RUNS || options.jobs - 1 >= MAX_JOBS || options.seconds - 1 >= MAX_SECONDS) {
        return fail(error, "--runs takes 1 to %d, --jobs 1 to %d and --budget 1 to %d", MAX_RUNS, MAX_JOBS,
                    MAX_SECONDS);
    }
    reaper_start();
    process_defer_interruptions(true);
    source_options.only_java = true;
    g_autoptr(SourceProject) sources =
        source_project_read((const char *const *)call->operands, source_options, error);
    if (!sources) {
        return false;
    }
    sources_tell_problems(call, sources);
    return evosuite_label(&options, sources, labels, call->feedback, error);
}

static bool label(Invocation *call, GError **error) {
    g_autofree char *project = NULL, *jar = NULL, *classpath = NULL, *java_home = NULL, *folder = NULL;
    SourceOptions source_options = {0};
    EvoSuiteOptions options = {.runs = 5, .seconds = 60, .jobs = MAX(g_get_num_processors() / 2, 1)};
    const GOptionEntry entries[] = {
        {"project", 0, 0, G_OPTION_ARG_FILENAME, &project, "Name the project of the labels", "NAME"},
        {"evosuite", 0, 0, G_OPTION_ARG_FILENAME, &jar, "Run this EvoSuite jar on the sources in PATH",
         "FILE"},
        {"classpath", 0, 0, G_OPTION_ARG_FILENAME, &classpath,
         "The compiled classes and their libraries (Maven's or Gradle's classes)", "PATHS"},
        {"java-home", 0, 0, G_OPTION_ARG_FILENAME, &java_home, "The JDK for EvoSuite; 1.0.6 needs Java 8",
         "DIR"},
        {"runs", 0, 0, G_OPTION_ARG_INT, &options.runs, "Runs to average for each class (5)", "N"},
        {"budget", 0, 0, G_OPTION_ARG_INT, &options.seconds, "Search time of each run (60)", "SECONDS"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs, "Runs at a time (half the cores)", "N"},
        {"keep", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Where finished runs are kept (evosuite-runs)", "DIR"},
        {0},
    };
    invocation_add_options(call, entries);
    sources_add_options(call, &source_options);
    if (!invocation_parse(call, 1, SIZE_MAX, error)) {
        return false;
    }
    options.jar = jar;
    options.classpath = classpath;
    options.java_home = java_home;
    options.folder = folder ? folder : "evosuite-runs";
    options.project = project ? project : "";

    g_autoptr(Labels) labels = labels_new();
    if (jar && !generate(call, options, source_options, labels, error)) {
        return false;
    }
    for (char **path = call->operands; !jar && *path; path++) {
        if (!labels_read(labels, *path, options.project, error)) {
            return false;
        }
    }
    if (labels->list->len == 0) {
        return fail(error, "found no class with a coverage");
    }
    report_labels(&call->output, labels);
    return true;
}

const Command label_command = {
    .name = "label",
    .operands = "PATH...",
    .summary = "Gather each class's branch coverage from EvoSuite or JaCoCo, for 'train'",
    .examples = "faultline label evosuite-report/statistics.csv --format csv > labels.csv\n"
                "faultline label target/site/jacoco/jacoco.xml --project shop\n"
                "faultline label src/main/java --evosuite evosuite-master-1.0.6.jar --java-home jdk8 "
                "--format csv > labels.csv",
    .formats = FORMATS_USUAL,
    .run = label,
};
