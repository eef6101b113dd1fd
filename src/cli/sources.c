/* Options and warnings of the commands that read source code. */
#include "cli/sources.h"

enum { MOST_WARNINGS = 10 };

void sources_add_options(Invocation *call, SourceOptions *options) {
    const GOptionEntry entries[] = {
        {"include-tests", 0, 0, G_OPTION_ARG_NONE, &options->include_tests, "Measure test code too", NULL},
        {"include-generated", 0, 0, G_OPTION_ARG_NONE, &options->include_generated,
         "Measure generated code too", NULL},
        {0},
    };
    invocation_add_options(call, entries);
}

void sources_tell_problems(Invocation *call, const SourceProject *project) {
    unsigned count = 0;
    for (unsigned i = 0; i < project->files->len; i++) {
        const SourceFile *file = project->files->pdata[i];
        if (!file->problem || !file->is_measured || ++count > MOST_WARNINGS) {
            continue;
        }
        if (file->problem_line) {
            feedback_warn(call->feedback, "%s:%u: %s; the file is measured as far as it could be read",
                          file->path, file->problem_line, file->problem);
        } else {
            feedback_warn(call->feedback, "%s: %s; it is not measured", file->path, file->problem);
        }
    }
    if (count > MOST_WARNINGS) {
        feedback_warn(call->feedback, "more files with a problem: %u", count - MOST_WARNINGS);
    }
    if (project->n_foreign) {
        feedback_remark(call->feedback, "Kotlin, Scala and Groovy files, which are not read: %u",
                        project->n_foreign);
    }
    if (project->n_left_out) {
        feedback_remark(call->feedback,
                        "Test and generated files left out: %u (see --include-tests and --include-generated)",
                        project->n_left_out);
    }
}
