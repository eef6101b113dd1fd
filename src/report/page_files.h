/* The source files of a page. */
#pragma once

#include "report/json.h"
#include "spectrum/sources.h"

typedef struct PageFiles PageFiles;

PageFiles *page_files_new(Sources *sources);

/* The number of the file that `name` stands for, or of the group of elements without a file if it is NULL.
 * Ask for the most important first: past a budget, files are listed without their text. */
uint32_t page_files_add(PageFiles *self, const char *name);

/* The same for a path from the working directory. The page can also find the file by that spelling. */
void page_files_add_path(PageFiles *self, const char *path);

/* Adds the part "files" to the page, and frees `self`. */
void page_files_finish(PageFiles *self, FILE *file);
