/* The failure rules and their tree, for the page. */
#pragma once

#include "report/json.h"
#include "rules/findings.h"

/* Each rule lists its tests. The tree is flat, in preorder, and "reached" gives the last node that each test
 * reaches. */
json_t *page_rules(const Findings *findings);
