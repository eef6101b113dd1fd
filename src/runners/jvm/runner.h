/* The runner of Maven, Gradle and any other command that starts a JVM with JUnit or TestNG in it. */
#pragma once

#include "runners/runner.h"

extern const Runner jvm_runner;
