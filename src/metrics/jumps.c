/* The metrics that depend on where jumps go: acyclic paths, knots and essential complexity. Each is a walk
 * over the tree, which keeps the structures around the current node as a list on the stack. */
#include <math.h>

#include "metrics/flow.h"

#define MOST_PATHS 999999999.0

/* A structure that a jump can leave: a body, a lambda, a loop, a switch or a labelled statement. */
typedef struct Target {
    const Code *code;
    struct Target *outer;
    double paths; /* that have jumped to its end */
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

/* A jump, as the places of its two ends. Places are even before a node, and odd at the end of the one before.
 */
typedef struct {
    unsigned from, to;
} Span;

typedef struct {
    const Code *body;
    GArray *spans;
} Knots;

static unsigned before(const Knots *self, const Code *code) {
    return 2 * (unsigned)(code - self->body) + 2;
}

static void add_span(Knots *self, unsigned from, unsigned to) {
    Span span = {MIN(from, to), MAX(from, to)};
    g_array_append_val(self->spans, span);
}

/* Adds the jump into one of several alternatives, and the one over the rest of them that ends the one before.
 */
static void add_alternative(Knots *self, const Code *choice, const Code *previous, const Code *alternative) {
    add_span(self, before(self, choice), before(self, alternative));
    if (previous && flow_can_complete(previous)) {
        add_span(self, before(self, alternative) - 1, before(self, code_next(choice)));
    }
}

static void gather_spans(Knots *self, const Code *code, Target *around) {
    unsigned start = before(self, code), end = before(self, code_next(code));
    if (code->kind == CODE_IF && code_child(code, 2)) {
        add_alternative(self, code, code_child(code, 1), code_child(code, 2));
    } else if (code->kind == CODE_IF || code->kind == CODE_LOOP) {
        add_span(self, start, end);
    } else if (is_jump(code)) {
        const Code *target = target_of(code, around)->code;
        add_span(self, start,
                 code->kind == CODE_CONTINUE ? before(self, target)
                                             : before(self, code_next(target)) + (target == self->body));
    }
    Target target = {code, around, 0};
    const Code *previous = NULL;
    CODE_EACH_CHILD (child, code) {
        if (child->kind == CODE_CASE || child->kind == CODE_CATCH) {
            bool jumps_out = child->kind == CODE_CATCH ||
                             (previous->kind == CODE_CASE && previous->detail & CASE_NO_FALL_THROUGH);
            add_alternative(self, code,
                            !jumps_out                     ? NULL
                            : previous->kind == CODE_BLOCK ? previous
                                                           : code_last_child(previous),
                            child);
        }
        if (child->size > 1 || is_jump(child)) {
            gather_spans(self, child, is_target(code) ? &target : around);
        }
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
    Knots self = {body, spans};
    gather_spans(&self, body, &(Target){body, NULL, 0});
    g_array_sort(spans, compare_spans);
    unsigned n_places = before(&self, code_next(body)) + 2;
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
