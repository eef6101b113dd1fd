#include "cli/commands.h"

#include "cli/spelling.h"

const Command *const all_commands[] = {
    // clang-format off
    &run_command,
    &locate_command,
    &show_command,
    &suggest_command,
    &rules_command,
    &report_command,
    &score_command,
    &import_command,
    &export_command,
    &merge_command,
    &clean_command,
    &metrics_command,
    &testability_command,
    &label_command,
    &train_command,
    &train_ranker_command,
    &manual_command,
    &completion_command,
    NULL,
    // clang-format on
};

const Command *command_find(const char *name) {
    const Command *const *command = all_commands;
    while (*command && !g_str_equal(name, (*command)->name)) {
        command++;
    }
    return *command;
}

char *command_spelling_hint(const char *name) {
    const char *names[G_N_ELEMENTS(all_commands)] = {0};
    for (size_t i = 0; all_commands[i]; i++) {
        names[i] = all_commands[i]->name;
    }
    return spelling_hint(names, "", name);
}
