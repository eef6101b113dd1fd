/* The names are kept twice: as a list for their order, and as a set for the questions of runners. */
#include "runners/selection.h"

static TestSelection *selection_new(bool only, Shard shard, const GPtrArray *names) {
    TestSelection *self = g_new(TestSelection, 1);
    *self = (TestSelection){only, shard, g_ptr_array_new_with_free_func(g_free),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    for (unsigned i = 0; names && i < names->len; i++) {
        selection_add(self, names->pdata[i]);
    }
    return self;
}

TestSelection *selection_only(const GPtrArray *names) {
    return selection_new(true, (Shard){0, 1}, names);
}

TestSelection *selection_all(Shard shard) {
    return selection_new(false, shard, NULL);
}

TestSelection *selection_copy(const TestSelection *self) {
    return selection_new(self->only, self->shard, self->names);
}

void selection_free(TestSelection *self) {
    g_hash_table_unref(self->set);
    g_ptr_array_unref(self->names);
    g_free(self);
}

void selection_add(TestSelection *self, const char *name) {
    if (!g_hash_table_contains(self->set, name)) {
        char *copy = g_strdup(name);
        g_ptr_array_add(self->names, copy);
        g_hash_table_add(self->set, copy);
    }
}

bool selection_remove(TestSelection *self, const char *name) {
    if (!selection_holds(self, name)) {
        return false;
    }
    if (self->only) {
        char *own = g_hash_table_lookup(self->set, name);
        g_hash_table_remove(self->set, name);
        g_ptr_array_remove(self->names, own);
    } else {
        selection_add(self, name);
    }
    return true;
}

bool selection_holds(const TestSelection *self, const char *name) {
    return g_hash_table_contains(self->set, name) == self->only && shard_holds(self->shard, name);
}

bool selection_is_whole(const TestSelection *self) {
    return !self->only && self->names->len == 0 && self->shard.count == 1;
}
