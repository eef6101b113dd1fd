/* A minimal SVG canvas that appends to a string. The result stands alone or inside an HTML page, and every
 * text is escaped. Coordinates are pixels from the top left; colours are CSS colours. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double x;
    double y;
} SvgPoint;

typedef enum { SVG_START, SVG_MIDDLE, SVG_END } SvgAnchor;

/* A zeroed style is dark 12-pixel text that starts at its point. */
typedef struct {
    SvgAnchor anchor;
    double size;
    double angle; /* degrees, clockwise */
    const char *colour;
    bool bold;
} SvgTextStyle;

/* Opens a white canvas, with `title` as its accessible name. Finish it with svg_end. */
GString *svg_begin(double width, double height, const char *title);

/* Returns the document. */
char *svg_end(GString *svg);

void svg_rect(GString *svg, SvgPoint corner, double width, double height, const char *fill);
void svg_line(GString *svg, SvgPoint from, SvgPoint to, const char *stroke, double width);

/* An open line where `fill` is NULL, and otherwise a closed shape. */
void svg_path(GString *svg, const SvgPoint *points, size_t count, const char *stroke, double width,
              const char *fill);

/* The text is centred vertically on `at`. */
void svg_text(GString *svg, SvgPoint at, SvgTextStyle style, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* One of eight colours that readers with any common colour blindness tell apart (Okabe and Ito). */
const char *svg_series_colour(size_t index);
