#include "rank/learnt/layout.h"

#include <string.h>

/* Where functions are not named, a gap of more lines than this ends one. */
enum { ROUTINE_GAP = 20 };

static int compare_places(const void *a, const void *b, void *elements) {
    const Element *left = (const Element *)elements + *(const uint32_t *)a;
    const Element *right = (const Element *)elements + *(const uint32_t *)b;
    if (left->file != right->file) {
        return g_strcmp0(left->file, right->file);
    }
    if (left->function != right->function) {
        return g_strcmp0(left->function, right->function);
    }
    return (left->line > right->line) - (left->line < right->line);
}

static bool is_subset(const uint64_t *part, const uint64_t *whole, size_t words) {
    for (size_t i = 0; i < words; i++) {
        if (part[i] & ~whole[i]) {
            return false;
        }
    }
    return true;
}

/* `open` holds the last line so far of each enclosing block, outermost first. */
static void close_blocks(GArray *open, const Columns *columns, uint32_t element) {
    while (open->len && !is_subset(columns_element(columns, element),
                                   columns_element(columns, g_array_index(open, uint32_t, open->len - 1)),
                                   columns->words)) {
        g_array_set_size(open, open->len - 1);
    }
}

static void enter_block(Layout *self, GArray *open, const Columns *columns, uint32_t element) {
    Position *position = &self->positions[element];
    if (open->len) {
        uint32_t innermost = g_array_index(open, uint32_t, open->len - 1);
        position->opens_arm = memcmp(columns_element(columns, element), columns_element(columns, innermost),
                                     columns->words * sizeof(uint64_t)) != 0;
        position->controller = position->opens_arm ? innermost : self->positions[innermost].controller;
        g_array_set_size(open, open->len - !position->opens_arm);
    }
    position->depth = open->len;
    g_array_append_val(open, element);
}

Layout *layout_new(const Spectrum *spectrum, const Columns *columns) {
    uint32_t count = spectrum->element_count;
    Layout *self = g_new(Layout, 1);
    *self = (Layout){g_new(uint32_t, count), g_new(Position, count)};
    for (uint32_t i = 0; i < count; i++) {
        self->order[i] = i;
    }
    g_qsort_with_data(self->order, (int)count, sizeof(uint32_t), compare_places, spectrum->elements);

    g_autoptr(GArray) open = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t element = self->order[i];
        const Element *here = &spectrum->elements[element];
        const Element *before = i ? &spectrum->elements[self->order[i - 1]] : NULL;
        close_blocks(open, columns, element);
        bool new_file = !before || before->file != here->file;
        bool new_routine = new_file || before->function != here->function ||
                           (!here->function && (open->len == 0 || here->line - before->line > ROUTINE_GAP));
        self->file_count += new_file;
        self->routine_count += new_routine;
        self->positions[element] = (Position){
            .previous = new_routine ? NO_INDEX : self->order[i - 1],
            .next = NO_INDEX,
            .controller = NO_INDEX,
            .routine = self->routine_count - 1,
            .file = self->file_count - 1,
        };
        if (new_routine) {
            g_array_set_size(open, 0);
        } else {
            self->positions[self->order[i - 1]].next = element;
        }
        enter_block(self, open, columns, element);
    }
    return self;
}

void layout_free(Layout *self) {
    g_free(self->order);
    g_free(self->positions);
    g_free(self);
}
