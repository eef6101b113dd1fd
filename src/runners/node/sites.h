/* Finds the sites of a JavaScript or TypeScript file. A site is a place where a call can be put without
 * changing what the code does or moving a line: before a statement, around an expression that is not always
 * evaluated, or at one way out of an `if`. Each name and literal belongs to the innermost site that must be
 * passed to reach it, and a site stands for the lines of these tokens. */
#pragma once

#include "source/syntax/outline.h"

typedef enum {
    SITE_BEFORE,       /* a statement in a list */
    SITE_AFTER,        /* `super()`, before which older TypeScript allows nothing */
    SITE_IN_BRACES,    /* the lone body of an `if` or a loop, which gets braces */
    SITE_IN_BLOCK,     /* the start of a block */
    SITE_MISSING_ELSE, /* the end of an `if` without `else` */
    SITE_EXPRESSION,   /* the left of a comma */
} SiteForm;

typedef struct {
    SiteForm form;
    const SyntaxNode *node;
    GPtrArray *tokens;          /* SyntaxNode, in order */
    const SyntaxNode *decision; /* the `if` or `?:` of which it is one way out, or NULL */
    bool is_top_level;          /* a statement that runs once, when the module loads */
} Site;

/* The Sites, each before those inside it. They point into the tree. */
GArray *sites_find(const SyntaxTree *tree);

/* The offset in a block at which a statement may come first: after the brace and any 'use strict'. */
uint32_t block_opening(const SyntaxNode *block);

/* Tells whether a statement is an `export`, or assigns to the exports of CommonJS. */
bool statement_exports(const SyntaxNode *statement);

/* The first line with code that the grammar could not read, or 0. Sites cannot be trusted if there is one. An
 * error within a type does no harm, and most of the syntax that is newer than the grammar is in types. */
uint32_t sites_unread_line(const SyntaxTree *tree);
