/* One failing test is taken at a time. Its timeline is bisected for a state in which it passes, and the hunks
 * since that state are narrowed to those that break it. All failing tests are then rerun without these hunks,
 * and the next that still fails is taken. So several causes, and old failures among new ones, come out apart.
 *
 * Mostly one of the likeliest hunks is the answer, which one run can show. So those are first tried for every
 * bug, before a long search for one of them, which may be an old failure, can use up the time.
 */
#include "experiment/changes/changes.h"

#include "experiment/changes/describe.h"
#include "experiment/changes/revert.h"
#include "experiment/failures.h"

enum {
    HASTY_BUGS = 8,     /* whose likeliest hunk is tried before any bisection */
    BLIND_STEPS = 3,    /* whose hunks are tried although no good state was found */
    GUESSES = 4,        /* hunks that are tried alone before larger sets */
    MOST_COMPANY = 100, /* tests that are run along with an old failure, since they may be old too */
};

typedef struct {
    Trials *trials;
    GreenRun *green;
    Timeline *known;            /* back to --since, or else to the green run; or NULL */
    Timeline *history;          /* made when it is first needed */
    GPtrArray *failures, *open; /* Tests: all that fail, and those that are still to be explained */
    GPtrArray *causes;
    int64_t blind_deadline; /* for searches that may have nothing to find */
    int64_t patience;       /* for the hasty ones */
    bool is_effect_known, lacks_effect;
} Hunt;

static Timeline *timeline_for(Hunt *self, const Test *test) {
    const Experiment *experiment = &self->trials->experiment;
    if (self->known && (experiment->since || green_passed(self->green, test->name))) {
        return self->known;
    }
    self->history =
        self->history ? self->history : timeline_of_history(experiment->session->job.options->root);
    return self->history;
}

static bool has_test(const Cause *cause, const char *name) {
    return g_ptr_array_find_with_equal_func(cause->tests, name, g_str_equal, NULL);
}

/* Of two causes for the same tests, the one that mends more is the truer. */
static bool is_subsumed(const Cause *cause, const Cause *wider) {
    bool holds = wider->is_confirmed && cause->tests->len < wider->tests->len &&
                 cause->places->len >= wider->places->len;
    for (guint i = 0; holds && i < cause->tests->len; i++) {
        holds = has_test(wider, cause->tests->pdata[i]);
    }
    return holds;
}

/* Confirmed causes go first, since the first cause of a test is the one that is shown. */
static void add_cause(Hunt *self, Cause *cause) {
    guint place = 0;
    for (guint i = self->causes->len; i-- > 0;) {
        if (is_subsumed(self->causes->pdata[i], cause)) {
            g_ptr_array_remove_index(self->causes, i);
        }
    }
    while (place < self->causes->len &&
           (!cause->is_confirmed || ((Cause *)self->causes->pdata[place])->is_confirmed)) {
        place++;
    }
    g_ptr_array_insert(self->causes, (int)place, cause);
    g_autoptr(GHashTable) names = cause_test_set(cause);
    guint kept = 0;
    for (guint i = 0; i < self->open->len; i++) {
        if (!g_hash_table_contains(names, ((Test *)self->open->pdata[i])->name)) {
            self->open->pdata[kept++] = self->open->pdata[i];
        }
    }
    g_ptr_array_set_size(self->open, (int)kept);
}

/* A failure in an old state means nothing if the tests do not use that state's files, as where they run an
 * installed copy. So a file that the test ran is spoilt, which must make a difference. */
static bool states_take_effect(Hunt *self, const Suspicion *suspicion) {
    if (!self->is_effect_known && suspicion->paths->len) {
        static const char nonsense[] = ") this is no code (\n";
        g_autoptr(GBytes) contents = g_bytes_new_static(nonsense, sizeof nonsense - 1);
        g_autoptr(Snapshot) spoilt = snapshot_new();
        snapshot_set(spoilt, suspicion->paths->pdata[0], (FileState){contents});
        g_ptr_array_set_size(self->trials->company, 0);
        self->is_effect_known = true;
        self->lacks_effect = trials_ask(self->trials, spoilt, suspicion->test) == TRIAL_FAILED;
        if (self->lacks_effect) {
            feedback_warn(self->trials->experiment.session->job.feedback,
                          "no change could be tried, since the tests take no notice of edits to %s; "
                          "have the test command build or import the project's own files",
                          (char *)suspicion->paths->pdata[0]);
            g_ptr_array_set_size(self->open, 0);
        }
    }
    return !self->lacks_effect;
}

static void note_old_failure(Hunt *self, const Suspicion *suspicion, Timeline *timeline,
                             const Bisection *found) {
    const Test *test = suspicion->test;
    g_autofree char *title = describe_old_failure(timeline, found);
    if (title && (self->trials->count == 0 || states_take_effect(self, suspicion))) {
        Cause *finding = cause_new(CAUSE_NONE);
        finding->title = g_steal_pointer(&title);
        finding->time = timeline_time(timeline, found->bad);
        g_ptr_array_add(finding->tests, g_strdup(test->name));
        g_ptr_array_add(self->causes, finding);
    }
    g_ptr_array_set_size(self->trials->company, 0);
    for (guint i = 0; i < MIN(self->open->len, MOST_COMPANY); i++) {
        g_ptr_array_add(self->trials->company, self->open->pdata[i]);
    }
}

/* The tests of the same bug are thought to share an unconfirmed cause. */
static void add_guess(Hunt *self, const Test *test, Cause *guess) {
    const Diagnosis *diagnosis = self->trials->experiment.diagnosis;
    const Test *tests = diagnosis->evidence.spectrum->tests;
    g_ptr_array_add(guess->tests, g_strdup(test->name));
    for (guint i = 0; i < diagnosis->bugs->len; i++) {
        const GArray *members = g_array_index(diagnosis->bugs, ProbableBug, i).tests;
        for (guint k = 1; &tests[g_array_index(members, uint32_t, 0)] == test && k < members->len; k++) {
            g_ptr_array_add(guess->tests, g_strdup(tests[g_array_index(members, uint32_t, k)].name));
        }
    }
    add_cause(self, guess);
}

/* Narrows the hunks since `state`, whose files are `earlier`. Tells whether that settled the test. */
static bool try_hunks(Hunt *self, Narrowing job, Timeline *timeline, unsigned state, Snapshot *earlier) {
    g_autoptr(Difference) difference = difference_new(timeline->root, earlier);
    job.difference = difference;
    g_autoptr(Remedy) remedy = narrow(&job);
    if (job.is_hasty && (!remedy || remedy->is_unsteady || (job.commit && remedy->broken))) {
        return false;
    }
    if (remedy && !remedy->is_unsteady) {
        add_cause(self, describe_remedy(&job, remedy, timeline, state));
    }
    bool is_out_of_time = !remedy && experiment_must_stop(&self->trials->experiment);
    bool is_recent = job.is_exhaustive || state == 1 || timeline->end != END_HISTORY;
    Cause *guess =
        is_out_of_time && is_recent ? describe_guess(&job, timeline, state, job.is_exhaustive) : NULL;
    if (guess) {
        add_guess(self, job.suspicion->test, guess);
    }
    return remedy || guess;
}

/* Tries the hunks of the step that led to the state `later` from the files `earlier`. */
static bool try_step(Hunt *self, Narrowing job, Timeline *timeline, unsigned later, Snapshot *earlier) {
    Snapshot *files = timeline_snapshot(timeline, later);
    if (!files || !earlier || (later > 0 && !timeline_commit(timeline, later + 1))) {
        return false;
    }
    g_autoptr(Snapshot) reverted = revert_step(timeline->root, earlier, files);
    job.commit = timeline_commit(timeline, later);
    job.bad = NULL;
    return try_hunks(self, job, timeline, later + 1, reverted);
}

/* Where the older states tell nothing, because they do not build or lack a feature that the test needs,
 * single hunks can still be undone in today's code: those of the step into the oldest failing state, and of
 * the likeliest before it. */
static bool try_likely_steps(Hunt *self, Narrowing job, Timeline *timeline, unsigned bad, double *weights) {
    unsigned step = bad, steps = timeline->count - 1;
    for (unsigned tried = 0; tried < BLIND_STEPS && step < steps && weights[step] > 0; tried++) {
        if (try_step(self, job, timeline, step, timeline_snapshot(timeline, step + 1))) {
            return true;
        }
        weights[step] = 0;
        for (unsigned other = bad; other < steps; other++) {
            step = weights[other] > weights[step] ? other : step;
        }
        job.guesses = GUESSES / 2;
    }
    return false;
}

/* A commit's hunk may mend the test only by hiding what a later edit did. So it must break no other test, and
 * there must be no uncommitted work. */
static bool try_hastily(Hunt *self, const Test *test) {
    static const double likely = 0.2; /* of a step */
    Timeline *timeline = timeline_for(self, test);
    Snapshot *head = timeline && timeline->count > 1 ? timeline_snapshot(timeline, 1) : NULL;
    if (!head) {
        return false;
    }
    g_autoptr(Suspicion) suspicion = suspicion_new(self->trials->experiment.diagnosis, test);
    g_autofree double *weights = timeline_weigh(timeline, suspicion);
    Narrowing job = {self->trials, suspicion,        self->failures,
                     .guesses = 1, .is_hasty = true, .patience = self->patience};
    if (g_tree_nnodes(head) > 0) {
        return weights[0] > likely && try_hunks(self, job, timeline, 1, head);
    }
    for (;;) {
        unsigned step = 0;
        for (unsigned other = 1; other + 1 < timeline->count; other++) {
            step = weights[other] > weights[step] ? other : step;
        }
        if (weights[step] <= likely) {
            return false;
        }
        if (try_step(self, job, timeline, step, timeline_snapshot(timeline, step + 1))) {
            return true;
        }
        weights[step] = 0;
    }
}

static void try_each_bug_hastily(Hunt *self) {
    const Experiment *experiment = &self->trials->experiment;
    const GArray *bugs = experiment->diagnosis->bugs;
    for (guint i = 0; i < MIN(bugs->len, HASTY_BUGS) && !experiment_must_stop(experiment); i++) {
        const GArray *members = g_array_index(bugs, ProbableBug, i).tests;
        for (guint k = 0; k < members->len; k++) {
            const Test *test = &experiment->spectrum->tests[g_array_index(members, uint32_t, k)];
            if (g_ptr_array_find(self->open, test, NULL) && !try_hastily(self, test)) {
                break;
            }
        }
    }
}

static void explain(Hunt *self, const Test *test) {
    Experiment *experiment = &self->trials->experiment;
    Timeline *timeline = timeline_for(self, test);
    if (!timeline || timeline->count < 2) {
        return;
    }
    g_autoptr(Suspicion) suspicion = suspicion_new(experiment->diagnosis, test);
    g_autofree double *weights = timeline_weigh(timeline, suspicion);
    Narrowing job = {self->trials, suspicion, self->failures, .guesses = GUESSES};
    int64_t deadline = experiment->deadline;
    experiment->deadline = timeline->end == END_HISTORY ? MIN(deadline, self->blind_deadline) : deadline;
    Bisection found = timeline_bisect(timeline, self->trials, test, weights);
    experiment->deadline = deadline;
    g_autoptr(Snapshot) passing = found.passing;
    job.bad = timeline_snapshot(timeline, found.bad);
    job.is_exhaustive = passing != NULL;
    if (passing) {
        g_ptr_array_set_size(self->trials->company, 0);
        /* Where one commit is to blame, its hunks are tried before all that has changed since. */
        bool is_one_commit = found.bad > 0 && found.good == found.bad + 1;
        if (!is_one_commit || !try_step(self, job, timeline, found.bad, passing)) {
            try_hunks(self, job, timeline, found.good, passing);
        }
        return;
    }
    unsigned last = timeline->count - 1;
    bool is_settled = found.is_stopped && timeline->end != END_HISTORY
                          ? try_hunks(self, job, timeline, last, timeline_snapshot(timeline, last))
                          : try_likely_steps(self, job, timeline, found.bad, weights);
    if (!is_settled) {
        note_old_failure(self, suspicion, timeline, &found);
    }
}

char *experiment_changes(const Experiment *experiment, GError **error) {
    const char *root = experiment->session->job.options->root;
    g_autoptr(Trials) trials = trials_new(experiment);
    g_autoptr(GreenRun) green = green_recall(experiment->session);
    g_autoptr(Timeline) known = experiment->since ? timeline_since(root, experiment->since)
                                : green           ? timeline_since_green(root, green)
                                                  : NULL;
    if (experiment->since && !known) {
        fail(error, "git cannot give the files of '%s', so no change was looked for", experiment->since);
        return NULL;
    }
    g_autoptr(GPtrArray) all = failures_without_cause(experiment);
    g_autoptr(GPtrArray) failures = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        if (!((Test *)all->pdata[i])->passes_alone) {
            g_ptr_array_add(failures, all->pdata[i]);
        }
    }
    g_autoptr(GPtrArray) open = g_ptr_array_copy(failures, NULL, NULL);
    g_autoptr(GPtrArray) causes = cause_list_new();
    int64_t now = g_get_monotonic_time(), left = experiment->deadline - now;
    Hunt hunt = {trials, green, known, NULL, failures, open, causes, now + left / 2, now + left / 4};
    try_each_bug_hastily(&hunt);
    for (bool is_first = causes->len == 0; open->len && (is_first || !experiment_must_stop(experiment));
         is_first = false) {
        explain(&hunt, g_ptr_array_steal_index(open, 0));
    }
    g_clear_pointer(&hunt.history, timeline_free);
    return causes_encode(causes);
}
