/* A launch is one JVM in which the build tool ran tests during the recorded run. Knowing how it was started,
 * we can start another like it in a small part of the build tool's time.
 *
 * The agent describes each in a file of records, in the form of runners/probe.h:
 *
 *   java     PROGRAM                  first
 *   version  TEXT                     of Java
 *   folder   PATH                     where it ran
 *   path     PATH                     the next entry of its class path
 *   option   TEXT                     of the JVM
 *   variable NAME=VALUE               that the build tool added to the environment
 *   test     NAME ADDRESS...          a test, and how the agent's Starter.java finds it
 *
 * For later commands all are joined in one file, which also has a record `fails NAME` for each failing test.
 */
#pragma once

#include "runners/jvm/project.h"

typedef struct {
    char *java, *version, *folder;
    GPtrArray *class_path, *options, *variables;
    GString *tests; /* the records `test` */
} JvmLaunch;

typedef struct {
    GPtrArray *all;       /* JvmLaunch, in the order in which they started */
    GPtrArray *names;     /* of all tests, in their order; those without a launch come last */
    GHashTable *homes;    /* from the name of a test to its JvmLaunch, or to NULL if it has none */
    GHashTable *failures; /* a set of names */
} JvmLaunches;

/* Reads what the recorded run's JVMs wrote, gives their libraries to the catalog, and saves the joined file.
 * `failures` holds the names of the tests that failed. */
JvmLaunches *jvm_launches_gather(const JvmProject *project, const GPtrArray *failures);

/* Reads the joined file of an earlier command. There are no launches if the project has changed since. */
JvmLaunches *jvm_launches_load(const JvmProject *project);

/* `records` are lines. What cannot be understood is passed over. */
JvmLaunches *jvm_launches_parse(char **records);

void jvm_launches_free(JvmLaunches *self);
