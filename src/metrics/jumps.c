/* The metrics that depend on where jumps go: acyclic paths, knots and essential complexity. Each is a walk
 * over the tree, which keeps the structures around the current node as a list on the stack. */
#include <math.h>

#include "metrics/flow.h"

#define MOST_PATHS 999999999.0

/* A structure that a jump can leave: a body, a lambda, a loop, a switch or a labelled statement. */
typedef struct Target {
    const Code *code;
    struct Target *outer;
    double paths;   /* that have jumped to its end */
    unsigned start; /* its place, for knots */
} Target;

static bool is_jump(const Code *code) {
    return code->kind >= CODE_RETURN && code->kind <= CODE_YIELD;
}

static bool is_target(const Code *code) {
    return code->kind == CODE_LOOP || code->kind == CODE_SWITCH || code->kind == CODE_LABEL ||
           code->kind == CODE_LAMBDA;
}

static bool receives(const Code *target, const Code *jump) {
    if (jump->name) {
        return target->kind == CODE_LABEL && target->name == jump->name;
    }
    return (target->kind == CODE_LOOP && (jump->kind == CODE_BREAK || jump->kind == CODE_CONTINUE)) ||
           (target->kind == CODE_SWITCH && (jump->kind == CODE_BREAK || jump->kind == CODE_YIELD));
}

static Target *target_of(const Code *jump, Target *around) {
    while (around->outer && around->code->kind != CODE_LAMBDA && !receives(around->code, jump)) {
        around = around->outer;
    }
    return around;
}

static double paths_through(const Code *code, double paths, Target *around);

static double paths_in_sequence(const Code *first, const Code *end, double paths, Target *around) {
    for (const Code *code = first; code < end; code = code_next(code)) {
        paths = paths_through(code, paths, around);
    }
    return paths;
}

static double paths_through_switch(const Code *code, double paths, Target *self) {
    double falling = 0;
    bool has_default = false;
    paths = paths_through(code + 1, paths, self->outer);
    for (const Code *item = code_next(code + 1); item < code_next(code); item = code_next(item)) {
        has_default |= item->detail & CASE_DEFAULT;
        falling = paths_through(item, falling + paths * MAX(flow_case_labels(item), 1), self);
        if (item->detail & CASE_NO_FALL_THROUGH) {
            self->paths += falling;
            falling = 0;
        }
    }
    return falling + (has_default ? 0 : paths);
}

static double paths_through_try(const Code *code, double paths, Target *around) {
    double after = paths;
    CODE_EACH_CHILD (part, code) {
        after = part->kind == CODE_CATCH ? after + paths_through(part, paths, around)
                                         : paths_through(part, after, around);
    }
    return after;
}

/* Returns how many paths leave by the end of `code`, of so many that enter. A loop runs once or not at all.
 */
static double paths_through(const Code *code, double paths, Target *around) {
    Target self = {code, around, 0};
    const Code *end = code_next(code);
    if (code->kind == CODE_IF || code->kind == CODE_CHOICE) {
        const Code *then = code_next(code + 1);
        paths = paths_through(code + 1, paths, around);
        paths = paths_through(then, paths, around) + paths_in_sequence(code_next(then), end, paths, around);
    } else if (code->kind == CODE_LOOP) {
        double once = paths_in_sequence(code + 1, end, paths, &self);
        paths = once + (code->detail == LOOP_DO ? once : paths);
    } else if (code->kind == CODE_SWITCH) {
        paths = paths_through_switch(code, paths, &self);
    } else if (code->kind == CODE_TRY) {
        paths = paths_through_try(code, paths, around);
    } else {
        paths = paths_in_sequence(code + 1, end, paths, is_target(code) ? &self : around);
    }
    if (is_jump(code)) {
        target_of(code, around)->paths += paths;
        return 0;
    }
    return fmin(paths + self.paths, MOST_PATHS);
}

double flow_count_paths(const Code *body) {
    Target whole = {body, NULL, 0};
    double falling = paths_through(body, 1, &whole);
    return fmin(falling + whole.paths, MOST_PATHS);
}

/* A jump, as the places of its two ends. A node takes a place where it starts and one where it ends. */
typedef struct {
    unsigned from, to;
} Span;

static unsigned end_of(const Code *code, unsigned start) {
    return start + 2 * code->size - 1;
}

static void add_span(GArray *spans, unsigned from, unsigned to) {
    Span span = {MIN(from, to), MAX(from, to)};
    g_array_append_val(spans, span);
}

/* Tells whether control has to jump over `alternative` at the end of the one before it. */
static bool jumps_over(const Code *previous, const Code *alternative) {
    bool falls = alternative->kind == CODE_CASE &&
                 !(previous->kind == CODE_CASE && previous->detail & CASE_NO_FALL_THROUGH);
    bool is_clause = previous->kind == CODE_CASE || previous->kind == CODE_CATCH;
    return !falls && flow_can_complete(is_clause ? code_last_child(previous) : previous);
}

static void gather_spans(GArray *spans, const Code *code, unsigned start, Target *around) {
    const Code *otherwise = code->kind == CODE_IF ? code_child(code, 2) : NULL;
    if ((code->kind == CODE_IF && !otherwise) || code->kind == CODE_LOOP) {
        add_span(spans, start, end_of(code, start));
    } else if (is_jump(code)) {
        const Target *target = target_of(code, around);
        add_span(spans, start,
                 code->kind == CODE_CONTINUE ? target->start : end_of(target->code, target->start));
    }
    Target self = {code, around, .start = start};
    const Code *previous = code;
    unsigned place = start + 1;
    CODE_EACH_CHILD (child, code) {
        if (child == otherwise || child->kind == CODE_CASE || child->kind == CODE_CATCH) {
            add_span(spans, start, place);
            if (jumps_over(previous, child)) {
                add_span(spans, place - 1, end_of(code, start));
            }
        }
        gather_spans(spans, child, place, is_target(code) ? &self : around);
        place = end_of(child, place) + 1;
        previous = child;
    }
}

static int compare_spans(gconstpointer left, gconstpointer right) {
    const Span *a = left, *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (a->to < b->to) - (a->to > b->to);
}

/* `ends` is a Fenwick tree. */
static unsigned ends_up_to(const unsigned *ends, unsigned place) {
    unsigned count = 0;
    for (; place; place &= place - 1) {
        count += ends[place];
    }
    return count;
}

double flow_count_knots(const Code *body) {
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    gather_spans(spans, body, 1, &(Target){body, .start = 1});
    g_array_sort(spans, compare_spans);
    unsigned n_places = end_of(body, 1) + 1;
    g_autofree unsigned *ends = g_new0(unsigned, n_places);
    double knots = 0;
    for (unsigned i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        if (span.to > span.from) {
            knots += ends_up_to(ends, span.to - 1) - ends_up_to(ends, span.from);
        }
        for (unsigned place = span.to; place < n_places; place += place & -place) {
            ends[place]++;
        }
    }
    return knots;
}

/* Adds to `left` the decisions of the structures under `code` that a jump leaves early. Returns the outermost
 * structure that such a jump goes to, or the end of `code` if there is none. A jump to `last`, whose end is
 * where control would go anyway, is not early. */
static const Code *reduce(const Code *code, const Code *last, Target *around, unsigned *left) {
    const Code *outermost = code_next(code);
    if (is_jump(code) && code->kind != CODE_THROW) {
        const Code *target = target_of(code, around)->code;
        outermost = target == last ? outermost : target;
    }
    Target self = {code, around, 0};
    unsigned decisions = code->kind == CODE_CASE || code->kind == CODE_CATCH ? 0 : flow_decisions(code);
    CODE_EACH_CHILD (child, code) {
        bool is_last = code_next(child) == code_next(code);
        const Code *child_last = code->kind == CODE_SWITCH || code->kind == CODE_LAMBDA ? code
                                 : code->kind == CODE_BLOCK || code->kind == CODE_CASE
                                     ? (is_last ? last : NULL)
                                     : NULL;
        decisions += child->kind == CODE_CASE || child->kind == CODE_CATCH ? flow_decisions(child) : 0;
        const Code *reached = reduce(child, child_last, is_target(code) ? &self : around, left);
        outermost = reached <= code ? MIN(outermost, reached) : outermost;
    }
    *left += outermost <= code ? decisions : 0;
    return outermost;
}

unsigned flow_essential_complexity(const Code *body) {
    unsigned left = 0;
    reduce(body, body, &(Target){body, NULL, 0}, &left);
    /* One decision alone always makes a structure. */
    return left > 1 ? 1 + left : 1;
}
