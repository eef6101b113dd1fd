/* Finds each covered file in the project, leaves out what is not its source, and numbers the lines and
 * branches that remain. */
#include "formats/import/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/words.h"
#include "source/roles.h"
#include "source/syntax/outline.h"
#include "spectrum/sources.h"

/* One source file, however many ways it is spelled. */
typedef struct {
    GArray *functions; /* FunctionSpan, whose names are borrowed */
    GArray *uses;      /* Use */
} File;

typedef struct {
    uint32_t line, branch;
    uint32_t *target;
} Use;

static void file_free(void *pointer) {
    File *file = pointer;
    g_array_unref(file->functions);
    g_array_unref(file->uses);
    g_free(file);
}

static int compare_uses(const void *left, const void *right) {
    const Use *a = left;
    const Use *b = right;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
                              : (a->branch > b->branch) - (a->branch < b->branch);
}

static int compare_functions(const void *left, const void *right) {
    const FunctionSpan *a = left;
    const FunctionSpan *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first) : strcmp(b->name, a->name);
}

static bool is_installed(const char *path) {
    return g_regex_match_simple(
        "^/(usr/(?!src/app)|rustc/)|/(\\.cargo|\\.rustup|site-packages|node_modules)/", path, G_REGEX_RAW, 0);
}

/* The folder that paths are relative to: the root, or, where the coverage was recorded somewhere else, the
 * deepest folder that holds all of it. */
static char *find_base(const GPtrArray *coverages, const char *root) {
    g_autofree char *base = NULL;
    for (guint i = 0; i < coverages->len; i++) {
        GHashTableIter files;
        g_hash_table_iter_init(&files, ((const Coverage *)coverages->pdata[i])->files);
        for (void *spelling; g_hash_table_iter_next(&files, &spelling, NULL);) {
            g_autofree char *path = g_canonicalize_filename(spelling, root);
            g_autofree char *resolved = realpath(path, NULL);
            if (path_below(path, root) || (resolved && path_below(resolved, root))) {
                return g_strdup(root);
            }
            if (!is_installed(path)) {
                base = base ? base : g_path_get_dirname(path);
                while (base[1] && !path_below(path, base)) {
                    g_autofree char *deeper = base;
                    base = g_path_get_dirname(deeper);
                }
            }
        }
    }
    return g_strdup(base ? base : root);
}

/* NULL for a file that is left out. */
static File *find_file(GTree *files, GTree *left_out, const CoveredFile *covered, const char *root,
                       const char *base, const ImportOptions *options) {
    g_autofree char *absolute = g_canonicalize_filename(covered->path, root);
    g_autofree char *resolved = path_below(absolute, base) ? NULL : realpath(absolute, NULL);
    const char *path = path_below(resolved ? resolved : absolute, base);
    if (!path || !*path || (!g_str_equal(base, root) && is_installed(absolute)) ||
        scope_role(path, options->include, options->exclude) != ROLE_SOURCE) {
        g_tree_insert(left_out, g_strdup(path ? path : absolute), NULL);
        return NULL;
    }
    File *file = g_tree_lookup(files, path);
    if (!file) {
        file = g_new(File, 1);
        *file =
            (File){g_array_new(false, false, sizeof(FunctionSpan)), g_array_new(false, false, sizeof(Use))};
        g_tree_insert(files, g_strdup(path), file);
    }
    GHashTableIter functions;
    g_hash_table_iter_init(&functions, covered->functions);
    for (void *function; g_hash_table_iter_next(&functions, NULL, &function);) {
        g_array_append_vals(file->functions, function, 1);
    }
    return file;
}

static uint32_t *gather(GTree *files, GTree *left_out, const Coverage *coverage, const char *base,
                        const ImportOptions *options) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    uint32_t *targets = g_new(uint32_t, coverage->places->len);
    for (guint i = 0; i < coverage->places->len; i++) {
        const CoveredPlace *place = &g_array_index(coverage->places, CoveredPlace, i);
        void *file = NULL;
        if (!g_hash_table_lookup_extended(known, place->file, NULL, &file)) {
            file = find_file(files, left_out, place->file, coverage->root, base, options);
            g_hash_table_insert(known, (void *)place->file, file);
        }
        targets[i] = NO_INDEX;
        if (file) {
            Use use = {place->line, place->branch, &targets[i]};
            g_array_append_val(((File *)file)->uses, use);
        }
    }
    return targets;
}

/* Go's blocks take in the blank lines, comments and closing braces between their statements. */
static bool is_go_filler(Sources *sources, const Element *element) {
    const SyntaxTree *tree = syntax_language_of(element->file) == SYNTAX_GO && sources_line(sources, element)
                                 ? sources_tree(sources, element->file)
                                 : NULL;
    if (!tree) {
        return false;
    }
    NodeRange line = syntax_line(tree, element->line);
    for (const SyntaxNode *node = line.first; node < line.end; node++) {
        if (!node->is_extra && !strstr("})],\n", node->kind)) {
            return false;
        }
    }
    return true;
}

/* The innermost function around `line`. Lines come in order; `open` holds the functions begun so far. */
static const char *function_at(const File *file, uint32_t line, guint *next, GPtrArray *open) {
    for (; *next < file->functions->len && g_array_index(file->functions, FunctionSpan, *next).first <= line;
         ++*next) {
        g_ptr_array_add(open, &g_array_index(file->functions, FunctionSpan, *next));
    }
    for (; open->len; g_ptr_array_set_size(open, (int)open->len - 1)) {
        const FunctionSpan *function = open->pdata[open->len - 1];
        if (!function->last || line <= function->last) {
            return function->name;
        }
    }
    return NULL;
}

/* `uses` are those of one line. A lone way out of it is no decision. */
static void add_line(Spectrum *spectrum, Element element, const Use *uses, size_t count) {
    uint32_t index = spectrum_add_element(spectrum, element);
    size_t i = 0;
    for (; i < count && !uses[i].branch; i++) {
        *uses[i].target = index;
    }
    if (i == count || uses[i].branch == uses[count - 1].branch) {
        return;
    }
    for (uint32_t ordinal = 0; i < count; i++) {
        if (uses[i].branch != uses[i - 1].branch) {
            spectrum_add_branch(spectrum, (Branch){index, ordinal++});
        }
        *uses[i].target = spectrum->branch_count - 1;
    }
}

static void add_file(Spectrum *spectrum, Sources *sources, const char *path, const File *file) {
    g_array_sort(file->uses, compare_uses);
    g_array_sort(file->functions, compare_functions);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    const Use *uses = (const Use *)file->uses->data;
    guint next_function = 0;
    for (size_t start = 0, end = 0; start < file->uses->len; start = end) {
        while (end < file->uses->len && uses[end].line == uses[start].line) {
            end++;
        }
        Element element = {NULL, path, function_at(file, uses[start].line, &next_function, open),
                           uses[start].line};
        if (!uses[start].branch && !is_go_filler(sources, &element)) {
            add_line(spectrum, element, uses + start, end - start);
        }
    }
}

static int compare_paths(const void *left, const void *right, void *data G_GNUC_UNUSED) {
    return strcmp(left, right);
}

GPtrArray *program_build(Spectrum *spectrum, const GPtrArray *coverages, const ImportOptions *options) {
    g_autofree char *base = find_base(coverages, spectrum->root);
    g_autoptr(GTree) files = g_tree_new_full(compare_paths, NULL, g_free, file_free);
    g_autoptr(GTree) left_out = g_tree_new_full(compare_paths, NULL, g_free, NULL);
    GPtrArray *targets = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < coverages->len; i++) {
        g_ptr_array_add(targets, gather(files, left_out, coverages->pdata[i], base, options));
    }
    size_t count = (size_t)g_tree_nnodes(left_out);
    if (count) {
        feedback_remark(options->feedback,
                        "Leaving out %zu file%s of tests, third-party or excluded code, such as %s", count,
                        plural(count), (const char *)g_tree_node_key(g_tree_node_first(left_out)));
    }
    g_autoptr(Sources) sources = sources_new(spectrum->root);
    for (GTreeNode *node = g_tree_node_first(files); node; node = g_tree_node_next(node)) {
        add_file(spectrum, sources, g_tree_node_key(node), g_tree_node_value(node));
    }
    return targets;
}
