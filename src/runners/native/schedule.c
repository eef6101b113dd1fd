/* The cases that share settings form a group. Groups are sorted so that each comes after those it waits for,
 * and so a worker that waits is always waiting for turns that other workers already hold. */
#include "runners/native/schedule.h"

#include "base/process.h"

enum { INTERRUPTION_CHECK_MICROSECONDS = 100000 };

typedef struct {
    const TestSettings *settings;
    unsigned first, end;     /* among the cases */
    GPtrArray *predecessors; /* Groups */
    GPtrArray *setups;       /* those of them that must pass */
    GPtrArray *helpers;      /* the set-ups and clean-ups of its fixtures */
    bool wanted, helps, entered, placed, failed, alone;
    unsigned unfinished;
} Group;

typedef struct {
    Turn turn;
    Group *group;
    bool running;
} Slot;

struct Schedule {
    GPtrArray *groups;
    GArray *slots;
    GMutex lock;
    GCond changed;
    GHashTable *locks_held;
    unsigned running, loners; /* loners: running alone, or ready and waiting to */
};

static void free_group(void *data) {
    Group *self = data;
    g_ptr_array_unref(self->predecessors);
    g_ptr_array_unref(self->setups);
    g_ptr_array_unref(self->helpers);
    g_free(self);
}

static void form_groups(Schedule *self, GPtrArray *cases, const bool *wanted, bool one_by_one) {
    Group *group = NULL;
    for (unsigned i = 0; i < cases->len; i++) {
        const TestSettings *settings = ((const TestCase *)cases->pdata[i])->settings;
        if (!group || group->settings != settings) {
            group = g_new(Group, 1);
            *group = (Group){settings,
                             i,
                             i,
                             g_ptr_array_new(),
                             g_ptr_array_new(),
                             g_ptr_array_new(),
                             .alone = settings->alone || (one_by_one && !settings->independent)};
            g_ptr_array_add(self->groups, group);
        }
        group->end++;
        group->wanted |= wanted[i];
    }
}

/* An index maps a name to a list of groups. */
static GHashTable *index_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void index_add(GHashTable *index, void *const *names, unsigned count, Group *group) {
    for (unsigned i = 0; i < count; i++) {
        GPtrArray *groups = g_hash_table_lookup(index, names[i]);
        if (!groups) {
            g_hash_table_insert(index, names[i], groups = g_ptr_array_new());
        }
        g_ptr_array_add(groups, group);
    }
}

static void index_collect(GHashTable *index, const GPtrArray *names, GPtrArray *into) {
    for (unsigned i = 0; i < names->len; i++) {
        GPtrArray *groups = g_hash_table_lookup(index, names->pdata[i]);
        if (groups) {
            g_ptr_array_extend(into, groups, NULL, NULL);
        }
    }
}

static void link_groups(Schedule *self) {
    g_autoptr(GHashTable) named = index_new();
    g_autoptr(GHashTable) needing = index_new();
    g_autoptr(GHashTable) setting_up = index_new();
    g_autoptr(GHashTable) cleaning = index_new();
    for (unsigned i = 0; i < self->groups->len; i++) {
        Group *group = self->groups->pdata[i];
        const TestSettings *settings = group->settings;
        index_add(named, (void *[]){settings->name}, 1, group);
        index_add(needing, settings->fixtures_needed->pdata, settings->fixtures_needed->len, group);
        index_add(setting_up, settings->fixtures_set_up->pdata, settings->fixtures_set_up->len, group);
        index_add(cleaning, settings->fixtures_cleaned->pdata, settings->fixtures_cleaned->len, group);
    }
    for (unsigned i = 0; i < self->groups->len; i++) {
        Group *group = self->groups->pdata[i];
        const TestSettings *settings = group->settings;
        index_collect(setting_up, settings->fixtures_needed, group->setups);
        index_collect(setting_up, settings->fixtures_needed, group->helpers);
        index_collect(cleaning, settings->fixtures_needed, group->helpers);
        index_collect(named, settings->after, group->predecessors);
        index_collect(setting_up, settings->fixtures_needed, group->predecessors);
        index_collect(setting_up, settings->fixtures_cleaned, group->predecessors);
        index_collect(needing, settings->fixtures_cleaned, group->predecessors);
    }
}

static void enlist_helpers(const Group *group) {
    for (unsigned i = 0; i < group->helpers->len; i++) {
        Group *helper = group->helpers->pdata[i];
        if (!helper->helps) {
            helper->helps = true;
            enlist_helpers(helper);
        }
    }
}

static void place(Schedule *self, Group *group, GPtrArray *cases, const bool *wanted) {
    if (group->entered) {
        return;
    }
    group->entered = true;
    for (unsigned i = 0; i < group->predecessors->len;) {
        Group *before = group->predecessors->pdata[i];
        place(self, before, cases, wanted);
        if (before->placed) {
            i++;
        } else {
            g_ptr_array_remove_index(group->predecessors, i); /* a cycle */
        }
    }
    group->placed = true;
    for (unsigned i = group->first; i < group->end; i++) {
        if (wanted[i] || group->helps) {
            g_array_append_val(self->slots, ((Slot){{cases->pdata[i], wanted[i]}, group}));
            group->unfinished++;
        }
    }
}

Schedule *schedule_new(GPtrArray *cases, const bool *wanted, bool one_by_one) {
    Schedule *self = g_new(Schedule, 1);
    *self = (Schedule){.groups = g_ptr_array_new_with_free_func(free_group),
                       .slots = g_array_new(FALSE, FALSE, sizeof(Slot)),
                       .locks_held = g_hash_table_new(g_str_hash, g_str_equal)};
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    form_groups(self, cases, wanted, one_by_one);
    link_groups(self);
    for (unsigned i = 0; i < self->groups->len; i++) {
        if (((Group *)self->groups->pdata[i])->wanted) {
            enlist_helpers(self->groups->pdata[i]);
        }
    }
    for (unsigned i = 0; i < self->groups->len; i++) {
        place(self, self->groups->pdata[i], cases, wanted);
    }
    return self;
}

void schedule_free(Schedule *self) {
    g_ptr_array_unref(self->groups);
    g_array_unref(self->slots);
    g_hash_table_unref(self->locks_held);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->changed);
    g_free(self);
}

unsigned schedule_length(const Schedule *self) {
    return self->slots->len;
}

Turn schedule_turn(const Schedule *self, unsigned index) {
    return g_array_index(self->slots, Slot, index).turn;
}

static bool is_ready(const Schedule *self G_GNUC_UNUSED, const Group *group) {
    bool ready = true;
    for (unsigned i = 0; i < group->predecessors->len && ready; i++) {
        ready = ((const Group *)group->predecessors->pdata[i])->unfinished == 0;
    }
    return ready;
}

static bool has_room(const Schedule *self, const Group *group) {
    bool room = group->alone ? self->running == 0 : self->loners == 0;
    for (unsigned i = 0; i < group->settings->locks->len && room; i++) {
        room = !g_hash_table_contains(self->locks_held, group->settings->locks->pdata[i]);
    }
    return room;
}

/* After an interruption, a turn that we wait for may have been dropped. */
static bool await(Schedule *self, const Group *group, bool (*condition)(const Schedule *, const Group *)) {
    while (!condition(self, group)) {
        if (process_interrupted(NULL)) {
            return false;
        }
        g_cond_wait_until(&self->changed, &self->lock,
                          g_get_monotonic_time() + INTERRUPTION_CHECK_MICROSECONDS);
    }
    return true;
}

bool schedule_begin(Schedule *self, unsigned index) {
    Slot *slot = &g_array_index(self->slots, Slot, index);
    const Group *group = slot->group;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    bool possible = await(self, group, is_ready);
    for (unsigned i = 0; i < group->setups->len; i++) {
        possible = possible && !((const Group *)group->setups->pdata[i])->failed;
    }
    self->loners += possible && group->alone;
    slot->running = possible && await(self, group, has_room);
    self->running += slot->running;
    for (unsigned i = 0; slot->running && i < group->settings->locks->len; i++) {
        g_hash_table_add(self->locks_held, group->settings->locks->pdata[i]);
    }
    return slot->running;
}

void schedule_end(Schedule *self, unsigned index, bool failed) {
    const Slot *slot = &g_array_index(self->slots, Slot, index);
    Group *group = slot->group;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    self->running -= slot->running;
    self->loners -= slot->running && group->alone;
    for (unsigned i = 0; slot->running && i < group->settings->locks->len; i++) {
        g_hash_table_remove(self->locks_held, group->settings->locks->pdata[i]);
    }
    group->failed |= failed;
    group->unfinished--;
    g_cond_broadcast(&self->changed);
}
