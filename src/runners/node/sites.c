/* The tree's nodes are in the order of the text, so one pass finds each node's site from its parent's. */
#include "runners/node/sites.h"

#include <string.h>

enum { NO_SITE = -1 };

static bool is_one_of(const SyntaxNode *node, const char *const *kinds) {
    return node && g_strv_contains(kinds, node->kind);
}
#define IS_ONE_OF(node, ...) is_one_of(node, (const char *const[]){__VA_ARGS__, NULL})

static bool is_in_field(const SyntaxNode *node, const char *field) {
    return g_str_equal(node->field, field);
}

/* Node knows what compiled CommonJS exports by the exact form of these statements. */
static bool is_compiled_export(const SyntaxNode *node) {
    return node_is(node_parent(node), "program") &&
           (g_str_has_prefix(node->text, "Object.defineProperty(exports,") ||
            g_str_has_prefix(node->text, "Object.keys(_"));
}

/* Types and imports run no code of this file. Vitest finds tests among the source by `import.meta.vitest`. */
static bool is_passed_over(const SyntaxNode *node) {
    const SyntaxNode *condition = node_is(node, "if_statement") ? node_field(node, "condition") : NULL;
    return node->is_extra || is_compiled_export(node) ||
           node_spells(node_child(condition, 0), "import.meta.vitest") ||
           IS_ONE_OF(node, "type_annotation", "type_arguments", "type_parameters", "type_alias_declaration",
                     "interface_declaration", "ambient_declaration", "function_signature", "method_signature",
                     "abstract_method_signature", "index_signature", "implements_clause", "import_statement",
                     "import_alias", "export_clause", "decorator", "jsx_closing_element", "hash_bang_line");
}

static bool is_directive(const SyntaxNode *statement) {
    return node_is(statement, "expression_statement") && node_is(node_child(statement, 0), "string");
}

uint32_t block_opening(const SyntaxNode *block) {
    uint32_t offset = block->start + 1;
    for (const SyntaxNode *first = node_child(block, 0); is_directive(first); first = node_next(first)) {
        offset = first->end;
    }
    return offset;
}

static bool calls(const SyntaxNode *expression, const char *name) {
    return node_is(expression, "call_expression") && node_spells(node_field(expression, "function"), name);
}

/* What a statement exports, declares or assigns, where that is one thing. */
static const SyntaxNode *value_of(const SyntaxNode *node) {
    for (;;) {
        if (node_is(node, "export_statement")) {
            node =
                node_field(node, "declaration") ? node_field(node, "declaration") : node_field(node, "value");
        } else if (node_is(node, "expression_statement") ||
                   (node_has(node, TAG_DECLARATION) && !node_next(node_child(node, 0)))) {
            node = node_child(node, 0);
        } else if (IS_ONE_OF(node, "variable_declarator", "assignment_expression")) {
            node = node_field(node, node_is(node, "variable_declarator") ? "value" : "right");
        } else {
            return node;
        }
    }
}

bool statement_exports(const SyntaxNode *statement) {
    return node_is(statement, "export_statement") || g_str_has_prefix(statement->text, "module.exports") ||
           g_str_has_prefix(statement->text, "exports.");
}

static bool only_names(const SyntaxNode *value) {
    const SyntaxNode *member = node_is(value, "object") ? node_child(value, 0) : NULL;
    while (node_is(member, "shorthand_property_identifier") || node_has(member, TAG_FUNCTION) ||
           node_has(node_field(member, "value"), TAG_FUNCTION)) {
        member = node_next(member);
    }
    return node_is(value, "identifier") || (node_is(value, "object") && !member);
}

/* A statement that only names a function or imports a module holds no bug of its own. */
static bool does_work(const SyntaxNode *statement) {
    const SyntaxNode *value = value_of(statement);
    bool is_named_export =
        only_names(value) && statement_exports(statement) && !node_field(statement, "declaration");
    return value && !is_named_export && !node_has(value, TAG_FUNCTION) && !calls(value, "require") &&
           !is_directive(statement) && !is_passed_over(value) &&
           !IS_ONE_OF(value, "empty_statement", "statement_block", "internal_module", "module");
}

static const SyntaxNode *without_brackets(const SyntaxNode *node) {
    while (node_is(node, "parenthesized_expression")) {
        node = node_child(node, 0);
    }
    return node;
}

/* A function that is called where it stands, or is given to one that is, wraps a module as in UMD. */
static bool is_wrapper(const SyntaxNode *function) {
    const SyntaxNode *call = node_enclosing(function, TAG_CALL | TAG_STATEMENT | TAG_FUNCTION);
    const SyntaxNode *callee = without_brackets(node_field(call, "function"));
    callee = node_has(callee, TAG_ACCESS) ? without_brackets(node_field(callee, "object")) : callee;
    const SyntaxNode *statement = node_enclosing(call, TAG_STATEMENT);
    return node_has(callee, TAG_FUNCTION) && node_is(statement, "expression_statement") &&
           node_is(node_parent(statement), "program");
}

static bool is_top_level(const SyntaxNode *statement) {
    const SyntaxNode *block = node_parent(statement);
    return node_is(block, "program") || (node_has(block, TAG_BODY) && is_wrapper(node_parent(block)));
}

static int add_site(GArray *sites, SiteForm form, const SyntaxNode *node, const SyntaxNode *decision) {
    Site site = {form, node, g_ptr_array_new(), decision};
    site.is_top_level = form == SITE_BEFORE && is_top_level(node);
    g_array_append_val(sites, site);
    return (int)sites->len - 1;
}

static void add_token(GArray *sites, int site, const SyntaxNode *token) {
    if (site != NO_SITE) {
        g_ptr_array_add(g_array_index(sites, Site, site).tokens, (void *)token);
    }
}

/* The defaults and patterns of parameters have run when the body starts. A function that has none still gets
 * a site if it is empty, so that it is known which tests call it. */
static int add_entry(GArray *sites, const SyntaxNode *function) {
    const SyntaxNode *body = function_body(function);
    bool has_defaults = false;
    for (const SyntaxNode *node = function + 1; node < body; node++) {
        has_defaults = has_defaults || IS_ONE_OF(node, "=", "object_pattern", "array_pattern");
    }
    if (!node_is(body, "statement_block")) {
        return body ? add_site(sites, SITE_EXPRESSION, body, NULL) : NO_SITE;
    }
    if (node_child(body, 0) && (!has_defaults || calls(node_child(node_child(body, 0), 0), "super"))) {
        return NO_SITE;
    }
    int site = add_site(sites, SITE_IN_BLOCK, body, NULL);
    add_token(sites, has_defaults ? NO_SITE : site, function);
    return site;
}

static int add_statement(GArray *sites, const SyntaxNode *node, SiteForm form, const SyntaxNode *decision) {
    int site = add_site(sites, form, node, decision);
    bool is_frame = IS_ONE_OF(node, "try_statement", "do_statement", "statement_block") ||
                    node_has(value_of(node), TAG_CLASS);
    add_token(sites, is_frame ? NO_SITE : site, node);
    return site;
}

static bool is_short_circuit(const SyntaxNode *node) {
    return node_is(node, "binary_expression") && IS_ONE_OF(node_field(node, "operator"), "&&", "||", "??");
}

/* Returns the site of a named node, which is `outer` unless the node starts one. */
static int site_of(GArray *sites, const SyntaxNode *node, int outer) {
    const SyntaxNode *parent = node_parent(node);
    const SyntaxNode *choice = node_is(parent, "else_clause") ? node_parent(parent) : parent;
    bool is_block = node_is(node, "statement_block");
    if (node_has(parent, TAG_BLOCK) && !is_in_field(node, "value")) {
        SiteForm form = calls(node_child(node, 0), "super") ? SITE_AFTER : SITE_BEFORE;
        return does_work(node) ? add_statement(sites, node, form, NULL) : NO_SITE;
    }
    if (node_is(choice, "if_statement") && (choice != parent || is_in_field(node, "consequence"))) {
        return add_statement(sites, node, is_block ? SITE_IN_BLOCK : SITE_IN_BRACES, choice);
    }
    if (node_has(parent, TAG_LOOP) && is_in_field(node, "body") && !is_block) {
        return add_statement(sites, node, SITE_IN_BRACES, NULL);
    }
    if (node_is(parent, "ternary_expression") && !is_in_field(node, "condition")) {
        return add_site(sites, SITE_EXPRESSION, node, parent);
    }
    if (is_short_circuit(parent) && is_in_field(node, "right") && node->line > parent->line) {
        return add_site(sites, SITE_EXPRESSION, node, NULL);
    }
    if (IS_ONE_OF(parent, "field_definition", "public_field_definition")) {
        bool is_value = is_in_field(node, "value") && !node_has(node, TAG_FUNCTION | TAG_CLASS);
        return !is_value                              ? NO_SITE
               : node_child_of_kind(parent, "static") ? outer
                                                      : add_site(sites, SITE_EXPRESSION, node, NULL);
    }
    bool is_label = (node_is(parent, "catch_clause") && !is_block) ||
                    (node_has(parent, TAG_CLASS) && !is_in_field(node, "body"));
    return is_label ? NO_SITE : outer;
}

static void clear_site(void *site) {
    g_ptr_array_unref(((Site *)site)->tokens);
}

GArray *sites_find(const SyntaxTree *tree) {
    GArray *sites = g_array_new(false, false, sizeof(Site));
    g_array_set_clear_func(sites, clear_site);
    const SyntaxNode *root = tree->root;
    g_autofree int *owners = g_new(int, root->size);
    owners[0] = NO_SITE;
    for (const SyntaxNode *node = root + 1; node < root + root->size;) {
        if (!node->is_named || is_passed_over(node)) {
            node += node->size;
            continue;
        }
        int site = site_of(sites, node, owners[node_parent(node) - root]);
        if (node_is(node, "if_statement") && !node_field(node, "alternative")) {
            add_site(sites, SITE_MISSING_ELSE, node, node);
        }
        bool is_token = node->size == 1 || node_has(node, TAG_BOOLEAN | TAG_NULL) || node_is(node, "string");
        add_token(sites, is_token && !node_is(node, "jsx_text") ? site : NO_SITE, node);
        owners[node - root] = node_has(node, TAG_FUNCTION) ? add_entry(sites, node) : site;
        node += is_token ? node->size : 1;
    }
    return sites;
}

uint32_t sites_unread_line(const SyntaxTree *tree) {
    for (const SyntaxNode *node = tree->root; tree->error_line && node_contains(tree->root, node);) {
        if (node_is(node, "ERROR") || node->start == node->end) {
            return node->line;
        }
        node += node > tree->root && is_passed_over(node) ? node->size : 1;
    }
    return 0;
}
