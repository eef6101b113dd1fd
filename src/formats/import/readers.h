/* The formats that import reads, each defined in the file of its name. kinds.c tells them apart. */
#pragma once

#include "formats/import/coverage.h"
#include "formats/import/results.h"

CoverageReader lcov_read, coveragepy_read, gcov_json_read, llvm_json_read, go_profile_read, istanbul_read,
    jacoco_read, cobertura_read;

ResultsReader junit_read, tap_read, results_csv_read;
