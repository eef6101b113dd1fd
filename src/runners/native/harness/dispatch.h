/* Runs what a round's selection needs, in the cheapest way that is sound. */
#pragma once

#include "runners/native/harness/harness.h"

bool dispatch(Harness *harness, Round *round, GError **error);
