/* Prints a row for each set of known cases, with the ranker's cost beside the best formula's. */
#include "report/accuracy.h"

#include "report/records.h"
#include "report/text.h"

static void write_row(const Output *out, Records *records, const char *set, const char *method,
                      const CostSummary *summary) {
    double costs[] = {cost_summary_first(summary), cost_summary_each(summary), cost_summary_mean(summary)};
    if (!records) {
        text_print(out, STYLE_PLAIN, "%-18s %-16s %6zu %6zu %6zu %8.1f %8.1f %8.1f\n", set, method,
                   summary->cases, summary->faults, summary->top1, costs[0], costs[1], costs[2]);
        return;
    }
    records_text(records, set);
    records_text(records, method);
    records_count(records, summary->cases);
    records_count(records, summary->faults);
    records_count(records, summary->top1);
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        records_number(records, costs[i], 4);
    }
}

void report_accuracy(const Output *out, const GArray *accuracies) {
    static const char *const columns[] = {"set",   "method", "cases", "faults", "top1",
                                          "first", "each",   "mean",  NULL};
    g_autoptr(Records) records = out->format == FORMAT_TEXT ? NULL : records_begin(out, columns);
    if (!records) {
        text_print(out, STYLE_BOLD, "Lines read to reach a fault, in projects that the model never saw\n\n");
        text_print(out, STYLE_DIM, "%-18s %-16s %6s %6s %6s %8s %8s %8s\n", "set", "method", "cases",
                   "faults", "top-1", "first", "each", "mean");
    }
    for (size_t i = 0; i < output_limit(out, accuracies->len, SIZE_MAX); i++) {
        const SetAccuracy *accuracy = &g_array_index(accuracies, SetAccuracy, i);
        write_row(out, records, accuracy->set, "auto", &accuracy->ranker);
        write_row(out, records, accuracy->set, accuracy->best_formula, &accuracy->formula);
    }
}
