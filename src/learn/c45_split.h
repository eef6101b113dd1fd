/* Chooses the test of one C4.5 node by gain ratio. */
#pragma once

#include "learn/c45_data.h"

/* The working memory for growing one tree. It holds the counts of one node's rows at a time. */
typedef struct C45Splitter C45Splitter;

/* `training` are all the rows that the tree is learnt from. */
C45Splitter *c45_splitter_new(const C45Data *data, C45Rows training, double min_rows);
void c45_splitter_free(C45Splitter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(C45Splitter, c45_splitter_free)

/* Counts `rows` afresh. */
void c45_splitter_load(C45Splitter *self, C45Rows rows);

/* Takes some of the counted rows away, which is the quick way from a node to its heaviest branch. */
void c45_splitter_remove(C45Splitter *self, C45Rows rows);

/* Sets the column, threshold and branch count of `node`, whose `rows` are the ones now counted.
 * Returns false if no test is worth making. */
bool c45_splitter_choose(C45Splitter *self, C45Node *node, C45Rows rows);
