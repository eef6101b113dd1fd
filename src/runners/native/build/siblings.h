/* A project's siblings are the files and folders outside it that its build names by paths such as ../common.
 * They are copied beside the project's copy, where the same paths find them. */
#pragma once

#include "runners/runner.h"

/* Their paths from the root, each with one name after its "../". */
GPtrArray *siblings_find(const RunOptions *options);

/* So many of the last parts of `root` as the paths climb. May be empty. */
char *siblings_place_of_root(const GPtrArray *siblings, const char *root);

/* Brings their copies up to date, and sets `has_changed` if any had changed. */
bool siblings_copy(const GPtrArray *siblings, const char *root, const char *copy, bool *has_changed,
                   GError **error);
