/* Features from a line's surroundings: its block, its routine, and how the tests divide before and after it.
 */
#include <math.h>

#include "rank/features/features.h"

static bool same_tally(const Tally *tallies, uint32_t a, uint32_t b) {
    return b != NO_INDEX && tallies[a].failed == tallies[b].failed && tallies[a].passed == tallies[b].passed;
}

/* A block is a run of lines that the same tests run. The rows are in reading order, and a block's are
 * adjacent. */
static void add_blocks(RankerFeatures *self) {
    const Tally *tallies = self->analysis->evidence->tallies;
    const Position *positions = self->analysis->layout->positions;
    float *before = feature_add(self, "block_before", 0);
    float *after = feature_add(self, "block_after", 0);
    float *size = feature_add(self, "block_size", 0);
    for (uint32_t row = 1; row < self->count; row++) {
        uint32_t element = self->elements[row];
        before[row] = same_tally(tallies, element, positions[element].previous) ? before[row - 1] + 1 : 0;
    }
    for (uint32_t row = self->count; row-- > 0;) {
        uint32_t element = self->elements[row];
        after[row] = same_tally(tallies, element, positions[element].next) ? after[row + 1] + 1 : 0;
        size[row] = before[row] + 1 + after[row];
    }
}

static void add_neighbour(RankerFeatures *self, const char *name, size_t offset) {
    const Evidence *evidence = self->analysis->evidence;
    float *failed = feature_add_derived(self, name, "_failed");
    float *passed = feature_add_derived(self, name, "_passed");
    float *shift = feature_add_derived(self, name, "_shift");
    float *gap = feature_add_derived(self, name, "_gap");
    float *rank = feature_add_derived(self, name, "_rank");
    const float *belief_rank = feature_column(self, FEATURE_BELIEF "_rank");
    for (uint32_t row = 0; row < self->count; row++) {
        uint32_t element = self->elements[row];
        uint32_t other = G_STRUCT_MEMBER(uint32_t, &self->analysis->layout->positions[element], offset);
        if (other == NO_INDEX) {
            continue;
        }
        Tally here = evidence->tallies[element];
        Tally there = evidence->tallies[other];
        failed[row] = (float)there.failed / (float)here.failed;
        passed[row] = ((float)there.passed + 0.1F) / ((float)here.passed + 0.1F);
        shift[row] = (float)there.failed / fmaxf((float)(there.failed + there.passed), 1) *
                     (float)(here.failed + here.passed) / (float)here.failed;
        gap[row] = fabsf((float)evidence->spectrum->elements[other].line -
                         (float)evidence->spectrum->elements[element].line);
        rank[row] = self->rows[other] == NO_INDEX ? NAN : belief_rank[self->rows[other]];
    }
}

typedef struct {
    float lines, reached, seen, equal;
    Tally entry; /* the most tests that any of its lines has */
} Routine;

static void add_routines(RankerFeatures *self) {
    const Layout *layout = self->analysis->layout;
    const Evidence *evidence = self->analysis->evidence;
    g_autofree Routine *routines = g_new0(Routine, layout->routine_count);
    g_autofree Routine *files = g_new0(Routine, layout->file_count);
    for (uint32_t i = 0; i < evidence->spectrum->element_count; i++) {
        Routine *containers[] = {&routines[layout->positions[i].routine], &files[layout->positions[i].file]};
        for (size_t c = 0; c < G_N_ELEMENTS(containers); c++) {
            containers[c]->lines++;
            containers[c]->reached += evidence->tallies[i].failed > 0;
            containers[c]->entry.failed = MAX(containers[c]->entry.failed, evidence->tallies[i].failed);
            containers[c]->entry.passed = MAX(containers[c]->entry.passed, evidence->tallies[i].passed);
        }
    }
    float *lines = feature_add(self, "routine_lines", 0);
    float *reached = feature_add(self, "routine_reached", 0);
    float *remaining = feature_add(self, "routine_remaining", 0);
    float *progress = feature_add(self, "routine_progress", 0);
    float *passed = feature_add(self, "routine_passed_share", 0);
    float *routine_rate = feature_add(self, "routine_entry", 0);
    float *file_rate = feature_add(self, "file_entry", 0);
    float *file_reached = feature_add(self, "file_reached_share", 0);
    float *depth = feature_add(self, "depth", 0);
    float *last_in_file = feature_add(self, "file_progress", 0);
    for (uint32_t row = 0; row < self->count; row++) {
        const Position *position = &layout->positions[self->elements[row]];
        Routine *routine = &routines[position->routine];
        Routine *file = &files[position->file];
        lines[row] = routine->lines;
        reached[row] = routine->reached / routine->lines;
        remaining[row] = routine->reached - ++routine->seen;
        progress[row] = (routine->seen - 0.5F) / routine->reached;
        last_in_file[row] = (++file->seen - 0.5F) / file->reached;
        passed[row] =
            ((float)evidence->tallies[self->elements[row]].passed + 1) / ((float)routine->entry.passed + 1);
        routine_rate[row] =
            (float)routine->entry.failed / sqrtf((float)(routine->entry.failed + routine->entry.passed));
        file_rate[row] = (float)file->entry.failed / sqrtf((float)(file->entry.failed + file->entry.passed));
        file_reached[row] = file->reached / (float)self->count;
        depth[row] = (float)position->depth;
    }
    feature_add_rank(self, "routine_entry", routine_rate);
    feature_add_rank(self, "file_entry", file_rate);
}

static void add_decisions(RankerFeatures *self) {
    const Analysis *analysis = self->analysis;
    const Tally *tallies = analysis->evidence->tallies;
    float *arms = feature_add(self, "arms", 0);
    float *dead_arms = feature_add(self, "dead_arms", 0);
    float *twins = feature_add(self, "twins", 0);
    for (uint32_t i = 0; i < analysis->evidence->spectrum->element_count; i++) {
        const Position *position = &analysis->layout->positions[i];
        uint32_t row = position->opens_arm ? self->rows[position->controller] : NO_INDEX;
        if (row != NO_INDEX) {
            arms[row]++;
            dead_arms[row] += tallies[i].failed + tallies[i].passed == 0;
        }
        if (analysis->causes->own[i] != NO_INDEX) {
            twins[self->rows[i]] = (float)causes_at(analysis->causes, analysis->causes->own[i])->lines;
        }
    }
}

/* A wrong value shows where it is next tested, so belief flows back from later lines and up from inner ones.
 */
static void add_flow(RankerFeatures *self) {
    static const float fading = 0.75F;
    const Position *positions = self->analysis->layout->positions;
    const float *belief = feature_column(self, FEATURE_BELIEF);
    float *later = feature_add(self, "belief_later", 0);
    float *earlier = feature_add(self, "belief_earlier", 0);
    float *inner = feature_add(self, "belief_inner", 0);
    for (uint32_t row = self->count; row-- > 1;) {
        const Position *position = &positions[self->elements[row]];
        if (position->routine == positions[self->elements[row - 1]].routine) {
            later[row - 1] = fmaxf(belief[row], fading * later[row]);
        }
        if (position->controller != NO_INDEX && self->rows[position->controller] != NO_INDEX) {
            inner[self->rows[position->controller]] += belief[row] + inner[row];
        }
    }
    for (uint32_t row = 1; row < self->count; row++) {
        if (positions[self->elements[row]].routine == positions[self->elements[row - 1]].routine) {
            earlier[row] = fmaxf(belief[row - 1], fading * earlier[row - 1]);
        }
    }
    for (uint32_t row = 0; row < self->count; row++) {
        later[row] /= belief[row];
        earlier[row] /= belief[row];
        inner[row] /= belief[row];
    }
}

void add_layout_features(RankerFeatures *self) {
    add_blocks(self);
    add_neighbour(self, "next", offsetof(Position, next));
    add_neighbour(self, "previous", offsetof(Position, previous));
    add_neighbour(self, "controller", offsetof(Position, controller));
    add_routines(self);
    add_decisions(self);
    add_flow(self);
}
