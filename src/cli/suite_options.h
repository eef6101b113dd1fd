/* The options that decide which tests there are and how they are built, all of them text or lists of text.
 * They are stored with the run as one line of shell words, recalled by the commands that go on from it, and
 * compared by merge. */
#pragma once

#include "runners/runner.h"

/* The entries, which store into `options`. Free them with g_free. */
GOptionEntry *suite_entries(RunOptions *options);

void run_options_clear(RunOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

/* The line for RunOptions.suite. */
char *spell_suite(const GOptionEntry *entries, char *const *command);

/* Takes the options and the command of the last run, unless others were given. */
bool recall_suite(Feedback *feedback, RunOptions *options, const GOptionEntry *entries, GError **error);
