/* The names of the five levels of testability. */
#pragma once

#include "base/error.h"
#include "learn/dataset.h"

/* The purpose that a model file must state. */
#define TESTABILITY_PURPOSE "testability"

const char *level_name(unsigned level);

/* Takes a name in any letter case, with a space, a hyphen or an underscore between its words. */
bool level_parse(const char *text, unsigned *level, GError **error);
