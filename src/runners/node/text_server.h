/* Answers the probes' requests for the text of a file, while one command runs. So only the files that the
 * tests load are read, and those include what the command itself builds first.
 *
 * The server's folder holds the named pipe `requests`. A request is two strings that end in NUL: a path
 * ANSWER in that folder, and the absolute path of the file. The server writes any text to ANSWER, and then
 * ANSWER.kind, which says "test" for test code, or else "other". */
#pragma once

#include "runners/node/scripts.h"

typedef struct TextServer TextServer;

/* `project` is the root, or the copy in which the command runs. The arguments must outlive the server. */
TextServer *text_server_start(const RunJob *job, Scripts *scripts, const char *project,
                              const Variant *variant, GError **error);

const char *text_server_folder(const TextServer *self);

/* Stops answering, and removes the folder. */
void text_server_free(TextServer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextServer, text_server_free)
