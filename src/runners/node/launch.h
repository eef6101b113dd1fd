/* A launch is one start of a test framework within the project's test command, as the probe saw it. It can be
 * repeated without the linters and package managers around it, and gives the command that runs one test. */
#pragma once

#include "runners/probe_server.h"

typedef struct {
    char *framework; /* "jest", "mocha", "vitest", or "node" for node:test and plain scripts */
    char *folder;    /* its working folder */
    GStrv program;   /* Node and its options */
    GStrv arguments; /* the script and its arguments */
    GStrv environment;
    char *project;       /* the root, or the copy of it, in which this happened */
    ProbeServer *server; /* keeps the framework loaded between mutants; NULL unless it is Jest or Mocha */
} Launch;

/* Reads what agents/node/launch.js wrote. Returns NULL if it is not there. */
Launch *launch_read(const char *path, const char *project);
void launch_free(Launch *self);

/* The words and the environment that repeat it in `project`. */
GStrv launch_words(const Launch *self, const char *project);
GStrv launch_environment(const Launch *self, const char *project);

/* A shell command that runs, from the root, the tests of `file` that have the title; all if that is empty.
 * A title that ends in a space is a suite's. */
char *launch_rerun_command(const Launch *self, const char *file, const char *title);
