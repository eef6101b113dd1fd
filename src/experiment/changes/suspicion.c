/* A hunk with lines that the test ran has the ranker's word for them. Any other is judged by where it lies
 * and by whether the failure names it. The constants only order the reruns: a poor guess costs time, and the
 * reruns still decide. */
#include "experiment/changes/suspicion.h"

#include <math.h>
#include <string.h>

#include "experiment/changes/groups.h"
#include "source/roles.h"
#include "source/syntax/outline.h"

#define NAMED 0.3        /* the failure or the likeliest code names it */
#define POSSIBLE 0.01    /* data, a build file, a header or a helper of the tests */
#define UNLIKELY 1e-4    /* code that the test did not run */
#define NEGLIGIBLE 1e-6  /* prose, comments and layout */
#define BESIDE_SHARE 0.2 /* of the best line in the same function or file */

enum { FILES_SEARCHED = 6, REACH_LINES = 3 };

static double file_weight(const Suspicion *self, const char *path) {
    const double *weight = g_hash_table_lookup(self->files, path);
    return weight ? *weight : 0;
}

/* The ranker's probabilities are flattened, since it did not know that a change is at fault. */
static double element_weight(const Suspicion *self, uint32_t element) {
    return UNLIKELY + sqrt(CLAMP(self->diagnosis->scores[element], 0, 1));
}

static int compare_files(const void *a, const void *b, void *self) {
    double left = file_weight(self, *(char *const *)a), right = file_weight(self, *(char *const *)b);
    return (left < right) - (left > right);
}

Suspicion *suspicion_new(const Diagnosis *diagnosis, const Test *test) {
    Suspicion *self = g_new(Suspicion, 1);
    *self = (Suspicion){diagnosis, test, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                        g_ptr_array_new()};
    g_autofree uint32_t *elements = g_new(uint32_t, index_set_count(test->elements) + 1);
    for (size_t i = 0, count = index_set_list(test->elements, elements); i < count; i++) {
        char *path = (char *)diagnosis->evidence.spectrum->elements[elements[i]].file;
        double weight = element_weight(self, elements[i]);
        if (path && weight > file_weight(self, path) &&
            g_hash_table_insert(self->files, path, g_memdup2(&weight, sizeof weight))) {
            g_ptr_array_add(self->paths, path);
        }
    }
    g_ptr_array_sort_with_data(self->paths, compare_files, self);
    return self;
}

void suspicion_free(Suspicion *self) {
    g_hash_table_unref(self->files);
    g_ptr_array_unref(self->paths);
    g_free(self);
}

double suspicion_of_line(const Suspicion *self, const char *path, uint32_t line) {
    g_autofree char *name = g_strdup_printf("%s:%u", path, line);
    uint32_t element = spectrum_find_element(self->diagnosis->evidence.spectrum, name);
    return element != NO_INDEX && index_set_contains(self->test->elements, element)
               ? element_weight(self, element)
               : 0;
}

/* The root of the sum of squares, which undoes the flattening. */
static double weigh_lines(const Suspicion *self, const char *path, uint32_t first, uint32_t last) {
    double sum = 0;
    for (uint32_t line = first; line <= last; line++) {
        sum += pow(suspicion_of_line(self, path, line), 2);
    }
    return sqrt(sum);
}

static bool failure_names(const Suspicion *self, const char *word) {
    const Test *test = self->test;
    return (test->message && strstr(test->message, word)) || (test->output && strstr(test->output, word));
}

static bool code_names(const Suspicion *self, const char *word) {
    for (guint i = 0; i <= MIN(self->paths->len, FILES_SEARCHED); i++) {
        const char *path = i ? self->paths->pdata[i - 1] : self->test->file;
        const SourceText *text = sources_file(self->diagnosis->evidence.sources, path);
        for (uint32_t line = 0; text && line < text->line_count; line++) {
            if (strstr(text->lines[line], word) && (i == 0 || suspicion_of_line(self, path, line + 1) > 0)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_prose(const char *path) {
    static const char *const patterns[] = {"*.md",      "*.rst", "*.adoc",   "doc/*",
                                           "docs/*",    ".git*", "*CHANGE*", "*README*",
                                           "*LICENSE*", "NEWS*", "AUTHORS*", "*PKG-INFO"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], path)) {
            return true;
        }
    }
    return false;
}

double suspicion_of_file(const Suspicion *self, const char *path) {
    if (file_weight(self, path) > 0) {
        return MAX(POSSIBLE, BESIDE_SHARE * file_weight(self, path));
    }
    g_autofree char *name = g_path_get_basename(path);
    if (syntax_language_of(path) == SYNTAX_UNKNOWN) {
        return failure_names(self, name) || code_names(self, name) ? NAMED
               : is_prose(path)                                    ? NEGLIGIBLE
                                                                   : POSSIBLE;
    }
    bool is_other_test = scope_role(name, NULL, NULL) == ROLE_TEST && !strstr(name, "conftest") &&
                         g_strcmp0(path, self->test->file) != 0;
    return is_other_test || is_prose(path) ? UNLIKELY : POSSIBLE;
}

/* The innermost node with any of the tags that holds the whole hunk. */
static const SyntaxNode *enclosing(const SyntaxTree *tree, const Hunk *hunk, SyntaxTags tags) {
    const Lines *after = hunk->file->after;
    Span span = hunk->edit.after;
    const SyntaxNode *found = NULL;
    bool is_current = tree && tree->length == after->starts[after->count];
    for (const SyntaxNode *node = is_current ? tree->root : NULL;
         node && node < tree->root + tree->root->size;) {
        bool holds = span.count ? node->line <= span.first + 1 && node->last_line >= span_end(span)
                                : node->line <= span.first && node->last_line > span.first;
        found = holds && node_has(node, tags) ? node : found;
        node += holds ? 1 : node->size;
    }
    return found;
}

static bool is_inside_comment(const SyntaxTree *tree, const Hunk *hunk) {
    const SyntaxNode *comment = enclosing(tree, hunk, TAG_COMMENT | TAG_DOCSTRING);
    return comment && comment->line <= hunk->edit.after.first &&
           comment->last_line > span_end(hunk->edit.after);
}

/* Tells whether the failure names something that the hunk removed or brought in. */
static bool failure_names_hunk(const Suspicion *self, const Hunk *hunk) {
    g_autoptr(GHashTable) old = names_in(hunk->file->path, hunk->file->before, hunk->edit.before);
    g_autoptr(GHashTable) new = names_in(hunk->file->path, hunk->file->after, hunk->edit.after);
    g_autofree char *message = g_strdup(self->test->message ? self->test->message : "");
    g_auto(GStrv) words =
        g_strsplit(g_strcanon(message, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_", ' '), " ", -1);
    for (char **word = words; *word; word++) {
        if (g_hash_table_contains(old, *word) != g_hash_table_contains(new, *word)) {
            return true;
        }
    }
    return false;
}

double suspicion_of_hunk(const Suspicion *self, const Hunk *hunk) {
    const char *path = hunk->file->path;
    if (hunk->is_layout) {
        return NEGLIGIBLE;
    }
    double in_file = suspicion_of_file(self, path);
    if (file_weight(self, path) == 0 || hunk->kind > HUNK_WHOLE) {
        /* The words of a build script, such as "tests", are in any message. */
        bool may_be_named =
            in_file == POSSIBLE && hunk->kind == HUNK_LINES && syntax_language_of(path) != SYNTAX_UNKNOWN;
        return may_be_named && failure_names_hunk(self, hunk) ? NAMED : in_file;
    }
    const SyntaxTree *tree = sources_tree(self->diagnosis->evidence.sources, path);
    if (is_inside_comment(tree, hunk)) {
        return NEGLIGIBLE;
    }
    Span span = hunk->edit.after;
    double own = weigh_lines(self, path, span.first + 1, span_end(span));
    const SyntaxNode *function = enclosing(tree, hunk, TAG_FUNCTION);
    double around = function ? weigh_lines(self, path, function->line, function->last_line) : 0;
    double near =
        weigh_lines(self, path, span.first + 1 - MIN(span.first, REACH_LINES), span_end(span) + REACH_LINES);
    double beside = !function ? in_file
                    : around == 0
                        ? UNLIKELY
                        : MAX(BESIDE_SHARE * BESIDE_SHARE * around, (span.count ? BESIDE_SHARE : 1) * near);
    double weight = own > 0 ? own + BESIDE_SHARE * beside : beside;
    return weight > UNLIKELY && failure_names_hunk(self, hunk) ? weight + BESIDE_SHARE * NAMED : weight;
}

bool suspicion_is_run(const Suspicion *self, const Hunk *hunk) {
    Span span = hunk->edit.after;
    uint32_t margin = span.count == 0;
    return hunk->kind == HUNK_LINES && !hunk->is_layout && file_weight(self, hunk->file->path) > 0 &&
           weigh_lines(self, hunk->file->path, span.first + 1 - margin, span_end(span) + margin) > 0;
}

bool suspicion_is_founded(const Hunk *hunk) {
    return hunk->item.weight > POSSIBLE;
}

static bool have_one_stem(const char *path, const char *other) {
    const char *dot = strrchr(other, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - other) : strlen(other);
    return strncmp(path, other, length) == 0 && (path[length] == '.' || !path[length]);
}

bool suspicion_is_own(const Suspicion *self, const Hunk *hunk) {
    const Test *test = self->test;
    const char *path = hunk->file->path;
    if (test->input && have_one_stem(path, test->input)) {
        return true;
    }
    bool is_test_code =
        scope_role(path, NULL, NULL) == ROLE_TEST && syntax_language_of(path) != SYNTAX_UNKNOWN;
    if (!test->file) {
        return is_test_code;
    }
    if (!g_str_equal(path, test->file) || is_test_code || file_weight(self, path) == 0) {
        return g_str_equal(path, test->file);
    }
    /* The test stands among the code that it tests. */
    const SyntaxTree *tree = sources_tree(self->diagnosis->evidence.sources, path);
    const SyntaxNode *around = enclosing(tree, hunk, TAG_FUNCTION | TAG_DOCSTRING);
    return around && around->line <= test->line + 1 && around->last_line >= test->line &&
           weigh_lines(self, path, hunk->edit.after.first + 1, span_end(hunk->edit.after)) == 0;
}
