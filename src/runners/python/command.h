/* Recognises a Python project, and finds the command with which its authors run its tests. */
#pragma once

#include "runners/runner.h"

/* The files of the root that hold settings, ending in NULL. */
extern const char *const python_settings_files[];

bool python_detect(const RunOptions *options);

/* Returns the user's command, or else the project's own. */
GStrv python_find_command(const RunOptions *options, GError **error);

/* Words that can follow advice to give the command, naming a likely one; or "". */
const char *python_command_hint(const RunOptions *options);

bool python_command_is_pytest(char *const *argv);

/* Tells whether it asks pytest, unittest or Django for tests, and so is no test itself. */
bool python_command_names_framework(char *const *argv);

/* Tells whether the command's own process is the Python that runs the tests, unlike that of tox or `uv run`.
 */
bool python_command_is_direct(char *const *argv);

/* Tells whether the probe can hold the command back before it has run any script of the project. */
bool python_command_can_wait(char *const *argv);
