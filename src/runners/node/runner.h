/* Runs the tests of a JavaScript or TypeScript project through its own command, with a probe in Node.js. */
#pragma once

#include "runners/runner.h"

extern const Runner node_runner;
