/* The file into which one test's processes count, and its reading into lines, branches and a stack trace.
 * Each worker has its own. */
#pragma once

#include "runners/native/gcov/modules.h"

typedef struct Counters Counters;

/* Makes the link `path`, which tests reach the file by. */
Counters *counters_new(Modules *modules, const char *path, GError **error);
void counters_free(Counters *self);

/* The "NAME=VALUE" that a test needs in its environment. */
const char *counters_setting(const Counters *self);

/* Starts an empty file. A daemon left by an earlier test keeps the old one. */
bool counters_reset(Counters *self, GError **error);

/* Adds what the test ran to `record`. */
bool counters_read(Counters *self, TestRecord *record, GError **error);

/* After counters_read: whether a sanitizer ended one of the test's processes. */
bool counters_saw_sanitizer(const Counters *self);

/* After counters_read: adds the stack of the process that crashed or hung, if one did. */
void counters_add_frames(Counters *self, TestRecord *record);
