/* faultline manual: writes the manual page from the commands' own tables, so that the two cannot differ. */
#include <string.h>

#include "cli/commands.h"
#include "cli/project_file.h"

static const char opening[] =
    ".TH FAULTLINE 1 \"\" \"faultline " FAULTLINE_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "faultline \\- find where the bugs are, when the tests fail, and which code is hard to test\n"
    ".SH SYNOPSIS\n"
    ".B faultline\n.I COMMAND\n.RI [ OPTION ...]\n"
    ".SH DESCRIPTION\n"
    "Start with\n.B faultline run\nin a project's root.\n"
    "It runs the tests with per-test coverage, stores the run, and names the probable bugs.\n"
    "A\n.I RUN\nis a stored run's folder, GZoltar's output or a TCM file, and by default the last run.\n"
    "Results go to standard output; progress, warnings and errors go to standard error.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH FILES\n"
    ".TP\n.I .faultline/\nThe stored runs.\n"
    ".TP\n.I " PROJECT_FILE "\n"
    "Options that a team repeats, read from the working directory.\n"
    "A section holds the long options of one command; [all] is for every command that has the option.\n"
    "A switch is true or false, and semicolons part the items of a list.\n"
    "The command line overrides a value and adds to a list.\n"
    ".IP\n.EX\n[all]\nexclude = generated; tools/*.py\n[run]\ncheck = true\ncommand = pytest "
    "tests/unit\n.EE\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.B FAULTLINE_NO_INI\nIf set, " PROJECT_FILE " is not read.\n"
    ".TP\n.B OMP_NUM_THREADS\nLimits the threads of the analysis. Results do not depend on it.\n"
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nThe job was done, even where tests failed.\n"
    ".TP\n.B 1\nA gate that you asked for, such as \\-\\-check, failed.\n"
    ".TP\n.B 2\nBad usage or input.\n";

/* Writes `format` with `text`, escaped for roff, in place of its "%s". */
static void print_roff(FILE *file, const char *format, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\n.", "\n\\&.", 0);
    const char *gap = strstr(format, "%s");
    fprintf(file, "%.*s%s%s", (int)(gap - format), format, escaped->str, gap + 2);
}

static void print_command(FILE *file, const Command *command) {
    print_roff(file, ".SS faultline %s", command->name);
    print_roff(file, " %s\n", command->operands);
    print_roff(file, "%s.\n", command->summary);
    if (command->details) {
        print_roff(file, "%s\n", command->details);
    }
    g_autoptr(GArray) options = command_options(command);
    for (guint i = 0; i < options->len; i++) {
        const OptionInfo *option = &g_array_index(options, OptionInfo, i);
        fputs(".TP\n", file);
        if (option->letter) {
            fprintf(file, "\\fB\\-%c\\fR, ", option->letter);
        }
        print_roff(file, "\\fB\\-\\-%s\\fR", option->name);
        if (option->placeholder) {
            print_roff(file, " \\fI%s\\fR", option->placeholder);
        }
        print_roff(file, option->repeats ? "\n\\&%s (may be repeated)\n" : "\n\\&%s\n", option->description);
    }
    print_roff(file, ".PP\nExamples:\n.IP\n.EX\n%s\n.EE\n", command->examples);
}

static bool manual(Invocation *call, GError **error) {
    if (!invocation_parse(call, 0, 0, error)) {
        return false;
    }
    fputs(opening, call->output.file);
    for (const Command *const *command = all_commands; *command; command++) {
        print_command(call->output.file, *command);
    }
    fputs(closing, call->output.file);
    return true;
}

const Command manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Write the manual page",
    .examples = "faultline manual | man -l -",
    .run = manual,
};
