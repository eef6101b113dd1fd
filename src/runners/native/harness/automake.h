/* Automake's harness. A driver runs each test and leaves two files: its output in NAME.log, and its verdict
 * in NAME.trs. The driver's arguments name both, and the probes see those among their ancestors. */
#pragma once

#include "runners/native/harness/round.h"

typedef struct Automake Automake;

/* For one command that is about to run. */
Automake *automake_new(Round *round);
void automake_free(Automake *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Automake, automake_free)

/* Reports the tests that have passed so far. */
bool automake_report_passes(Automake *self, GError **error);

/* Reports the rest, once the command has ended. If that has passed, the project lets their failures pass. */
bool automake_finish(Automake *self, bool has_passed, GError **error);

unsigned automake_count(const Automake *self);

/* The command that builds and runs just this test, and the folder for it. NULL if no driver has run it
 * before. */
char **automake_command(const Build *build, const char *test, char **folder);
