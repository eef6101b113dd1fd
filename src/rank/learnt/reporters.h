/* Finds the code that only reports a failure, such as a function that prints what was expected and what came.
 * Just the failing tests run it, so by coverage it looks like the perfect cause; but it runs because they
 * fail. */
#pragma once

#include "rank/evidence.h"
#include "rank/learnt/layout.h"

/* Returns, for each element, whether it is part of such a function or of the call to it; or NULL where none
 * is. */
bool *reporters_find(const Evidence *evidence, const Layout *layout);
