/* The supervisor is this program, started by Cargo or nextest in place of each test program and of rustdoc
 * (agents/rust/tools.sh). It runs what they asked for, passes on its output and status, and reports its tests
 * as a probe does (runners/probe.h). Its `own` records are:
 *
 *   lines   PATH LINE:COUNT ...       what the test ran of a file
 *   target  SELECTOR WORDS OPTIMISED  Cargo's options for its target, the words that run it alone, and a
 *                                     field that is empty unless the target is optimised */
#pragma once

#define RUST_SUPERVISOR_OPTION "--supervise-rust"

/* Returns the status to exit with. */
int rust_supervise(char **argv);
