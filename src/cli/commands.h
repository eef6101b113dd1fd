/* Every command, each defined in the file of its name. main.c lists them for the user. */
#pragma once

#include "cli/command.h"

extern const Command run_command;
extern const Command locate_command;
extern const Command score_command;
extern const Command train_ranker_command;
extern const Command merge_command;
extern const Command clean_command;
extern const Command rules_command;
extern const Command metrics_command;
