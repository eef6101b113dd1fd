/* Follows data backwards through the lines that the failing tests ran.
 *
 * A line feeds another if it writes a name that the other reads, in the same function, or a field of that
 * name in any function. The slice starts at the lines on a failure's stack, and a line's distance is the
 * number of such steps from it. A line also answers for the odd values in the names that it writes. */
#include <math.h>

#include "experiment/values/findings.h"
#include "experiment/values/names.h"

typedef struct {
    Place *place;
    GPtrArray *reads, *writes;
} FlowLine;

static void clear_line(void *pointer) {
    g_ptr_array_unref(((FlowLine *)pointer)->reads);
    g_ptr_array_unref(((FlowLine *)pointer)->writes);
}

/* The last field of a chain, with its dot or arrow; NULL for a plain variable. */
static const char *field_of(const char *name) {
    const char *dot = strrchr(name, '.'), *arrow = strrchr(name, '>');
    return !dot || (arrow && arrow > dot) ? arrow : dot;
}

static bool writes_name(const FlowLine *line, const Place *reader, const char *name) {
    for (guint i = 0; i < line->writes->len; i++) {
        const char *written = line->writes->pdata[i];
        if ((line->place->watch == reader->watch && names_overlap(written, name)) ||
            (field_of(written) && field_of(name) && g_str_equal(field_of(written) + 1, field_of(name) + 1))) {
            return true;
        }
    }
    return false;
}

static bool feeds(const FlowLine *line, const FlowLine *reader) {
    for (guint i = 0; i < reader->reads->len; i++) {
        if (writes_name(line, reader->place, reader->reads->pdata[i])) {
            return true;
        }
    }
    return false;
}

/* Counts the steps from the lines whose `measure` is 0, breadth first. */
static void spread(GArray *lines, LineMeasure measure) {
    enum { FURTHEST = 8 };
    FlowLine *all = (FlowLine *)lines->data;
    for (int distance = 0; distance < FURTHEST; distance++) {
        for (const FlowLine *reader = all; reader < all + lines->len; reader++) {
            for (FlowLine *line = all;
                 reader->place->measures[measure] == (float)distance && line < all + lines->len; line++) {
                if (isnan(line->place->measures[measure]) && feeds(line, reader)) {
                    line->place->measures[measure] = (float)distance + 1;
                }
            }
        }
    }
}

static bool is_on_stack(const Study *self, const Place *place) {
    for (unsigned bit = 0; bit < MOST_FAILING; bit++) {
        const Test *test = self->visits[bit] ? &self->spectrum->tests[self->plan->tests[bit]] : NULL;
        for (uint32_t depth = 0; test && depth < test->frame_count; depth++) {
            const Element *frame = &self->spectrum->elements[test->frames[depth]];
            if (frame->line == place->line &&
                g_strcmp0(frame->file, plan_watch(self->plan, place->watch)->path) == 0) {
                return true;
            }
        }
    }
    return false;
}

static void measure_written(FlowLine *line, const GArray *lines) {
    float *most = &line->place->measures[MEASURE_ODD_WRITTEN];
    *most = line->writes->len ? 0 : NAN;
    for (guint i = 0; line->writes->len && i < lines->len; i++) {
        const Place *reader = g_array_index(lines, FlowLine, i).place;
        for (guint f = 0; reader != line->place && f < reader->findings->len; f++) {
            const Finding *finding = &g_array_index(reader->findings, Finding, f);
            if (writes_name(line, reader, finding->trait.value->name)) {
                *most = fmaxf(*most, (float)finding->surprise);
            }
        }
    }
}

void study_measure_flow(Study *self) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(FlowLine));
    g_array_set_clear_func(lines, clear_line);
    for (guint p = 0; p < self->places->len; p++) {
        Place *place = self->places->pdata[p];
        if (place->event == EVENT_LINE && place->reached & FAILING_MASK) {
            const SyntaxTree *tree = plan_code(self->plan, place->watch)->tree;
            NodeRange nodes = syntax_line(tree, place->line);
            FlowLine line = {place, names_among(nodes, TAG_READ), names_among(nodes, TAG_WRITE)};
            g_array_append_val(lines, line);
            place->measures[MEASURE_STEPS_TO_STACK] = is_on_stack(self, place) ? 0 : NAN;
            place->measures[MEASURE_STEPS_TO_RESULT] =
                syntax_at_line(tree, place->line, TAG_RETURN) ? 0 : NAN;
        }
    }
    spread(lines, MEASURE_STEPS_TO_STACK);
    spread(lines, MEASURE_STEPS_TO_RESULT);
    for (guint i = 0; i < lines->len; i++) {
        measure_written(&g_array_index(lines, FlowLine, i), lines);
    }
}
