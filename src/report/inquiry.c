/* Each answer is built once, as JSON, and the text is a rendering of that, so the two cannot disagree. */
#include "report/inquiry.h"

#include "base/words.h"
#include "report/json.h"
#include "report/text.h"
#include "report/values.h"
#include "spectrum/neighbours.h"

enum { ROWS_SHOWN = 10, CODE_WIDTH = 100 };

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static json_t *line_json(const Evidence *evidence, uint32_t index) {
    const Element *element = &evidence->spectrum->elements[index];
    return json_pack("{so so so}", "element", json_text(element->name), "function",
                     json_text(element->function), "source",
                     json_text(sources_line(evidence->sources, element)));
}

/* The lines that `test` runs and `other` does not. */
static json_t *difference_json(const Evidence *evidence, const Test *test, const Test *other) {
    json_t *lines = json_array();
    g_autofree uint32_t *members = g_new(uint32_t, evidence->spectrum->element_count);
    for (size_t i = 0, count = index_set_list(test->elements, members); i < count; i++) {
        if (!index_set_contains(other->elements, members[i])) {
            json_array_append_new(lines, line_json(evidence, members[i]));
        }
    }
    return lines;
}

static json_t *nearest_json(const Evidence *evidence, const Test *test) {
    const Spectrum *spectrum = evidence->spectrum;
    g_autoptr(GArray) passing = spectrum_tests_with(spectrum, OUTCOME_PASS);
    if (test->outcome != OUTCOME_FAIL || passing->len == 0) {
        return json_null();
    }
    g_autofree uint32_t *found =
        neighbours_find(spectrum, &(uint32_t){(uint32_t)(test - spectrum->tests)}, 1, passing, 1);
    const Test *nearest = &spectrum->tests[*found];
    return json_pack("{so so so so}", "test", json_text(nearest->name), "rerun", json_text(nearest->rerun),
                     "only_failing", difference_json(evidence, test, nearest), "only_passing",
                     difference_json(evidence, nearest, test));
}

static void print_field(const Output *out, const char *label, Style style, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        text_print(out, STYLE_DIM, "  %-14s", line == lines ? label : "");
        text_print(out, style, "%s", g_strchomp(*line));
        text_print(out, STYLE_PLAIN, "\n");
    }
}

/* Prints the head of a list, each item as `row` words it. */
static void print_list(const Output *out, const char *label, const json_t *list,
                       char *(*row)(const json_t *item), size_t usual) {
    size_t shown = output_limit(out, json_array_size(list), usual);
    for (size_t i = 0; i < shown; i++) {
        g_autofree char *text = row(json_array_get(list, i));
        print_field(out, i ? "" : label, STYLE_PLAIN, text);
    }
    if (shown < json_array_size(list)) {
        text_print(out, STYLE_DIM, "  %-14sand %zu more; --top %zu shows all\n", "",
                   json_array_size(list) - shown, json_array_size(list));
    }
}

static char *line_row(const json_t *line) {
    g_autofree char *code = text_clip(text_in(line, "source") ? text_in(line, "source") : "", CODE_WIDTH);
    return g_strdup_printf("%s  %s", text_in(line, "element"), code);
}

static char *call_row(const json_t *call) {
    const char *file = text_in(call, "file"), *function = text_in(call, "function");
    return g_strdup_printf("%s:%d%s%s", file ? file : "?",
                           (int)json_integer_value(json_object_get(call, "line")), function ? " in " : "",
                           function ? function : "");
}

static char *parameter_row(const json_t *parameter) {
    return g_strdup_printf("%s = %s", text_in(parameter, "name"), text_in(parameter, "value"));
}

static void print_test(const Output *out, const json_t *test) {
    const json_t *nearest = json_object_get(test, "nearest_passing");
    text_print(out, STYLE_BOLD, "%s", text_in(test, "test"));
    text_print(out, STYLE_PLAIN, ": %s\n", text_in(test, "outcome"));
    print_list(out, "Parameters", json_object_get(test, "parameters"), parameter_row, SIZE_MAX);
    print_field(out, "Input", STYLE_PLACE, text_in(test, "input"));
    print_field(out, "Message", STYLE_PLAIN, text_in(test, "message"));
    print_list(out, "Stack", json_object_get(test, "stack"), call_row, SIZE_MAX);
    print_field(out, "Output", STYLE_PLAIN, text_in(test, "output"));
    print_field(out, "Rerun", STYLE_GREEN, text_in(test, "rerun"));
    if (json_is_object(nearest)) {
        const json_t *ours = json_object_get(nearest, "only_failing"),
                     *theirs = json_object_get(nearest, "only_passing");
        text_print(out, STYLE_PLAIN, "\nThe passing test most like it is ");
        text_print(out, STYLE_BOLD, "%s", text_in(nearest, "test"));
        text_print(out, STYLE_PLAIN, "%s\n",
                   json_array_size(ours) + json_array_size(theirs) ? "" : ", which runs the same lines");
        print_list(out, "Only failing", ours, line_row, ROWS_SHOWN);
        print_list(out, "Only passing", theirs, line_row, ROWS_SHOWN);
        print_field(out, "Rerun", STYLE_GREEN, text_in(nearest, "rerun"));
    }
}

void report_test(const Output *out, const Evidence *evidence, const Test *test) {
    static const char *const outcomes[] = {"passed", "failed", "skipped", "flaky"};
    json_t *parameters = json_array();
    for (uint32_t i = 0; i < test->parameter_count; i++) {
        json_array_append_new(parameters, json_pack("{so so}", "name", json_text(test->parameters[i].name),
                                                    "value", json_text(test->parameters[i].value)));
    }
    g_autoptr(json_t) answer =
        json_pack("{so ss so so so so so so so so so}", "test", json_text(test->name), "outcome",
                  outcomes[test->outcome], "file", json_text(test->file), "line",
                  test->line ? json_integer(test->line) : json_null(), "parameters", parameters, "input",
                  json_text(test->input), "message", json_text(test->message), "stack",
                  report_stack_json(evidence->spectrum, test), "output", json_text(test->output), "rerun",
                  json_text(test->rerun), "nearest_passing", nearest_json(evidence, test));
    if (out->format == FORMAT_JSON) {
        json_print(out->file, json_incref(answer));
    } else {
        print_test(out, answer);
    }
}

static json_t *values_in(const GArray *sightings, const Test *test) {
    for (guint i = 0; i < sightings->len; i++) {
        if (g_str_equal(g_array_index(sightings, Sighting, i).test, test->name)) {
            return g_array_index(sightings, Sighting, i).values;
        }
    }
    return NULL;
}

/* The tests with that outcome that run the element, those whose values are known first. */
static json_t *runners_json(const Evidence *evidence, uint32_t index, Outcome outcome) {
    const Spectrum *spectrum = evidence->spectrum;
    g_autoptr(GArray) values = observations_at(evidence->observations, &spectrum->elements[index], false);
    g_autoptr(GArray) arguments = observations_at(evidence->observations, &spectrum->elements[index], true);
    json_t *tests = json_array();
    size_t known = 0;
    for (const Test *test = spectrum->tests; test < spectrum->tests + spectrum->test_count; test++) {
        if (test->outcome == outcome && index_set_contains(test->elements, index)) {
            json_t *seen = values_in(values, test), *given = values_in(arguments, test);
            json_array_insert_new(
                tests, seen || given ? known++ : json_array_size(tests),
                json_pack("{so sO? sO?}", "test", json_text(test->name), "values", seen, "arguments", given));
        }
    }
    return tests;
}

static char *runner_row(const json_t *runner) {
    GString *text = g_string_new(text_in(runner, "test"));
    for (const char *const *key = (const char *const[]){"arguments", "values", NULL}; *key; key++) {
        g_autofree char *values = sighting_text(&(Sighting){.values = json_object_get(runner, *key)});
        if (*values) {
            g_string_append_printf(text, "\n  %s: %s", *key, values);
        }
    }
    return g_string_free(text, false);
}

void report_line(const Output *out, const Evidence *evidence, uint32_t element) {
    g_autoptr(json_t) answer = line_json(evidence, element);
    json_object_set_new(answer, "failing", runners_json(evidence, element, OUTCOME_FAIL));
    json_object_set_new(answer, "passing", runners_json(evidence, element, OUTCOME_PASS));
    if (out->format == FORMAT_JSON) {
        json_print(out->file, json_incref(answer));
        return;
    }
    Tally tally = evidence->tallies[element];
    g_autofree char *row = line_row(answer);
    text_print(out, STYLE_BOLD, "%s\n", row);
    text_print(out, STYLE_PLAIN, "It is run by %u of %u failing test%s and %u of %u passing.\n", tally.failed,
               tally.total_failed, plural(tally.total_failed), tally.passed, tally.total_passed);
    print_list(out, "Failing", json_object_get(answer, "failing"), runner_row, ROWS_SHOWN);
    print_list(out, "Passing", json_object_get(answer, "passing"), runner_row, ROWS_SHOWN);
}
