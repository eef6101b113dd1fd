/* The syntax tree of one source file, in any language that faultline reads.
 *
 * A tree is one array of nodes in the order of the text, each node followed by its descendants. Every node
 * knows its exact bytes. Its `kind` and `field` are the grammar's own names, which differ between languages.
 * Its `tags` say what it is in words that all languages share, and come from queries/LANGUAGE.scm.
 * A tree never changes, so any number of threads may parse and read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SYNTAX_C,
    SYNTAX_CPP,
    SYNTAX_GO,
    SYNTAX_JAVA,
    SYNTAX_JAVASCRIPT,
    SYNTAX_PYTHON,
    SYNTAX_RUST,
    SYNTAX_TYPESCRIPT,
    SYNTAX_TSX,
    SYNTAX_UNKNOWN
} SyntaxLanguage;

/* By the ending of the name. A ".h" file counts as C++, whose grammar reads C too. */
SyntaxLanguage syntax_language_of(const char *path);

/* A set of the tags below. A query file spells TAG_TEST_CALL as @test_call. */
typedef uint64_t SyntaxTags;
#define TAG_BIT(n) ((SyntaxTags)1 << (n))

#define TAG_FUNCTION TAG_BIT(0)     /* a function, method, constructor or lambda */
#define TAG_CLASS TAG_BIT(1)        /* a class, struct, interface or Rust `impl` */
#define TAG_NAME TAG_BIT(2)         /* the name that a function or class is given */
#define TAG_BODY TAG_BIT(3)         /* of a function */
#define TAG_PARAMETERS TAG_BIT(4)   /* the list */
#define TAG_PARAMETER TAG_BIT(5)    /* one parameter's name */
#define TAG_BLOCK TAG_BIT(6)        /* a list of statements, so that another may be put before any of them */
#define TAG_STATEMENT TAG_BIT(7)    /* in a block, or the lone body of an `if` or a loop */
#define TAG_CONDITION TAG_BIT(8)    /* an expression tested for truth, without the brackets that `if` needs */
#define TAG_BRANCH TAG_BIT(9)       /* if, switch, match or a conditional expression */
#define TAG_LOOP TAG_BIT(10)        /* also a clause of a comprehension */
#define TAG_RETURN TAG_BIT(11)      /* also yield */
#define TAG_THROW TAG_BIT(12)       /* also raise and assert */
#define TAG_JUMP TAG_BIT(13)        /* break, continue or goto */
#define TAG_IMPORT TAG_BIT(14)      /* also #include */
#define TAG_DECLARATION TAG_BIT(15) /* of variables or fields */
#define TAG_ASSIGNMENT TAG_BIT(16)  /* also `x += 1`, `x++` and a declarator with a value */
#define TAG_CALL TAG_BIT(17)        /* also `new` and a Rust macro */
#define TAG_CALLEE TAG_BIT(18)      /* the last name in what is called: `c` in `a.b.c()` */
#define TAG_ARGUMENTS TAG_BIT(19)   /* the list */
#define TAG_VARIABLE TAG_BIT(20)    /* a bare name used as a value or given one; also `this` */
#define TAG_ACCESS TAG_BIT(21)      /* `a.b` or `a->b` */
#define TAG_MEMBER TAG_BIT(22)      /* the `b` of that */
#define TAG_INDEX TAG_BIT(23)       /* `a[i]` */
#define TAG_WRITE TAG_BIT(24)       /* a variable, access, index or `*p` that is given a value */
#define TAG_READ TAG_BIT(25)        /* a variable, access or index whose value is used; `x += 1` has both */
#define TAG_BINARY TAG_BIT(26)      /* operands with an operator between them */
#define TAG_UNARY TAG_BIT(27)       /* `-x`, `!x`, `not x` */
#define TAG_STRING TAG_BIT(28)      /* also a character or a regular expression */
#define TAG_NUMBER TAG_BIT(29)
#define TAG_BOOLEAN TAG_BIT(30)
#define TAG_NULL TAG_BIT(31)
#define TAG_COMMENT TAG_BIT(32)   /* not one that the compiler obeys, such as //go:embed */
#define TAG_DOCSTRING TAG_BIT(33) /* a statement that is only a string */
#define TAG_TEST TAG_BIT(34)      /* the name of a test function, or the annotation before it */
#define TAG_TEST_CALL TAG_BIT(35) /* the first word of `TEST(Suite, title) {` or `it("title", () => {` */
#define TAG_LABEL TAG_BIT(36)     /* a name that is not a variable, such as that of a keyword argument */
#define TAG_PART TAG_BIT(37)      /* takes over NAME, CALLEE, PARAMETER and WRITE from its parent */

typedef struct {
    const char *kind;  /* "if_statement", or the text itself for a keyword or a sign: "if", "+=" */
    const char *field; /* what it is to its parent, such as "condition"; or "" */
    const char *text;  /* its first byte in the tree's text. No NUL ends it */
    SyntaxTags tags;
    uint32_t start, end;      /* byte offsets; `end` is just past it */
    uint32_t line, last_line; /* of its first and last byte, from 1 */
    uint32_t size;            /* the number of nodes in its subtree, counting itself */
    uint32_t parent_distance; /* how many nodes back its parent is; 0 for the root */
    uint16_t kind_id;         /* the grammar's number for `kind` */
    bool is_named;            /* false for keywords and signs */
    bool is_extra;            /* may stand between any two tokens, as comments do */
} SyntaxNode;

typedef struct {
    SyntaxLanguage language;
    char *text; /* a copy, which ends in an uncounted NUL */
    uint32_t length;
    SyntaxNode *root;
    uint32_t error_line; /* the first line that the grammar could not read, or 0. The tree is whole anyway */
} SyntaxTree;

/* Parsing takes about 100 bytes of memory for each byte of text, and larger files are generated ones. */
enum { SYNTAX_MAX_LENGTH = 4 << 20 };

/* Parses any bytes, in the language that `path` names. The file itself is not read.
 * Returns NULL for an unknown language or more than SYNTAX_MAX_LENGTH bytes. */
SyntaxTree *syntax_parse(const char *path, const char *text, size_t length);

/* The same for the contents of the file; also NULL where it cannot be read. */
SyntaxTree *syntax_parse_file(const char *path);

void syntax_tree_free(SyntaxTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxTree, syntax_tree_free)

/* Declare `name` and loop over the children of `node`, or over `node` and all its descendants. */
#define NODE_EACH_CHILD(name, node)                                                                          \
    for (const SyntaxNode *name = (node) + 1; name < (node) + (node)->size; name += name->size)
#define NODE_EACH(name, node) for (const SyntaxNode *name = (node); name < (node) + (node)->size; name++)

/* The functions below accept NULL for a node, and give NULL or false for it, so that calls can be chained. */

bool node_is(const SyntaxNode *self, const char *kind);

/* Tells whether it has any of the tags. */
static inline bool node_has(const SyntaxNode *self, SyntaxTags tags) {
    return self && self->tags & tags;
}

/* Tells whether its bytes are exactly `text`. */
bool node_spells(const SyntaxNode *self, const char *text);
bool node_same_text(const SyntaxNode *self, const SyntaxNode *other);

/* A copy of its bytes. */
char *node_text(const SyntaxNode *self);

const SyntaxNode *node_parent(const SyntaxNode *self);

/* The first child in that field. */
const SyntaxNode *node_field(const SyntaxNode *self, const char *field);

/* The first child of that kind. */
const SyntaxNode *node_child_of_kind(const SyntaxNode *self, const char *kind);

/* The child at `index` from 0, and the sibling after it. Both pass over keywords, signs and comments. */
const SyntaxNode *node_child(const SyntaxNode *self, unsigned index);
const SyntaxNode *node_next(const SyntaxNode *self);

/* The nearest ancestor with any of the tags, and the first such node among itself and its descendants. */
const SyntaxNode *node_enclosing(const SyntaxNode *self, SyntaxTags tags);
const SyntaxNode *node_find(const SyntaxNode *self, SyntaxTags tags);

/* Tells whether `other` is this node or one of its descendants. */
static inline bool node_contains(const SyntaxNode *self, const SyntaxNode *other) {
    return self && other && other >= self && other < self + self->size;
}
