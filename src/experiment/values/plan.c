/* Chooses the functions to watch by going down the ranking, and then the tests to watch them in.
 *
 * The failing tests are shared out among the probable bugs. The passing tests are those nearest to them,
 * chosen so that each watched function is seen to work in a few, and then in twice as many, while time
 * allows. */
#include "experiment/values/plan.h"

#include "experiment/values/names.h"
#include "rank/features/test_bodies.h"
#include "spectrum/neighbours.h"

enum {
    RANKS_WATCHED = 300,
    MOST_FUNCTIONS = 64,
    MOST_NAMES = 8,      /* on one line */
    MOST_COMPILED = 6,   /* files of C, each of which has to be built again; one of C++ counts as three */
    NEAREST_KNOWN = 256, /* passing tests, for each of the first failing ones */
    EXAMPLES = 4,
    LEAST_PASSING = 8, /* are watched even in a slow suite */
};

/* Watching slows a test down several times, so the watched tests may take only this much of a plain run. */
#define SHARE_OF_SUITE 0.1
#define LEAST_SECONDS 0.25

static void clear_watch(void *pointer) {
    Watch *self = pointer;
    g_free((char *)self->path);
    g_free((char *)self->function);
    g_strfreev(self->parameters);
    for (unsigned i = 0; i < self->line_count; i++) {
        g_strfreev(self->lines[i].names);
    }
    g_free(self->lines);
}

static char **first_names(GPtrArray *names) {
    g_ptr_array_set_size(names, (int)MIN(names->len, MOST_NAMES));
    return (char **)g_ptr_array_free(names, false);
}

static char **parameter_names(const SyntaxNode *function) {
    g_autoptr(GPtrArray) nodes = function_parameters(function);
    GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, true);
    for (guint i = 0; i < nodes->len; i++) {
        if (!node_spells(nodes->pdata[i], "self") && !node_spells(nodes->pdata[i], "cls")) {
            g_ptr_array_add(names, node_text(nodes->pdata[i]));
        }
    }
    return first_names(names);
}

/* A lambda without a name belongs to the function around it. */
static const SyntaxNode *function_at(const SyntaxTree *tree, uint32_t line) {
    const SyntaxNode *found = NULL;
    for (const SyntaxNode *node = tree->root; node < tree->root + tree->root->size;) {
        bool holds = node->line <= line && line <= node->last_line;
        const SyntaxNode *body = holds && node_has(node, TAG_FUNCTION) ? function_body(node) : NULL;
        if (body && (!found || (body->line <= line && definition_name(node) && !node_is(node, "lambda"))) &&
            (body->line <= line || tree->language != SYNTAX_PYTHON)) {
            found = node;
        }
        node += holds ? 1 : node->size;
    }
    return found;
}

static uint32_t find_watch(const Plan *self, const SyntaxNode *body) {
    for (uint32_t i = 0; i < self->code->len; i++) {
        if (plan_code(self, i)->body == body) {
            return i;
        }
    }
    return NO_INDEX;
}

static uint32_t add_watch(Plan *self, const char *path, WatchedCode code) {
    const SyntaxNode *whole = code.function ? code.function : code.body;
    const SyntaxNode *name = definition_name(code.function);
    Watch watch = {g_strdup(path),
                   name ? node_text(name) : g_strdup("<anonymous>"),
                   node_is(node_parent(whole), "decorated_definition") ? node_parent(whole)->line
                                                                       : whole->line,
                   whole->last_line,
                   code.is_test ? g_new0(char *, 1) : parameter_names(code.function),
                   g_new(WatchedLine, whole->last_line - whole->line + 1)};
    g_array_append_val(self->watches, watch);
    g_array_append_val(self->code, code);
    return self->watches->len - 1;
}

static void add_line(Plan *self, uint32_t index, uint32_t line) {
    Watch *watch = &g_array_index(self->watches, Watch, index);
    const WatchedCode *code = plan_code(self, index);
    for (unsigned i = 0; i < watch->line_count; i++) {
        if (watch->lines[i].line == line) {
            return;
        }
    }
    NodeRange nodes = code->is_test ? (NodeRange){0} : syntax_line(code->tree, line);
    watch->lines[watch->line_count++] = (WatchedLine){line, first_names(names_among(nodes, TAG_READ))};
}

/* Tells whether the file may be watched, and counts it against the limit on building. */
static bool afford_file(const Plan *self, const char *path, const SyntaxTree *tree, unsigned *compiled) {
    for (guint i = 0; i < self->code->len; i++) {
        if (plan_code(self, i)->tree == tree) {
            return true;
        }
    }
    /* A header costs as much as all the files that include it. */
    unsigned cost = tree->language == SYNTAX_C                                 ? 1
                    : tree->language != SYNTAX_CPP                             ? 0
                    : g_regex_match_simple("[.]h[a-z+]*$|[.]inl$", path, 0, 0) ? MOST_COMPILED - 1
                                                                               : 3;
    bool is_affordable = *compiled + cost <= MOST_COMPILED;
    *compiled += is_affordable ? cost : 0;
    return is_affordable;
}

/* Returns the best element of each function, as uint32_t. */
static GArray *watch_suspects(Plan *self, const Diagnosis *diagnosis, unsigned *compiled) {
    const Evidence *evidence = &diagnosis->evidence;
    g_autoptr(Ranking) ranking =
        ranking_new(evidence->spectrum, evidence->tallies, diagnosis->scores, GRANULARITY_LINE, NULL);
    GArray *best = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) trees = g_hash_table_new(g_str_hash, g_str_equal); /* of the watched files */
    for (uint32_t i = 0; ranking && i < ranking->count; i++) {
        uint32_t index = ranking->items[i].element;
        const Element *element = &evidence->spectrum->elements[index];
        if (!element->file || !evidence->tallies[index].failed) {
            continue;
        }
        bool may_add = i < RANKS_WATCHED && self->watches->len < MOST_FUNCTIONS;
        const SyntaxTree *tree = may_add ? sources_tree(evidence->sources, element->file)
                                         : g_hash_table_lookup(trees, element->file);
        const SyntaxNode *function = tree ? function_at(tree, element->line) : NULL;
        uint32_t watch = function ? find_watch(self, function_body(function)) : NO_INDEX;
        if (function && watch == NO_INDEX && may_add && afford_file(self, element->file, tree, compiled)) {
            watch = add_watch(self, element->file, (WatchedCode){tree, function, function_body(function)});
            g_array_append_val(best, index);
            g_hash_table_insert(trees, (char *)element->file, (SyntaxTree *)tree);
        }
        if (watch != NO_INDEX) {
            add_line(self, watch, element->line);
        }
    }
    return best;
}

static uint32_t watch_test(Plan *self, const Evidence *evidence, const Test *test, unsigned *compiled) {
    g_autofree char *path = NULL;
    const SyntaxNode *body = test_body(test, evidence->sources, &path);
    uint32_t watch = body ? find_watch(self, body) : NO_INDEX;
    const SyntaxTree *tree = body ? sources_tree(evidence->sources, path) : NULL;
    if (!body || watch != NO_INDEX || !afford_file(self, path, tree, compiled)) {
        return watch;
    }
    const SyntaxNode *function = node_has(node_parent(body), TAG_FUNCTION) ? node_parent(body) : NULL;
    watch = add_watch(self, path, (WatchedCode){tree, function, body, .is_test = true});
    for (const SyntaxNode *node = body + 1; node < body + body->size;) {
        if (node_has(node, TAG_STATEMENT) && !node_has(node, TAG_COMMENT | TAG_DOCSTRING)) {
            add_line(self, watch, node->line);
        }
        node += node_has(node, TAG_FUNCTION) ? node->size : 1;
    }
    return watch;
}

static unsigned choose_failing(Plan *self, const Diagnosis *diagnosis, double *seconds) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    g_array_set_size(self->groups, diagnosis->bugs->len);
    unsigned count = 0;
    for (guint turn = 0; turn < spectrum->failed_count && count < MOST_FAILING; turn++) {
        for (guint b = 0; b < diagnosis->bugs->len && count < MOST_FAILING; b++) {
            const GArray *tests = g_array_index(diagnosis->bugs, ProbableBug, b).tests;
            const Test *test =
                turn < tests->len ? &spectrum->tests[g_array_index(tests, uint32_t, turn)] : NULL;
            /* Slow failures must leave half of the time to the passing tests. */
            if (test && !test->passes_alone &&
                test->seconds < (turn ? *seconds / 2 : RUN_DEFAULT_TIMEOUT / 10)) {
                *seconds -= MIN(test->seconds, *seconds / 8);
                g_array_index(self->groups, TestMask, b) |= MASK_OF(count);
                self->tests[count++] = (uint32_t)(test - spectrum->tests);
            }
        }
    }
    if (self->groups->len > 1) {
        g_array_append_vals(self->groups, &(TestMask){MASK_OF(count) - 1}, 1);
    }
    return count;
}

/* The passing tests, those most like the failing ones first. Some are listed twice. */
static GArray *passing_by_nearness(const Plan *self, const Spectrum *spectrum, unsigned failing) {
    GArray *passing = spectrum_tests_with(spectrum, OUTCOME_PASS);
    size_t examples = MIN(failing, EXAMPLES), known = MIN(passing->len, NEAREST_KNOWN);
    g_autofree uint32_t *nearest =
        known ? neighbours_find(spectrum, self->tests, examples, passing, known) : NULL;
    g_autofree uint32_t *in_turn = g_new(uint32_t, examples * known);
    for (size_t i = 0; i < examples * known; i++) {
        in_turn[i] = nearest[i % examples * known + i / examples];
    }
    return g_array_prepend_vals(passing, in_turn, (guint)(examples * known));
}

static void choose_passing(Plan *self, const Spectrum *spectrum, const GArray *best, unsigned failing,
                           double seconds) {
    g_autoptr(GArray) candidates = passing_by_nearness(self, spectrum, failing);
    g_autofree bool *taken = g_new0(bool, spectrum->test_count);
    g_autofree guint *searched = g_new0(guint, best->len);
    unsigned end = FIRST_PASSING;
    for (unsigned round = 0; round < MASK_BITS; round++) {
        for (guint f = 0; f < best->len && end < MASK_BITS; f++) {
            /* The likeliest functions get the most tests. */
            unsigned wanted = round * 8 / (8 + f) + 1, seen = 0;
            uint32_t element = g_array_index(best, uint32_t, f);
            for (unsigned bit = FIRST_PASSING; bit < end; bit++) {
                seen += index_set_contains(spectrum->tests[self->tests[bit]].elements, element);
            }
            /* The function matters, even if no passing test runs its best line: so any near test may serve.
             */
            bool is_any = f == 0 && round % 2;
            for (guint i = is_any ? 0 : searched[f]; (seen < wanted || is_any) && i < candidates->len; i++) {
                uint32_t test = g_array_index(candidates, uint32_t, i);
                double limit = end < FIRST_PASSING + LEAST_PASSING ? MAX(seconds, LEAST_SECONDS) : seconds;
                searched[f] += !is_any;
                if (!taken[test] && spectrum->tests[test].seconds <= limit &&
                    (is_any || index_set_contains(spectrum->tests[test].elements, element))) {
                    taken[test] = true;
                    seconds -= spectrum->tests[test].seconds;
                    self->tests[end++] = test;
                    break;
                }
            }
        }
    }
}

Plan *plan_new(const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    g_autoptr(Plan) self = g_new(Plan, 1);
    *self = (Plan){g_array_new(false, false, sizeof(Watch)), g_array_new(false, false, sizeof(WatchedCode)),
                   .groups = g_array_new(false, true, sizeof(TestMask))};
    g_array_set_clear_func(self->watches, clear_watch);
    memset(self->tests, 0xff, sizeof self->tests);
    double seconds = 0;
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        seconds += SHARE_OF_SUITE * spectrum->tests[i].seconds;
    }
    seconds += LEAST_SECONDS;
    unsigned failing = choose_failing(self, diagnosis, &seconds), compiled = 0;
    g_autoptr(GArray) best = failing ? watch_suspects(self, diagnosis, &compiled) : NULL;
    if (!best || best->len == 0) {
        return NULL;
    }
    for (unsigned i = 0; i < failing; i++) {
        self->test_watches[i] =
            watch_test(self, &diagnosis->evidence, &spectrum->tests[self->tests[i]], &compiled);
    }
    choose_passing(self, spectrum, best, failing, seconds);
    return g_steal_pointer(&self);
}

void plan_free(Plan *self) {
    g_array_unref(self->watches);
    g_array_unref(self->code);
    g_array_unref(self->groups);
    g_free(self);
}
