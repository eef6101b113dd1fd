/* The body of a method as a small tree that is the same for every language.
 *
 * A tree is an array in pre-order: a node's children follow it, and `size` steps over its whole subtree. So
 * a plain loop visits everything, and recursion is safe because no tree is deeper than CODE_MAX_DEPTH. */
#pragma once

#include "source/names.h"

#include <stdbool.h>
#include <stdint.h>

enum { CODE_MAX_DEPTH = 1500 };

/* Each kind with its children. Any child can be CODE_EMPTY where the source is broken. */
typedef enum {
    CODE_EMPTY,
    CODE_BLOCK,    /* statements */
    CODE_IF,       /* condition, then, [else] */
    CODE_LOOP,     /* start, condition (or what a for-each walks), step, body; `detail` is a LoopKind */
    CODE_SWITCH,   /* subject, cases */
    CODE_CASE,     /* labels and a guard, body; `detail` holds CaseFlags */
    CODE_GUARD,    /* condition */
    CODE_TRY,      /* resources, body, catches, [finally] */
    CODE_CATCH,    /* declaration, further types, body */
    CODE_FINALLY,  /* body */
    CODE_RETURN,   /* [value] */
    CODE_THROW,    /* value */
    CODE_BREAK,    /* `name` is its label or NULL */
    CODE_CONTINUE, /* likewise */
    CODE_YIELD,    /* value of the enclosing switch */
    CODE_LABEL,    /* statement */
    CODE_ASSERT,   /* condition, [message] */
    CODE_LOCK,     /* monitor, body */
    CODE_EVALUATE, /* expression */
    CODE_LOCALS,   /* declarations */
    CODE_DECLARE,  /* [initial value] of `variable` */
    CODE_CLASS,    /* none: `declared` is a local or anonymous class */

    CODE_NAME,       /* none: a variable, type or package */
    CODE_MEMBER,     /* object, of which `name` is a field or type */
    CODE_CALL,       /* receiver or CODE_EMPTY, arguments */
    CODE_NEW,        /* type, arguments, [anonymous class] */
    CODE_DELEGATE,   /* this or super, arguments: a constructor calls another */
    CODE_REFERENCE,  /* receiver, of which `name` is a method, or NULL a constructor */
    CODE_LAMBDA,     /* declarations, body */
    CODE_NEW_ARRAY,  /* type, sizes or elements */
    CODE_ELEMENTS,   /* values */
    CODE_INDEX,      /* array, index */
    CODE_ASSIGN,     /* target, value; `detail` is OPERATOR_NONE for a plain assignment */
    CODE_BINARY,     /* two or more operands; `detail` is an Operator */
    CODE_UNARY,      /* operand; `detail` is an Operator */
    CODE_CHOICE,     /* condition, two values */
    CODE_CAST,       /* type, value */
    CODE_INSTANCEOF, /* value, then a type or declarations */
    CODE_LITERAL,    /* none; `detail` is a LiteralKind and `name` its text */
    CODE_THIS,       /* [the name of an enclosing class] */
    CODE_SUPER,      /* none */
    CODE_TYPE,       /* none: `written` is the type */
    CODE_TYPE_VALUE, /* type, taken as a value */
} CodeKind;

typedef enum { LOOP_WHILE, LOOP_DO, LOOP_EACH } LoopKind;
typedef enum { CASE_DEFAULT = 1, CASE_NO_FALL_THROUGH = 2 } CaseFlags;

typedef enum {
    LITERAL_NULL,
    LITERAL_BOOLEAN,
    LITERAL_CHARACTER,
    LITERAL_INTEGER,
    LITERAL_REAL,
    LITERAL_STRING,
    LITERAL_KINDS,
} LiteralKind;

typedef enum {
    OPERATOR_NONE,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_NOT,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_ORDER,
    OPERATOR_ADD,
    OPERATOR_ARITHMETIC,
    OPERATOR_BITS,
    OPERATOR_STEP,
} Operator;

typedef struct Code {
    uint8_t kind; /* CodeKind */
    uint8_t detail;
    uint8_t dimensions;   /* of the value's type; set by the resolver */
    bool is_assigned : 1; /* a name or member that is written to */
    bool is_class : 1;    /* a name or member that stands for its `type`; set by the resolver */
    uint32_t size;        /* nodes in the subtree, this one included */
    uint32_t line;
    Name name;
    const struct SourceClass *type; /* of the value, NULL where unknown; set by the resolver */
    union {
        struct SourceVariable *variable;   /* DECLARE; NAME and MEMBER once resolved, or NULL */
        const struct SourceMethod *method; /* CALL, NEW, DELEGATE and REFERENCE once resolved, or NULL */
        struct SourceClass *declared;
        struct TypeUse *written;
    };
} Code;

/* Loops over the children of `parent`, or over it and all that is below it. */
#define CODE_EACH_CHILD(child, parent)                                                                       \
    for (__typeof__(&*(parent)) child = (parent) + 1; child < (parent) + (parent)->size; child += child->size)
#define CODE_EACH_NODE(node, root)                                                                           \
    for (__typeof__(&*(root)) node = (root); node && node < (root) + (root)->size; node++)

/* Returns the node after the subtree of `self`: its next sibling, if it has one. */
static inline const Code *code_next(const Code *self) {
    return self + self->size;
}

/* Returns child number `index`, or NULL if there are not so many. */
static inline const Code *code_child(const Code *self, unsigned index) {
    CODE_EACH_CHILD (child, self) {
        if (index-- == 0) {
            return child;
        }
    }
    return NULL;
}

/* Returns the last child, or the node itself if it has none. */
static inline const Code *code_last_child(const Code *self) {
    const Code *last = self;
    CODE_EACH_CHILD (child, self) {
        last = child;
    }
    return last;
}

static inline unsigned code_count_children(const Code *self) {
    unsigned count = 0;
    CODE_EACH_CHILD (child, self) {
        count++;
    }
    return count;
}

/* Tells whether the node runs a method or constructor, and so has a `method`. */
static inline bool code_is_call(const Code *self) {
    return self->kind >= CODE_CALL && self->kind <= CODE_REFERENCE;
}

/* Returns the variable that the node reads or writes, or NULL. */
static inline const struct SourceVariable *code_variable(const Code *self) {
    return self->kind == CODE_NAME || self->kind == CODE_MEMBER ? self->variable : NULL;
}

static inline bool code_is_null(const Code *self) {
    return self->kind == CODE_LITERAL && self->detail == LITERAL_NULL;
}

/* Tells whether the node joins conditions with a short-circuit operator. */
static inline bool code_is_logical(const Code *self) {
    return self->kind == CODE_BINARY && (self->detail == OPERATOR_AND || self->detail == OPERATOR_OR);
}
