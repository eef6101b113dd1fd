/* A Java file's syntax tree, copied out of tree-sitter into one array in pre-order. */
#pragma once

#include <glib.h>

#include "source/model.h"

/* The nodes that the reader tells apart, under their names in the grammar. Several names can share a kind. */
typedef enum {
    JAVA_OTHER,
    JAVA_TOKEN, /* punctuation and keywords */
    JAVA_ERROR,
    JAVA_PACKAGE,
    JAVA_IMPORT,
    JAVA_ASTERISK,
    JAVA_CLASS,
    JAVA_INTERFACE,
    JAVA_ENUM,
    JAVA_RECORD,
    JAVA_ANNOTATION_TYPE,
    JAVA_BODY,
    JAVA_MODIFIERS,
    JAVA_ANNOTATION,
    JAVA_SUPERCLASS,
    JAVA_INTERFACES,
    JAVA_TYPE_LIST,
    JAVA_TYPE_PARAMETERS,
    JAVA_TYPE_BOUND,
    JAVA_FIELD,
    JAVA_ENUM_CONSTANT,
    JAVA_METHOD,
    JAVA_CONSTRUCTOR,
    JAVA_COMPACT_CONSTRUCTOR,
    JAVA_STATIC_INITIALISER,
    JAVA_PARAMETERS,
    JAVA_PARAMETER,
    JAVA_SPREAD_PARAMETER,
    JAVA_THROWS,
    JAVA_DECLARATOR,
    JAVA_DIMENSIONS,
    JAVA_TYPE_ARGUMENTS,

    JAVA_TYPE_NAME, /* the types run from here to JAVA_VOID */
    JAVA_SCOPED_TYPE,
    JAVA_GENERIC_TYPE,
    JAVA_ARRAY_TYPE,
    JAVA_WRAPPED_TYPE,
    JAVA_PRIMITIVE,
    JAVA_VOID,

    JAVA_BLOCK,
    JAVA_LOCALS,
    JAVA_EXPRESSION_STATEMENT,
    JAVA_IF,
    JAVA_WHILE,
    JAVA_DO,
    JAVA_FOR,
    JAVA_FOR_EACH,
    JAVA_SWITCH,
    JAVA_SWITCH_BLOCK,
    JAVA_SWITCH_GROUP,
    JAVA_SWITCH_RULE,
    JAVA_SWITCH_LABEL,
    JAVA_GUARD,
    JAVA_TRY,
    JAVA_RESOURCES,
    JAVA_RESOURCE,
    JAVA_CATCH,
    JAVA_CATCH_TYPE,
    JAVA_FINALLY,
    JAVA_RETURN,
    JAVA_THROW,
    JAVA_BREAK,
    JAVA_CONTINUE,
    JAVA_YIELD,
    JAVA_LABELLED,
    JAVA_ASSERT,
    JAVA_SYNCHRONIZED,
    JAVA_DELEGATION,

    JAVA_IDENTIFIER,
    JAVA_SCOPED_IDENTIFIER,
    JAVA_THIS,
    JAVA_SUPER,
    JAVA_FIELD_ACCESS,
    JAVA_CALL,
    JAVA_ARGUMENTS,
    JAVA_NEW,
    JAVA_NEW_ARRAY,
    JAVA_ARRAY_SIZE,
    JAVA_ELEMENTS,
    JAVA_INDEX,
    JAVA_ASSIGNMENT,
    JAVA_BINARY,
    JAVA_UNARY,
    JAVA_TERNARY,
    JAVA_CAST,
    JAVA_INSTANCEOF,
    JAVA_PATTERN,
    JAVA_TYPE_PATTERN,
    JAVA_LAMBDA,
    JAVA_REFERENCE,
    JAVA_CLASS_LITERAL,
    JAVA_PARENTHESES,

    JAVA_NULL, /* the literals, in the order of LiteralKind */
    JAVA_BOOLEAN,
    JAVA_CHARACTER,
    JAVA_INTEGER,
    JAVA_REAL,
    JAVA_STRING,
} JavaKind;

typedef struct {
    uint8_t kind;    /* JavaKind */
    uint32_t counts; /* of a token: a bit for each TokenCount that it adds to */
    uint32_t size;   /* nodes in the subtree, this one included */
    uint32_t line;
    Spelling *text; /* of a token; NULL for other nodes */
} Syntax;

typedef struct {
    const Syntax *root;
    const LineCounts *lines_up_to; /* by line: the counts of that line and all before it */
    unsigned n_lines;
    unsigned error_line; /* of the first syntax error, or 0 */
} JavaTree;

typedef struct JavaParser JavaParser;

JavaParser *java_parser_new(Names *names);
void java_parser_free(JavaParser *self);

/* Parses text that java_prepare has been over. The tree lasts until the next call. */
JavaTree java_parser_parse(JavaParser *self, const char *text, size_t length);

/* Fills `counts`, by TokenCount, from the tokens from `first` up to `end` and from `also` up to `also_end`.
 */
void java_parser_count_tokens(JavaParser *self, const Syntax *first, const Syntax *end, const Syntax *also,
                              const Syntax *also_end, unsigned *counts);

/* Loops over the children of a node; trees share the layout of source/code.h. */
#define SYNTAX_EACH_CHILD CODE_EACH_CHILD

static inline bool syntax_is_type(const Syntax *self) {
    return self->kind >= JAVA_TYPE_NAME && self->kind <= JAVA_VOID;
}

static inline bool syntax_is_token(const Syntax *self, const char *text) {
    return self->kind == JAVA_TOKEN && self->text->name[0] == text[0] && g_str_equal(self->text->name, text);
}

/* Each returns the first such child of `self`, or NULL. `self` may be NULL. */
const Syntax *syntax_find(const Syntax *self, JavaKind kind);
const Syntax *syntax_find_token(const Syntax *self, const char *text);
const Syntax *syntax_find_type(const Syntax *self);

/* Returns child number `index`, not counting tokens, errors, annotations and type arguments; or NULL. */
const Syntax *syntax_part(const Syntax *self, unsigned index);

/* Tells whether syntax_part counts the node. */
static inline bool syntax_is_part(const Syntax *self) {
    return self->kind != JAVA_TOKEN && self->kind != JAVA_ERROR && self->kind != JAVA_ANNOTATION &&
           self->kind != JAVA_TYPE_ARGUMENTS;
}
