/* The diagnosis for programs: the ranking as CSV, and the whole of it as JSON. */
#include "report/cause.h"
#include "report/diagnosis.h"
#include "report/json.h"
#include "report/records.h"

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

static json_t *bug_json(const Spectrum *spectrum, const ProbableBug *bug) {
    json_t *suspects = json_array();
    for (guint i = 0; i < bug->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(bug->suspects, Suspect, i);
        json_array_append_new(suspects, json_pack("{so so}", "element",
                                                  json_text(spectrum->elements[suspect->element].name),
                                                  "probability", json_number(suspect->probability)));
    }
    const Test *simplest = &spectrum->tests[g_array_index(bug->tests, uint32_t, 0)];
    return json_pack("{so so ss so so so so so so}", "cause", report_cause_json(bug), "history",
                     json_text(bug->history), "confidence", confidence_name(bug->confidence), "caveat",
                     json_text(bug->caveat), "condition", json_text(bug->condition), "suspects", suspects,
                     "tests", test_names(spectrum, bug->tests), "message", json_text(simplest->message),
                     "rerun", json_text(simplest->rerun));
}

void report_diagnosis_json(const Output *out, const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    json_t *bugs = json_array();
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        json_array_append_new(bugs, bug_json(spectrum, &g_array_index(diagnosis->bugs, ProbableBug, i)));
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
