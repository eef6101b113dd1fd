/* A title is in the function's name for GoogleTest and Boost.Test, and in the source for Catch2 and doctest.
 */
#include "runners/native/cases/titles.h"

#include "runners/native/cases/parameters.h"
#include "runners/native/cases/pattern.h"
#include "source/syntax/outline.h"

#include <string.h>

static void add_type(GPtrArray *parameters, const char *type) {
    g_ptr_array_add(parameters, g_strdup("type"));
    g_ptr_array_add(parameters, g_strdup(type));
}

/* The first string of the macro that opens the function, which starts on its line or just above. Sets
 * `may_fail` from the rest of its arguments. */
static char *title_in_source(const Observer *observer, const Entry *entry, bool *may_fail) {
    enum { MACRO_LINES = 4 };
    SyntaxTree *tree = entry->path ? g_hash_table_lookup(observer->trees, entry->path) : NULL;
    if (!tree && entry->path && (tree = syntax_parse_file(entry->path))) {
        g_hash_table_insert(observer->trees, g_strdup(entry->path), tree);
    }
    for (uint32_t line = entry->line; tree && line > 0 && line + MACRO_LINES > entry->line; line--) {
        NodeRange nodes = syntax_line(tree, line);
        bool opens =
            nodes.first < nodes.end && pattern_matches("^\\w*(TEST|SCENARIO)\\w*\\s*\\(", nodes.first->text);
        for (const SyntaxNode *node = nodes.first;
             opens && node_contains(tree->root, node) && node->line <= entry->line + 1; node++) {
            if (node_has(node, TAG_STRING) && node->end - node->start >= 2 && *node->text == '"') {
                g_autofree char *rest = g_strndup(node->text + (node->end - node->start), 200);
                *may_fail = pattern_matches("^[^{]*(!mayfail|!shouldfail|may_fail|should_fail)", rest);
                g_autofree char *spelt = g_strndup(node->text + 1, node->end - node->start - 2);
                g_autofree char *title = pattern_replace("\\\\([\"\\\\])", spelt, "\\1");
                return g_strconcat(g_str_has_prefix(nodes.first->text, "SCENARIO") ? "Scenario: " : "", title,
                                   NULL);
            }
        }
    }
    return NULL;
}

/* "suite::name<int>::test_method()" becomes "suite/name<int>". */
static char *title_of_class(const char *signature, Framework framework) {
    g_autofree char *name =
        pattern_replace("\\(anonymous namespace\\)::|(_Test)?::\\w+\\(\\)$", signature, "");
    return pattern_replace("<.*(*SKIP)(*FAIL)|::", name, framework == FRAMEWORK_BOOST ? "/" : ".");
}

bool case_take_title(const Observer *observer, Case *self, const Entry *entry) {
    self->framework = symbol_framework(entry->symbol);
    g_autofree char *signature = demangled_name(entry->symbol);
    g_autofree char *type = pattern_find("<(.*\\S) ?>(::\\w+)?\\(\\)$", signature);
    bool may_fail = false,
         is_in_source = self->framework == FRAMEWORK_CATCH2 || self->framework == FRAMEWORK_DOCTEST;
    g_autofree char *title = is_in_source ? title_in_source(observer, entry, &may_fail)
                                          : title_of_class(signature, self->framework);
    g_free(self->name);
    if (!title) {
        g_autofree char *file = g_path_get_basename(entry->path ? entry->path : "");
        self->name = g_strdup_printf("%s:%u", file, entry->line);
    } else if (type && is_in_source) {
        self->name = g_strdup_printf(self->framework == FRAMEWORK_CATCH2 ? "%s - %s" : "%s<%s>", title, type);
    } else {
        self->name = g_strdup(title);
    }
    self->title = g_strdup(self->name);
    /* Its filter needs the very title, which a class's name does not tell. */
    self->framework = !title || self->framework == FRAMEWORK_GOOGLETEST ? FRAMEWORK_NONE : self->framework;
    if (type) {
        add_type(self->parameters, type);
    }
    return may_fail;
}

void cases_add_unrun(const Observer *observer, const Start *start, GPtrArray *cases) {
    const TracedProcess *process = start_process(start);
    const Case *first = cases->pdata[0];
    if (first->framework != FRAMEWORK_BOOST || start->command.arguments->len > 1) {
        return;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cases->len; i++) {
        g_hash_table_add(seen, ((Case *)cases->pdata[i])->name);
    }
    g_autoptr(GPtrArray) functions = counters_functions(observer->counters, process);
    for (unsigned i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        if (symbol_framework(function->graph->name) == FRAMEWORK_BOOST) {
            g_autoptr(Case) part = case_new("");
            case_take_title(observer, part, &(Entry){function->graph->name});
            part->verdict = VERDICT_SKIPPED;
            if (!g_hash_table_contains(seen, part->name)) {
                g_hash_table_add(seen, part->name);
                g_ptr_array_add(cases, g_steal_pointer(&part));
            }
        }
    }
}

/* Cuts a comment such as "  # GetParam() = 3" off the line, and returns its value or NULL. */
static const char *cut_comment(char *line, const char *opening) {
    char *comment = strstr(line, opening);
    if (!comment) {
        return NULL;
    }
    *comment = '\0';
    return comment + strlen(opening);
}

/* Each suite has its cases indented below it. */
GHashTable *googletest_parse_listing(const char *text) {
    GHashTable *cases =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    const char *suite = NULL, *type = NULL;
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "  ")) {
            type = cut_comment(*line, "  # TypeParam = ");
            suite = g_str_has_suffix(*line, ".") ? *line : NULL;
        } else if (suite) {
            const char *value = cut_comment(*line, "  # GetParam() = ");
            GPtrArray *parameters = g_ptr_array_new_with_free_func(g_free);
            if (type) {
                add_type(parameters, type);
            }
            if (value) {
                parameters_from_value(parameters, "param", value);
            }
            g_hash_table_insert(cases, g_strconcat(suite, *line + 2, NULL), parameters);
        }
    }
    return cases;
}

/* What a filter cannot escape becomes its wildcard. */
char *case_selector(const Case *self) {
    g_autofree char *filter = NULL;
    switch (self->framework) {
    case FRAMEWORK_GOOGLETEST:
        filter = pattern_replace("[-:*]", self->title, "?");
        return g_strconcat("--gtest_filter=", filter, NULL);
    case FRAMEWORK_CATCH2:
        filter = pattern_replace("[\\\\,[\\]\"]|^[~-]|\\*$", self->title, "\\\\\\0");
        return self->parameters->len ? pattern_replace(" - .*", filter, " - *") : g_steal_pointer(&filter);
    case FRAMEWORK_DOCTEST:
        filter = pattern_replace(self->parameters->len ? "<.*|[,\\\\]" : "[,\\\\]", self->title, "*");
        return g_strconcat("--test-case=", filter, NULL);
    case FRAMEWORK_BOOST:
        filter = pattern_replace("<.*", self->title, "*");
        return g_strconcat("--run_test=", filter, NULL);
    default:
        return NULL;
    }
}
