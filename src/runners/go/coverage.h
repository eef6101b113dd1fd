/* Turns the marks that the probe reports into the catalog's lines and branches. A list of marks is their
 * numbers between spaces. */
#pragma once

#include "runners/go/files.h"

typedef struct GoCoverage GoCoverage;

/* `files` holds GoFile, and must outlive the result. They are parsed meanwhile, while Go builds. */
GoCoverage *go_coverage_new(Catalog *catalog, GArray *files, const char *folder);
void go_coverage_free(GoCoverage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GoCoverage, go_coverage_free)

/* Adds to a test what the marks stand for. The first mark of a file declares all its lines to the catalog. */
void go_coverage_credit(GoCoverage *self, const char *marks, TestRecord *record);

/* Takes the marks of a package's start-up, and returns the lines that count for each of its tests (reach.h).
 */
GArray *go_coverage_start_up(GoCoverage *self, const char *marks);
