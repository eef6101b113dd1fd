/* An overlay makes `go` read other files in place of some, and so puts the probe of agents/go into the
 * package `testing`, and the marks into the project, without changing either. A script called `go` comes
 * first on the PATH, and hands the overlay to each `go test`, whichever program starts it. */
#pragma once

#include <jansson.h>

#include "runners/go/project.h"

/* Installs the probe and the script, and puts that on the project's PATH. Returns an object from the path of
 * each file of `testing` that is changed or added to that of its stand-in. */
json_t *go_overlay_install(GoProject *project, GError **error);

/* Sets the overlay of the next command, which has `probe` and `files`. An empty stand-in removes a file. */
bool go_overlay_write(const GoProject *project, json_t *probe, json_t *files, GError **error);
