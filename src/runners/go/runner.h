/* The runner of `go test`, and of any command that starts it. */
#pragma once

#include "runners/runner.h"

extern const Runner go_runner;
