/* Questions about a syntax tree that have one answer in every language: what is on this line, what is this
 * function called, where is this test, is this the same code? Nodes belong to their tree. */
#pragma once

#include "source/syntax/tree.h"

/* Nodes that follow one another in a tree's array, whatever their depth. */
typedef struct {
    const SyntaxNode *first, *end;
} NodeRange;

/* The nodes that start on the line. The variables that a line reads are those with TAG_VARIABLE and TAG_READ.
 */
NodeRange syntax_line(const SyntaxTree *tree, uint32_t line);

/* The outermost node with any of the tags that starts on the line, or else the innermost that spans it; or
 * NULL. With TAG_STATEMENT it is the line's statement, and with TAG_FUNCTION its function. */
const SyntaxNode *syntax_at_line(const SyntaxTree *tree, uint32_t line, SyntaxTags tags);

/* The name of a function or class, or NULL. A lambda has the name of the variable or key that it is given to.
 */
const SyntaxNode *definition_name(const SyntaxNode *definition);

/* "Outer.Inner.method": the names of the classes and functions around a definition, and its own.
 * NULL where it has no name. */
char *definition_qualified_name(const SyntaxNode *definition);

/* NULL for an abstract method. */
const SyntaxNode *function_body(const SyntaxNode *function);

/* The nodes of its parameters' names, in order. */
GPtrArray *function_parameters(const SyntaxNode *function);

/* The last name in what a call calls, and its list of arguments. Either may be NULL. */
const SyntaxNode *call_name(const SyntaxNode *call);
const SyntaxNode *call_arguments(const SyntaxNode *call);

typedef struct {
    char *suite; /* its class, or the first argument of a macro; or NULL */
    char *title;
    uint32_t line;
    const SyntaxNode *body;
} SyntaxTest;

/* The SyntaxTests that the file defines, in order. */
GArray *syntax_tests(const SyntaxTree *tree);

/* The nodes of the tokens in `node`, without comments. A string is one token. */
GPtrArray *node_tokens(const SyntaxNode *node);

/* Tells whether two subtrees differ at most in comments and layout. Indentation that changes the nesting of
 * Python is not layout. `ignored` is 0, or the tags of more nodes to pass over, such as TAG_DOCSTRING. */
bool node_same_code(const SyntaxNode *self, const SyntaxNode *other, SyntaxTags ignored);
