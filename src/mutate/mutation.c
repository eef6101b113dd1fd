/* Shows each node of a line to each family of mutations, and writes a mutation out as a text or a diff. */
#include "mutate/mutation.h"

#include <string.h>

#include "mutate/site.h"

/* A longer line is a table or generated code, and would give mutations by the thousand. */
enum { MOST_NODES = 200, CONTEXT_LINES = 3 };

static void (*const families[])(Site *, const SyntaxNode *) = {
    mutate_operators,  mutate_conditions, mutate_literals,     mutate_names,   mutate_calls,
    mutate_statements, mutate_guards,     mutate_by_borrowing, mutate_siblings};

const char *mutation_kind_name(MutationKind kind) {
    static const char *const names[MUTATION_KINDS] = {"operator",  "condition", "literal",  "variable",
                                                      "lookalike", "call",      "argument", "dropped",
                                                      "statement", "guard"};
    return names[kind];
}

uint32_t mutation_key(const Mutation *self) {
    return (g_str_hash(self->text) * 65599 + self->start) * 65599 + self->end;
}

static void clear_mutation(void *mutation) {
    g_free(((Mutation *)mutation)->text);
}

static int compare_weights(const void *left, const void *right) {
    const Mutation *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void keep_distinct(GArray *mutations) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < mutations->len;) {
        const Mutation *one = &g_array_index(mutations, Mutation, i);
        if (g_hash_table_add(seen, g_strdup_printf("%u %u %s", one->start, one->end, one->text))) {
            i++;
        } else {
            g_array_remove_index(mutations, i);
        }
    }
}

static const SyntaxNode *named_function_around(const SyntaxNode *node) {
    const SyntaxNode *function = node_enclosing(node, TAG_FUNCTION);
    while (function && !definition_name(function) && node_enclosing(function, TAG_FUNCTION)) {
        function = node_enclosing(function, TAG_FUNCTION);
    }
    return function;
}

/* Nothing in these runs, or a change to them could not be a fix. */
static bool is_left_alone(const SyntaxNode *node) {
    return node->is_extra || node_has(node, TAG_IMPORT | TAG_DOCSTRING) || node_is(node, "ERROR") ||
           g_str_equal(node->field, "type") || g_str_equal(node->field, "return_type");
}

GArray *mutations_of_line(const SyntaxTree *tree, uint32_t line, const MutationHints *hints) {
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Site site = {tree,
                 dialect_of(tree->language),
                 hints ? *hints : (MutationHints){0},
                 line,
                 syntax_line(tree, line),
                 .found = g_array_new(false, false, sizeof(Mutation)),
                 .strings = strings};
    GPtrArray **lists[] = {&site.hints.conditions, &site.hints.texts,    &site.hints.numbers,
                           &site.hints.exceptions, &site.hints.messages, &site.hints.names};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        *lists[i] = *lists[i] ? *lists[i] : none;
    }
    g_array_set_clear_func(site.found, clear_mutation);
    site.nodes.end = site.nodes.first + MIN(site.nodes.end - site.nodes.first, MOST_NODES);
    for (const SyntaxNode *node = site.nodes.first; node < site.nodes.end;
         node += is_left_alone(node) ? node->size : 1) {
        site.function = named_function_around(node);
        for (size_t i = 0; !is_left_alone(node) && node->end > node->start && i < G_N_ELEMENTS(families);
             i++) {
            families[i](&site, node);
        }
    }
    g_array_sort(site.found, compare_weights);
    keep_distinct(site.found);
    return site.found;
}

static size_t line_start(const char *text, size_t at) {
    const char *before = memrchr(text, '\n', at);
    return before ? (size_t)(before + 1 - text) : 0;
}

/* Just past the line feed. */
static size_t line_end(const char *text, size_t length, size_t at) {
    const char *feed = memchr(text + at, '\n', length - at);
    return feed ? (size_t)(feed + 1 - text) : length;
}

GString *mutation_apply(const Mutation *self, const SyntaxTree *tree) {
    GString *text = g_string_new_len(tree->text, self->start);
    g_string_append(text, self->text);
    g_string_append_len(text, tree->text + self->end, tree->length - self->end);
    size_t first = line_start(text->str, self->start);
    size_t last = line_end(text->str, text->len, self->start);
    if (!*self->text && strspn(text->str + first, " \t\r\n") >= last - first) {
        g_string_erase(text, (gssize)first, (gssize)(last - first));
    }
    return text;
}

/* Returns how many lines there are between the offsets. */
static unsigned append_lines(GString *diff, char mark, const char *text, size_t from, size_t to) {
    unsigned count = 0;
    for (size_t end; from < to; from = end, count++) {
        end = line_end(text, to, from);
        g_string_append_len(g_string_append_c(diff, mark), text + from, (gssize)(end - from));
        g_string_append(diff, text[end - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    }
    return count;
}

/* As git writes it: a tab ends a name with spaces, and a name with control characters is quoted. */
static void append_header(GString *diff, const char *mark, const char *path) {
    g_autofree char *escaped = g_strescape(path, NULL);
    if (strpbrk(path, "\t\n\r\"\\")) {
        g_string_append_printf(diff, "%.3s \"%s%s\"\n", mark, mark + 4, escaped);
    } else {
        g_string_append_printf(diff, "%s%s%s\n", mark, path, strchr(path, ' ') ? "\t" : "");
    }
}

static GString *diff_with_context(const Mutation *self, const SyntaxTree *tree, const char *path,
                                  int context) {
    g_autoptr(GString) changed = mutation_apply(self, tree);
    const char *old = tree->text;
    size_t first = 0;
    while (first < MIN(tree->length, changed->len) && old[first] == changed->str[first]) {
        first++;
    }
    first = line_start(old, first);
    size_t old_end = tree->length;
    size_t new_end = changed->len;
    while (old_end > first && new_end > first) {
        size_t old_start = line_start(old, old_end - 1);
        size_t new_start = line_start(changed->str, new_end - 1);
        if (old_end - old_start != new_end - new_start ||
            memcmp(old + old_start, changed->str + new_start, old_end - old_start) != 0) {
            break;
        }
        old_end = old_start;
        new_end = new_start;
    }
    size_t top = first;
    size_t bottom = old_end;
    for (int i = 0; i < context; i++) {
        top = top ? line_start(old, top - 1) : 0;
        bottom = line_end(old, tree->length, bottom);
    }
    g_autoptr(GString) hunk = g_string_new(NULL);
    unsigned kept = append_lines(hunk, ' ', old, top, first);
    unsigned removed = append_lines(hunk, '-', old, first, old_end);
    unsigned added = append_lines(hunk, '+', changed->str, first, new_end);
    kept += append_lines(hunk, ' ', old, old_end, bottom);
    unsigned line = 1;
    for (size_t at = 0; at < top; at++) {
        line += old[at] == '\n';
    }
    GString *diff = g_string_new(NULL);
    append_header(diff, "--- a/", path);
    append_header(diff, "+++ b/", path);
    g_string_append_printf(diff, "@@ -%u,%u +%u,%u @@\n", line, kept + removed, kept + added ? line : 0,
                           kept + added);
    return g_string_append_len(diff, hunk->str, (gssize)hunk->len);
}

/* JSON holds only UTF-8, so lines in another encoding are kept out of the context. */
GString *mutation_diff(const Mutation *self, const SyntaxTree *tree, const char *path) {
    for (int context = CONTEXT_LINES;; context--) {
        GString *diff = diff_with_context(self, tree, path, context);
        if (context == 0 || g_utf8_validate_len(diff->str, diff->len, NULL)) {
            return diff;
        }
        g_string_free(diff, true);
    }
}
