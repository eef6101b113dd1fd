/* Finds the command, runs it, and turns its result into the exit status. */
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/project_file.h"
#include "cli/terminal.h"
#include "runners/native/build/tuning.h"
#include "runners/rust/supervisor.h"

enum { EXIT_DONE, EXIT_GATE_FAILED, EXIT_BAD_INPUT };

static void print_help(FILE *file) {
    fputs("faultline tells where the bugs are, when the tests fail, and which code is hard to test.\n\n"
          "Usage: faultline COMMAND [OPTION...]\n\nCommands:\n",
          file);
    for (const Command *const *command = all_commands; *command; command++) {
        fprintf(file, "  %-13s%s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nStart with 'faultline run' in your project's root. 'faultline COMMAND --help' has examples.\n"
          "Options that you repeat can stand in " PROJECT_FILE "; see 'man faultline'.\n",
          file);
}

static int dispatch(char **arguments, Feedback *feedback, GError **error) {
    if (!arguments[0]) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, arguments[0])) {
        if (arguments[1]) {
            return dispatch((char *[]){arguments[1], "--help", NULL}, feedback, error);
        }
        print_help(stdout);
        return EXIT_DONE;
    }
    if (g_str_equal(arguments[0], "--version")) {
        puts("faultline " FAULTLINE_VERSION);
        return EXIT_DONE;
    }
    const Command *command = command_find(arguments[0]);
    if (!command) {
        g_autofree char *hint = command_spelling_hint(arguments[0]);
        fail(error, "there is no command '%s'%s", arguments[0], *hint ? hint : "; see 'faultline --help'");
        return EXIT_BAD_INPUT;
    }
    g_auto(GStrv) completed = project_file_apply(command, arguments, feedback, error);
    if (!completed) {
        return EXIT_BAD_INPUT;
    }
    g_autoptr(Invocation) call = invocation_new(command, completed, feedback);
    if (!command->run(call, error)) {
        return call->gate_failed ? EXIT_GATE_FAILED : EXIT_BAD_INPUT;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail_errno(error, "standard output", "write");
        return EXIT_BAD_INPUT;
    }
    return call->gate_failed ? EXIT_GATE_FAILED : EXIT_DONE;
}

/* GLib ends the program with a trap when memory runs out. Nothing here may allocate. */
static void explain_fatal_error(const char *domain, GLogLevelFlags level, const char *message, void *data) {
    if (strstr(message, "failed to allocate")) {
        fputs("error: out of memory; allow faultline more, or give it a smaller input\n", stderr);
        _exit(EXIT_BAD_INPUT);
    }
    g_log_default_handler(domain, level, message, data);
}

int main(int count G_GNUC_UNUSED, char **arguments) {
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      explain_fatal_error, NULL);
    if (g_strcmp0(arguments[1], RUST_SUPERVISOR_OPTION) == 0) {
        return rust_supervise(arguments + 2);
    }
    if (g_strcmp0(arguments[1], TUNING_OPTION) == 0) {
        return tuning_tune_link(arguments + 2);
    }
    g_log_writer_default_set_use_stderr(true); /* for G_MESSAGES_DEBUG, which must not spoil the results */
    Terminal terminal;
    terminal_init(&terminal);
    g_autoptr(GError) error = NULL;
    int status = dispatch(arguments + 1, &terminal.feedback, &error);
    terminal_finish(&terminal, error ? error->message : NULL);
    return status;
}
