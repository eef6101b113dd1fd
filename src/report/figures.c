/* Bar charts of importance, a correlation matrix, a dendrogram and a radar chart. */
#include "report/figures.h"

#include <math.h>

#include "learn/order.h"
#include "report/svg.h"
#include "testability/training.h"

static const double NAMES_WIDTH = 270;
static const double PLOT_WIDTH = 440;
static const double TOP = 50;
static const double ROW = 22;
static const char *const GRID_COLOUR = "#ccc";

static GString *begin_figure(double width, double height, const char *title) {
    GString *svg = svg_begin(width, height, title);
    svg_text(svg, (SvgPoint){width / 2, 20}, (SvgTextStyle){SVG_MIDDLE, 15, .bold = true}, "%s", title);
    return svg;
}

static void draw_name(GString *svg, double y, const char *name, bool bold) {
    svg_text(svg, (SvgPoint){NAMES_WIDTH - 8, y}, (SvgTextStyle){SVG_END, .bold = bold}, "%s", name);
}

static char *draw_bars(const FeatureAnalysis *analysis, bool of_impurity, const char *title) {
    g_autofree float *values = g_new(float, analysis->count);
    for (size_t i = 0; i < analysis->count; i++) {
        values[i] = of_impurity ? analysis->features[i].impurity : analysis->features[i].permutation;
    }
    g_autofree uint32_t *order = order_descending(values, analysis->count);
    double scale = (PLOT_WIDTH - 100) / MAX(values[order[0]], 1e-9);
    GString *svg = begin_figure(NAMES_WIDTH + PLOT_WIDTH, TOP + ROW * (double)analysis->leaders + 10, title);
    for (size_t i = 0; i < analysis->leaders; i++) {
        const Importance *feature = &analysis->features[order[i]];
        double y = TOP + ROW * (double)i;
        double length = MAX(values[order[i]], 0) * scale;
        double spread = of_impurity ? 0 : MIN(feature->permutation_sd * scale, 45);
        draw_name(svg, y, feature->name, false);
        svg_rect(svg, (SvgPoint){NAMES_WIDTH, y - 8}, length, 16, svg_series_colour(0));
        svg_line(svg, (SvgPoint){NAMES_WIDTH + MAX(length - spread, 0), y},
                 (SvgPoint){NAMES_WIDTH + length + spread, y}, "black", 1);
        svg_text(svg, (SvgPoint){NAMES_WIDTH + length + spread + 6, y}, (SvgTextStyle){.size = 11}, "%.4f",
                 values[order[i]]);
    }
    return svg_end(svg);
}

static char *draw_impurity(const FeatureAnalysis *analysis) {
    return isnan(analysis->features[0].impurity) ? NULL
                                                 : draw_bars(analysis, true, "Share of the fall in impurity");
}

static char *draw_permutation(const FeatureAnalysis *analysis) {
    return draw_bars(analysis, false, "Score lost when a feature is shuffled (mean and SD)");
}

static char *draw_correlations(const FeatureAnalysis *analysis) {
    const double cell = 30;
    double side = cell * (double)analysis->leaders;
    GString *svg =
        begin_figure(NAMES_WIDTH + side + 20, TOP + side + 220, "Correlation of the leading features");
    for (size_t i = 0; i < analysis->leaders; i++) {
        double along = cell * ((double)i + 0.5);
        draw_name(svg, TOP + along, analysis->features[i].name, false);
        svg_text(svg, (SvgPoint){NAMES_WIDTH + along, TOP + side + 8}, (SvgTextStyle){SVG_END, .angle = -55},
                 "%s", analysis->features[i].name);
        for (size_t j = 0; j < analysis->leaders; j++) {
            double r = matrix_row(analysis->correlations, i)[j];
            g_autofree char *fill =
                g_strdup_printf("hsl(%d,75%%,%.0f%%)", r < 0 ? 26 : 202, 100 - 62 * fabs(r));
            SvgPoint corner = {NAMES_WIDTH + cell * (double)j, TOP + cell * (double)i};
            svg_rect(svg, corner, cell - 1, cell - 1, fill);
            svg_text(svg, (SvgPoint){corner.x + cell / 2, corner.y + cell / 2},
                     (SvgTextStyle){SVG_MIDDLE, 9, .colour = fabs(r) > 0.8 ? "white" : NULL}, "%.2f", r);
        }
    }
    return svg_end(svg);
}

typedef struct {
    SvgPoint at;
    unsigned cluster; /* 0 above the cut */
} Joint;

static const char *cluster_colour(unsigned cluster) {
    return cluster ? svg_series_colour(cluster - 1) : "#777";
}

/* Draws one cluster with its leaves from `*y` down, and returns where it joins the next. */
static Joint draw_branch(GString *svg, const FeatureAnalysis *analysis, size_t node, double *y) {
    if (node < analysis->leaders) {
        const Importance *feature = &analysis->features[node];
        g_autofree char *name = feature->represents
                                    ? g_strdup_printf("%s (r = %.2f)", feature->name, feature->correlation)
                                    : g_strdup(feature->name);
        draw_name(svg, *y, name, feature->represents);
        *y += ROW;
        return (Joint){{NAMES_WIDTH, *y - ROW}, feature->cluster};
    }
    const Merge *merge = &analysis->merges[node - analysis->leaders];
    Joint a = draw_branch(svg, analysis, merge->left, y);
    Joint b = draw_branch(svg, analysis, merge->right, y);
    double x = NAMES_WIDTH + merge->distance * PLOT_WIDTH;
    Joint joint = {{x, (a.at.y + b.at.y) / 2}, a.cluster == b.cluster ? a.cluster : 0};
    svg_line(svg, a.at, (SvgPoint){x, a.at.y}, cluster_colour(a.cluster), 2);
    svg_line(svg, b.at, (SvgPoint){x, b.at.y}, cluster_colour(b.cluster), 2);
    svg_line(svg, (SvgPoint){x, a.at.y}, (SvgPoint){x, b.at.y}, cluster_colour(joint.cluster), 2);
    return joint;
}

static char *draw_dendrogram(const FeatureAnalysis *analysis) {
    double bottom = TOP + ROW * (double)analysis->leaders;
    GString *svg = begin_figure(NAMES_WIDTH + PLOT_WIDTH + 30, bottom + 50,
                                "Clusters of the leading features, and their representatives");
    for (int tick = 0; tick <= 5; tick++) {
        double x = NAMES_WIDTH + PLOT_WIDTH * tick / 5;
        svg_line(svg, (SvgPoint){x, TOP - ROW / 2}, (SvgPoint){x, bottom}, GRID_COLOUR, 0.5);
        svg_text(svg, (SvgPoint){x, bottom + 10}, (SvgTextStyle){SVG_MIDDLE}, "%.1f", tick / 5.0);
    }
    svg_text(svg, (SvgPoint){NAMES_WIDTH + PLOT_WIDTH / 2, bottom + 32}, (SvgTextStyle){SVG_MIDDLE},
             "1 - |correlation|");
    double y = TOP;
    draw_branch(svg, analysis, 2 * analysis->leaders - 2, &y);
    return svg_end(svg);
}

static SvgPoint on_spoke(size_t spoke, size_t spokes, double radius) {
    double angle = 2 * G_PI * (double)spoke / (double)spokes;
    return (SvgPoint){300 + radius * sin(angle), 260 - radius * cos(angle)};
}

static char *draw_radar(const FeatureAnalysis *analysis) {
    static const char *const usual[] = {"size",       "complexity",  "cohesion", "coupling",
                                        "visibility", "inheritance", "lexicon"};
    enum { MAX_SPOKES = G_N_ELEMENTS(usual) + ANALYSIS_LEADERS, RADIUS = 170, RINGS = 4 };
    g_autoptr(GPtrArray) attributes = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        g_ptr_array_add(attributes, (char *)usual[i]);
    }
    float counts[MAX_SPOKES] = {0};
    for (size_t i = 0; i < analysis->leaders; i++) {
        const char *attribute = training_feature_attribute(analysis->features[i].name);
        guint spoke = attributes->len;
        if (!g_ptr_array_find_with_equal_func(attributes, attribute, g_str_equal, &spoke)) {
            g_ptr_array_add(attributes, (char *)attribute);
        }
        counts[spoke]++;
    }
    size_t spokes = attributes->len;
    GString *svg = begin_figure(600, 490, "Leading features by quality attribute");
    SvgPoint points[MAX_SPOKES];
    for (int ring = 1; ring <= RINGS; ring++) {
        for (size_t i = 0; i < spokes; i++) {
            points[i] = on_spoke(i, spokes, (double)RADIUS * ring / RINGS);
        }
        svg_path(svg, points, spokes, GRID_COLOUR, 1, "none");
    }
    for (size_t i = 0; i < spokes; i++) {
        SvgPoint label = on_spoke(i, spokes, RADIUS + 16);
        SvgAnchor anchor = i == 0 || 2 * i == spokes ? SVG_MIDDLE : 2 * i < spokes ? SVG_START : SVG_END;
        svg_line(svg, on_spoke(i, spokes, 0), on_spoke(i, spokes, RADIUS), GRID_COLOUR, 1);
        svg_text(svg, label, (SvgTextStyle){anchor}, "%s (%.0f)", (const char *)attributes->pdata[i],
                 counts[i]);
        points[i] = on_spoke(i, spokes, RADIUS * counts[i] / counts[floats_argmax(counts, spokes)]);
    }
    svg_path(svg, points, spokes, svg_series_colour(0), 2, "rgba(0,114,178,0.25)");
    return svg_end(svg);
}

const AnalysisFigure *figures_list(void) {
    static const AnalysisFigure figures[] = {
        {"impurity-importance", draw_impurity},
        {"permutation-importance", draw_permutation},
        {"correlations", draw_correlations},
        {"dendrogram", draw_dendrogram},
        {"attributes", draw_radar},
        {0},
    };
    return figures;
}
