/* Watches C and C++ by rewriting their source, since an optimised program has few variables left to read. */
#pragma once

#include "experiment/values/plan.h"

/* The VariantFiles for the plan's watches in C and C++. No line moves. If `is_cautious`, only parameters are
 * read.
 */
GArray *native_watches_write(const Plan *plan, bool is_cautious);
