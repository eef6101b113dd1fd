/* Operations on files and folders that GLib lacks. */
#pragma once

#include "base/error.h"

/* Removes a file or a whole folder. Symbolic links are removed, never followed. An absent path is no error.
 */
bool remove_tree(const char *path, GError **error);

/* Makes a folder and its parents. */
bool make_folder(const char *path, GError **error);

/* The part of `path` below `folder`, or NULL if it is not inside. Both are absolute and canonical. */
const char *path_below(const char *path, const char *folder);

/* Tells whether there is a file or folder `name` in `folder`. */
bool folder_holds(const char *folder, const char *name);

/* Tells whether the disk that holds `path` is as good as full. */
bool disk_is_full(const char *path);
