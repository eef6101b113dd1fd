/* Reads the `own` records of the probe for Node.js (runners/probe.h), and completes each test. They are:
 *
 *   origin   LAUNCH PATH FULL_TITLE TITLE   the test's launch (launch.h) and file; titles are empty for a
 * file sites    PATH INDEX:COUNT ...           the sites of a file that the test ran loaded   PATH SITES
 * OWNER INDEX         the same, for the top-level statement INDEX of the file OWNER stack    TEXT REASON a
 * stack trace, and the message if the process ends there coverage                                the project
 * measures coverage with a tool of its own */
#pragma once

#include "runners/node/launch.h"
#include "runners/node/scripts.h"
#include "runners/node/test_places.h"

/* The fields are open. The first three are set for each command. */
typedef struct {
    const char *project;       /* the root, or the copy in which the command runs */
    const char *server_folder; /* which holds the launches */
    const Variant *variant;

    const RunJob *job;
    Scripts *scripts;
    GHashTable *launch_of_test; /* by name */
    bool has_coverage_tool;
    char *last_failure; /* the message of the last test that failed, wanted or not; or NULL */

    /* Private. */
    GHashTable *launches; /* by path */
    GHashTable *origins;  /* of the open tests, by name */
    TestPlaces *places;
    GRegex *frame;
} NodeRecords;

NodeRecords *node_records_new(const RunJob *job, Scripts *scripts);
void node_records_free(NodeRecords *self);

/* As `read_own` and `complete` of a ProbeCommand whose data is the NodeRecords. */
void node_records_read(char **fields, TestRecord *record, void *data);
void node_records_complete(TestRecord *record, void *data);
