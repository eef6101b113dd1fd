/* A name is shared if a function uses it without having it as a parameter or local variable: a global, or a
 * member of one. The victim's shared names are gathered from the lines that it ran and from its own body. A
 * line of another test is suspect if it has one of those names, and much more so if it assigns to it. Few
 * tests run a line that pollutes, or more would be victims, so a line's weight is shared among the tests that
 * run it. */
#include "experiment/shared_state.h"

#include <math.h>

#include "source/syntax/outline.h"

#define WRITE_WEIGHT 10.0
#define BLIND_WRITE_WEIGHT                                                                                   \
    1.0                 /* for a name that the victim is not seen to use, as in os.environ["X"] = ... */
#define TEST_WEIGHT 0.3 /* for the polluter's first line, in case none of these guesses is right */

enum { MOST_FILES = 60 }; /* that are parsed, of the code and of the tests */

struct SharedState {
    const Diagnosis *diagnosis;
    GHashTable *names;   /* the victim's shared names */
    GHashTable *modules; /* the names of the files that it ran, which lead to state but are none */
    GHashTable *locals;  /* from a function's node to the set of its own names */
    GHashTable *parsed;  /* paths */
    float *line_weights; /* by element; NaN until it is known */
};

static GHashTable *name_set(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static const SyntaxTree *tree_of(SharedState *self, const char *path) {
    bool is_allowed =
        path && (g_hash_table_size(self->parsed) < MOST_FILES || g_hash_table_contains(self->parsed, path));
    if (is_allowed) {
        g_hash_table_add(self->parsed, (char *)path);
    }
    return is_allowed ? sources_tree(self->diagnosis->evidence.sources, path) : NULL;
}

/* In Python a name that is assigned to is local, unless it is declared global. Elsewhere it must be declared.
 */
static GHashTable *locals_of(SharedState *self, const SyntaxNode *function, bool is_python) {
    GHashTable *locals = g_hash_table_lookup(self->locals, function);
    if (locals) {
        return locals;
    }
    locals = name_set();
    g_autoptr(GHashTable) globals = name_set();
    NODE_EACH (node, function) {
        bool is_set = node_has(node, TAG_VARIABLE) && node_has(node, TAG_WRITE);
        g_autofree char *name = node->size == 1 && node->is_named ? node_text(node) : NULL;
        if (name && node_is(node_parent(node), "global_statement")) {
            g_hash_table_add(globals, g_steal_pointer(&name));
        } else if (name && !g_hash_table_contains(globals, name) &&
                   (node_has(node, TAG_PARAMETER) ||
                    (is_set && (is_python || node_has(node_enclosing(node, TAG_DECLARATION | TAG_BLOCK),
                                                      TAG_DECLARATION))))) {
            g_hash_table_add(locals, g_steal_pointer(&name));
        }
    }
    g_hash_table_insert(self->locals, (void *)function, locals);
    return locals;
}

/* Whether `node` is a variable or a member that outlives the call. A member of `cls` is that of a class. */
static bool is_shared(SharedState *self, const SyntaxTree *tree, const SyntaxNode *node) {
    const SyntaxNode *function = node_has(node, TAG_VARIABLE | TAG_MEMBER) && !node_has(node, TAG_CALLEE)
                                     ? node_enclosing(node, TAG_FUNCTION)
                                     : NULL;
    const SyntaxNode *base = node_has(node, TAG_MEMBER) ? node_find(node_parent(node), TAG_VARIABLE) : node;
    if (!function || !base || node_spells(base, "this") || node_spells(node, "cls")) {
        return false;
    }
    g_autofree char *name = node_text(base);
    if (base == node && g_hash_table_contains(self->modules, name)) {
        return false;
    }
    return g_str_equal(name, "cls") ||
           !g_hash_table_contains(locals_of(self, function, tree->language == SYNTAX_PYTHON), name);
}

/* Whether the node is assigned to, is part of what is, or has a method called for its effect alone. */
static bool is_changed(const SyntaxNode *node) {
    const SyntaxNode *outer = node;
    while (!node_has(outer, TAG_WRITE) && node_has(node_parent(outer), TAG_ACCESS | TAG_INDEX) &&
           (node_has(outer, TAG_MEMBER) || node_parent(outer)->start == outer->start)) {
        outer = node_parent(outer);
    }
    const SyntaxNode *call = node_parent(outer);
    bool is_receiver = node_has(call, TAG_CALL) && call->start == outer->start &&
                       (outer != node || !node_has(node, TAG_CALLEE));
    const SyntaxNode *statement = is_receiver ? node_enclosing(call, TAG_STATEMENT) : NULL;
    return node_has(outer, TAG_WRITE) ||
           (statement && statement->start == call->start && statement->end <= call->end + 1);
}

static void gather_names(SharedState *self, const SyntaxTree *tree, uint32_t line) {
    NodeRange nodes = tree ? syntax_line(tree, line) : (NodeRange){0};
    for (const SyntaxNode *node = nodes.first; node != nodes.end; node++) {
        if (is_shared(self, tree, node)) {
            g_hash_table_add(self->names, node_text(node));
        }
    }
}

/* Of `a.b.c` only `c` counts, since many things are reached through one module. */
static double weigh_line(SharedState *self, const SyntaxTree *tree, uint32_t line) {
    double weight = 0;
    NodeRange nodes = tree ? syntax_line(tree, line) : (NodeRange){0};
    for (const SyntaxNode *node = nodes.first; node != nodes.end; node++) {
        if (is_shared(self, tree, node)) {
            g_autofree char *name = node_text(node);
            const SyntaxNode *parent = node_parent(node);
            bool is_path = node_has(parent, TAG_ACCESS) && parent->end > node->end &&
                           !node_has(node_child(parent, 1), TAG_CALLEE);
            bool is_used = !is_path && g_hash_table_contains(self->names, name);
            bool is_call = node_has(parent, TAG_ACCESS | TAG_CALL) && parent->end > node->end;
            weight = fmax(weight, is_changed(node) ? (is_used ? WRITE_WEIGHT : BLIND_WRITE_WEIGHT)
                                                   : is_used && !is_call);
        }
    }
    return weight;
}

static const SyntaxNode *body_of(SharedState *self, const Test *test, const SyntaxTree **tree) {
    *tree = test->line ? tree_of(self, test->file) : NULL;
    const SyntaxNode *start = *tree ? syntax_at_line(*tree, test->line, TAG_FUNCTION) : NULL;
    /* A test's first line may be that of a decorator. */
    NodeRange nodes = *tree && !start ? syntax_line(*tree, test->line) : (NodeRange){0};
    return nodes.first != nodes.end ? node_find(nodes.first, TAG_FUNCTION) : start;
}

static uint32_t *elements_of(const Test *test, size_t *count) {
    uint32_t *elements = g_new(uint32_t, index_set_count(test->elements) + 1);
    *count = index_set_list(test->elements, elements);
    return elements;
}

SharedState *shared_state_new(const Diagnosis *diagnosis, const Test *victim) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    SharedState *self = g_new(SharedState, 1);
    *self = (SharedState){diagnosis,
                          name_set(),
                          name_set(),
                          g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_new(float, spectrum->element_count + 1)};
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        self->line_weights[i] = NAN;
    }
    size_t count;
    g_autofree uint32_t *elements = elements_of(victim, &count);
    const char *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *path = spectrum->elements[elements[i]].file;
        g_auto(GStrv) parts = path && path != last ? g_strsplit_set(path, "/.", -1) : NULL;
        for (char **part = parts; part && *part; part++) {
            g_hash_table_add(self->modules, g_strdup(*part));
        }
        last = path;
    }
    const SyntaxTree *tree;
    const SyntaxNode *body = body_of(self, victim, &tree);
    for (uint32_t line = body ? body->line : 1; body && line <= body->last_line; line++) {
        gather_names(self, tree, line);
    }
    for (size_t i = 0; i < count; i++) {
        const Element *element = &spectrum->elements[elements[i]];
        gather_names(self, tree_of(self, element->file), element->line);
    }
    return self;
}

void shared_state_free(SharedState *self) {
    g_hash_table_unref(self->names);
    g_hash_table_unref(self->modules);
    g_hash_table_unref(self->locals);
    g_hash_table_unref(self->parsed);
    g_free(self->line_weights);
    g_free(self);
}

/* Returns the weight of the test's best line. With a cause, each line that has a weight becomes a place. */
static double visit_lines(SharedState *self, const Test *test, Cause *cause) {
    const Evidence *evidence = &self->diagnosis->evidence;
    double best = 0;
    const SyntaxTree *tree;
    const SyntaxNode *body = body_of(self, test, &tree);
    for (uint32_t line = body ? body->line : 1; body && line <= body->last_line; line++) {
        double weight = weigh_line(self, tree, line);
        best = fmax(best, weight);
        if (cause && weight > 0) {
            cause_add_place(cause, test->file, line, weight);
        }
    }
    size_t count;
    g_autofree uint32_t *elements = elements_of(test, &count);
    for (size_t i = 0; i < count; i++) {
        const Element *element = &evidence->spectrum->elements[elements[i]];
        float *weight = &self->line_weights[elements[i]];
        if (isnan(*weight)) {
            Tally tally = evidence->tallies[elements[i]];
            *weight = (float)(weigh_line(self, tree_of(self, element->file), element->line) /
                              sqrt(tally.failed + tally.passed));
        }
        best = fmax(best, *weight);
        if (cause && *weight > 0) {
            cause_add_place(cause, element->file, element->line, *weight);
        }
    }
    return best;
}

double shared_state_weigh(SharedState *self, const Test *test) {
    return WRITE_WEIGHT * visit_lines(self, test, NULL);
}

void shared_state_add_places(SharedState *self, const Test *polluter, Cause *cause) {
    g_hash_table_remove_all(self->parsed);
    double best = visit_lines(self, polluter, cause);
    if (polluter->file) {
        cause_add_place(cause, polluter->file, MAX(polluter->line, 1), TEST_WEIGHT);
    }
    cause->probability = best > 0 ? 0.8 : 0.5;
}
