/* The page of a run: its bugs, ranking, tests, rules, testability and source. */
#pragma once

#include "rank/diagnosis.h"
#include "rules/findings.h"
#include "testability/assessment.h"

#include <stdio.h>

typedef struct {
    const Evidence *evidence;
    const Diagnosis *diagnosis;   /* NULL where no test fails */
    const Findings *findings;     /* may be NULL */
    const Assessment *assessment; /* may be NULL */
} RunPage;

void page_write_run(FILE *file, const RunPage *page);
