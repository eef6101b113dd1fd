/* Hunks are always undone in today's working tree, so the answer is one that the user can act on.
 *
 * Undoing an innocent hunk can mend a test too, if that hunk is what leads the test to the bug. Such a hunk
 * tends to have tests of its own, which then fail. So the passing tests that run a remedy's lines are rerun
 * with it, and if some break, a second remedy without those hunks is looked for. */
#include "experiment/changes/narrow.h"

#include "base/bits.h"
#include "collect/edits.h"
#include "experiment/changes/groups.h"
#include "experiment/changes/origin.h"
#include "experiment/failures.h"

enum {
    WITNESSES = 24, /* passing tests that are rerun */
    FIRST_BATCH =
        40, /* of the failing tests, so that a budget which ends among the rest still leaves an answer */
    SECOND_GUESSES = 4, /* for a remedy that breaks fewer tests */
    PLAIN_GUESSES = 6,  /* at least so many hunks are tried alone and whole */
    FIRST_GUESSES = 3,  /* of those, before several are tried together */
    MOST_TOGETHER = 256,
    SMALL_LINES = 2,
    PIECES_GUESSED = 3, /* the parts of a hunk that are tried alone */
    MOST_PIECES = 12,   /* with more, the code was rewritten, and its lines seldom work apart */
    QUICK_REPEATS = 3,  /* of each verdict, where a rerun is quick */
};

#define QUICK_SECONDS 0.1
#define LATER_SHARE 1e-3     /* of its suspicion, for a hunk that was made after the test first failed */
#define PLAUSIBLE_SHARE 0.01 /* of the likeliest hunk's suspicion */
#define OWN_WEIGHT 1e-12

typedef struct {
    const Narrowing *job;
    bool is_grouped;
    GPtrArray *pieces; /* owns the Hunks that were cut from others */
} Inquiry;

void remedy_free(Remedy *self) {
    g_ptr_array_unref(self->hunks);
    g_ptr_array_unref(self->mended);
    g_ptr_array_unref(self->altered);
    g_ptr_array_unref(self->pieces);
    g_free(self);
}

static void group_once(Inquiry *self) {
    if (!self->is_grouped) {
        hunks_group(self->job->difference);
        self->is_grouped = true;
    }
}

static Answer mends(const GPtrArray *hunks, void *data) {
    Inquiry *inquiry = data;
    g_autoptr(Snapshot) state = hunks_undo(hunks);
    TrialResult result = trials_ask(inquiry->job->trials, state, inquiry->job->suspicion->test);
    if (result == TRIAL_PASSED || result == TRIAL_FAILED || result == TRIAL_STOPPED) {
        return result == TRIAL_PASSED ? ANSWER_YES : result == TRIAL_FAILED ? ANSWER_NO : ANSWER_STOP;
    }
    group_once(inquiry);
    return ANSWER_UNCLEAR;
}

static double weigh(const Narrowing *self, const Hunk *hunk) {
    double weight =
        suspicion_is_own(self->suspicion, hunk) ? OWN_WEIGHT : suspicion_of_hunk(self->suspicion, hunk);
    return self->bad && !origin_is_before(hunk, self->bad) ? weight * LATER_SHARE : weight;
}

GPtrArray *narrow_order(const Narrowing *self) {
    GPtrArray *pool = g_ptr_array_new();
    for (guint i = 0; i < self->difference->hunks->len; i++) {
        Hunk *hunk = self->difference->hunks->pdata[i];
        hunk->item.weight = weigh(self, hunk);
        g_ptr_array_add(pool, hunk);
    }
    search_sort(pool);
    return pool;
}

/* The parts of a hunk, the most suspicious first; or just the hunk, where it has none. */
static GPtrArray *cut_up(Inquiry *self, Hunk *hunk) {
    GPtrArray *parts = g_ptr_array_new();
    g_autoptr(GArray) edits =
        hunk->kind == HUNK_LINES ? diff_split(hunk->file->before, hunk->file->after, hunk->edit) : NULL;
    for (guint i = 0; edits && edits->len > 1 && i < edits->len; i++) {
        Hunk piece = {.file = hunk->file, HUNK_LINES, g_array_index(edits, Edit, i)};
        piece.is_layout = edit_is_layout(piece.file->path, piece.file->before, piece.file->after, piece.edit);
        piece.item.weight = suspicion_of_hunk(self->job->suspicion, &piece);
        g_ptr_array_add(self->pieces, g_memdup2(&piece, sizeof piece));
        g_ptr_array_add(parts, self->pieces->pdata[self->pieces->len - 1]);
    }
    if (parts->len == 0) {
        g_ptr_array_add(parts, hunk);
    }
    search_sort(parts);
    return parts;
}

/* The sum over a large hunk's lines outweighs a small one, but a small one is likelier to work alone, and
 * says more. So after the likeliest hunk, small and large ones take turns. */
static GPtrArray *order_guesses(const GPtrArray *pool) {
    g_autoptr(GPtrArray) small = g_ptr_array_new();
    g_autoptr(GPtrArray) large = g_ptr_array_new();
    for (guint i = 1; i < pool->len; i++) {
        Edit edit = ((Hunk *)pool->pdata[i])->edit;
        g_ptr_array_add(MAX(edit.before.count, edit.after.count) <= SMALL_LINES ? small : large,
                        pool->pdata[i]);
    }
    GPtrArray *order = g_ptr_array_new();
    for (guint i = 0; i < pool->len; i++) {
        if (i == 0 || i - 1 < large->len) {
            g_ptr_array_add(order, i ? large->pdata[i - 1] : pool->pdata[0]);
        }
        if (i < small->len) {
            g_ptr_array_add(order, small->pdata[i]);
        }
    }
    return order;
}

static bool is_out_of_patience(const Narrowing *job) {
    return job->is_hasty && g_get_monotonic_time() > job->patience;
}

static GPtrArray *guess_plainly(Search *search, const GPtrArray *pool, unsigned count) {
    const Narrowing *job = ((Inquiry *)search->data)->job;
    g_autoptr(GPtrArray) order = order_guesses(pool);
    Answer answer = ANSWER_NO;
    for (guint i = 0; answer != ANSWER_STOP && count > 0 && i < order->len; i++) {
        Hunk *hunk = order->pdata[i];
        bool is_idle = i > 0 && ((job->is_hasty && !suspicion_is_founded(hunk)) || is_out_of_patience(job));
        if (is_idle || hunk->item.weight < PLAUSIBLE_SHARE * ((Hunk *)order->pdata[0])->item.weight) {
            continue;
        }
        g_autoptr(GPtrArray) single = g_ptr_array_new();
        g_ptr_array_add(single, hunk);
        answer = mends(single, search->data);
        count--;
        if (answer == ANSWER_YES) {
            return g_steal_pointer(&single);
        }
    }
    return NULL;
}

/* Where the ranking points nowhere, one run can still try many hunks that need no others. That is far quicker
 * than an old state, which must be built from the start. */
static GPtrArray *guess_together(Search *search, const GPtrArray *pool) {
    Inquiry *inquiry = search->data;
    const Narrowing *job = inquiry->job;
    int64_t now = g_get_monotonic_time();
    if (pool->len <= PLAIN_GUESSES || is_out_of_patience(job)) {
        return NULL;
    }
    group_once(inquiry);
    g_autoptr(GPtrArray) lone = g_ptr_array_new();
    for (guint i = 0; i < pool->len && lone->len < MOST_TOGETHER; i++) {
        Hunk *hunk = pool->pdata[i];
        if (suspicion_is_run(job->suspicion, hunk) && !hunk->shares_new_names) {
            g_ptr_array_add(lone, hunk);
        }
    }
    g_autoptr(GPtrArray) found =
        search_by_elimination(search, lone, now + (job->trials->experiment.deadline - now) / 3);
    GPtrArray *single = found ? search_by_halves(search, found) : NULL;
    return single ? single : g_steal_pointer(&found);
}

/* A hunk that cannot be undone alone may hold a line that can, or need its group. That takes several runs, so
 * more hunks are first tried plainly. */
static GPtrArray *guess(Search *search, const GPtrArray *pool, unsigned count) {
    GPtrArray *found = guess_plainly(search, pool, FIRST_GUESSES);
    found = found ? found : guess_together(search, pool);
    found = found ? found : guess_plainly(search, pool, MAX(2 * count, PLAIN_GUESSES));
    for (guint i = 0; !found && !search->is_stopped && i < MIN(count, pool->len); i++) {
        g_autoptr(GPtrArray) single = g_ptr_array_new();
        g_ptr_array_add(single, pool->pdata[i]);
        g_autoptr(GPtrArray) parts =
            mends(single, search->data) == ANSWER_UNCLEAR ? cut_up(search->data, pool->pdata[i]) : NULL;
        found = parts ? search_singles(search, parts, PIECES_GUESSED) : NULL;
        found = found ? found : search_singles(search, pool, i + 1);
    }
    return found;
}

/* Neighbouring lines may have been edited for different reasons, so the hunks are cut up and shrunk again. */
static void refine(const Narrowing *job, Search *search, Remedy *remedy) {
    g_autoptr(GPtrArray) set = g_ptr_array_new();
    for (guint i = 0; i < remedy->hunks->len; i++) {
        g_ptr_array_extend_and_steal(set, cut_up(search->data, remedy->hunks->pdata[i]));
    }
    search_sort(set);
    /* The answer is already right, so making it finer may take only a part of the time. */
    Experiment *experiment = &job->trials->experiment;
    int64_t deadline = experiment->deadline;
    experiment->deadline -= (deadline - g_get_monotonic_time()) * 3 / 4;
    Search finer = *search;
    guint whole = set->len;
    GPtrArray *single = whole > remedy->hunks->len ? search_singles(&finer, set, PIECES_GUESSED) : NULL;
    if (single) {
        g_ptr_array_unref(set);
        set = single;
    } else if (whole > remedy->hunks->len && whole <= MOST_PIECES) {
        search_shrink(&finer, set);
    }
    experiment->deadline = deadline;
    if (set->len < whole) {
        g_ptr_array_unref(remedy->hunks);
        remedy->hunks = g_steal_pointer(&set);
    }
}

/* The passing Tests that run the hunks' lines, spread over the suite. */
static GPtrArray *find_witnesses(const Spectrum *spectrum, const GPtrArray *hunks) {
    g_autofree uint64_t *lines = g_new0(uint64_t, spectrum->element_count / 64 + 1);
    for (guint i = 0; i < hunks->len; i++) {
        const Hunk *hunk = hunks->pdata[i];
        for (uint32_t line = hunk_line(hunk); line <= MAX(span_end(hunk->edit.after), hunk_line(hunk));
             line++) {
            g_autofree char *name = g_strdup_printf("%s:%u", hunk->file->path, line);
            uint32_t element = spectrum_find_element(spectrum, name);
            if (element != NO_INDEX) {
                bits_set(lines, element);
            }
        }
    }
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (Test *test = spectrum->tests; test < spectrum->tests + spectrum->test_count; test++) {
        if (test->outcome == OUTCOME_PASS && test->seconds < QUICK_SECONDS &&
            index_set_count_common(test->elements, lines)) {
            g_ptr_array_add(all, test);
        }
    }
    GPtrArray *witnesses = g_ptr_array_new();
    for (size_t i = 0, count = MIN(all->len, WITNESSES); i < count; i++) {
        g_ptr_array_add(witnesses, all->pdata[i * all->len / count]);
    }
    return witnesses;
}

/* Such a test probably meets the same bug, but also needs what the hunks were meant to bring. */
static bool fails_alike(const Test *test, const Test *other) {
    return test->message && *test->message && failures_are_alike(test->message, other->message);
}

static void check_batch(const Narrowing *job, Snapshot *state, const GPtrArray *tests, Remedy *remedy) {
    g_autofree TrialResult *results = g_new(TrialResult, tests->len);
    trials_run(job->trials, state, tests, results);
    for (guint i = 0; i < tests->len && results[i] != TRIAL_STOPPED; i++) {
        const Test *test = tests->pdata[i];
        if (test->outcome == OUTCOME_PASS) {
            remedy->broken += results[i] == TRIAL_FAILED || results[i] == TRIAL_DIFFERS;
        } else if (test != job->suspicion->test && results[i] == TRIAL_PASSED) {
            g_ptr_array_add(remedy->mended, (Test *)test);
        } else if (results[i] == TRIAL_DIFFERS && fails_alike(job->suspicion->test, test)) {
            g_ptr_array_add(remedy->altered, (Test *)test);
        }
    }
}

/* Finds what else the remedy mends and breaks. */
static void check_others(const Narrowing *job, Remedy *remedy) {
    g_autoptr(Snapshot) state = hunks_undo(remedy->hunks);
    g_autoptr(GPtrArray) batch = job->difference->hunks->len > 1
                                     ? find_witnesses(job->trials->experiment.spectrum, remedy->hunks)
                                     : g_ptr_array_new();
    for (guint i = 0, end = FIRST_BATCH; i <= job->failures->len; i++) {
        if ((i == end || i == job->failures->len) && batch->len) {
            check_batch(job, state, batch, remedy);
            g_ptr_array_set_size(batch, 0);
        }
        end *= i == end ? 8 : 1;
        if (i < job->failures->len && job->failures->pdata[i] != job->suspicion->test) {
            g_ptr_array_add(batch, job->failures->pdata[i]);
        }
    }
}

static bool repeats(const Narrowing *job, Snapshot *state, bool passes, unsigned least) {
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_add(tests, (Test *)job->suspicion->test);
    for (unsigned i = 0; i < least || (i < QUICK_REPEATS && job->trials->last_seconds < QUICK_SECONDS); i++) {
        TrialResult result;
        trials_run(job->trials, state, tests, &result);
        if (result == TRIAL_STOPPED || (result == TRIAL_PASSED) != passes) {
            return result == TRIAL_STOPPED;
        }
    }
    return true;
}

/* The test must pass again without the hunks, and fail with them when it is run in just the same way.
 * Otherwise it is flaky, or passes merely because it is run alone or in a copy. */
static bool is_steady(const Narrowing *job, const Remedy *remedy) {
    g_autoptr(Snapshot) without = hunks_undo(remedy->hunks);
    g_autoptr(Snapshot) with = snapshot_new();
    for (guint i = 0; i < remedy->hunks->len; i++) {
        const ChangedFile *file = ((Hunk *)remedy->hunks->pdata[i])->file;
        snapshot_set(with, file->path, file->new_state);
    }
    return repeats(job, without, true, 1) && repeats(job, with, false, 1);
}

static Remedy *find_remedy(const Narrowing *job, Search *search, const GPtrArray *pool) {
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < pool->len && ((Hunk *)pool->pdata[i])->item.weight > OWN_WEIGHT; i++) {
        g_ptr_array_add(others, pool->pdata[i]);
    }
    GPtrArray *hunks = guess(search, others, job->guesses);
    if (!hunks && job->is_exhaustive) {
        /* If today's test needs some of the new code, large sets are bound to undo that too. */
        bool suits_old_code =
            others->len == pool->len || (others->len && mends(others, search->data) == ANSWER_YES);
        hunks = suits_old_code ? search_heads(search, others) : guess(search, others, 3 * job->guesses);
    }
    if (!hunks && job->is_exhaustive && others->len < pool->len) {
        /* The test's own edits: by themselves, and then with all the rest. */
        g_autoptr(GPtrArray) own = g_ptr_array_copy((GPtrArray *)pool, NULL, NULL);
        g_ptr_array_remove_range(own, 0, others->len);
        const GPtrArray *found = mends(own, search->data) == ANSWER_YES    ? own
                                 : mends(pool, search->data) == ANSWER_YES ? pool
                                                                           : NULL;
        hunks = found ? g_ptr_array_copy((GPtrArray *)found, NULL, NULL) : NULL;
    }
    if (!hunks) {
        return NULL;
    }
    search_shrink(search, hunks);
    Remedy *remedy = g_new(Remedy, 1);
    *remedy = (Remedy){hunks, g_ptr_array_new(), g_ptr_array_new(), .is_smallest = !search->is_stopped,
                       .pieces = g_ptr_array_ref(((Inquiry *)search->data)->pieces)};
    g_ptr_array_add(remedy->mended, (Test *)job->suspicion->test);
    return remedy;
}

static bool is_better(const Remedy *self, const Remedy *other) {
    return self && self->is_smallest && self->mended->len >= other->mended->len &&
           self->broken < other->broken && self->hunks->len <= other->hunks->len;
}

Remedy *narrow(const Narrowing *self) {
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    Inquiry inquiry = {self, .pieces = pieces};
    Search search = {mends, &inquiry};
    g_autoptr(GPtrArray) pool = narrow_order(self);
    bool is_futile = self->is_hasty && (pool->len == 0 || !suspicion_is_founded(pool->pdata[0]));
    g_autoptr(Remedy) remedy = is_futile ? NULL : find_remedy(self, &search, pool);
    if (!remedy) {
        return NULL;
    }
    for (guint i = 0; i < remedy->hunks->len; i++) {
        g_ptr_array_remove(pool, remedy->hunks->pdata[i]);
    }
    refine(self, &search, remedy);
    check_others(self, remedy);
    remedy->is_unsteady = !is_steady(self, remedy);
    if (remedy->broken && !remedy->is_unsteady) {
        Narrowing again = *self;
        again.is_exhaustive = false;
        again.guesses = MAX(again.guesses, SECOND_GUESSES);
        g_autoptr(Remedy) second = find_remedy(&again, &search, pool);
        if (second) {
            refine(self, &search, second);
            check_others(self, second);
        }
        if (is_better(second, remedy) && !experiment_must_stop(&self->trials->experiment) &&
            is_steady(self, second)) {
            return g_steal_pointer(&second);
        }
    }
    return g_steal_pointer(&remedy);
}
