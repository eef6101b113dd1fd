/* Stand-ins for the compilers. They come first on a build's PATH and add the counters and the probe, so that
 * every build system is instrumented in the same way. */
#pragma once

#include "runners/runner.h"

/* Installs them, with the probe, in the workspace's folder `native`, and returns the environment of a build.
 * `c_compiler` and `cxx_compiler` are commands to use unless $CC and $CXX are set; they may be NULL. Adds to
 * `fingerprint` all that would make earlier objects unfit. */
char **stand_ins_install(const RunJob *job, const char *c_compiler, const char *cxx_compiler,
                         GChecksum *fingerprint, GError **error);
