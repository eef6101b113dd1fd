/* The runners of C and C++ projects. */
#pragma once

#include "runners/runner.h"

extern const Runner cmake_runner, meson_runner;

/* Builds a copy of the project with the shell command of --build. */
extern const Runner command_runner;
