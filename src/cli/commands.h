/* Every command, each defined in the file of its name. */
#pragma once

#include "cli/command.h"

/* In the order of --help, and ending in NULL. */
extern const Command *const all_commands[];

/* NULL where there is none. */
const Command *command_find(const char *name);

/* "; did you mean 'NAME'?" for the command most like `name`, or "". */
char *command_spelling_hint(const char *name);

extern const Command run_command;
extern const Command report_command;
extern const Command import_command;
extern const Command export_command;
extern const Command manual_command;
extern const Command completion_command;
extern const Command locate_command;
extern const Command show_command;
extern const Command suggest_command;
extern const Command score_command;
extern const Command train_ranker_command;
extern const Command merge_command;
extern const Command clean_command;
extern const Command rules_command;
extern const Command metrics_command;
extern const Command testability_command;
extern const Command label_command;
extern const Command train_command;
