/* Insertions are gathered in any order, then sorted so that those at one offset nest as their nodes do.
 * The function that they call is declared at the end of the file, where it moves no line; being hoisted, it
 * works even when a cycle of imports calls into a module that has not started. */
#include "runners/node/rewrite.h"

#include "base/json.h"

typedef struct {
    uint32_t offset;
    bool opens;
    int64_t rank; /* the lower comes first, among those that open or those that close at an offset */
    char *text;
} Insertion;

typedef struct {
    const SyntaxTree *tree;
    GArray *insertions;
    char *name; /* of the function that is called */
} Rewrite;

static void clear_insertion(void *insertion) {
    g_free(((Insertion *)insertion)->text);
}

/* Jest lets the factory of a mock use names that start with __cov. Scripts share one scope, so each file has
 * a name of its own. */
static Rewrite start_rewrite(const SyntaxTree *tree, const char *path) {
    Rewrite self = {tree, g_array_new(false, false, sizeof(Insertion)),
                    g_strdup_printf("__cov_%08x", g_str_hash(path))};
    g_array_set_clear_func(self.insertions, clear_insertion);
    return self;
}

/* Puts text before and after a node; the first at `offset`. Of two calls for one node the first is outside.
 */
static void surround(Rewrite *self, const SyntaxNode *node, uint32_t offset, const char *before, uint32_t end,
                     const char *after) {
    int64_t rank = ((int64_t)(node - self->tree->root) << 32) + self->insertions->len;
    Insertion pair[] = {{offset, true, rank, g_strdup(before)}, {end, end == offset, -rank, g_strdup(after)}};
    pair[1].rank = pair[1].opens ? INT64_MAX - rank : -rank;
    g_array_append_vals(self->insertions, pair, 2);
}

/* A statement without a semicolon takes in a comment at the end of its line. */
static uint32_t end_of_code(const SyntaxNode *node) {
    const SyntaxNode *last = node;
    NODE_EACH_CHILD (child, node) {
        last = child->is_extra || child->start == child->end ? last : child;
    }
    return last == node ? node->end : end_of_code(last);
}

static void add_call(Rewrite *self, const Site *site, const char *call) {
    static const struct {
        const char *before_call, *after_call, *closing;
    } forms[] = {
        [SITE_BEFORE] = {"", ";", ""},
        [SITE_AFTER] = {";", ";", ""},
        [SITE_IN_BRACES] = {"{", ";", "}"},
        [SITE_IN_BLOCK] = {"", ";", ""},
        [SITE_MISSING_ELSE] = {" else{", ";}", ""},
        [SITE_EXPRESSION] = {"(", ",", ")"},
    };
    const SyntaxNode *node = site->node;
    uint32_t offset = site->form == SITE_IN_BLOCK ? block_opening(node) : node->start;
    bool follows_directive = offset > node->start + 1;
    g_autofree char *text = g_strconcat(follows_directive ? ";" : "", forms[site->form].before_call, call,
                                        forms[site->form].after_call, NULL);
    bool is_at_end = site->form == SITE_AFTER || site->form == SITE_MISSING_ELSE;
    surround(self, node, offset, is_at_end ? "" : text, end_of_code(node),
             is_at_end ? text : forms[site->form].closing);
}

static int compare_insertions(const void *first, const void *second) {
    const Insertion *a = first;
    const Insertion *b = second;
    if (a->offset != b->offset) {
        return a->offset < b->offset ? -1 : 1;
    }
    return a->opens != b->opens ? a->opens - b->opens : (a->rank > b->rank) - (a->rank < b->rank);
}

static GString *finish_rewrite(Rewrite *self) {
    g_array_sort(self->insertions, compare_insertions);
    GString *text = g_string_sized_new(2 * (size_t)self->tree->length);
    uint32_t done = 0;
    for (unsigned i = 0; i < self->insertions->len; i++) {
        const Insertion *insertion = &g_array_index(self->insertions, Insertion, i);
        g_string_append_len(text, self->tree->text + done, insertion->offset - done);
        /* Minified code has `return(a)?b:c` and `else(a)`. */
        bool joins = text->len && g_ascii_isalnum(text->str[text->len - 1]) && insertion->text[0] == '_';
        g_string_append(joins ? g_string_append_c(text, ' ') : text, insertion->text);
        done = insertion->offset;
    }
    g_array_unref(self->insertions);
    g_free(self->name);
    return g_string_append_len(text, self->tree->text + done, self->tree->length - done);
}

static char *quoted(const char *text) {
    g_autoptr(json_t) string = json_text(text);
    return json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

GString *text_with_counters(const SyntaxTree *tree, const GArray *sites, const char *path) {
    Rewrite self = start_rewrite(tree, path);
    for (unsigned i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        g_autofree char *call = g_strdup_printf("%s(%u%s)", self.name, i, site->is_top_level ? ",1" : "");
        add_call(&self, site, call);
    }
    g_autofree char *name = g_strdup(self.name);
    g_autofree char *file = quoted(path);
    GString *text = finish_rewrite(&self);
    g_string_append_printf(
        text,
        "\n;%s(0,2);\n// @ts-ignore\nfunction %s(s=0,k=0){(%s.c||(%s.c=typeof __faultline=="
        "\"object\"?__faultline.counter(%s,%u):Number))(s,k)}\n",
        name, name, name, name, file, sites->len);
    return text;
}

void remove_counters(char *text) {
    if (text && strstr(text, "__cov_")) {
        g_autoptr(GRegex) counter = g_regex_new("__cov_\\w{8}\\([\\d, ]*\\)[;,]", G_REGEX_RAW, 0, NULL);
        g_autofree char *plain = g_regex_replace_literal(counter, text, -1, 0, "", 0, NULL);
        g_strlcpy(text, plain, strlen(text) + 1);
    }
}

/* The start of a call that reports a place: its names, each with a function that reads its variable. */
static char *visit(const Rewrite *self, const char *event, unsigned watch, uint32_t line,
                   char *const *names) {
    GString *call = g_string_new(NULL);
    g_string_printf(call, "%s(\"%s\\t%u\\t%u\",[", self->name, event, watch, line);
    for (; names && *names; names++) {
        if (g_regex_match_simple("^(?!super\\b)[A-Za-z_$][\\w$]*(\\??\\.[\\w$]+)*$", *names, 0, 0)) {
            g_string_append_printf(call, "\"%s\",()=>%.*s,", *names, (int)strcspn(*names, "?."), *names);
        }
    }
    return g_string_free(g_string_append_c(call, ']'), false);
}

static void watch_value(Rewrite *self, const SyntaxNode *value, unsigned watch, uint32_t line) {
    g_autofree char *call = visit(self, "return", watch, line, NULL);
    g_autofree char *before = g_strconcat(call, ",\"return\",(", NULL);
    surround(self, value, value->start, before, end_of_code(value), "))");
}

/* A `try` around the body would change the scope of functions declared in it, and TypeScript allows none
 * around `super()`. */
static bool allows_try(const SyntaxNode *function, const SyntaxNode *body) {
    return !node_spells(definition_name(function), "constructor") &&
           !node_child_of_kind(body, "function_declaration");
}

static void watch_function(Rewrite *self, const SyntaxNode *function, const Watch *watch, unsigned index) {
    const SyntaxNode *body = function_body(function);
    g_autofree char *call = visit(self, "call", index, watch->first_line, watch->parameters);
    g_autofree char *whole_call = g_strconcat(call, ")", NULL);
    bool is_block = node_is(body, "statement_block");
    add_call(self, &(Site){is_block ? SITE_IN_BLOCK : SITE_EXPRESSION, body}, whole_call);
    if (!is_block) {
        watch_value(self, body, index, body->line);
        return;
    }
    if (allows_try(function, body)) {
        g_autofree char *thrown = visit(self, "throw", index, watch->last_line, NULL);
        g_autofree char *after = g_strdup_printf("}catch(__error){throw %s,\"throw\",__error)}", thrown);
        surround(self, body, block_opening(body), "try{", end_of_code(body) - 1, after);
    }
    for (const SyntaxNode *node = body; node < body + body->size;
         node += node_has(node, TAG_FUNCTION) ? node->size : 1) {
        if (node_is(node, "return_statement") && node_child(node, 0)) {
            watch_value(self, node_child(node, 0), index, node->line);
        }
    }
}

/* A line is reported at the first site that stands for it. */
static void watch_line(Rewrite *self, const GArray *sites, const WatchedLine *line, unsigned index) {
    for (unsigned i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        for (unsigned k = 0; k < site->tokens->len && site->form != SITE_MISSING_ELSE; k++) {
            if (((const SyntaxNode *)site->tokens->pdata[k])->line == line->line) {
                g_autofree char *call = visit(self, "line", index, line->line, line->names);
                g_autofree char *whole_call = g_strconcat(call, ")", NULL);
                add_call(self, site, whole_call);
                return;
            }
        }
    }
}

static const SyntaxNode *function_of(const SyntaxTree *tree, const Watch *watch) {
    NODE_EACH (node, tree->root) {
        if (node_has(node, TAG_FUNCTION) && node->line >= watch->first_line &&
            node->last_line == watch->last_line) {
            return function_body(node) ? node : NULL;
        }
    }
    return NULL;
}

GString *text_with_watches(const SyntaxTree *tree, const GArray *sites, const char *path,
                           const Watch *watches, unsigned watch_count) {
    Rewrite self = start_rewrite(tree, path);
    for (unsigned i = 0; i < watch_count; i++) {
        const SyntaxNode *function =
            g_str_equal(watches[i].path, path) ? function_of(tree, &watches[i]) : NULL;
        if (function) {
            watch_function(&self, function, &watches[i], i);
        }
        for (unsigned k = 0; g_str_equal(watches[i].path, path) && k < watches[i].line_count; k++) {
            watch_line(&self, sites, &watches[i].lines[k], i);
        }
    }
    bool is_watched = self.insertions->len > 0;
    /* A watched name may be out of scope. The comment moves the lines, but each call carries its own. */
    bool is_typed = tree->language != SYNTAX_JAVASCRIPT;
    if (is_typed && is_watched) {
        const SyntaxNode *first = node_child(tree->root, 0);
        first = node_is(first, "hash_bang_line") ? node_next(first) : first;
        surround(&self, tree->root, first->start, "// @ts-nocheck\n", first->start, "");
    }
    g_autofree char *name = g_strdup(self.name);
    g_autoptr(GString) text = finish_rewrite(&self);
    g_string_append_printf(
        text, "\n;function %s%s{__faultline.part(\"watcher\").visit(p,n?[n,()=>v]:r);return v}\n", name,
        is_typed ? "<T,>(p,r,n?,v?:T):T" : "(p,r,n,v)");
    return is_watched ? g_steal_pointer(&text) : NULL;
}
