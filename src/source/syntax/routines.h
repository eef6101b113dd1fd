/* Divides a file into its routines and its outline, to tell how far an edit can reach.
 *
 * A routine is an outermost named function, with the functions and lambdas inside it. The outline is all the
 * rest: constants, types, macros, signatures and the code that runs as the file is loaded. Coverage shows
 * which tests depend on a routine, unless it keeps state from one test for the next. It never shows that of
 * the outline. */
#pragma once

#include "source/syntax/tree.h"

/* The nodes of the routines, in order. */
GPtrArray *syntax_routines(const SyntaxTree *tree);

/* Tells whether the outlines differ at most in comments and layout. Their routines then match one to one. */
bool syntax_same_outline(const SyntaxTree *tree, const SyntaxTree *other);

/* Tells whether the node is a name of any kind: of a variable, a member, a function or a type. */
bool node_is_name(const SyntaxNode *node);

/* Tells whether a name in the outline is used by code that runs as the file is loaded. */
bool name_is_used_on_load(const SyntaxNode *name);

/* The names by which a routine may be reached: its own and, for a constructor or an operator, its class's. */
GPtrArray *routine_names(const SyntaxNode *routine);

/* The names of what outlives a call and is changed by the code of `scope`, a routine or a whole file: globals
 * and caches. A routine whose own result may be kept, as by a decorator or by the compiler, gives its own
 * name. */
GPtrArray *kept_state_names(const SyntaxTree *tree, const SyntaxNode *scope);
