/* This is delta debugging, guided by suspicion. A set that has the effect is cut where half of its weight
 * lies on each side. The lighter part is dropped if the rest is enough, and is else cut again. That takes
 * about two questions for each halving and each needed item, and one question where the first guess is right.
 */
#include "experiment/search.h"

enum { HEAD_GROWTH = 4 };

static int compare_weights(const void *a, const void *b) {
    double left = (*(SearchItem *const *)a)->weight;
    double right = (*(SearchItem *const *)b)->weight;
    return (left < right) - (left > right);
}

void search_sort(GPtrArray *items) {
    g_ptr_array_sort(items, compare_weights);
}

static Answer ask(Search *self, const GPtrArray *set) {
    Answer answer = self->is_stopped ? ANSWER_STOP : self->ask(set, self->data);
    self->is_stopped = answer == ANSWER_STOP;
    return answer;
}

static GPtrArray *slice(const GPtrArray *items, guint first, guint end) {
    GPtrArray *part = g_ptr_array_sized_new(end - first);
    for (guint i = first; i < end; i++) {
        g_ptr_array_add(part, items->pdata[i]);
    }
    return part;
}

/* The items of `pool` that are in `set` or share a group with one that is; or, with `inverts`, the others.
 * `grouping` is SEARCH_GROUPINGS for none. */
static GPtrArray *select_items(const GPtrArray *pool, const GPtrArray *set, unsigned grouping, bool inverts) {
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < set->len; i++) {
        const SearchItem *item = set->pdata[i];
        g_hash_table_add(members, set->pdata[i]);
        if (grouping < SEARCH_GROUPINGS && item->groups[grouping]) {
            g_hash_table_add(groups, GUINT_TO_POINTER(item->groups[grouping]));
        }
    }
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < pool->len; i++) {
        const SearchItem *item = pool->pdata[i];
        bool is_in = g_hash_table_contains(members, item) ||
                     (grouping < SEARCH_GROUPINGS &&
                      g_hash_table_contains(groups, GUINT_TO_POINTER(item->groups[grouping])));
        if (is_in != inverts) {
            g_ptr_array_add(selected, pool->pdata[i]);
        }
    }
    return selected;
}

/* Asks about `part` of the pool, or with `inverts` about the rest, and widens the part while the answer is
 * unclear. Returns what had the effect, or NULL. */
static GPtrArray *ask_widening(Search *self, const GPtrArray *pool, const GPtrArray *part, bool inverts) {
    Answer answer = ANSWER_UNCLEAR;
    guint plain_size = 0;
    for (unsigned step = 0; answer == ANSWER_UNCLEAR && step <= SEARCH_GROUPINGS; step++) {
        g_autoptr(GPtrArray) set = select_items(pool, part, step ? step - 1 : SEARCH_GROUPINGS, inverts);
        plain_size = step ? plain_size : set->len;
        if (set->len && (step == 0 || set->len != plain_size)) {
            answer = ask(self, set);
        }
        if (answer == ANSWER_YES) {
            return g_steal_pointer(&set);
        }
    }
    return NULL;
}

GPtrArray *search_singles(Search *self, const GPtrArray *pool, unsigned count) {
    GPtrArray *found = NULL;
    for (guint i = 0; !found && !self->is_stopped && i < MIN(count, pool->len); i++) {
        g_autoptr(GPtrArray) single = slice(pool, i, i + 1);
        found = ask_widening(self, pool, single, false);
    }
    return found;
}

GPtrArray *search_heads(Search *self, const GPtrArray *pool) {
    GPtrArray *found = NULL;
    for (guint size = 0; !found && !self->is_stopped && size < pool->len;) {
        size = MIN(MAX(size, 2) * HEAD_GROWTH, pool->len);
        g_autoptr(GPtrArray) head = slice(pool, 0, size);
        found = ask_widening(self, pool, head, false);
    }
    return found;
}

/* Where to cut sorted items. The cut is never past the middle, so that equal weights are halved. */
static guint find_cut(const GPtrArray *items) {
    double total = 0;
    for (guint i = 0; i < items->len; i++) {
        total += ((SearchItem *)items->pdata[i])->weight;
    }
    guint cut = 0;
    for (double sum = 0; cut == 0 || (sum < total / 2 && cut < items->len / 2); cut++) {
        sum += ((SearchItem *)items->pdata[cut])->weight;
    }
    return MAX(cut, items->len / HEAD_GROWTH / HEAD_GROWTH);
}

GPtrArray *search_by_halves(Search *self, const GPtrArray *pool) {
    g_autoptr(GPtrArray) found = NULL;
    guint first = 0, end = pool->len;
    while (first < end && !(found && found->len == 1) && !self->is_stopped) {
        g_autoptr(GPtrArray) rest = slice(pool, first, end);
        guint cut = first + (end == pool->len && first == 0 ? 1 : find_cut(rest));
        g_autoptr(GPtrArray) part = slice(pool, first, cut);
        if (ask(self, part) == ANSWER_YES) {
            g_clear_pointer(&found, g_ptr_array_unref);
            found = g_steal_pointer(&part);
            end = cut;
        } else {
            first = cut;
        }
    }
    return first < end || self->is_stopped ? g_steal_pointer(&found) : NULL;
}

GPtrArray *search_by_elimination(Search *self, const GPtrArray *pool, int64_t until) {
    Answer answer = pool->len && g_get_monotonic_time() < until ? ask(self, pool) : ANSWER_NO;
    if (answer == ANSWER_YES) {
        return slice(pool, 0, pool->len);
    }
    if (answer != ANSWER_UNCLEAR || pool->len == 1) {
        return NULL;
    }
    g_autoptr(GPtrArray) heavy = slice(pool, 0, pool->len / 2);
    g_autoptr(GPtrArray) light = slice(pool, pool->len / 2, pool->len);
    GPtrArray *found = search_by_elimination(self, heavy, until);
    return found ? found : search_by_elimination(self, light, until);
}

static void drop_from(Search *self, GPtrArray *set, const GPtrArray *candidates) {
    g_autoptr(GPtrArray) part = select_items(set, candidates, SEARCH_GROUPINGS, false);
    if (part->len == 0 || self->is_stopped) {
        return;
    }
    g_autoptr(GPtrArray) rest = ask_widening(self, set, part, true);
    if (rest) {
        g_ptr_array_set_size(set, 0);
        g_ptr_array_extend(set, rest, NULL, NULL);
    } else if (part->len > 1) {
        guint cut = find_cut(part);
        g_autoptr(GPtrArray) heavy = slice(part, 0, cut);
        g_autoptr(GPtrArray) light = slice(part, cut, part->len);
        /* If either part is enough by itself, the other need not be searched. */
        g_autoptr(GPtrArray) without_light = ask_widening(self, set, light, true);
        drop_from(self, set, without_light ? light : heavy);
        drop_from(self, set, without_light ? heavy : light);
    }
}

void search_shrink(Search *self, GPtrArray *set) {
    search_sort(set);
    /* Dropping one item may free another that was only there for its sake. */
    for (guint before = 0; set->len != before && set->len > 1 && !self->is_stopped;) {
        before = set->len;
        g_autoptr(GPtrArray) all = slice(set, 0, set->len);
        drop_from(self, set, all);
    }
}
