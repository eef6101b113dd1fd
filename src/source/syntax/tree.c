/* Parses a text with tree-sitter, copies its tree into one flat array, and tags the nodes.
 *
 * The copy is quicker to walk than tree-sitter's tree, and lets all of the parser's memory go at once. */
#include "source/syntax/tree.h"

#include <string.h>
#include <sys/stat.h>

#include "source/parse_memory.h"
#include "source/syntax/query.h"

static SyntaxNode read_node(SyntaxTree *self, const TSTreeCursor *cursor) {
    TSNode node = ts_tree_cursor_current_node(cursor);
    const char *field = ts_tree_cursor_current_field_name(cursor);
    TSPoint end = ts_node_end_point(node);
    uint32_t line = ts_node_start_point(node).row + 1;
    bool is_error = ts_node_is_error(node);
    if (!self->error_line && (is_error || ts_node_is_missing(node))) {
        self->error_line = line;
    }
    return (SyntaxNode){
        .kind = ts_node_type(node),
        .field = field ? field : "",
        .text = self->text + ts_node_start_byte(node),
        .start = ts_node_start_byte(node),
        .end = ts_node_end_byte(node),
        .line = line,
        .last_line = MAX(line, end.row + (end.column > 0)),
        .kind_id = ts_node_symbol(node),
        .is_named = ts_node_is_named(node),
        .is_extra = ts_node_is_extra(node) && !is_error,
    };
}

static void copy_nodes(SyntaxTree *self, TSNode root) {
    uint32_t capacity = ts_node_descendant_count(root);
    SyntaxNode *next = self->root = g_new(SyntaxNode, capacity);
    SyntaxNode *parent = self->root;
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    for (;;) {
        g_assert(next < self->root + capacity);
        SyntaxNode *node = next++;
        *node = read_node(self, &cursor);
        node->size = 1;
        node->parent_distance = (uint32_t)(node - parent);
        if (ts_tree_cursor_goto_first_child(&cursor)) {
            parent = node;
            continue;
        }
        while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
            if (!ts_tree_cursor_goto_parent(&cursor)) {
                return;
            }
            parent->size = (uint32_t)(next - parent);
            parent -= parent->parent_distance;
        }
    }
}

/* A query sees only a node and its children, so it tags all of `a, (b, c) = f()` as written, and each element
 * of a tuple as a part. Here such tags go down through the parts to the names that they are about. */
static void settle_tags(SyntaxNode *root) {
    const SyntaxTags handed_down = TAG_NAME | TAG_CALLEE | TAG_PARAMETER | TAG_WRITE;
    for (SyntaxNode *node = root; node < root + root->size; node++) {
        SyntaxTags own = node->tags & handed_down;
        bool was_split = false;
        for (SyntaxNode *child = node + 1; own && child < node + node->size; child += child->size) {
            if (child->tags & TAG_PART) {
                child->tags |= own | (node->tags & TAG_READ);
                node->tags &= ~own;
                was_split = true;
            } else if (child->tags & TAG_MEMBER && own & TAG_CALLEE) {
                child->tags |= TAG_CALLEE;
                node->tags &= ~(TAG_CALLEE | TAG_ACCESS);
            }
        }
        node->tags &= was_split ? ~TAG_READ : ~(SyntaxTags)0;
        if (node->tags & TAG_PARAMETER) {
            node->tags &= ~TAG_WRITE;
        }
        bool is_function_in_variable = node->tags & TAG_NAME && node->tags & TAG_WRITE;
        if (node->tags & (TAG_NAME | TAG_CALLEE | TAG_MEMBER | TAG_LABEL) && !is_function_in_variable) {
            node->tags &= ~(TAG_VARIABLE | TAG_WRITE);
        }
        if (node->tags & (TAG_VARIABLE | TAG_ACCESS | TAG_INDEX) &&
            !(node->tags & (TAG_WRITE | TAG_PARAMETER))) {
            node->tags |= TAG_READ;
        }
    }
    for (SyntaxNode *node = root; node < root + root->size; node++) {
        if (node->tags & TAG_IMPORT) {
            for (uint32_t i = 1; i < node->size; i++) {
                node[i].tags &= ~(TAG_VARIABLE | TAG_READ | TAG_WRITE);
            }
        }
    }
}

/* Since Go 1.26 `new` may take a value, where the grammar knows only types. Under another name of the same
 * length it is an ordinary call. It keeps its name before what can only be a type: `[]int`, but not
 * `[]int{1}`. */
static void rename_go_new(char *text) {
    for (char *call = text; (call = strstr(call, "new(")); call++) {
        const char *argument = call + strlen("new(");
        argument += strspn(argument, "* \t\n");
        size_t length = strcspn(argument, "(){");
        const char *const words[] = {"struct", "chan", "func", "interface"};
        bool is_type = argument[length] == ')' && (*argument == '[' || strncmp(argument, "map[", 4) == 0);
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            is_type = is_type || memmem(argument, length, words[i], strlen(words[i]));
        }
        call[1] = is_type ? 'e' : 'f'; /* no keyword, escape or number is made or broken */
    }
}

SyntaxTree *syntax_parse(const char *path, const char *text, size_t length) {
    SyntaxLanguage language = syntax_language_of(path);
    if (language == SYNTAX_UNKNOWN || length > SYNTAX_MAX_LENGTH) {
        return NULL;
    }
    SyntaxTree *self = g_new(SyntaxTree, 1);
    *self = (SyntaxTree){language, g_malloc(length + 1), (uint32_t)length};
    memcpy(self->text, length ? text : "", length);
    self->text[length] = '\0';
    if (language == SYNTAX_GO) {
        rename_go_new(self->text);
    }
    parse_memory_begin();
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, syntax_languages[language].grammar());
    TSTree *tree = ts_parser_parse_string(parser, NULL, self->text, self->length);
    memcpy(self->text, length ? text : "", length);
    TSNode root = ts_tree_root_node(tree);
    copy_nodes(self, root);
    if (!self->error_line && ts_node_has_error(root)) {
        self->error_line = self->root->last_line; /* a token that the tree does not show is missing */
    }
    ts_tree_delete(tree);
    ts_parser_delete(parser); /* some grammars keep memory outside the pool */
    parse_memory_end();
    query_apply(query_of(language), self->root);
    settle_tags(self->root);
    return self;
}

SyntaxTree *syntax_parse_file(const char *path) {
    struct stat status;
    g_autofree char *text = NULL;
    size_t length;
    bool is_read = syntax_language_of(path) != SYNTAX_UNKNOWN && stat(path, &status) == 0 &&
                   S_ISREG(status.st_mode) && status.st_size <= SYNTAX_MAX_LENGTH &&
                   g_file_get_contents(path, &text, &length, NULL);
    return is_read ? syntax_parse(path, text, length) : NULL;
}

void syntax_tree_free(SyntaxTree *self) {
    if (self) {
        g_free(self->root);
        g_free(self->text);
        g_free(self);
    }
}
