#include "rank/ranking.h"

#include <string.h>

typedef struct {
    const Spectrum *spectrum;
    const Tally *tallies;
} Order;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A tie is listed in reading order, with what no test runs last. */
static int compare_ranked(const void *a, const void *b, void *context) {
    const Order *order = context;
    const Ranked *left = a;
    const Ranked *right = b;
    if (left->score != right->score) {
        return COMPARE(right->score, left->score);
    }
    const Tally *left_tally = &order->tallies[left->element];
    const Tally *right_tally = &order->tallies[right->element];
    const Element *first = &order->spectrum->elements[left->element];
    const Element *second = &order->spectrum->elements[right->element];
    int result =
        COMPARE(!left_tally->failed && !left_tally->passed, !right_tally->failed && !right_tally->passed);
    result = result || first->file == second->file ? result : g_strcmp0(first->file, second->file);
    return result ? result : COMPARE(first->line, second->line);
}

static char *container_name(const Element *element, Granularity granularity) {
    if (granularity == GRANULARITY_FUNCTION && element->file && element->function) {
        return g_strconcat(element->file, ":", element->function, NULL);
    }
    return g_strdup(element->file ? element->file : element->name);
}

/* Keeps the first, and so the best, element of each function or file. */
static bool coarsen(Ranking *self, const Spectrum *spectrum, GError **error) {
    bool by_function = self->granularity == GRANULARITY_FUNCTION;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool any_known = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const Element *element = &spectrum->elements[self->items[i].element];
        any_known |= (by_function ? element->function : element->file) != NULL;
        g_autofree char *name = container_name(element, self->granularity);
        if (!g_hash_table_contains(seen, name)) {
            self->items[kept] = self->items[i];
            self->items[kept].name = g_string_chunk_insert(self->names, name);
            g_hash_table_add(seen, (char *)self->items[kept++].name);
        }
    }
    self->count = kept;
    return any_known || fail_at(error, spectrum->origin, 0, "the elements name no %s; rank by %s instead",
                                by_function ? "functions" : "files", by_function ? "line or file" : "line");
}

Ranking *ranking_new(const Spectrum *spectrum, const Tally *tallies, const double *scores,
                     Granularity granularity, GError **error) {
    g_autoptr(Ranking) self = g_new(Ranking, 1);
    *self = (Ranking){granularity, g_new(Ranked, spectrum->element_count), spectrum->element_count,
                      g_string_chunk_new(4096)};
    for (uint32_t i = 0; i < self->count; i++) {
        self->items[i] = (Ranked){spectrum->elements[i].name, scores[i], i};
    }
    g_qsort_with_data(self->items, (int)self->count, sizeof(Ranked), compare_ranked,
                      &(Order){spectrum, tallies});
    if (granularity != GRANULARITY_LINE && !coarsen(self, spectrum, error)) {
        return NULL;
    }
    for (uint32_t start = 0, end = 0; start < self->count; start = end) {
        do {
            end++;
        } while (end < self->count && self->items[end].score == self->items[start].score);
        for (uint32_t i = start; i < end; i++) {
            self->items[i].rank = start + 1;
            self->items[i].tied = end - start;
        }
    }
    return g_steal_pointer(&self);
}

void ranking_free(Ranking *self) {
    g_string_chunk_free(self->names);
    g_free(self->items);
    g_free(self);
}
