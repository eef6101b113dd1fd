/* Failure conditions for programs: CSV and JSON. */
#include "report/findings.h"

#include "report/json.h"
#include "report/records.h"

static double failure_probability(const Finding *finding) {
    return (double)finding->failing / (double)finding->tests;
}

static const char *kind_of(const Finding *finding) {
    return finding->compared == 0 ? "rule" : finding->siblings ? "siblings" : "contrast";
}

static void write_csv(const Output *out, const Findings *findings) {
    static const char *const columns[] = {"condition",   "kind",     "length",  "tests", "failing",
                                          "probability", "selected", "example", "lines", NULL};
    g_autoptr(Records) records = records_begin(out, columns);
    for (size_t i = 0; i < output_limit(out, findings->list->len, 0); i++) {
        const Finding *finding = &g_array_index(findings->list, Finding, i);
        g_autoptr(GString) lines = g_string_new(NULL);
        for (size_t line = 0; line < finding->line_count; line++) {
            g_string_append_printf(lines, "%s%s", line ? "; " : "",
                                   findings->spectrum->elements[finding->lines[line]].name);
        }
        records_text(records, finding->text);
        records_text(records, kind_of(finding));
        records_count(records, finding->conditions->len);
        records_count(records, finding->tests);
        records_count(records, finding->failing);
        records_number(records, failure_probability(finding), 6);
        records_text(records, finding->selected ? "yes" : "no");
        records_text(records, findings->spectrum->tests[finding->example].name);
        records_text(records, lines->str);
    }
}

static json_t *json_count(size_t count) {
    return json_integer((json_int_t)count);
}

static json_t *finding_json(const Findings *findings, const Finding *finding) {
    json_t *conditions = json_array(), *lines = json_array();
    for (guint i = 0; i < finding->conditions->len; i++) {
        g_autofree char *text =
            condition_text(&g_array_index(finding->conditions, Condition, i), findings->attributes->table);
        json_array_append_new(conditions, json_text(text));
    }
    for (size_t i = 0; i < finding->line_count; i++) {
        json_array_append_new(lines, json_text(findings->spectrum->elements[finding->lines[i]].name));
    }
    return json_pack("{so ss so so so so sf sb so* so* so so}", "condition", json_text(finding->text), "kind",
                     kind_of(finding), "conditions", conditions, "length",
                     json_count(finding->conditions->len), "tests", json_count(finding->tests), "failing",
                     json_count(finding->failing), "probability", failure_probability(finding), "selected",
                     finding->selected, "passing_compared",
                     finding->compared ? json_count(finding->compared) : NULL, "chance",
                     finding->compared ? json_number(finding->chance) : NULL, "example",
                     json_text(findings->spectrum->tests[finding->example].name), "lines", lines);
}

static json_t *tree_json(const Attributes *attributes, const C45Node *node) {
    json_t *object =
        json_pack("{ss sf sf}", "outcome", column_label(attributes->outcomes, node->prediction), "passing",
                  node->class_weights[OUTCOME_PASS], "failing", node->class_weights[OUTCOME_FAIL]);
    if (node->branch_count == 0) {
        return object;
    }
    const Column *column = table_column(attributes->table, node->column);
    json_t *branches = json_array();
    for (size_t b = 0; b < node->branch_count; b++) {
        json_t *branch = tree_json(attributes, &node->branches[b]);
        json_object_set_new(branch, "value",
                            json_text(column->labels ? column_label(column, (int32_t)b)
                                      : b            ? ">"
                                                     : "<="));
        json_array_append_new(branches, branch);
    }
    json_object_set_new(object, "attribute", json_text(column->name));
    if (!column->labels) {
        json_object_set_new(object, "threshold", json_number(node->threshold));
    }
    json_object_set_new(object, "branches", branches);
    return object;
}

static json_t *validation_json(const Findings *findings) {
    const size_t *passing = findings->confusion[OUTCOME_PASS], *failing = findings->confusion[OUTCOME_FAIL];
    if (findings->folds == 0) {
        return json_null();
    }
    return json_pack("{so sf sf s{so so so so}}", "folds", json_count(findings->folds), "precision",
                     findings_precision(findings), "recall", findings_recall(findings), "confusion",
                     "fail_as_fail", json_count(failing[OUTCOME_FAIL]), "fail_as_pass",
                     json_count(failing[OUTCOME_PASS]), "pass_as_fail", json_count(passing[OUTCOME_FAIL]),
                     "pass_as_pass", json_count(passing[OUTCOME_PASS]));
}

static void write_json(const Output *out, const Findings *findings, FindingsView view) {
    json_t *rules = json_array();
    for (size_t i = 0; i < output_limit(out, findings->list->len, 0); i++) {
        json_array_append_new(rules, finding_json(findings, &g_array_index(findings->list, Finding, i)));
    }
    const Attributes *attributes = findings->attributes;
    json_print(
        out->file,
        json_pack("{so so so so so s{so so} so so so*}", "tests", json_count(findings->spectrum->test_count),
                  "failing", json_count(findings->spectrum->failed_count), "explained",
                  json_count(findings->explained), "attributes", json_count(table_width(attributes->table)),
                  "leaves", json_count(c45_leaves(findings->tree)), "selected_leaves", "fail",
                  json_count(findings->selected_fail), "pass", json_count(findings->selected_pass), "rules",
                  rules, "cross_validation", validation_json(findings), "tree",
                  view.tree ? tree_json(attributes, findings->tree) : NULL));
}

void report_findings(const Output *out, const Findings *findings, FindingsView view) {
    if (out->format == FORMAT_JSON) {
        write_json(out, findings, view);
    } else if (out->format == FORMAT_CSV) {
        write_csv(out, findings);
    } else {
        report_findings_text(out, findings, view);
    }
}
