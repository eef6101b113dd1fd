/* Tags the nodes of a tree as a query file says. */
#pragma once

#include "source/syntax/languages.h"

typedef struct Query Query;

/* Reads the language's query files on first use. The result lives as long as the process. */
const Query *query_of(SyntaxLanguage language);

/* Adds to each node the tags of the patterns that capture it. */
void query_apply(const Query *self, SyntaxNode *root);

/* The tag that a query file spells as @name, or 0. */
SyntaxTags query_tag_named(const char *name);
