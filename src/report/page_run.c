/* Writes a run as the parts of JSON that the page's script reads. Tests and elements are named by their
 * indices, to keep it small. */
#include "report/page_run.h"

#include "report/values.h"
#include <string.h>

#include "rank/patches.h"
#include "report/capture.h"
#include "report/cause.h"
#include "report/diagnosis.h"
#include "report/page.h"
#include "report/page_files.h"
#include "report/page_matrix.h"
#include "report/page_rules.h"
#include "report/page_testability.h"
#include "report/text.h"

/* Thousands of tests may fail with long messages. Past the first few, a line of each is kept. */
enum {
    FULL_MESSAGES = 200,
    MESSAGE_BYTES = 2000,
    OUTPUT_BYTES = 8000,
    BRIEF_WIDTH = 100,
    MAX_PARAMETERS = 12
};

static json_t *indices_json(const uint32_t *indices, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_integer(indices[i]));
    }
    return list;
}

static json_t *brief_json(const char *text) {
    g_autofree char *clipped = text ? text_clip(text, BRIEF_WIDTH) : NULL;
    return clipped ? json_text(clipped) : NULL;
}

static json_t *call_json(PageFiles *files, const char *file, uint32_t line, const char *function) {
    return json_pack("[i i o]", (int)page_files_add(files, file), (int)line, json_text(function));
}

/* Each is [file, line, function]. An imported run knows only the calls that are elements. */
static json_t *stack_json(const Spectrum *spectrum, const Test *test, PageFiles *files) {
    json_t *stack = json_array();
    for (uint32_t i = 0; i < test->call_count; i++) {
        const StackCall *call = &test->calls[i];
        json_array_append_new(stack, call_json(files, call->file, call->line, call->function));
    }
    for (uint32_t i = 0; test->call_count == 0 && i < test->frame_count; i++) {
        const Element *element = &spectrum->elements[test->frames[i]];
        json_array_append_new(stack, call_json(files, element->file, element->line, element->function));
    }
    return stack;
}

static json_t *output_json(const char *output) {
    size_t length = output ? strlen(output) : 0;
    g_autofree char *end =
        length > OUTPUT_BYTES ? g_strconcat("\u2026", output + length - OUTPUT_BYTES, NULL) : NULL;
    return json_text(end ? end : output);
}

static json_t *failure_json(const Spectrum *spectrum, const Test *test, bool in_full, PageFiles *files) {
    json_t *failure = json_pack("{so*}", "rerun", test->rerun ? json_text(test->rerun) : NULL);
    g_autofree char *message = g_strndup(test->message, MESSAGE_BYTES);
    json_object_set_new(failure, "message", in_full && message ? json_text(message) : brief_json(message));
    if (in_full) {
        json_t *parameters = json_array();
        for (uint32_t i = 0; i < MIN(test->parameter_count, MAX_PARAMETERS); i++) {
            json_array_append_new(parameters, json_pack("[o? o?]", brief_json(test->parameters[i].name),
                                                        brief_json(test->parameters[i].value)));
        }
        json_object_set_new(failure, "parameters", parameters);
        json_object_set_new(failure, "stack", stack_json(spectrum, test, files));
        json_object_set_new(failure, "output", output_json(test->output));
    }
    return failure;
}

static bool is_example(const Diagnosis *diagnosis, uint32_t test) {
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        if (g_array_index(g_array_index(diagnosis->bugs, ProbableBug, i).tests, uint32_t, 0) == test) {
            return true;
        }
    }
    return false;
}

/* "failures" has an object for each failing test, and 0 for each passing one. */
static json_t *tests_json(const Spectrum *spectrum, const Diagnosis *diagnosis, PageFiles *files) {
    json_t *names = json_array();
    json_t *failures = json_array();
    for (uint32_t i = 0, failed = 0; i < spectrum->test_count; i++) {
        const Test *test = &spectrum->tests[i];
        json_array_append_new(names, json_text(test->name));
        json_array_append_new(
            failures,
            test->outcome == OUTCOME_FAIL
                ? failure_json(spectrum, test, failed++ < FULL_MESSAGES || is_example(diagnosis, i), files)
                : json_integer(0));
    }
    json_t *set_aside = json_array();
    for (const Test *test = spectrum->set_aside;
         test && test < spectrum->set_aside + spectrum->set_aside_count; test++) {
        json_array_append_new(set_aside, json_pack("[o s]", json_text(test->name),
                                                   test->outcome == OUTCOME_FLAKY ? "flaky" : "skipped"));
    }
    return json_pack("{so so so so}", "names", names, "failures", failures, "setAside", set_aside, "caveat",
                     json_text(spectrum->caveat));
}

static int compare_scores(const void *left, const void *right, void *scores) {
    double a = ((const double *)scores)[*(const uint32_t *)left];
    double b = ((const double *)scores)[*(const uint32_t *)right];
    return (a < b) - (a > b);
}

/* The elements, the most suspicious first. */
static GArray *order_elements(const Spectrum *spectrum, const Diagnosis *diagnosis) {
    GArray *order = g_array_sized_new(false, false, sizeof(uint32_t), spectrum->element_count);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        g_array_append_val(order, i);
    }
    if (diagnosis) {
        g_array_sort_with_data(order, compare_scores, diagnosis->scores);
    }
    return order;
}

/* Each is [file, line, failed, passed, label], where a label that repeats the one before is left off. */
static json_t *elements_json(const Evidence *evidence, const GArray *order, PageFiles *files) {
    const Spectrum *spectrum = evidence->spectrum;
    g_autofree uint32_t *numbers = g_new(uint32_t, spectrum->element_count);
    for (guint i = 0; i < order->len; i++) {
        uint32_t index = g_array_index(order, uint32_t, i);
        numbers[index] = page_files_add(files, spectrum->elements[index].file);
    }
    json_t *list = json_array();
    const char *last_label = "";
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        const Element *element = &spectrum->elements[i];
        const char *label = !element->file ? element->name : element->function ? element->function : "";
        json_array_append_new(list,
                              json_pack("[i i i i o*]", (int)numbers[i], (int)element->line,
                                        (int)evidence->tallies[i].failed, (int)evidence->tallies[i].passed,
                                        g_str_equal(label, last_label) ? NULL : json_text(label)));
        last_label = label;
    }
    return list;
}

/* A confirmed change may lie in a line that no test runs, such as one of a data file. */
static bool is_in_cause(const Diagnosis *diagnosis, uint32_t element) {
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, i);
        for (guint k = 0; bug->cause && k < bug->suspects->len; k++) {
            if (g_array_index(bug->suspects, Suspect, k).element == element) {
                return true;
            }
        }
    }
    return false;
}

/* Each is [element, rank, score], and a name where functions or files are ranked. */
static json_t *ranking_json(const Diagnosis *diagnosis) {
    const Ranking *ranking = diagnosis->ranking;
    json_t *list = json_array();
    for (const Ranked *item = ranking->items; item < ranking->items + ranking->count; item++) {
        if (diagnosis->evidence.tallies[item->element].failed || is_in_cause(diagnosis, item->element)) {
            json_array_append_new(
                list, json_pack("[i i o o*]", (int)item->element, (int)item->rank, json_number(item->score),
                                ranking->granularity == GRANULARITY_LINE ? NULL : json_text(item->name)));
        }
    }
    return list;
}

static json_t *diagnosis_json(const Diagnosis *diagnosis) {
    json_t *bugs = json_array();
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, i);
        json_t *suspects = json_array();
        for (guint k = 0; k < bug->suspects->len; k++) {
            const Suspect *suspect = &g_array_index(bug->suspects, Suspect, k);
            json_array_append_new(
                suspects, json_pack("[i o]", (int)suspect->element, json_number(suspect->probability)));
        }
        json_array_append_new(
            bugs,
            json_pack("{sb so so so ss so so so so ss}", "marksNone", bug->marks_none, "values",
                      report_values_json(diagnosis, bug), "cause", report_cause_json(bug), "history",
                      json_text(bug->history), "standing", report_bug_standing(bug), "suspects", suspects,
                      "tests", indices_json((const uint32_t *)bug->tests->data, bug->tests->len), "condition",
                      json_text(bug->condition), "caveat", json_text(bug->caveat), "confidence",
                      confidence_name(bug->confidence)));
    }
    return json_pack(
        "{ss so so so so}", "method", diagnosis->method, "patches",
        patches_stored(diagnosis->evidence.spectrum), "bugs", bugs, "ranking", ranking_json(diagnosis),
        "unexplained",
        indices_json((const uint32_t *)diagnosis->unexplained->data, diagnosis->unexplained->len));
}

static char *title_of(const Spectrum *spectrum) {
    const char *folder = spectrum->root ? spectrum->root : spectrum->folder;
    g_autofree char *path = g_canonicalize_filename(folder ? folder : ".", NULL);
    return g_path_get_basename(path);
}

void page_write_run(FILE *file, const RunPage *page) {
    const Spectrum *spectrum = page->evidence->spectrum;
    g_autofree char *title = title_of(spectrum);
    g_autofree char *fallback = NULL;
    if (page->diagnosis) {
        Capture capture;
        report_diagnosis(capture_begin(&capture, FORMAT_TEXT), page->diagnosis);
        fallback = capture_end(&capture);
    }
    page_begin(file, title, fallback ? fallback : "No test fails.");
    g_autoptr(GArray) order = order_elements(spectrum, page->diagnosis);
    PageFiles *files = page_files_new(page->evidence->sources);
    page_add(file, "elements", elements_json(page->evidence, order, files));
    page_add(file, "tests", tests_json(spectrum, page->diagnosis, files));
    page_add(file, "matrix", page_matrix(spectrum, (const uint32_t *)order->data));
    if (page->diagnosis) {
        page_add(file, "diagnosis", diagnosis_json(page->diagnosis));
    }
    if (page->findings) {
        page_add(file, "rules", page_rules(page->findings));
    }
    if (page->assessment) {
        page_add_testability(file, page->assessment, files);
    }
    page_files_finish(files, file);
    page_end(file);
}
