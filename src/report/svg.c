/* SVG elements. */
#include "report/svg.h"

static void append_escaped(GString *svg, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *c = valid; *c; c++) {
        if (g_ascii_iscntrl(*c)) { /* XML 1.0 cannot hold these, even escaped */
            *c = ' ';
        }
    }
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(svg, escaped);
}

GString *svg_begin(double width, double height, const char *title) {
    GString *svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%.0f\" height=\"%.0f\" "
                    "viewBox=\"0 0 %.0f %.0f\" font-family=\"sans-serif\">",
                    width, height, width, height);
    append_escaped(g_string_append(svg, "<title>"), title);
    g_string_append(svg, "</title>");
    svg_rect(svg, (SvgPoint){0, 0}, width, height, "white");
    return svg;
}

char *svg_end(GString *svg) {
    return g_string_free(g_string_append(svg, "</svg>\n"), FALSE);
}

void svg_rect(GString *svg, SvgPoint corner, double width, double height, const char *fill) {
    g_string_append_printf(svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                           corner.x, corner.y, width, height, fill);
}

void svg_line(GString *svg, SvgPoint from, SvgPoint to, const char *stroke, double width) {
    svg_path(svg, (SvgPoint[]){from, to}, 2, stroke, width, NULL);
}

void svg_path(GString *svg, const SvgPoint *points, size_t count, const char *stroke, double width,
              const char *fill) {
    g_string_append_printf(svg, "<%s points=\"", fill ? "polygon" : "polyline");
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(svg, "%s%.1f,%.1f", i ? " " : "", points[i].x, points[i].y);
    }
    g_string_append_printf(svg, "\" stroke=\"%s\" stroke-width=\"%g\" fill=\"%s\"/>\n", stroke, width,
                           fill ? fill : "none");
}

void svg_text(GString *svg, SvgPoint at, SvgTextStyle style, const char *format, ...) {
    static const char *const anchors[] = {"start", "middle", "end"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(
        svg,
        "<text transform=\"translate(%.1f %.1f) rotate(%g)\" dy=\".35em\" text-anchor=\"%s\" "
        "font-size=\"%g\" fill=\"%s\"%s>",
        at.x, at.y, style.angle, anchors[style.anchor], style.size > 0 ? style.size : 12,
        style.colour ? style.colour : "#222", style.bold ? " font-weight=\"bold\"" : "");
    append_escaped(svg, text);
    g_string_append(svg, "</text>\n");
}

const char *svg_series_colour(size_t index) {
    static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                          "#e69f00", "#56b4e9", "#000000", "#f0e442"};
    return colours[index % G_N_ELEMENTS(colours)];
}
