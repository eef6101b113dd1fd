/* Prints the cost of each fault under each method: as a table, as CSV or JSON, or as curves in SVG. */
#include "report/scorecards.h"

#include <string.h>

#include "report/json.h"
#include "report/records.h"
#include "report/svg.h"
#include "report/text.h"

enum { FAULTS_SHOWN = 30 };

static const Scorecard *card_at(const GArray *cards, guint index) {
    return &g_array_index(cards, Scorecard, index);
}

static int column_width(const Scorecard *card) {
    return (int)MAX(strlen(card->method), 8) + 2;
}

static CostSummary summarise(const Scorecard *card, const GArray *faults) {
    CostSummary summary = {0};
    cost_summary_add(&summary, card->costs, faults->len);
    return summary;
}

static void write_text(const Output *out, const GArray *cards, const GArray *faults) {
    static const struct {
        const char *label;
        double (*value)(const CostSummary *summary);
    } totals[] = {{"first fault", cost_summary_first},
                  {"geometric mean", cost_summary_each},
                  {"mean", cost_summary_mean}};
    text_print(out, STYLE_BOLD, "Lines read to reach each fault\n\n%-20s", "");
    for (guint c = 0; c < cards->len; c++) {
        text_print(out, STYLE_BOLD, "%*s", column_width(card_at(cards, c)), card_at(cards, c)->method);
    }
    for (size_t f = 0; f < output_limit(out, faults->len, FAULTS_SHOWN); f++) {
        g_autofree char *name = text_clip(g_array_index(faults, KnownFault, f).name, 20);
        text_print(out, STYLE_PLAIN, "\n%-20s", name);
        for (guint c = 0; c < cards->len; c++) {
            text_print(out, STYLE_PLAIN, "%*.1f", column_width(card_at(cards, c)),
                       card_at(cards, c)->costs[f]);
        }
    }
    for (size_t t = 0; faults->len > 1 && t < G_N_ELEMENTS(totals); t++) {
        text_print(out, STYLE_BOLD, "%s\n%-20s", t ? "" : "\n", totals[t].label);
        for (guint c = 0; c < cards->len; c++) {
            CostSummary summary = summarise(card_at(cards, c), faults);
            text_print(out, STYLE_PLAIN, "%*.1f", column_width(card_at(cards, c)), totals[t].value(&summary));
        }
    }
    text_print(out, STYLE_PLAIN, "\n");
}

static void write_costs(const Output *out, const GArray *cards, const GArray *faults) {
    g_autoptr(Records) records = records_begin(out, (const char *const[]){"method", "fault", "cost", NULL});
    for (guint c = 0; c < cards->len; c++) {
        for (size_t f = 0; f < output_limit(out, faults->len, 0); f++) {
            records_text(records, card_at(cards, c)->method);
            records_text(records, g_array_index(faults, KnownFault, f).name);
            records_number(records, card_at(cards, c)->costs[f], 10);
        }
    }
}

static void write_curves(const Output *out, const GArray *cards) {
    g_autoptr(Records) records = records_begin(out, (const char *const[]){"method", "read", "found", NULL});
    for (guint c = 0; c < cards->len; c++) {
        const GArray *curve = card_at(cards, c)->curve;
        for (guint i = 0; i < curve->len; i++) {
            records_text(records, card_at(cards, c)->method);
            records_number(records, g_array_index(curve, CurvePoint, i).read, 6);
            records_number(records, g_array_index(curve, CurvePoint, i).found, 6);
        }
    }
}

static void write_json(const Output *out, const GArray *cards, const GArray *faults) {
    json_t *methods = json_array();
    for (guint c = 0; c < cards->len; c++) {
        const Scorecard *card = card_at(cards, c);
        json_t *costs = json_array();
        json_t *curve = json_array();
        for (size_t f = 0; f < output_limit(out, faults->len, 0); f++) {
            json_array_append_new(costs, json_pack("{so sf}", "fault",
                                                   json_text(g_array_index(faults, KnownFault, f).name),
                                                   "cost", card->costs[f]));
        }
        for (guint i = 0; i < card->curve->len; i++) {
            const CurvePoint *point = &g_array_index(card->curve, CurvePoint, i);
            json_array_append_new(curve, json_pack("{sf sf}", "read", point->read, "found", point->found));
        }
        CostSummary summary = summarise(card, faults);
        json_array_append_new(
            methods, json_pack("{ss sf sf sf so so}", "method", card->method, "first",
                               cost_summary_first(&summary), "each", cost_summary_each(&summary), "mean",
                               cost_summary_mean(&summary), "faults", costs, "curve", curve));
    }
    json_print(out->file, json_pack("{so}", "methods", methods));
}

static SvgPoint plot(double read, double found) {
    return (SvgPoint){70 + 480 * read, 400 - 360 * found};
}

static void write_svg(const Output *out, const GArray *cards) {
    GString *svg = svg_begin(720, MAX(460, 80 + 22 * cards->len), "Cost-effectiveness of each ranking");
    for (int step = 0; step <= 5; step++) {
        double share = step / 5.0;
        svg_line(svg, plot(share, 0), plot(share, 1), "#e2e2e2", 1);
        svg_line(svg, plot(0, share), plot(1, share), "#e2e2e2", 1);
        svg_text(svg, plot(share, -0.04), (SvgTextStyle){SVG_MIDDLE}, "%d%%", 20 * step);
        svg_text(svg, plot(-0.015, share), (SvgTextStyle){SVG_END}, "%d%%", 20 * step);
    }
    svg_text(svg, plot(0.5, -0.11), (SvgTextStyle){SVG_MIDDLE, .bold = true}, "Statements read");
    svg_text(svg, plot(-0.11, 0.5), (SvgTextStyle){SVG_MIDDLE, .angle = -90, .bold = true},
             "Faulty statements met");
    for (guint c = cards->len; c-- > 0;) {
        const GArray *curve = card_at(cards, c)->curve;
        g_autofree SvgPoint *points = g_new(SvgPoint, curve->len);
        for (guint i = 0; i < curve->len; i++) {
            points[i] =
                plot(g_array_index(curve, CurvePoint, i).read, g_array_index(curve, CurvePoint, i).found);
        }
        double legend_y = 50 + 22.0 * c;
        svg_path(svg, points, curve->len, svg_series_colour(c), 2, NULL);
        svg_line(svg, (SvgPoint){570, legend_y}, (SvgPoint){594, legend_y}, svg_series_colour(c), 3);
        svg_text(svg, (SvgPoint){602, legend_y}, (SvgTextStyle){0}, "%s", card_at(cards, c)->method);
    }
    g_autofree char *document = svg_end(svg);
    fputs(document, out->file);
}

void report_scorecards(const Output *out, const GArray *cards, const GArray *faults, bool curves) {
    if (out->format == FORMAT_SVG) {
        write_svg(out, cards);
    } else if (out->format == FORMAT_JSON) {
        write_json(out, cards, faults);
    } else if (curves) {
        write_curves(out, cards);
    } else if (out->format == FORMAT_CSV) {
        write_costs(out, cards, faults);
    } else {
        write_text(out, cards, faults);
    }
}
