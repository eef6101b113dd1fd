/* The file in which a team keeps the options that it repeats: a section per command, and [all]. */
#pragma once

#include "cli/command.h"

#define PROJECT_FILE "faultline.ini"

/* `arguments`, which begin with the command's name, with the options of the working directory's project file
 * put before the user's own, so that those win. */
char **project_file_apply(const Command *command, char **arguments, Feedback *feedback, GError **error);
