/* What a Node project's package.json says: whether and how it is tested, and what it depends on. */
#pragma once

#include "runners/runner.h"

/* As a Runner's `detect`. */
bool node_project_detect(const RunOptions *options);

/* The words of the project's own test command. */
GStrv node_project_command(const char *root);

/* Tells the catalog of the project's settings and of the packages that it has installed. */
void node_project_note_dependencies(const RunJob *job);
