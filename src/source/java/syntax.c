/* Runs tree-sitter on Java, and in one pass over its tree copies the nodes and classifies tokens and lines.
 */
#include "source/java/syntax.h"

#include <string.h>
#include <tree_sitter/api.h>

#include "source/java/java.h"
#include "source/parse_memory.h"

const TSLanguage *tree_sitter_java(void);

/* What a token says of its line. A node without a role has its parent's. */
typedef enum { LINE_CODE = 1, LINE_DECLARES = 2, LINE_EXECUTES = 4 } LineRole;

static const struct {
    const char *names;
    JavaKind kind;
    unsigned role;
} grammar[] = {
    {"package_declaration", JAVA_PACKAGE, LINE_DECLARES},
    {"import_declaration", JAVA_IMPORT, LINE_DECLARES},
    {"asterisk", JAVA_ASTERISK},
    {"class_declaration", JAVA_CLASS, LINE_DECLARES},
    {"interface_declaration", JAVA_INTERFACE, LINE_DECLARES},
    {"enum_declaration", JAVA_ENUM, LINE_DECLARES},
    {"record_declaration", JAVA_RECORD, LINE_DECLARES},
    {"annotation_type_declaration", JAVA_ANNOTATION_TYPE, LINE_DECLARES},
    {"class_body interface_body enum_body enum_body_declarations annotation_type_body", JAVA_BODY},
    {"modifiers", JAVA_MODIFIERS},
    {"annotation marker_annotation", JAVA_ANNOTATION},
    {"superclass", JAVA_SUPERCLASS},
    {"super_interfaces extends_interfaces", JAVA_INTERFACES},
    {"type_list", JAVA_TYPE_LIST},
    {"type_parameters", JAVA_TYPE_PARAMETERS},
    {"type_bound", JAVA_TYPE_BOUND},
    {"field_declaration constant_declaration", JAVA_FIELD, LINE_DECLARES},
    {"enum_constant", JAVA_ENUM_CONSTANT},
    {"method_declaration annotation_type_element_declaration", JAVA_METHOD, LINE_DECLARES},
    {"constructor_declaration", JAVA_CONSTRUCTOR, LINE_DECLARES},
    {"compact_constructor_declaration", JAVA_COMPACT_CONSTRUCTOR, LINE_DECLARES},
    {"static_initializer", JAVA_STATIC_INITIALISER},
    {"formal_parameters inferred_parameters", JAVA_PARAMETERS},
    {"formal_parameter catch_formal_parameter", JAVA_PARAMETER},
    {"spread_parameter", JAVA_SPREAD_PARAMETER},
    {"throws", JAVA_THROWS},
    {"variable_declarator", JAVA_DECLARATOR},
    {"dimensions", JAVA_DIMENSIONS},
    {"type_arguments", JAVA_TYPE_ARGUMENTS},
    {"type_identifier", JAVA_TYPE_NAME},
    {"scoped_type_identifier", JAVA_SCOPED_TYPE},
    {"generic_type", JAVA_GENERIC_TYPE},
    {"array_type", JAVA_ARRAY_TYPE},
    {"annotated_type wildcard", JAVA_WRAPPED_TYPE},
    {"integral_type floating_point_type boolean_type", JAVA_PRIMITIVE},
    {"void_type", JAVA_VOID},
    {"block constructor_body", JAVA_BLOCK},
    {"local_variable_declaration", JAVA_LOCALS, LINE_DECLARES},
    {"expression_statement", JAVA_EXPRESSION_STATEMENT, LINE_EXECUTES},
    {"if_statement", JAVA_IF, LINE_EXECUTES},
    {"while_statement", JAVA_WHILE, LINE_EXECUTES},
    {"do_statement", JAVA_DO, LINE_EXECUTES},
    {"for_statement", JAVA_FOR, LINE_EXECUTES},
    {"enhanced_for_statement", JAVA_FOR_EACH, LINE_EXECUTES},
    {"switch_expression", JAVA_SWITCH, LINE_EXECUTES},
    {"switch_block", JAVA_SWITCH_BLOCK},
    {"switch_block_statement_group", JAVA_SWITCH_GROUP},
    {"switch_rule", JAVA_SWITCH_RULE},
    {"switch_label", JAVA_SWITCH_LABEL},
    {"guard", JAVA_GUARD},
    {"try_statement try_with_resources_statement", JAVA_TRY, LINE_EXECUTES},
    {"resource_specification", JAVA_RESOURCES},
    {"resource", JAVA_RESOURCE},
    {"catch_clause", JAVA_CATCH},
    {"catch_type", JAVA_CATCH_TYPE},
    {"finally_clause", JAVA_FINALLY},
    {"return_statement", JAVA_RETURN, LINE_EXECUTES},
    {"throw_statement", JAVA_THROW, LINE_EXECUTES},
    {"break_statement", JAVA_BREAK, LINE_EXECUTES},
    {"continue_statement", JAVA_CONTINUE, LINE_EXECUTES},
    {"yield_statement", JAVA_YIELD, LINE_EXECUTES},
    {"labeled_statement", JAVA_LABELLED, LINE_EXECUTES},
    {"assert_statement", JAVA_ASSERT, LINE_EXECUTES},
    {"synchronized_statement", JAVA_SYNCHRONIZED, LINE_EXECUTES},
    {"explicit_constructor_invocation", JAVA_DELEGATION, LINE_EXECUTES},
    {"identifier underscore_pattern", JAVA_IDENTIFIER},
    {"scoped_identifier", JAVA_SCOPED_IDENTIFIER},
    {"this", JAVA_THIS},
    {"super", JAVA_SUPER},
    {"field_access", JAVA_FIELD_ACCESS},
    {"method_invocation", JAVA_CALL},
    {"argument_list", JAVA_ARGUMENTS},
    {"object_creation_expression", JAVA_NEW},
    {"array_creation_expression", JAVA_NEW_ARRAY},
    {"dimensions_expr", JAVA_ARRAY_SIZE},
    {"array_initializer", JAVA_ELEMENTS},
    {"array_access", JAVA_INDEX},
    {"assignment_expression", JAVA_ASSIGNMENT},
    {"binary_expression", JAVA_BINARY},
    {"unary_expression update_expression", JAVA_UNARY},
    {"ternary_expression", JAVA_TERNARY},
    {"cast_expression", JAVA_CAST},
    {"instanceof_expression", JAVA_INSTANCEOF},
    {"pattern record_pattern record_pattern_body", JAVA_PATTERN},
    {"type_pattern record_pattern_component", JAVA_TYPE_PATTERN},
    {"lambda_expression", JAVA_LAMBDA},
    {"method_reference", JAVA_REFERENCE},
    {"class_literal", JAVA_CLASS_LITERAL},
    {"parenthesized_expression", JAVA_PARENTHESES},
    {"null_literal", JAVA_NULL},
    {"true false", JAVA_BOOLEAN},
    {"character_literal", JAVA_CHARACTER},
    {"decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal",
     JAVA_INTEGER},
    {"decimal_floating_point_literal hex_floating_point_literal", JAVA_REAL},
    {"string_literal", JAVA_STRING},
};

static const struct {
    const char *words;
    TokenCount count;
} counted_words[] = {
    {"= += -= *= /= %= &= |= ^= <<= >>= >>>=", TOKEN_ASSIGNMENTS},
    {"+ - * / % ++ -- ! ~ == != < > <= >= && || & | ^ << >> >>> ?", TOKEN_OPERATORS},
    {";", TOKEN_SEMICOLONS},
    {".", TOKEN_DOTS},
    {"return", TOKEN_RETURNS_AND_PRINTS},
    {"if for while switch assert ?", TOKEN_CONDITIONALS},
    {"break continue", TOKEN_JUMPS},
    {"try catch finally throw throws", TOKEN_EXCEPTIONS},
    {"new", TOKEN_NEWS},
    {"super", TOKEN_SUPERS},
};

static const char *const printing_methods[] = {"print", "println", "printf", "write"};

/* What one symbol of the grammar becomes. */
typedef struct {
    uint8_t kind, role;
    bool is_leaf;
    uint32_t counts;
    Spelling *text; /* where all its tokens read the same */
} Symbol;

/* A node whose children are being copied. */
typedef struct {
    uint32_t index;
    uint8_t role;
} Open;

struct JavaParser {
    NameCache *cache;
    Symbol *symbols; /* the last stands for errors */
    unsigned n_symbols;
    const Spelling *printing[G_N_ELEMENTS(printing_methods)];
    Spelling *enum_stand_in, *enum_name, *late_this, *late_super;
    unsigned stamp;
    Syntax *nodes;
    size_t n_nodes, capacity;
    GArray *open;
    GArray *lines;
};

static Spelling *spell(JavaParser *self, const char *text) {
    return name_cache_find(self->cache, text, strlen(text));
}

static Symbol describe_symbol(JavaParser *self, const char *name, bool is_named) {
    Symbol symbol = {.kind = is_named ? JAVA_OTHER : JAVA_TOKEN, .text = is_named ? NULL : spell(self, name)};
    for (size_t i = 0; is_named && i < G_N_ELEMENTS(grammar); i++) {
        if (words_hold(grammar[i].names, name)) {
            symbol.kind = grammar[i].kind;
            symbol.role = grammar[i].role;
        }
    }
    JavaKind kind = symbol.kind;
    bool is_identifier = kind == JAVA_IDENTIFIER || kind == JAVA_TYPE_NAME;
    bool is_keyword = kind == JAVA_PRIMITIVE || kind == JAVA_VOID || kind == JAVA_THIS ||
                      kind == JAVA_SUPER || (kind == JAVA_TOKEN && g_ascii_isalpha(name[strlen(name) > 1]));
    symbol.is_leaf =
        is_identifier || is_keyword || kind == JAVA_TOKEN || kind == JAVA_ASTERISK || kind >= JAVA_NULL;
    if (symbol.is_leaf) {
        symbol.counts = 1U << TOKEN_ALL | (unsigned)is_identifier << TOKEN_IDENTIFIERS |
                        (unsigned)is_keyword << TOKEN_KEYWORDS;
        for (size_t i = 0; i < G_N_ELEMENTS(counted_words); i++) {
            symbol.counts |= (unsigned)words_hold(counted_words[i].words, name) << counted_words[i].count;
        }
    }
    return symbol;
}

JavaParser *java_parser_new(Names *names) {
    JavaParser *self = g_new0(JavaParser, 1);
    const TSLanguage *language = tree_sitter_java();
    self->cache = name_cache_new(names);
    self->n_symbols = ts_language_symbol_count(language);
    self->symbols = g_new0(Symbol, self->n_symbols + 1);
    for (unsigned i = 0; i < self->n_symbols; i++) {
        TSSymbolType type = ts_language_symbol_type(language, i);
        if (type == TSSymbolTypeRegular || type == TSSymbolTypeAnonymous) {
            self->symbols[i] =
                describe_symbol(self, ts_language_symbol_name(language, i), type == TSSymbolTypeRegular);
        }
    }
    self->symbols[self->n_symbols].kind = JAVA_ERROR;
    for (size_t i = 0; i < G_N_ELEMENTS(printing_methods); i++) {
        self->printing[i] = spell(self, printing_methods[i]);
    }
    self->enum_stand_in = spell(self, JAVA_ENUM_STAND_IN);
    self->enum_name = spell(self, "enum");
    self->late_this = spell(self, JAVA_LATE_MARK "this");
    self->late_super = spell(self, JAVA_LATE_MARK "super");
    self->open = g_array_new(FALSE, FALSE, sizeof(Open));
    self->lines = g_array_new(FALSE, TRUE, sizeof(LineCounts));
    return self;
}

void java_parser_free(JavaParser *self) {
    name_cache_free(self->cache);
    g_array_unref(self->open);
    g_array_unref(self->lines);
    g_free(self->symbols);
    g_free(self->nodes);
    g_free(self);
}

static void mark_line(JavaParser *self, unsigned line, unsigned role) {
    LineCounts *counts = &g_array_index(self->lines, LineCounts, line);
    counts->code = 1;
    counts->declarative |= (role & LINE_DECLARES) != 0;
    counts->executable |= (role & LINE_EXECUTES) != 0;
}

static void read_token(JavaParser *self, Syntax *token, TSNode node, const char *text, Open parent) {
    JavaKind parent_kind = self->nodes[parent.index].kind;
    unsigned role = parent.role;
    if (!token->text) {
        uint32_t start = ts_node_start_byte(node);
        token->text = name_cache_find(self->cache, text + start, ts_node_end_byte(node) - start);
        if (token->text == self->enum_stand_in) {
            token->text = self->enum_name;
        } else if (parent_kind == JAVA_CALL &&
                   (token->text == self->late_this || token->text == self->late_super)) {
            const char *word = token->text->name + strlen(JAVA_LATE_MARK);
            Symbol keyword = describe_symbol(self, word, true);
            *token = (Syntax){keyword.kind, keyword.counts, 1, token->line, spell(self, word)};
            self->nodes[parent.index].kind = JAVA_DELEGATION;
        }
        for (size_t i = 0; parent_kind == JAVA_CALL && i < G_N_ELEMENTS(self->printing); i++) {
            token->counts |= (unsigned)(token->text == self->printing[i]) << TOKEN_RETURNS_AND_PRINTS;
        }
    } else if (token->counts & 1U << TOKEN_OPERATORS) {
        /* The brackets and wildcards of generic types are spelt like operators. */
        if (parent_kind != JAVA_BINARY && parent_kind != JAVA_UNARY && parent_kind != JAVA_TERNARY) {
            token->counts = 1U << TOKEN_ALL;
        }
    } else if (parent_kind == JAVA_DECLARATOR) {
        role |= LINE_EXECUTES;
    } else if (token->text->name[0] == '{' || token->text->name[0] == '}') {
        role = LINE_CODE;
    }
    unsigned last_line = token->kind == JAVA_STRING ? ts_node_end_point(node).row + 1 : token->line;
    for (unsigned line = token->line; line <= last_line; line++) {
        mark_line(self, line, role);
    }
}

static Syntax *add_node(JavaParser *self) {
    if (self->n_nodes == self->capacity) {
        self->capacity = MAX(2 * self->capacity, 4096);
        self->nodes = g_renew(Syntax, self->nodes, self->capacity);
    }
    return &self->nodes[self->n_nodes++];
}

/* Trees can be thousands deep, so this keeps its own stack. Returns the line of the first error, or 0. */
static unsigned copy_tree(JavaParser *self, TSNode root, const char *text) {
    bool has_error = ts_node_has_error(root);
    unsigned error_line = 0, wrapper_end = 1;
    Open parent = {0, LINE_CODE};
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (bool more = true; more;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        TSSymbol number = ts_node_symbol(node);
        const Symbol *symbol = &self->symbols[MIN(number, self->n_symbols)];
        Syntax *copy = add_node(self);
        *copy = (Syntax){symbol->kind, symbol->counts, 1, ts_node_start_point(node).row + 1, symbol->text};
        /* An error at the top can hold a whole class; the cause is inside it, or at its end. */
        if (has_error && !error_line && (symbol->kind == JAVA_ERROR || ts_node_is_missing(node))) {
            bool is_wrapper = self->open->len <= 1 && symbol->kind == JAVA_ERROR;
            *(is_wrapper ? &wrapper_end : &error_line) =
                is_wrapper ? ts_node_end_point(node).row + 1 : copy->line;
        }
        if (symbol->is_leaf) {
            read_token(self, copy, node, text, parent);
        } else if (ts_tree_cursor_goto_first_child(&cursor)) {
            g_array_append_val(self->open, parent);
            parent = (Open){self->n_nodes - 1, symbol->role ? symbol->role : parent.role};
            continue;
        }
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            more = ts_tree_cursor_goto_parent(&cursor);
            if (more) {
                self->nodes[parent.index].size = self->n_nodes - parent.index;
                parent = g_array_index(self->open, Open, --self->open->len);
            }
        }
    }
    return has_error && !error_line ? wrapper_end : error_line;
}

JavaTree java_parser_parse(JavaParser *self, const char *text, size_t length) {
    parse_memory_begin();
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_java());
    TSTree *parsed = ts_parser_parse_string(parser, NULL, text, length);
    TSNode root = ts_tree_root_node(parsed);
    JavaTree tree = {.n_lines = ts_node_end_point(root).row + 1};
    self->n_nodes = 0;
    g_array_set_size(g_array_set_size(self->lines, 0), tree.n_lines + 1);
    tree.error_line = copy_tree(self, root, text);
    parse_memory_end();

    LineCounts *lines = &g_array_index(self->lines, LineCounts, 0);
    for (unsigned line = 1; line <= tree.n_lines; line++) {
        lines[line].code += lines[line - 1].code;
        lines[line].declarative += lines[line - 1].declarative;
        lines[line].executable += lines[line - 1].executable;
    }
    tree.root = self->nodes;
    tree.lines_up_to = lines;
    return tree;
}

static void count_tokens(const Syntax *node, const Syntax *end, unsigned stamp, unsigned *counts) {
    const unsigned with_unique =
        1U << TOKEN_ALL | 1U << TOKEN_IDENTIFIERS | 1U << TOKEN_KEYWORDS | 1U << TOKEN_OPERATORS;
    for (; node < end; node++) {
        unsigned bits = node->counts;
        if (!bits) {
            continue;
        }
        /* The low bits of a stamp hold the classes in which its spelling has been counted. */
        unsigned *seen = &node->text->stamp;
        unsigned counted = *seen >> TOKEN_OPERATORS_UNIQUE == stamp ? *seen & with_unique : 0;
        *seen = stamp << TOKEN_OPERATORS_UNIQUE | counted | (bits & with_unique);
        for (bits |= (bits & with_unique & ~counted) << 1; bits; bits &= bits - 1) {
            counts[__builtin_ctz(bits)]++;
        }
    }
}

void java_parser_count_tokens(JavaParser *self, const Syntax *first, const Syntax *end, const Syntax *also,
                              const Syntax *also_end, unsigned *counts) {
    self->stamp++;
    count_tokens(first, end, self->stamp, counts);
    count_tokens(also, also_end, self->stamp, counts);
}

#define FIND_CHILD(parent, child, condition)                                                                 \
    if (parent) {                                                                                            \
        SYNTAX_EACH_CHILD (child, parent) {                                                                  \
            if (condition) {                                                                                 \
                return child;                                                                                \
            }                                                                                                \
        }                                                                                                    \
    }                                                                                                        \
    return NULL

const Syntax *syntax_find(const Syntax *self, JavaKind kind) {
    FIND_CHILD(self, child, child->kind == kind);
}

const Syntax *syntax_find_token(const Syntax *self, const char *text) {
    FIND_CHILD(self, child, syntax_is_token(child, text));
}

const Syntax *syntax_find_type(const Syntax *self) {
    FIND_CHILD(self, child, syntax_is_type(child));
}

const Syntax *syntax_part(const Syntax *self, unsigned index) {
    FIND_CHILD(self, child, syntax_is_part(child) && index-- == 0);
}
