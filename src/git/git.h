/* Asks git about a repository, through its own program. The callers only read: git is told to take no
 * optional locks, so that even `git status` leaves the index as it is. */
#pragma once

#include "base/error.h"

/* False if no repository is around the folder, which spares asking git. */
bool git_may_hold(const char *folder);

/* Runs git in `folder` with `arguments`, which end in NULL, and returns what it printed. `input` is a file
 * for its standard input, or NULL. If git is absent or fails, returns NULL, and `error` has git's own words.
 */
GString *git_run(const char *folder, const char *const *arguments, const char *input, GError **error);

/* The same as text without its last line feed, where the cause of a failure is of no interest. */
char *git_ask(const char *folder, const char *const *arguments);

/* The full hash of the commit that `revision` names, or NULL. */
char *git_commit(const char *folder, const char *revision);
