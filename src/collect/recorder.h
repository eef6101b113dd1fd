/* What a runner feeds. The recorder numbers lines and branches, decides which files are the project's own and
 * which tests are still wanted, and saves each test as it ends. Every function here is thread-safe.
 *
 * Paths are absolute or relative to the project's root, and name the user's own files, never a copy. */
#pragma once

#include "spectrum/test_record.h"

typedef struct Recorder Recorder;

/* Returns the id of an executable line, the same for the same path and line, or HIT_IGNORED if the file is
 * outside the project. `function` may be NULL. Declare each line once, whether or not a test runs it, and
 * keep the ids: a call costs two hash look-ups. Declare test code too: it is left out of the ranking, but
 * tells --affected what to rerun. */
uint32_t recorder_line(Recorder *self, const char *path, uint32_t line, const char *function);

/* Returns the id of one way out of a line. `ordinal` tells that line's outcomes apart, from 0. */
uint32_t recorder_branch(Recorder *self, uint32_t line_id, uint32_t ordinal);

/* Marks a file as test code where its path does not show it. */
void recorder_mark_test_code(Recorder *self, const char *path);

/* Notes a file without executable lines on which any test may depend, such as a header or a build script. */
void recorder_depend_on(Recorder *self, const char *path);

/* Tells whether a test is to be run now: it is in this shard, and is not settled by --resume or --affected;
 * during reruns, whether it is one of the failures. Ask once about every test, before running it. */
bool recorder_wants(Recorder *self, const char *name);

/* Announces `count` more tests, for the progress bar. Optional. */
void recorder_expect(Recorder *self, unsigned count);

/* Saves a finished test, and may reorder or shorten the record's contents. A second record of one name is a
 * rerun: a failure that then passes becomes flaky, and nothing else changes. Fails if the disk is full. */
bool recorder_add(Recorder *self, TestRecord *record, GError **error);

/* Tells the user what is going on ("Building with CMake"), or warns of something that does not stop the run.
 */
void recorder_status(Recorder *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void recorder_warn(Recorder *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
