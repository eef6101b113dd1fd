/* Python's tests, under pytest or unittest, with the probe of agents/python. */
#pragma once

#include "runners/runner.h"

extern const Runner python_runner;
