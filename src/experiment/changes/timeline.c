/* `git bisect` halves the commits; this halves their suspicion, so a likely commit is settled by two runs. A
 * test that an old state lacks is run there as it is today. A state that does not build, or where the test
 * fails in another way, is probably too old, so the newer states are searched before the older ones. */
#include "experiment/changes/timeline.h"

#include <math.h>

#include "collect/history.h"
#include "git/git.h"
#include "source/roles.h"

enum {
    KNOWN_COMMITS = 2000,  /* the rest of a longer range counts as one step */
    GUESSED_COMMITS = 200, /* where no state is known to be good */
    FILES_TRACED = 12,
    MOST_UNCLEAR = 3, /* states that tell nothing, before the search makes do with a longer step */
};

static void snapshot_drop(void *snapshot) {
    if (snapshot) {
        g_tree_unref(snapshot);
    }
}

static void ages_drop(void *ages) {
    if (ages) {
        g_array_unref(ages);
    }
}

static Timeline *timeline_new(const char *root, TimelineEnd end, const char *commit, Snapshot *last) {
    Timeline *self = g_new(Timeline, 1);
    GitLog *log =
        commit || end == END_HISTORY ? git_log(root, commit, commit ? KNOWN_COMMITS : GUESSED_COMMITS) : NULL;
    *self = (Timeline){root,
                       end,
                       1 + (log ? log->commits->len : 0) + (last != NULL),
                       log,
                       g_strdup(commit),
                       .snapshots = g_ptr_array_new_with_free_func(snapshot_drop),
                       .ages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, ages_drop)};
    g_ptr_array_set_size(self->snapshots, (int)self->count);
    self->snapshots->pdata[self->count - 1] = last;
    self->snapshots->pdata[0] = snapshot_new();
    return self;
}

Timeline *timeline_since(const char *root, const char *revision) {
    g_autofree char *commit = git_commit(root, revision);
    Snapshot *last = commit ? snapshot_of_commit(root, commit, NULL) : NULL;
    return last ? timeline_new(root, END_SINCE, commit, last) : NULL;
}

Timeline *timeline_since_green(const char *root, const GreenRun *green) {
    Snapshot *last = green_snapshot(green);
    Timeline *self = last ? timeline_new(root, END_GREEN, green->commit, last) : NULL;
    if (self) {
        self->end_name = g_strconcat("the green run of ", green->date, NULL);
    }
    return self;
}

Timeline *timeline_of_history(const char *root) {
    return git_tracks(root) ? timeline_new(root, END_HISTORY, NULL, NULL) : NULL;
}

void timeline_free(Timeline *self) {
    g_clear_pointer(&self->log, git_log_free);
    g_ptr_array_unref(self->snapshots);
    g_hash_table_unref(self->ages);
    g_free(self->end_commit);
    g_free(self->end_name);
    g_free(self);
}

static const GitCommit *commit_at(const Timeline *self, unsigned state) {
    return self->log && state - 1 < self->log->commits->len
               ? &g_array_index(self->log->commits, GitCommit, state - 1)
               : NULL;
}

const char *timeline_commit(const Timeline *self, unsigned state) {
    return commit_at(self, state) ? commit_at(self, state)->hash : state ? self->end_commit : NULL;
}

int64_t timeline_time(const Timeline *self, unsigned state) {
    g_autofree char *time =
        state && !commit_at(self, state) && self->end_commit
            ? git_ask(self->root, (const char *[]){"log", "-n1", "--no-show-signature", "--format=%ct",
                                                   self->end_commit, "--", NULL})
            : NULL;
    return commit_at(self, state) ? commit_at(self, state)->time : time ? g_ascii_strtoll(time, NULL, 10) : 0;
}

Snapshot *timeline_snapshot(Timeline *self, unsigned state) {
    if (!self->snapshots->pdata[state]) {
        self->snapshots->pdata[state] = snapshot_of_commit(self->root, timeline_commit(self, state), NULL);
    }
    return self->snapshots->pdata[state];
}

char *timeline_name(const Timeline *self, unsigned state) {
    g_assert(state > 0);
    return self->end_name && state == self->count - 1
               ? g_strdup(self->end_name)
               : g_strdup_printf("commit %.7s", timeline_commit(self, state));
}

static void trace_files(const Timeline *self, const GPtrArray *paths) {
    g_autoptr(GPtrArray) untraced = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_contains(self->ages, paths->pdata[i])) {
            g_ptr_array_add(untraced, paths->pdata[i]);
        }
    }
    g_autoptr(GPtrArray) ages = untraced->len ? history_ages(self->root, self->log, untraced) : NULL;
    for (guint i = 0; i < untraced->len; i++) {
        g_hash_table_insert(self->ages, g_strdup(untraced->pdata[i]), g_steal_pointer(&ages->pdata[i]));
    }
}

static void weigh_lines(const Timeline *self, const Suspicion *suspicion, double *weights) {
    g_autoptr(GPtrArray) paths = g_ptr_array_copy(suspicion->paths, NULL, NULL);
    g_ptr_array_set_size(paths, (int)MIN(paths->len, FILES_TRACED));
    trace_files(self, paths);
    for (guint i = 0; i < paths->len; i++) {
        const GArray *lines = g_hash_table_lookup(self->ages, paths->pdata[i]);
        for (guint line = 0; lines && line < lines->len; line++) {
            uint32_t age = g_array_index(lines, uint32_t, line);
            if (age < self->count - 1) {
                weights[age] += pow(suspicion_of_line(suspicion, paths->pdata[i], line + 1), 2);
            }
        }
    }
}

/* A step that changed a file in no line that the test ran has this share of that file's suspicion. */
#define FILE_SHARE 0.02

static double weigh_files(Timeline *self, unsigned state, const Suspicion *suspicion, GHashTable *known) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const GitCommit *commit = commit_at(self, state);
    for (unsigned i = 0; commit && i < commit->change_count; i++) {
        g_ptr_array_add(paths,
                        (char *)g_array_index(self->log->changes, GitChange, commit->first_change + i).path);
    }
    Snapshot *head = state ? NULL : timeline_snapshot(self, 1);
    for (GTreeNode *node = head ? g_tree_node_first(head) : NULL; node; node = g_tree_node_next(node)) {
        g_ptr_array_add(paths, (char *)snapshot_path(node));
    }
    double best = 0;
    for (guint i = 0; i < paths->len; i++) {
        if (!g_hash_table_contains(known, paths->pdata[i])) {
            double weight = suspicion_of_file(suspicion, paths->pdata[i]);
            g_hash_table_insert(known, paths->pdata[i], g_memdup2(&weight, sizeof weight));
        }
        best = MAX(best, *(double *)g_hash_table_lookup(known, paths->pdata[i]));
    }
    return FILE_SHARE * best;
}

double *timeline_weigh(Timeline *self, const Suspicion *suspicion) {
    /* Shares of the probability. Some is spread evenly, which bounds what a wrong guess costs. */
    static const double even = 0.1, all_along = 0.1;
    unsigned steps = self->count - 1;
    double *weights = g_new0(double, self->count);
    if (steps > 1) {
        weigh_lines(self, suspicion, weights);
    }
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    double total = 0;
    for (unsigned i = 0; i < steps; i++) {
        weights[i] += G_MINFLOAT + weigh_files(self, i, suspicion, known);
        /* People run their tests, so without a known good state the newest steps are the likeliest. */
        weights[i] /= self->end == END_HISTORY ? sqrt(i + 1) : 1;
        total += weights[i];
    }
    weights[steps] = self->end == END_HISTORY ? all_along : 0;
    for (unsigned i = 0; i < steps; i++) {
        weights[i] = (1 - weights[steps]) * ((1 - even) * weights[i] / total + even / steps);
    }
    return weights;
}

/* The state's code under today's tests. */
static Snapshot *with_new_tests(Snapshot *state) {
    Snapshot *mixed = snapshot_new();
    SNAPSHOT_EACH(node, state) {
        if (scope_role(snapshot_path(node), NULL, NULL) != ROLE_TEST) {
            snapshot_set(mixed, snapshot_path(node), snapshot_state(node));
        }
    }
    return mixed;
}

static TrialResult probe(Timeline *self, Trials *trials, const Test *test, unsigned state, Bisection *found) {
    Snapshot *own = timeline_snapshot(self, state);
    g_autoptr(Snapshot) tried = own ? g_tree_ref(own) : NULL;
    TrialResult result = tried ? trials_ask(trials, tried, test) : TRIAL_UNBUILT;
    bool is_new_test = result == TRIAL_ABSENT;
    if (is_new_test) {
        g_tree_unref(tried);
        tried = with_new_tests(own);
        result = trials_ask(trials, tried, test);
    }
    if (result == TRIAL_PASSED) {
        found->good = state;
        snapshot_drop(found->passing);
        found->passing = g_steal_pointer(&tried);
    } else if (result == TRIAL_FAILED) {
        found->bad = state;
        found->is_new_test = is_new_test;
    }
    found->is_stopped = result == TRIAL_STOPPED || (!own && experiment_must_stop(&trials->experiment));
    return result;
}

/* The untried state after `bad` and before `end` that best halves the weight of the steps between those. */
static unsigned choose(const double *weights, const bool *is_tried, unsigned bad, unsigned end) {
    double total = 0;
    for (unsigned i = bad; i < end; i++) {
        total += weights[i];
    }
    unsigned best = 0;
    double newer = 0, least_gap = INFINITY;
    for (unsigned state = bad + 1; state < end; state++) {
        newer += weights[state - 1];
        if (!is_tried[state] && fabs(total - 2 * newer) < least_gap) {
            least_gap = fabs(total - 2 * newer);
            best = state;
        }
    }
    return best;
}

Bisection timeline_bisect(Timeline *self, Trials *trials, const Test *test, const double *weights) {
    Bisection found = {.good = self->count};
    g_autofree bool *is_tried = g_new0(bool, self->count + 1);
    unsigned last = self->count - 1, unclear = 0;
    while (!found.is_stopped) {
        unsigned end = found.bad + 1;
        while (end < found.good && is_tried[end]) {
            end++;
        }
        bool is_past_unclear = end > found.bad + 1;
        while (end < found.good && !is_tried[end]) {
            end++;
        }
        /* With a good state in sight, hunks are a surer way across the unclear ones. The last state is the
         * best hope of one. */
        bool gives_up =
            unclear >= MOST_UNCLEAR && (found.passing || self->end != END_HISTORY || is_past_unclear);
        unsigned state = gives_up ? 0 : choose(weights, is_tried, found.bad, end);
        state = !state && !found.passing && found.bad < last && !is_tried[last] ? last : state;
        if (!state) {
            break;
        }
        is_tried[state] = true;
        TrialResult result = probe(self, trials, test, state, &found);
        unclear += result != TRIAL_PASSED && result != TRIAL_FAILED;
    }
    return found;
}
