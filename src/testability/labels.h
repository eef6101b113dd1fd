/* Labels: the branch coverage that tests reached in each class, averaged over runs. */
#pragma once

#include "base/error.h"

typedef struct {
    char *project; /* "" where none was given */
    char *class;
    double coverage; /* from 0 to 1 */
    double runs;
} Label;

typedef struct {
    GPtrArray *list; /* Label, in the order of their first run */

    /* Private. */
    GHashTable *by_project; /* project -> class -> Label */
    GHashTable *by_class;   /* class -> Label, or NULL if several projects have it */
} Labels;

Labels *labels_new(void);
void labels_free(Labels *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labels, labels_free)

/* Counts `runs` runs whose mean was `coverage`. */
void labels_add(Labels *self, const char *project, const char *class, double coverage, double runs);

/* Returns the label of a class, or NULL. If no label names `project`, the class's name alone decides,
 * provided that only one project has such a class. */
const Label *labels_find(const Labels *self, const char *project, const char *class);
