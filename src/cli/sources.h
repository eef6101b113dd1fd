/* What the commands that read source code share: their options, and their warnings about files. */
#pragma once

#include "cli/command.h"
#include "source/project.h"

/* Adds --include-tests and --include-generated, which invocation_parse then stores in `options`. */
void sources_add_options(Invocation *call, SourceOptions *options);

/* Warns of the files that could be read only in part, and says how many were left out. */
void sources_tell_problems(Invocation *call, const SourceProject *project);
