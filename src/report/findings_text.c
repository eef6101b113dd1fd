/* Failure conditions for people. */
#include "report/findings.h"

#include <math.h>

#include "base/words.h"
#include "report/text.h"
#include "table/number.h"

enum { DEFAULT_RULES = 10, WIDTH = 100, INDENT = 4 };

/* Breaks the line before a condition that would not fit. */
static void print_conditions(const Output *out, const Findings *findings, const Finding *finding) {
    size_t used = INDENT;
    if (finding->conditions->len == 0) {
        text_print(out, STYLE_BOLD, "%s", finding->text);
    }
    for (guint i = 0; i < finding->conditions->len; i++) {
        g_autofree char *full =
            condition_text(&g_array_index(finding->conditions, Condition, i), findings->attributes->table);
        g_autofree char *text = text_clip(g_strdelimit(full, "\r\n", ' '), 4 * WIDTH);
        size_t length = (size_t)g_utf8_strlen(text, -1) + 5;
        bool wrap = i > 0 && used + length > WIDTH;
        text_print(out, STYLE_PLAIN, "%s", wrap ? "\n    and " : i ? " and " : "");
        text_print(out, STYLE_BOLD, "%s", text);
        used = (wrap ? INDENT : used) + length;
    }
    text_print(out, STYLE_PLAIN, "\n");
}

static void print_counts(const Output *out, const Finding *finding) {
    text_print(out, STYLE_RED, "    %zu of %zu test%s", finding->failing, finding->tests,
               finding->tests == 1 ? " fails" : "s fail");
    if (finding->compared == 0) {
        text_print(out, STYLE_PLAIN, " (%.0f%%)",
                   floor(100.0 * (double)finding->failing / (double)finding->tests));
    } else {
        text_print(out, STYLE_PLAIN, "; true of %zu of the %zu passing %s", finding->tests - finding->failing,
                   finding->compared, finding->siblings ? "siblings" : "tests");
    }
    if (finding->chance >= 0.05) {
        text_print(out, STYLE_YELLOW, "; may be chance (%.0f%%)", 100 * finding->chance);
    }
    text_print(out, STYLE_DIM, "; %u condition%s\n", finding->conditions->len,
               plural(finding->conditions->len));
}

static void print_line(const Output *out, const Element *element, Sources *sources) {
    const SourceText *file = sources_file(sources, element->file);
    const char *line = sources_line(sources, element);
    text_print(out, STYLE_PLAIN, "    ");
    if (file && line) {
        text_print(out, STYLE_PLACE, "%s:%u", file->path, element->line);
    } else {
        text_print(out, STYLE_PLACE, "%s", element->name);
    }
    g_autofree char *clipped = text_clip(line ? line : "", WIDTH * 2 / 3);
    text_print(out, STYLE_PLAIN, "%s%s\n", *clipped ? "  " : "", clipped);
}

static void print_finding(const Output *out, const Findings *findings, size_t index, Sources *sources) {
    const Finding *finding = &g_array_index(findings->list, Finding, index);
    text_print(out, STYLE_DIM, "\n%2zu. ", index + 1);
    print_conditions(out, findings, finding);
    print_counts(out, finding);
    g_autofree char *example = text_clip(findings->spectrum->tests[finding->example].name, 2 * WIDTH);
    text_print(out, STYLE_DIM, "    for example ");
    text_print(out, STYLE_PLAIN, "%s\n", example);
    for (size_t i = 0; i < finding->line_count; i++) {
        print_line(out, &findings->spectrum->elements[finding->lines[i]], sources);
    }
}

static void print_leaf(const Output *out, const Attributes *attributes, const C45Node *leaf) {
    double wrong = round(100 * (leaf->weight - leaf->class_weights[leaf->prediction])) / 100;
    text_print(out, leaf->prediction == OUTCOME_FAIL ? STYLE_RED : STYLE_GREEN, "%s",
               column_label(attributes->outcomes, leaf->prediction));
    text_print(out, STYLE_PLAIN, wrong > 0 ? " (%.12g/%.12g)\n" : " (%.12g)\n",
               round(100 * leaf->weight) / 100, wrong);
}

static void print_branches(const Output *out, const Attributes *attributes, const C45Node *node,
                           size_t depth) {
    const Column *column = table_column(attributes->table, node->column);
    for (size_t b = 0; b < node->branch_count; b++) {
        for (size_t level = 0; level < depth; level++) {
            text_print(out, STYLE_DIM, "|   ");
        }
        char threshold[G_ASCII_DTOSTR_BUF_SIZE];
        g_auto(Condition) label = condition_equal(node->column, (int32_t)b);
        g_autofree char *text =
            column->labels ? condition_text(&label, attributes->table)
                           : g_strdup_printf("%s %s %s", column->name,
                                             b ? ">" : "<=", number_format(threshold, node->threshold));
        bool leaf = node->branches[b].branch_count == 0;
        text_print(out, STYLE_PLAIN, "%s%s", text, leaf ? ": " : "\n");
        if (leaf) {
            print_leaf(out, attributes, &node->branches[b]);
        } else {
            print_branches(out, attributes, &node->branches[b], depth + 1);
        }
    }
}

static void print_tree(const Output *out, const Findings *findings) {
    size_t leaves = c45_leaves(findings->tree);
    text_print(out, STYLE_BOLD, "\nThe tree has %zu lea%s", leaves, leaves == 1 ? "f" : "ves");
    text_print(out, STYLE_DIM, " (tests/exceptions)\n");
    if (leaves == 1) {
        print_leaf(out, findings->attributes, findings->tree);
    } else {
        print_branches(out, findings->attributes, findings->tree, 0);
    }
}

static void print_validation(const Output *out, const Findings *findings, bool confusion) {
    const size_t *passing = findings->confusion[OUTCOME_PASS], *failing = findings->confusion[OUTCOME_FAIL];
    if (failing[OUTCOME_FAIL] == 0) {
        text_print(out, STYLE_YELLOW,
                   "\nIn %zu-fold cross-validation the tree predicted none of the failures%s.\n",
                   findings->folds, findings->list->len ? ": take the above as leads" : "");
    } else {
        text_print(out, STYLE_PLAIN,
                   "\nIn %zu-fold cross-validation the tree predicts failures with %.1f%% precision and "
                   "%.1f%% recall.\n",
                   findings->folds, 100 * findings_precision(findings), 100 * findings_recall(findings));
    }
    if (!confusion) {
        return;
    }
    text_print(out, STYLE_DIM, "\n%-8s%16s%16s\n", "", "predicted fail", "predicted pass");
    text_print(out, STYLE_PLAIN, "%-8s%16zu%16zu\n", "failing", failing[OUTCOME_FAIL], failing[OUTCOME_PASS]);
    text_print(out, STYLE_PLAIN, "%-8s%16zu%16zu\n", "passing", passing[OUTCOME_FAIL], passing[OUTCOME_PASS]);
}

static void print_summary(const Output *out, const Findings *findings) {
    const Spectrum *spectrum = findings->spectrum;
    size_t width = table_width(findings->attributes->table), count = findings->list->len;
    const char *origin = findings->attributes->origin;
    text_print(out, STYLE_BOLD, "%u of %u test%s.", spectrum->failed_count, spectrum->test_count,
               spectrum->failed_count == 1 ? "s fails" : "s fail");
    text_print(out, STYLE_DIM, " %zu attribute%s, %s%s.\n", width, plural(width),
               origin ? "from " : "derived from the tests", origin ? origin : "");
    if (count > 0) {
        text_print(out, STYLE_PLAIN, "%zu rule%s %zu of the %u failure%s.\n", count,
                   count == 1 ? " covers" : "s cover", findings->explained, spectrum->failed_count,
                   plural(spectrum->failed_count));
    } else if (spectrum->failed_count == spectrum->test_count) {
        text_print(out, STYLE_YELLOW,
                   "No test passes, so there is nothing to set the failures apart from.\n");
    } else {
        text_print(out, STYLE_YELLOW,
                   "No condition sets the failures apart better than chance would.\n"
                   "Tell more about the tests with --inputs, --attributes or --categories.\n");
    }
}

void report_findings_text(const Output *out, const Findings *findings, FindingsView view) {
    print_summary(out, findings);
    size_t shown = output_limit(out, findings->list->len, DEFAULT_RULES);
    for (size_t i = 0; i < shown; i++) {
        print_finding(out, findings, i, view.sources);
    }
    if (shown < findings->list->len) {
        text_print(out, STYLE_DIM, "\n%zu more; --top %u shows all.\n", findings->list->len - shown,
                   findings->list->len);
    }
    if (view.tree) {
        print_tree(out, findings);
    }
    if (findings->folds > 0 && (findings->list->len > 0 || view.confusion)) {
        print_validation(out, findings, view.confusion);
    }
}
