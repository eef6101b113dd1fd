/* A report has a heading, and under it a list of places up to an empty line. The places in ranked code count.
 * The shares are set by judgement: too few real bugs with such reports were at hand to learn them. */
#include "rank/testimony.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

enum { FAILURES_READ = 64, MOST_PLACES = 4 };

typedef struct {
    const char *problem; /* must also stand in the report */
    const char *heading;
    double share; /* the chance that the bug is at one of the places */
    double decay; /* of each place's weight: on a stack the first is likeliest, unless it only wraps malloc */
} Report;

static const Report reports[] = {
    {"Explanation:", "always and only run by failing", 0.95, 1},
    {"heap-use-after-free", "freed by thread", 0.45, 0.5},
    {"double-free", "freed by thread", 0.4, 0.5},
    {"heap-buffer-overflow", "allocated by thread", 0.35, 0.4},
    {"alloc-dealloc-mismatch", "allocated by thread", 0.35, 0.4},
    {"LeakSanitizer", "allocated from:", 0.3, 0.7},
    {"use-of-uninitialized-value", "was created by", 0.4, 0.4},
    {"Invalid ", "free'd\n", 0.4, 0.5},
    {"Invalid ", "alloc'd\n", 0.3, 0.4},
};

/* The element that the test runs at "path:line", which may be spelt from another folder; or NO_INDEX. */
static uint32_t element_at(const Spectrum *spectrum, const Test *test, const char *path, uint32_t line) {
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        const Element *element = &spectrum->elements[i];
        if (element->line == line && element->file && index_set_contains(test->elements, i) &&
            (path_ends_with(path, element->file) || path_ends_with(element->file, path))) {
            return i;
        }
    }
    return NO_INDEX;
}

/* Adds the report's share to `named`, and returns it; 0 where the text has no such report. */
static double read_report(const Spectrum *spectrum, const Test *test, const char *text, const Report *report,
                          double *named) {
    const char *start = text && strstr(text, report->problem) ? strstr(text, report->heading) : NULL;
    if (!start) {
        return 0;
    }
    start += strlen(report->heading);
    g_autofree char *rest = g_utf8_make_valid(start, -1);
    g_autoptr(GRegex) place =
        g_regex_new("([^\\s(]+):(\\d+)|\\n\\s*\\n|==\\d+==  ?(?:[A-Z]|\\n)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    uint32_t elements[MOST_PLACES];
    double weights[MOST_PLACES], weight = 1, total = 0;
    unsigned count = 0;
    for (g_regex_match(place, rest, 0, &match);
         count < MOST_PLACES && g_match_info_get_match_count(match) == 3; g_match_info_next(match, NULL)) {
        g_autofree char *path = g_match_info_fetch(match, 1), *line = g_match_info_fetch(match, 2);
        if ((elements[count] = element_at(spectrum, test, path, (uint32_t)strtoul(line, NULL, 10))) !=
            NO_INDEX) {
            total += weights[count++] = weight;
            weight *= report->decay;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        named[elements[i]] += report->share * weights[i] / total;
    }
    return count ? report->share : 0;
}

/* The same for a line that the watched values show to be the only origin of the test's wrong result. */
static double read_origin(const GArray *origins, const Test *test, double *named) {
    static const double share = 0.85;
    for (guint i = 0; i < origins->len; i++) {
        uint32_t element = g_array_index(origins, uint32_t, i);
        if (index_set_contains(test->elements, element)) {
            named[element] += share;
            return share;
        }
    }
    return 0;
}

static GArray *find_origins(const Evidence *evidence) {
    GArray *origins = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; evidence->observations && i < evidence->spectrum->element_count; i++) {
        float measures[LINE_MEASURES];
        bool is_watched =
            evidence->tallies[i].failed &&
            observations_measure(evidence->observations, &evidence->spectrum->elements[i], measures);
        g_array_append_vals(origins, &i, is_watched && measures[MEASURE_ONLY_ORIGIN] >= 0.5F);
    }
    return origins;
}

void testimony_weigh(const Evidence *evidence, double *scores) {
    const Spectrum *spectrum = evidence->spectrum;
    g_autoptr(GArray) origins = find_origins(evidence);
    g_autofree double *named = g_new0(double, spectrum->element_count);
    double taken = 0, total = 0;
    unsigned read = 0;
    for (const Test *test = spectrum->tests;
         test < spectrum->tests + spectrum->test_count && read < FAILURES_READ; test++) {
        double share = 0;
        for (size_t i = 0; test->outcome == OUTCOME_FAIL && !share && i < G_N_ELEMENTS(reports); i++) {
            share = read_report(spectrum, test, test->output, &reports[i], named);
            share = share ? share : read_report(spectrum, test, test->message, &reports[i], named);
        }
        taken += share || test->outcome != OUTCOME_FAIL ? share : read_origin(origins, test, named);
        read += test->outcome == OUTCOME_FAIL;
    }
    for (uint32_t i = 0; taken && i < spectrum->element_count; i++) {
        total += scores[i];
    }
    for (uint32_t i = 0; taken && i < spectrum->element_count; i++) {
        scores[i] = scores[i] * (1 - taken / read) + total * named[i] / read;
    }
}
