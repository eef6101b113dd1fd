/* The diagnosis for programs: the ranking as CSV, and the whole of it as JSON. */
#include "report/cause.h"
#include "report/diagnosis.h"
#include "report/json.h"
#include "report/records.h"
#include "report/values.h"

#include <math.h>

void report_diagnosis_csv(const Output *out, const Diagnosis *diagnosis) {
    static const char *const columns[] = {"rank", "score", "element", NULL};
    g_autoptr(Records) records = records_begin(out, columns);
    for (size_t i = 0; i < output_limit(out, diagnosis->ranking->count, 0); i++) {
        const Ranked *item = &diagnosis->ranking->items[i];
        records_count(records, item->rank);
        records_number(records, item->score, 16);
        records_text(records, item->name);
    }
}

static void write_ranking(const Output *out, const Diagnosis *diagnosis) {
    static const char *const columns[] = {"rank", "score",  "element", "file",
                                          "line", "failed", "passed",  NULL};
    g_autoptr(Records) records = records_begin(out, columns);
    for (size_t i = 0; i < output_limit(out, diagnosis->ranking->count, 0); i++) {
        const Ranked *item = &diagnosis->ranking->items[i];
        const Element *element = &diagnosis->evidence.spectrum->elements[item->element];
        records_count(records, item->rank);
        records_number(records, item->score, 16);
        records_text(records, item->name);
        records_text(records, element->file);
        records_number(records, element->line ? (double)element->line : NAN, 1);
        records_count(records, diagnosis->evidence.tallies[item->element].failed);
        records_count(records, diagnosis->evidence.tallies[item->element].passed);
    }
}

static json_t *test_names(const Spectrum *spectrum, const GArray *tests) {
    json_t *names = json_array();
    for (guint i = 0; i < tests->len; i++) {
        json_array_append_new(names, json_text(spectrum->tests[g_array_index(tests, uint32_t, i)].name));
    }
    return names;
}

static json_t *set_aside_names(const Spectrum *spectrum, Outcome outcome) {
    json_t *names = json_array();
    for (uint32_t i = 0; i < spectrum->set_aside_count; i++) {
        if (spectrum->set_aside[i].outcome == outcome) {
            json_array_append_new(names, json_text(spectrum->set_aside[i].name));
        }
    }
    return names;
}

static json_t *suspect_json(const Diagnosis *diagnosis, const ProbableBug *bug, const Suspect *suspect) {
    const Element *element = &diagnosis->evidence.spectrum->elements[suspect->element];
    g_autofree char *seen = report_values_seen(diagnosis, bug, suspect->element);
    return json_pack("{so so so so so so so}", "element", json_text(element->name), "probability",
                     json_number(suspect->probability), "file", json_text(element->file), "line",
                     element->line ? json_integer(element->line) : json_null(), "function",
                     json_text(element->function), "source",
                     json_text(sources_line(diagnosis->evidence.sources, element)), "seen", json_text(seen));
}

static json_t *bug_json(const Diagnosis *diagnosis, const ProbableBug *bug) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    json_t *suspects = json_array();
    for (guint i = 0; !bug->marks_none && i < bug->suspects->len; i++) {
        json_array_append_new(suspects,
                              suspect_json(diagnosis, bug, &g_array_index(bug->suspects, Suspect, i)));
    }
    const json_t *best = json_array_get(suspects, 0);
    const Test *example = &spectrum->tests[g_array_index(bug->tests, uint32_t, 0)];
    g_autofree char *when = report_conditions(bug), *call = report_call(diagnosis, bug);
    return json_pack("{so so ss so so sO? sO? so so so so so so so}", "cause", report_cause_json(bug),
                     "history", json_text(bug->history), "confidence", confidence_name(bug->confidence),
                     "caveat", json_text(bug->caveat), "condition", json_text(when), "function",
                     json_object_get(best, "function"), "source", json_object_get(best, "source"), "call",
                     json_text(call), "values", report_values_json(diagnosis, bug), "suspects", suspects,
                     "tests", test_names(spectrum, bug->tests), "message", json_text(example->message),
                     "stack", report_stack_json(spectrum, example), "rerun", json_text(example->rerun));
}

void report_diagnosis_json(const Output *out, const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    json_t *bugs = json_array();
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        json_array_append_new(bugs, bug_json(diagnosis, &g_array_index(diagnosis->bugs, ProbableBug, i)));
    }
    g_autoptr(json_t) head =
        json_pack("{ss sI sI so so so so}", "method", diagnosis->method, "passed",
                  (json_int_t)(spectrum->test_count - spectrum->failed_count), "failed",
                  (json_int_t)spectrum->failed_count, "skipped", set_aside_names(spectrum, OUTCOME_SKIP),
                  "flaky", set_aside_names(spectrum, OUTCOME_FLAKY), "unexplained",
                  test_names(spectrum, diagnosis->unexplained), "bugs", bugs);
    /* The ranking may be long, so it is streamed into the open object. */
    fputs("{", out->file);
    json_dumpf(head, out->file, JSON_INDENT(2) | JSON_EMBED | JSON_REAL_PRECISION(6));
    fputs(", \"ranking\": ", out->file);
    write_ranking(out, diagnosis);
    fputs("}\n", out->file);
}
