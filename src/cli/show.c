/* faultline show: looks up one test or one line of a run, by as much of its name as tells it from the others.
 */
#include <stdlib.h>

#include "base/paths.h"
#include "cli/commands.h"
#include "report/inquiry.h"
#include "store/load.h"

enum { CHOICES_SHOWN = 8 };

static bool fail_among(const char *wanted, const GPtrArray *names, GError **error) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, CHOICES_SHOWN); i++) {
        g_string_append_printf(list, "\n  %s", (char *)names->pdata[i]);
    }
    return fail(error, "'%s' could be any of %u; give more of the name:%s", wanted, names->len, list->str);
}

static const Test *test_at(const Spectrum *spectrum, uint32_t index) {
    return index < spectrum->test_count ? &spectrum->tests[index]
                                        : &spectrum->set_aside[index - spectrum->test_count];
}

/* From the closest way to match to the loosest. */
typedef enum { MATCH_WHOLE, MATCH_END, MATCH_PART_OF_FAILING, MATCH_PART, MATCHES } Match;

static bool matches(const Test *test, const char *wanted, Match match) {
    return match == MATCH_WHOLE ? g_str_equal(test->name, wanted)
           : match == MATCH_END
               ? g_str_has_suffix(test->name, wanted)
               : strstr(test->name, wanted) && (match == MATCH_PART || test->outcome == OUTCOME_FAIL);
}

static bool show_test(const Output *out, const Evidence *evidence, const char *wanted, GError **error) {
    const Spectrum *spectrum = evidence->spectrum;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const Test *found = NULL;
    for (Match match = 0; !found && match < MATCHES; match++) {
        for (uint32_t i = 0; i < spectrum->test_count + spectrum->set_aside_count; i++) {
            if (matches(test_at(spectrum, i), wanted, match)) {
                found = test_at(spectrum, i);
                g_ptr_array_add(names, (char *)found->name);
            }
        }
    }
    if (names->len != 1) {
        return found ? fail_among(wanted, names, error)
                     : fail(error, "no test's name holds '%s'; name a test, or a line as FILE:LINE", wanted);
    }
    report_test(out, evidence, found);
    return true;
}

/* Appends the names of the elements at "FILE:LINE". Returns false where the run has no such file. */
static bool find_lines(const Spectrum *spectrum, const char *wanted, GPtrArray *names) {
    const char *colon = strrchr(wanted, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL)) {
        return false;
    }
    g_autofree char *path = g_strndup(wanted, (size_t)(colon - wanted));
    bool has_file = false;
    for (const Element *element = spectrum->elements; element < spectrum->elements + spectrum->element_count;
         element++) {
        bool is_in_file =
            element->file && (path_ends_with(element->file, path) || path_ends_with(path, element->file));
        has_file |= is_in_file;
        if (is_in_file && element->line == line) {
            g_ptr_array_add(names, (char *)element->name);
        }
    }
    return has_file;
}

static bool show(Invocation *call, GError **error) {
    g_autofree char *source_root = NULL;
    const GOptionEntry entries[] = {
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &source_root, "Read the sources below this folder", "DIR"},
        {0},
    };
    invocation_add_options(call, entries);
    g_autoptr(Spectrum) spectrum =
        invocation_parse(call, 1, 2, error) ? load_spectrum(call->operands[1], error) : NULL;
    if (!spectrum) {
        return false;
    }
    const char *wanted = call->operands[0];
    g_autoptr(Evidence) evidence = evidence_new(spectrum, source_root, call->feedback);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    uint32_t element = spectrum_find_element(spectrum, wanted);
    if (element == NO_INDEX && !find_lines(spectrum, wanted, names)) {
        return show_test(&call->output, evidence, wanted, error);
    }
    if (element == NO_INDEX && names->len != 1) {
        return names->len ? fail_among(wanted, names, error)
                          : fail(error, "%s is no line that tests can run; try the first line of a statement",
                                 wanted);
    }
    report_line(&call->output, evidence,
                element != NO_INDEX ? element : spectrum_find_element(spectrum, names->pdata[0]));
    return true;
}

const Command show_command = {
    .name = "show",
    .operands = "TEST|FILE:LINE [RUN]",
    .summary = "Show a test's whole failure, or the tests and values at a line",
    .details =
        "A part of a test's name will do. A failing test is compared with the passing test most like it.",
    .examples = "faultline show test_empty_name\n"
                "faultline show src/parser.c:120 --format json",
    .formats = FORMAT_TEXT | FORMAT_JSON,
    .run = show,
};
