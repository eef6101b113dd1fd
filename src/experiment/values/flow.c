/* Follows data backwards through the lines that the failing tests ran.
 *
 * A line feeds another if it writes a name that the other reads, in the same function, or a field of that
 * name in any function; if it returns from a function that the other calls; or if it calls the function whose
 * parameter the other reads. One slice starts at the line where a test crashed, and one at the lines that
 * write or return what the failed assertion names. A line's distance is the number of such steps from there.
 * A line also answers for the odd values in the names that it writes. */
#include <math.h>

#include "experiment/values/findings.h"
#include "experiment/values/names.h"

typedef struct {
    Place *place;
    const Watch *watch;
    NodeRange nodes;
    GPtrArray *reads, *writes;
    bool returns;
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

static bool mentions(NodeRange nodes, SyntaxTags tags, const char *name) {
    for (const SyntaxNode *node = nodes.first; node < nodes.end; node++) {
        if (node_has(node, tags) && node_spells(node, name)) {
            return true;
        }
    }
    return false;
}

static bool feeds(const FlowLine *line, const FlowLine *reader) {
    bool reads_parameter = false;
    for (guint i = 0; i < reader->reads->len; i++) {
        if (writes_name(line, reader->place, reader->reads->pdata[i])) {
            return true;
        }
        reads_parameter |= g_strv_contains((const char **)reader->watch->parameters, reader->reads->pdata[i]);
    }
    return (line->returns && mentions(reader->nodes, TAG_CALLEE | TAG_MEMBER, line->watch->function)) ||
           (reads_parameter && mentions(line->nodes, TAG_CALLEE, reader->watch->function));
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

static bool is_crash_site(const Study *self, const FlowLine *line) {
    for (unsigned bit = 0; bit < MOST_FAILING; bit++) {
        const Test *test = self->visits[bit] ? &self->spectrum->tests[self->plan->tests[bit]] : NULL;
        const Element *frame = test && test->frame_count ? &self->spectrum->elements[test->frames[0]] : NULL;
        if (frame && frame->line == line->place->line && g_strcmp0(frame->file, line->watch->path) == 0) {
            return true;
        }
    }
    return false;
}

/* Tells whether the line returns from a function, or writes a field, that a failing test's last steps name.
 */
static bool feeds_assertion(const Study *self, const FlowLine *line) {
    for (unsigned bit = 0; bit < MOST_FAILING; bit++) {
        Steps steps = self->steps[bit];
        if (!steps.last_line || !(line->place->reached & MASK_OF(bit))) {
            continue;
        }
        const SyntaxTree *tree = plan_code(self->plan, self->plan->test_watches[bit])->tree;
        const SyntaxNode *last = syntax_at_line(tree, steps.last_line, TAG_STATEMENT);
        NodeRange nodes = {syntax_line(tree, MIN(steps.last_step_line, steps.last_line)).first,
                           last ? last + last->size : NULL};
        bool is_named =
            last && line->returns && mentions(nodes, TAG_CALLEE | TAG_MEMBER, line->watch->function);
        for (guint i = 0; last && i < line->writes->len; i++) {
            const char *field = field_of(line->writes->pdata[i]);
            is_named |= field && mentions(nodes, TAG_MEMBER, field + 1);
        }
        if (is_named) {
            return true;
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
            FlowLine line = {place,
                             plan_watch(self->plan, place->watch),
                             nodes,
                             names_among(nodes, TAG_READ),
                             names_among(nodes, TAG_WRITE),
                             syntax_at_line(tree, place->line, TAG_RETURN) != NULL};
            g_array_append_val(lines, line);
            place->measures[MEASURE_STEPS_TO_CRASH] = is_crash_site(self, &line) ? 0 : NAN;
            place->measures[MEASURE_STEPS_TO_ASSERTION] = feeds_assertion(self, &line) ? 0 : NAN;
        }
    }
    spread(lines, MEASURE_STEPS_TO_CRASH);
    spread(lines, MEASURE_STEPS_TO_ASSERTION);
    for (guint i = 0; i < lines->len; i++) {
        measure_written(&g_array_index(lines, FlowLine, i), lines);
    }
}
