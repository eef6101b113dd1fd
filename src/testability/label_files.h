/* Reading labels from EvoSuite's statistics.csv, JaCoCo's XML report, and the CSV that `label` writes. */
#pragma once

#include "table/sheet.h"
#include "testability/labels.h"

/* Adds the labels in a file, or in every statistics.csv and jacoco*.xml below a folder. Those that name no
 * project get `project`. */
bool labels_read(Labels *self, const char *path, const char *project, GError **error);

/* Adds the labels in a JaCoCo report. A class counts with its inner classes, and by its methods if it has no
 * branch. */
bool labels_read_jacoco(Labels *self, const char *path, const char *project, GError **error);

/* Where a table keeps its labels; -1 for a column that it lacks. */
typedef struct {
    int project;
    int class;
    int coverage;
} LabelColumns;

LabelColumns label_columns_find(const Sheet *sheet);

/* Reads a coverage from 0 to 1, or with a per cent sign. An empty cell gives NaN. */
bool label_cell_coverage(const Sheet *sheet, size_t row, size_t column, double *coverage, GError **error);
