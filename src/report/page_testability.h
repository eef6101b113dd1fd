/* The pages of `testability` and `train`, which show those commands' own JSON. */
#pragma once

#include "report/page_files.h"
#include "testability/assessment.h"
#include "testability/training.h"

/* Adds the part "testability" to a page, and its classes' files to `files`. */
void page_add_testability(FILE *file, const Assessment *assessment, PageFiles *files);

void page_write_testability(FILE *file, const Assessment *assessment);
void page_write_training(FILE *file, const Training *training);
