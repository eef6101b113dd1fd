/* The steps of an import in order: read the files, match coverage to results, number the lines, and add the
 * tests. */
#include "formats/import/import.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/words.h"
#include "formats/import/inputs.h"
#include "formats/import/match.h"
#include "formats/import/program.h"
#include "formats/import/stacks.h"

/* A trace, with what turns its places into elements and branches. */
typedef struct {
    Trace *trace;
    const CoveredPlace *places;
    const uint32_t *targets;
    const char *name;
    uint32_t earlier; /* the part before it of the same test, or NO_INDEX */
} Part;

typedef struct {
    uint32_t last_part; /* NO_INDEX where it has no coverage */
    uint32_t parent;
    bool has_subtests, has_failing_subtest;
} Standing;

typedef struct {
    Spectrum *spectrum;
    const Results *results;
    GArray *parts;
    Standing *standings; /* one per result */
    StackReader *stacks;
    uint64_t *line_bits, *branch_bits;
    uint32_t *counts, *listed; /* one per element */
} Builder;

static int compare_parts(const void *left, const void *right) {
    const Trace *a = ((const Part *)left)->trace;
    const Trace *b = ((const Part *)right)->trace;
    return a->input != b->input ? strcmp(a->input, b->input) : g_strcmp0(a->name, b->name);
}

/* In an order that does not depend on which thread read what. */
static GArray *list_parts(const GPtrArray *coverages, const GPtrArray *targets) {
    GArray *parts = g_array_new(false, false, sizeof(Part));
    for (guint i = 0; i < coverages->len; i++) {
        const Coverage *coverage = coverages->pdata[i];
        for (guint t = 0; t < coverage->traces->len; t++) {
            Part part = {coverage->traces->pdata[t], (const CoveredPlace *)coverage->places->data,
                         targets->pdata[i]};
            g_array_append_val(parts, part);
        }
    }
    g_array_sort(parts, compare_parts);
    return parts;
}

static Standing *link_results(const Results *results, GArray *parts, const GArray *matches) {
    Standing *standings = g_new0(Standing, results->items->len);
    for (uint32_t i = 0; i < results->items->len; i++) {
        standings[i].last_part = NO_INDEX;
        uint32_t parent = standings[i].parent = results_parent(results, i);
        if (parent != NO_INDEX) {
            standings[parent].has_subtests = true;
            standings[parent].has_failing_subtest |= results_at(results, i)->outcome == OUTCOME_FAIL;
        }
    }
    for (uint32_t i = 0; i < parts->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        if (match->result != NO_INDEX) {
            g_array_index(parts, Part, i).name = match->name;
            g_array_index(parts, Part, i).earlier = standings[match->result].last_part;
            standings[match->result].last_part = i;
        }
    }
    return standings;
}

/* Coverage is of a parent or of its subtests. The others only repeat their outcome. */
static bool is_repeat(const Builder *self, uint32_t index) {
    const Standing *standing = &self->standings[index];
    for (uint32_t above = standing->parent; above != NO_INDEX; above = self->standings[above].parent) {
        if (self->standings[above].last_part != NO_INDEX) {
            return true;
        }
    }
    return standing->has_subtests &&
           (standing->has_failing_subtest || results_at(self->results, index)->outcome != OUTCOME_FAIL);
}

static void mark_part(Builder *self, const Part *part) {
    for (guint i = 0; i < part->trace->hits->len; i++) {
        PlaceHit hit = g_array_index(part->trace->hits, PlaceHit, i);
        uint32_t target = part->targets[hit.place];
        if (target != NO_INDEX && part->places[hit.place].branch) {
            bits_set(self->branch_bits, target);
        } else if (target != NO_INDEX) {
            bits_set(self->line_bits, target);
            self->counts[target] = MAX(self->counts[target], hit.count);
        }
    }
}

static void add_test(Builder *self, uint32_t index, const char *name) {
    const TestResult *result = results_at(self->results, index);
    size_t line_words = bits_words(self->spectrum->element_count);
    size_t branch_words = bits_words(self->spectrum->branch_count);
    memset(self->line_bits, 0, line_words * sizeof(uint64_t));
    memset(self->branch_bits, 0, branch_words * sizeof(uint64_t));
    for (uint32_t i = self->standings[index].last_part; i != NO_INDEX;
         i = g_array_index(self->parts, Part, i).earlier) {
        mark_part(self, &g_array_index(self->parts, Part, i));
    }
    size_t count = bits_list(self->line_bits, line_words, self->listed);
    g_autofree uint8_t *hits = g_malloc(count);
    for (size_t i = 0; i < count; i++) {
        hits[i] = hit_class(self->counts[self->listed[i]]);
        self->counts[self->listed[i]] = 0;
    }
    bool failed = result->outcome == OUTCOME_FAIL;
    g_autoptr(GArray) frames = stack_reader_read(self->stacks, failed ? result->stack : NULL);
    g_autofree char *quoted = strstr(name, ".py::") ? g_shell_quote(name) : NULL;
    g_autofree char *rerun = quoted ? g_strconcat("pytest ", quoted, NULL) : NULL;
    Test test = {
        .name = name,
        .outcome = result->outcome,
        .elements = index_set_from_bits(self->line_bits, line_words),
        .hits = hits,
        .branches = branch_words ? index_set_from_bits(self->branch_bits, branch_words) : NULL,
        .frames = (uint32_t *)frames->data,
        .frame_count = frames->len,
        .parameter_count = result->parameter != NULL,
        .parameters = &(Parameter){"value", result->parameter},
        .message = failed ? result->message : NULL,
        .rerun = rerun,
        .seconds = result->seconds,
    };
    spectrum_add_test(self->spectrum, &test);
}

static void warn_of(Feedback *feedback, const GPtrArray *names, const char *noun, const char *trouble) {
    if (names->len) {
        g_autofree char *text = words_list_names(names, noun, trouble);
        feedback_warn(feedback, "%s", text);
    }
}

static void add_tests(Builder *self, Feedback *feedback) {
    g_autoptr(GPtrArray) passing = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) failing = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < self->results->items->len; i++) {
        const TestResult *result = results_at(self->results, i);
        uint32_t part = self->standings[i].last_part;
        if (part != NO_INDEX) {
            add_test(self, i, g_array_index(self->parts, Part, part).name);
        } else if (!is_repeat(self, i)) {
            g_autofree char *name = result_full_name(result);
            add_test(self, i, name);
            if (result->outcome == OUTCOME_PASS || result->outcome == OUTCOME_FAIL) {
                g_ptr_array_add(result->outcome == OUTCOME_FAIL ? failing : passing, g_steal_pointer(&name));
            }
        }
    }
    warn_of(feedback, failing, "failing test", "matched no coverage, and cannot be explained");
    warn_of(feedback, passing, "passing test", "matched no coverage");
}

static void build(Spectrum *spectrum, const Results *results, GArray *parts, const GArray *matches,
                  Feedback *feedback) {
    g_autofree Standing *standings = link_results(results, parts, matches);
    g_autoptr(StackReader) stacks = stack_reader_new(spectrum);
    g_autofree uint64_t *line_bits = g_new(uint64_t, bits_words(spectrum->element_count) + 1);
    g_autofree uint64_t *branch_bits = g_new(uint64_t, bits_words(spectrum->branch_count) + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, spectrum->element_count);
    g_autofree uint32_t *listed = g_new(uint32_t, spectrum->element_count);
    add_tests(&(Builder){spectrum, results, parts, standings, stacks, line_bits, branch_bits, counts, listed},
              feedback);
}

static bool check_matches(const Results *results, const GPtrArray *traces, const GArray *matches,
                          Feedback *feedback, GError **error) {
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
    for (guint i = 0; i < matches->len; i++) {
        if (g_array_index(matches, Match, i).result == NO_INDEX) {
            g_ptr_array_add(unmatched, g_array_index(matches, Match, i).name);
        }
    }
    if (unmatched->len < matches->len) {
        warn_of(feedback, unmatched, "coverage record", "matched no result, and will be left out");
        return true;
    }
    g_autofree char *example = result_full_name(results_at(results, 0));
    return fail_at(
        error, ((const Trace *)traces->pdata[0])->input, 0,
        "no coverage has the name of a test: the coverage has '%s', and the results have '%s'. Record "
        "each test apart, in a file or folder of its name",
        (const char *)unmatched->pdata[0], example);
}

Spectrum *import_spectrum(const char *const *paths, const ImportOptions *options, GError **error) {
    g_autofree char *root = realpath(options->root ? options->root : ".", NULL);
    if (!root) {
        fail_errno(error, options->root ? options->root : ".", "open");
        return NULL;
    }
    g_auto(Inputs) inputs = {0};
    if (!inputs_read(&inputs, paths, root, options, error)) {
        return NULL;
    }
    if (inputs.results->items->len == 0) {
        fail(error,
             "none of the files tells which tests failed; add the results as JUnit XML, TAP, or CSV with "
             "the columns 'test' and 'outcome'");
        return NULL;
    }
    g_autoptr(Spectrum) spectrum = spectrum_new(paths[0]);
    spectrum->root = spectrum_keep(spectrum, root);
    g_autoptr(GPtrArray) targets = program_build(spectrum, inputs.coverages, options);
    g_autoptr(GArray) parts = list_parts(inputs.coverages, targets);
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    for (guint i = 0; i < parts->len; i++) {
        g_ptr_array_add(traces, g_array_index(parts, Part, i).trace);
    }
    g_autoptr(GArray) matches = match_traces(inputs.results, traces, error);
    if (!matches || !check_matches(inputs.results, traces, matches, options->feedback, error)) {
        return NULL;
    }
    if (spectrum->element_count == 0) {
        fail_at(
            error, paths[0], 0,
            "the coverage has no lines but those of tests and third-party code; name yours with --include, "
            "or the project's root with --source");
        return NULL;
    }
    build(spectrum, inputs.results, parts, matches, options->feedback);
    return g_steal_pointer(&spectrum);
}
