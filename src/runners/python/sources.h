/* Lists where the sources of an installed package may lie, for the probe to compare with what it imports. */
#pragma once

#include <glib.h>

/* Returns "NAME\0PATH\0" for each package and module below `root` that lies in no other package, the
 * shallowest first. NAME is what it would be called in site-packages, or "*" for a package that is renamed on
 * the way. */
GString *python_list_sources(const char *root);
