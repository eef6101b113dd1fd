/* RUBAR (Briand, Labiche and Liu): ranks code by how the tests of each failure rule run it. */
#pragma once

#include "rules/rules.h"

/* Writes a score per element, higher for the more suspicious: the paper's weight with its sign turned. Each
 * selected Fail rule adds the share of its tests that fail and run the element; each selected Pass rule takes
 * away the share that pass and run it. Returns false, and writes nothing, if no Fail rule is selected. */
bool rubar_weigh(const Spectrum *spectrum, const Attributes *attributes, RuleOptions options, double *scores);
