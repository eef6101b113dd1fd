/* The memory that tree-sitter works in. A parse makes millions of small blocks that all die together, and
 * the C library spends a fifth of the parse on making and freeing them one by one. */
#pragma once

/* From here until parse_memory_end, what tree-sitter allocates on this thread comes from a pool. */
void parse_memory_begin(void);

/* Frees every parser, tree and cursor that this thread has made since then. Pairs of calls may nest, and
 * then the outermost frees. */
void parse_memory_end(void);
