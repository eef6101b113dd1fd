/* A stack names lines, and a line may be in several blocks. Each stop is tried in each of them, and stays
 * where the counts make the most plausible execution. */
#include "runners/native/gcov/flow.h"

#include <string.h>

/* Bounds the search for a stop in a huge function, in arcs visited; and keeps sums of wild counters in range.
 */
#define SEARCH_BUDGET 50000000
#define COUNT_LIMIT ((int64_t)1 << 62)

typedef struct {
    uint32_t block; /* or GCOV_NONE */
    uint32_t repeats;
} Placement;

/* What speaks against a solution, gravest first. */
typedef struct {
    uint64_t
        impossible;    /* arcs taken a negative number of times, and blocks that ran but were never entered */
    uint64_t off_line; /* whether the stop is away from its line */
    uint64_t out_of_order; /* counters whose code is on the wrong side of the stop */
    uint64_t unreturned;   /* calls that did not return, and that no stop explains */
    uint64_t blocks_run;
} Doubt;

typedef struct {
    GcovFlow *flow;
    const GcovFunction *function;
    const uint64_t *counters;
    Placement *placements;
    size_t placement_count;
    int64_t budget;
} Problem;

static int64_t sum(int64_t a, int64_t b) {
    int64_t total;
    return __builtin_add_overflow(a, b, &total) ? 0 : CLAMP(total, -COUNT_LIMIT, COUNT_LIMIT);
}

static void take_back_early_count(const Problem *self, Placement stop) {
    uint32_t only = GCOV_NONE, ways_out = 0;
    for (uint32_t i = 0; i < self->function->arc_count; i++) {
        if (self->function->arcs[i].from == stop.block) {
            only = i;
            ways_out++;
        }
    }
    if (ways_out == 1 && self->flow->arcs[only] >= stop.repeats) {
        self->flow->arcs[only] -= stop.repeats;
    }
}

/* Fills in the arcs, and leaves in `blocks` how often each was entered. */
static void propagate(const Problem *self) {
    const GcovFunction *function = self->function;
    int64_t *arcs = self->flow->arcs, *surplus = self->flow->blocks;
    memset(surplus, 0, function->block_count * sizeof *surplus);
    for (uint32_t i = 0; i < function->arc_count; i++) {
        uint32_t counter = function->arcs[i].counter;
        arcs[i] = counter == GCOV_NONE ? 0 : (int64_t)(self->counters[counter] % COUNT_LIMIT);
    }
    for (const Placement *stop = self->placements; stop < self->placements + self->placement_count; stop++) {
        if (stop->block != GCOV_NONE) {
            surplus[stop->block] -= stop->repeats;
            if (function->counts_early) {
                take_back_early_count(self, *stop);
            }
        }
    }
    for (uint32_t i = 0; i < function->arc_count; i++) {
        const GcovArc *arc = &function->arcs[i];
        surplus[arc->to] = sum(surplus[arc->to], arcs[i]);
        surplus[arc->from] = sum(surplus[arc->from], -arcs[i]);
    }
    for (const GcovStep *step = function->steps; step < function->steps + function->step_count; step++) {
        const GcovArc *arc = &function->arcs[step->arc];
        bool leaves = arc->from == step->block;
        uint32_t other = leaves ? arc->to : arc->from;
        arcs[step->arc] = leaves ? surplus[step->block] : -surplus[step->block];
        surplus[other] = sum(surplus[other], surplus[step->block]);
    }
    int64_t *entered = memset(surplus, 0, function->block_count * sizeof *surplus);
    for (uint32_t i = 0; i < function->arc_count; i++) {
        entered[function->arcs[i].to] = sum(entered[function->arcs[i].to], arcs[i]);
    }
}

/* A call that returned more often than it was made, as fork does in the child, is a way in. */
static void mark_reached(const Problem *self) {
    const GcovFunction *function = self->function;
    bool *reached = memset(self->flow->reached, 0, function->block_count);
    reached[GCOV_ENTRY_BLOCK] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < function->arc_count; i++) {
            const GcovArc *arc = &function->arcs[i];
            int64_t count = self->flow->arcs[i];
            if (count > 0 && reached[arc->from] && !reached[arc->to]) {
                grew = reached[arc->to] = true;
            } else if (count < 0 && arc->fake && !reached[arc->from]) {
                grew = reached[arc->from] = true;
            }
        }
    }
}

static Doubt evaluate(Problem *self) {
    const GcovFunction *function = self->function;
    self->budget -=
        (int64_t)(function->arc_count + function->block_count) * (int64_t)(1 + self->placement_count);
    propagate(self);
    mark_reached(self);
    Doubt doubt = {0};
    for (uint32_t i = 0; i < function->arc_count; i++) {
        int64_t count = self->flow->arcs[i];
        if (function->arcs[i].fake) {
            doubt.unreturned += (uint64_t)ABS(count);
        } else {
            doubt.impossible += count < 0;
        }
    }
    for (uint32_t block = GCOV_EXIT_BLOCK + 1; block < function->block_count; block++) {
        doubt.blocks_run += self->flow->blocks[block] > 0;
        doubt.impossible += self->flow->blocks[block] > 0 && !self->flow->reached[block];
    }
    return doubt;
}

static bool is_less(Doubt a, Doubt b) {
    return a.impossible != b.impossible       ? a.impossible < b.impossible
           : a.off_line != b.off_line         ? a.off_line < b.off_line
           : a.out_of_order != b.out_of_order ? a.out_of_order < b.out_of_order
           : a.unreturned != b.unreturned     ? a.unreturned < b.unreturned
                                              : a.blocks_run < b.blocks_run;
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_at(const GcovLine *line, const GcovStop *stop) {
    return line->line == stop->line && strcmp(base_name(line->file), base_name(stop->file)) == 0;
}

bool gcov_function_has(const GcovFunction *function, const GcovStop *stop) {
    for (uint32_t i = 0; i < function->line_count; i++) {
        if (is_at(&function->lines[i], stop)) {
            return true;
        }
    }
    return false;
}

/* The blocks in which the stop is likely to be. */
static bool *likely_blocks(const GcovFunction *function, const GcovStop *stop) {
    bool *on_line = g_new0(bool, function->block_count);
    for (uint32_t i = 0; i < function->line_count; i++) {
        on_line[function->lines[i].block] |= is_at(&function->lines[i], stop);
    }
    if (!stop->anywhere) {
        return on_line;
    }
    bool *likely = g_memdup2(on_line, function->block_count);
    for (const GcovArc *arc = function->arcs; arc < function->arcs + function->arc_count; arc++) {
        if (arc->counter != GCOV_NONE) {
            likely[arc->from] |= on_line[arc->to];
            likely[arc->to] |= on_line[arc->from];
        }
    }
    g_free(on_line);
    return likely;
}

/* Without optimisation, blocks lie in the order of their numbers, and an arc's counter lies at the start of
 * its target if no other arc leads there, else at the end of its source if no other leads from there, else in
 * between. clang prefers the source, and uses its start. Returns, for each block, how many counters would be
 * on the wrong side of a stop in it. */
static uint32_t *count_disorder(const GcovFunction *function, const GcovStop *stop) {
    uint32_t count = function->block_count, *disorder = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *ways_in = g_new0(uint32_t, count);
    g_autofree uint32_t *ways_out = g_new0(uint32_t, count);
    const GcovArc *end = function->arcs + function->arc_count;
    for (const GcovArc *arc = function->arcs; arc < end; arc++) {
        ways_in[arc->to] += !arc->fake;
        ways_out[arc->from] += !arc->fake;
    }
    for (const GcovArc *arc = function->arcs; arc < end && stop->passed; arc++) {
        if (arc->counter == GCOV_NONE) {
            continue;
        }
        /* The first block after the counter lies between these. */
        uint32_t low = MIN(arc->from + 1, arc->to), high = MAX(arc->from + 1, arc->to);
        bool only_out = ways_out[arc->from] == 1 && arc->from != GCOV_ENTRY_BLOCK;
        if (function->counts_early) {
            low = high = only_out ? arc->from : arc->to;
        } else if (ways_in[arc->to] == 1 && arc->to != GCOV_EXIT_BLOCK) {
            low = high = arc->to;
        } else if (only_out) {
            low = high = arc->from + 1;
        }
        /* Steps up and down, summed below. */
        disorder[stop->passed[arc->counter] ? 0 : high]++;
        disorder[low] -= stop->passed[arc->counter];
    }
    for (uint32_t block = 1; block < count; block++) {
        disorder[block] += disorder[block - 1];
    }
    return disorder;
}

/* Moves one stop to its best block, and returns the doubt that remains. Looks beyond the likely blocks if
 * there are none or `far` is set. */
static Doubt place(Problem *self, const GcovStop *stop, Placement *placement, bool far) {
    g_autofree bool *likely = likely_blocks(self->function, stop);
    bool any_likely = memchr(likely, true, self->function->block_count) != NULL;
    g_autofree uint32_t *disorder = count_disorder(self->function, stop);
    uint32_t best_block = placement->block = GCOV_NONE;
    Doubt best = evaluate(self);
    best.off_line = true;
    best.out_of_order = disorder[GCOV_ENTRY_BLOCK];
    best.impossible = any_likely && !far ? UINT64_MAX : best.impossible;
    for (uint32_t block = GCOV_EXIT_BLOCK + 1; block < self->function->block_count && self->budget > 0;
         block++) {
        if (likely[block] || far || !any_likely) {
            placement->block = block;
            Doubt doubt = evaluate(self);
            doubt.off_line = !likely[block];
            doubt.out_of_order = disorder[block];
            if (is_less(doubt, best)) {
                best = doubt;
                best_block = block;
            }
        }
    }
    placement->block = best_block;
    return best;
}

static void place_stops(Problem *self, const GcovStop *stops) {
    Doubt doubt = {0};
    for (size_t i = 0; i < self->placement_count; i++) {
        self->placements[i] = (Placement){GCOV_NONE, stops[i].repeats};
    }
    /* Each choice depends on the others, so several stops take a second round. */
    for (size_t turn = 0; turn < self->placement_count * MIN(self->placement_count, 2); turn++) {
        size_t i = turn % self->placement_count;
        doubt = place(self, &stops[i], &self->placements[i], false);
    }
    for (size_t i = 0; i < self->placement_count && doubt.impossible > 0 && !self->flow->is_part; i++) {
        doubt = place(self, &stops[i], &self->placements[i], true);
    }
}

/* Counters may be impossible with no stack to explain them: after SIGKILL, in a thread that outlived main,
 * or, with clang, where an exception passed through. Looks for the one stop that would. */
static void place_unknown_stop(Problem *self, Placement *placement) {
    int64_t missing = 1;
    for (uint32_t i = 0; i < self->function->arc_count; i++) {
        missing = MAX(missing, self->function->arcs[i].fake ? 0 : -self->flow->arcs[i]);
    }
    placement->repeats = (uint32_t)MIN(missing, UINT32_MAX);
    self->placement_count++;
    if (place(self, &(GcovStop){.file = ""}, placement, true).impossible > 0) {
        placement->block = GCOV_NONE;
    }
    propagate(self);
}

/* The lines that follow the stop within its block did not run that time. gcc lists a line once, so there only
 * `reached` shows the later lines of a statement that came back to its first; clang lists that line again. */
static void cut_block(const Problem *self, const GcovStop *stop, uint32_t block) {
    const GcovFunction *function = self->function;
    uint32_t first = GCOV_NONE, last = 0;
    for (uint32_t i = 0; i < function->line_count; i++) {
        if (function->lines[i].block == block && is_at(&function->lines[i], stop)) {
            first = MIN(first, i);
            last = i;
        }
    }
    for (uint32_t i = first; i < function->line_count && function->lines[i].block == block; i++) {
        uint32_t line = function->lines[i].line;
        if (line < stop->line || line > stop->reached || (function->counts_early && i > last)) {
            self->flow->lines[i] -= stop->repeats;
        }
    }
}

static void reserve(GcovFlow *self, const GcovFunction *function) {
    size_t needed = MAX(function->block_count, MAX(function->arc_count, function->line_count));
    if (needed > self->capacity) {
        gcov_flow_clear(self);
        self->capacity = 2 * needed;
        self->arcs = g_new(int64_t, self->capacity);
        self->lines = g_new(int64_t, self->capacity);
        self->blocks = g_new(int64_t, self->capacity);
        self->reached = g_new(bool, self->capacity);
    }
}

void gcov_flow_solve(GcovFlow *self, const GcovFunction *function, const uint64_t *counters,
                     const GcovStop *stops, size_t stop_count) {
    reserve(self, function);
    g_autofree Placement *placements = g_new(Placement, stop_count + 1);
    Problem problem = {self, function, counters, placements, stop_count, SEARCH_BUDGET};
    place_stops(&problem, stops);
    if (evaluate(&problem).impossible > 0 && !self->is_part) {
        place_unknown_stop(&problem, &placements[stop_count]);
    }
    for (uint32_t i = 0; i < function->line_count; i++) {
        self->lines[i] = self->blocks[function->lines[i].block];
    }
    for (size_t i = 0; i < stop_count; i++) {
        cut_block(&problem, &stops[i], placements[i].block);
    }
}

void gcov_flow_clear(GcovFlow *self) {
    g_free(self->arcs);
    g_free(self->lines);
    g_free(self->blocks);
    g_free(self->reached);
    *self = (GcovFlow){.is_part = self->is_part};
}
