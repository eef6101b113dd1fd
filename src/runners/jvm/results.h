/* Completes what the agent reports with what only the sources and the command's output can tell. */
#pragma once

#include "runners/jvm/project.h"

/* A new JVM may spend this long on loading classes within its first test, so a variant's limit is raised by
 * it. */
#define JVM_START_SECONDS 1.5

/* The options with which a JVM can take the socket of a ProbeServer. Java 8 neither needs nor knows the
 * second. */
#define JVM_SERVER_OPTIONS "-XX:+IgnoreUnrecognizedVMOptions", "--add-opens=java.base/java.io=ALL-UNNAMED"

/* Tells whether the output of Maven or Gradle shows a failure other than that of tests. */
bool jvm_output_shows_other_failure(const char *output);

/* A command whose JVMs hold the agent. The caller adds `argv`, `environment` and `folder`. */
ProbeCommand jvm_probe_command(JvmProject *project, const Variant *variant);
