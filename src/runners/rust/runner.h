/* Runs the tests of a Cargo project through its own command, with a probe compiled into its crates. */
#pragma once

#include "runners/runner.h"

extern const Runner rust_runner;
