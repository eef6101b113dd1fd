/* Turns the uses in each class into findings, in rounds.
 *
 * The first round takes the hazards that a class holds itself. Tracing them gives their branches, and tells
 * which of its methods lead to them. Each later round adds the hard-wired calls of such methods in other
 * classes. A round reads only what the one before has found, so classes are done in parallel and in any
 * order. */
#include "testability/findings/review.h"

#include <string.h>

#include "metrics/hierarchy.h"
#include "source/language.h"
#include "testability/findings/branches.h"
#include "testability/findings/seams.h"

/* A hazard is followed through two other classes. Further away, nearly everything reaches something, and the
 * remedy belongs nearer to the cause. */
enum { ROUNDS = 3 };

typedef struct {
    const SourceProject *project;
    const Reach *known; /* by the method's id: from the round before */
    Reach *found;       /* from this round */
} Round;

/* A use that counts in this round, and the finding that it is part of. */
typedef struct {
    const Use *use;
    Hazard hazard;
    unsigned finding;
} Cause;

static Hazard hazard_of(const Round *round, const Use *use) {
    Hazard reached = use->callee ? round->known[use->callee->id].hazard : HAZARD_NONE;
    return MAX(use->hazard, reached);
}

static bool is_short(const SourceMethod *method) {
    return method->body && code_count_children(method->body) == 1;
}

static Finding finding_of(const Round *round, const Use *use, const SourceClass *top) {
    const SourceMethod *method = use->shown.method;
    Finding finding = {*use, use->reach, .class = top,
                       .line = use->shown.code ? use->shown.code->line
                               : method        ? method->line
                                               : top->line};
    finding.use.hazard = hazard_of(round, use);
    if (finding.use.hazard != use->hazard) {
        finding.reach = round->known[use->callee->id];
        bool is_wrapper =
            use->route == ROUTE_STATIC && is_short(use->callee) && finding.use.hazard >= HAZARD_RANDOMNESS;
        finding.use.needs_branches = finding.use.hazard < HAZARD_NATIVE && !is_wrapper &&
                                     (use->needs_branches || use->hazard == HAZARD_NONE);
    }
    return finding;
}

/* Fills `findings` with one for each place that is shown, and returns the Cause of each use that counts. */
static GArray *gather(const Round *round, const GArray *uses, const SourceClass *top, GArray *findings) {
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < uses->len; i++) {
        const Use *use = &g_array_index(uses, Use, i);
        Hazard hazard = hazard_of(round, use);
        bool acts = hazard_acts(hazard) && use->shown.code == use->trigger.code;
        if (hazard == HAZARD_NONE || (use->shown.code && seam_is_default(use->shown, acts))) {
            continue;
        }
        Finding finding = finding_of(round, use, top);
        gpointer place = use->shown.code ? (gpointer)use->shown.code : (gpointer)use->shown.method;
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(places, place));
        if (!number) {
            number = g_array_append_val(findings, finding)->len;
            g_hash_table_insert(places, place, GUINT_TO_POINTER(number));
        }
        Finding *first = &g_array_index(findings, Finding, number - 1);
        if (finding.use.hazard > first->use.hazard) {
            *first = finding;
        }
        g_array_append_vals(causes, &(Cause){use, finding.use.hazard, number - 1}, 1);
    }
    return causes;
}

static Trace *trace_causes(const Round *round, const SourceClass *top, const GArray *causes, unsigned first) {
    Trace *trace = trace_new();
    for (unsigned i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        if (cause->finding < first || cause->finding >= first + MARKS_AT_ONCE) {
            continue;
        }
        Marks mark = (Marks)1 << (cause->finding - first);
        trace->blocking |= hazard_blocks(cause->hazard) || cause->hazard == HAZARD_DEAD_CODE ? mark : 0;
        if (cause->use->trigger.code) {
            trace_add_trigger(trace, cause->use->trigger.code, mark);
        } else {
            trace->initial |= mark;
        }
    }
    trace_run(trace, round->project, top);
    return trace;
}

/* A cache changes how fast its callers get an answer, and not the answer. */
static bool is_cache(const Use *use) {
    const char *name =
        use->hazard == HAZARD_STATIC_STATE && use->route == ROUTE_DIRECT ? use->shown.code->name : NULL;
    return name && (strstr(name, "cache") || strstr(name, "Cache") || strstr(name, "CACHE"));
}

/* Notes the worst hazard that each method of the class leads its callers to. */
static void note_reach(const Round *round, const Trace *trace, const Finding *findings, unsigned count) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, trace->methods);
    for (gpointer key, value; g_hash_table_iter_next(&each, &key, &value);) {
        const MethodMarks *marks = value;
        Reach *reach = &round->found[((const SourceMethod *)key)->id];
        for (unsigned i = 0; i < count && marks->touched | marks->result; i++) {
            const Finding *finding = &findings[i];
            Hazard hazard = finding->use.hazard;
            bool is_passed_on = hazard >= HAZARD_STATIC_STATE && hazard != HAZARD_DEAD_CODE &&
                                !is_cache(&finding->use) &&
                                (!finding->use.needs_branches || (finding->reach.hazard && finding->decided));
            if (is_passed_on && hazard > reach->hazard &&
                (hazard_acts(hazard) ? marks->touched : marks->result) >> i & 1) {
                *reach = finding->reach.hazard ? finding->reach
                                               : (Reach){hazard, finding->class->file, finding->line};
                reach->is_kept |= !(marks->touched >> i & 1);
            }
        }
    }
}

/* Wiring is where collaborators belong, and an adapter is where a library call does. */
static bool is_worth_telling(const Finding *finding, bool has_escaped) {
    const Use *use = &finding->use;
    const SourceMethod *method = use->shown.method;
    if (method && seam_is_adapter(method) && use->hazard != HAZARD_STATIC_STATE) {
        return false;
    }
    if (method && method->modifiers & MODIFIER_WIRING) {
        return finding->decided && use->route == ROUTE_DIRECT;
    }
    bool counts_anyway = hazard_acts(use->hazard) || use->route > ROUTE_STATIC || has_escaped ||
                         use->hazard == HAZARD_STATIC_STATE || use->hazard == HAZARD_FILE_LOOKUP ||
                         (use->shown.code && name_matches(use->shown.code->name, "shuffle setProperty"));
    return finding->decided || (counts_anyway && !use->needs_branches);
}

/* Counts the branches of up to MARKS_AT_ONCE findings, and adds those worth telling to `result`. `totals` has
 * the Branches of the class, with a mark wherever any finding so far has one. */
static void count_branches(const Trace *trace, Finding *findings, unsigned count, GArray *totals,
                           ClassReview *result) {
    Marks told = 0;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < trace->branches->len; j++) {
            const Branches *branches = &g_array_index(trace->branches, Branches, j);
            findings[i].branches += branches->holders >> i & 1 ? branches->count : 0;
            findings[i].decided += branches->deciders >> i & 1 ? branches->count : 0;
        }
        if (is_worth_telling(&findings[i], trace->escaped >> i & 1)) {
            told |= (Marks)1 << i;
            result->list = result->list ? result->list : g_array_new(FALSE, FALSE, sizeof(Finding));
            g_array_append_val(result->list, findings[i]);
        }
    }
    g_array_set_size(totals, trace->branches->len);
    for (unsigned j = 0; j < totals->len; j++) {
        Branches *total = &g_array_index(totals, Branches, j),
                 own = g_array_index(trace->branches, Branches, j);
        *total = (Branches){own.count, total->holders | (own.holders & told),
                            total->deciders | (own.deciders & told)};
    }
}

static int by_branches(gconstpointer left, gconstpointer right) {
    const Finding *a = left, *b = right;
    return a->branches != b->branches ? (a->branches < b->branches) - (a->branches > b->branches)
                                      : (a->line > b->line) - (a->line < b->line);
}

static void judge_class(const Round *round, const SourceClass *top, const GArray *uses, ClassReview *result) {
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_autoptr(GArray) causes = gather(round, uses, top, findings);
    g_autoptr(GArray) totals = g_array_new(FALSE, TRUE, sizeof(Branches));
    g_clear_pointer(&result->list, g_array_unref);
    *result = (ClassReview){0};
    for (unsigned first = 0; !first || first < findings->len; first += MARKS_AT_ONCE) {
        g_autoptr(Trace) trace = trace_causes(round, top, causes, first);
        unsigned count = MIN(findings->len - first, MARKS_AT_ONCE);
        Finding *batch = count ? &g_array_index(findings, Finding, first) : NULL;
        count_branches(trace, batch, count, totals, result);
        note_reach(round, trace, batch, count);
    }
    for (unsigned i = 0; i < totals->len; i++) {
        const Branches *total = &g_array_index(totals, Branches, i);
        result->branches += total->count;
        result->held += total->holders ? total->count : 0;
        result->decided += total->deciders ? total->count : 0;
    }
    if (result->list) {
        g_array_sort(result->list, by_branches);
    }
}

/* A window cannot even be built without a screen. */
static bool is_window(const SourceClass *class) {
    EACH_ANCESTOR (ancestor, class) {
        if (ancestor->origin == ORIGIN_LIBRARY && g_str_equal(ancestor->qualified, "java.awt.Window")) {
            return true;
        }
    }
    return false;
}

static GArray *list_uses(const SourceProject *project, const KnownCalls *known, const SourceClass *top) {
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(Use));
    if (is_window(top)) {
        g_array_append_vals(uses, &(Use){HAZARD_SCREEN}, 1);
    }
    for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
        SOURCE_EACH (method, ((const SourceClass *)project->classes->pdata[id])->methods) {
            uses_find(known, method, uses);
        }
    }
    return uses;
}

/* Returns a number that grows whenever a use of the class comes to count, or names a worse hazard. */
static unsigned weigh_uses(const Round *round, const GArray *uses) {
    unsigned weight = 0;
    for (unsigned i = 0; i < uses->len; i++) {
        weight += hazard_of(round, &g_array_index(uses, Use, i));
    }
    return weight;
}

Review *review_new(SourceProject *project) {
    unsigned count = project->classes->len, n_methods = project->methods->len;
    Review *self = g_memdup2(&(Review){g_new0(ClassReview, count), count}, sizeof(Review));
    g_autoptr(KnownCalls) known = known_calls_new(project->names);
    g_autofree GArray **uses = g_new0(GArray *, count);
    g_autofree unsigned *weights = g_new0(unsigned, count);
    g_autofree Reach *found = g_new0(Reach, n_methods + 1);
    origins_trace(project);
    for (unsigned number = 0; number < ROUNDS; number++) {
        g_autofree Reach *before = g_memdup2(found, (n_methods + 1) * sizeof *found);
        Round round = {project, before, found};
#pragma omp parallel for schedule(dynamic, 16) if (project->files->len > 1)
        for (unsigned id = 0; id < count; id++) {
            const SourceClass *class = project->classes->pdata[id];
            if (class->outer) {
                continue;
            }
            uses[id] = uses[id] ? uses[id] : list_uses(project, known, class);
            unsigned weight = weigh_uses(&round, uses[id]);
            if (weight != weights[id] || (!number && !source_class_is_java(class))) {
                judge_class(&round, class, uses[id], &self->classes[id]);
            }
            weights[id] = weight;
        }
    }
    for (unsigned id = 0; id < count; id++) {
        g_clear_pointer(&uses[id], g_array_unref);
    }
    return self;
}

void review_free(Review *self) {
    for (unsigned id = 0; id < self->count; id++) {
        g_clear_pointer(&self->classes[id].list, g_array_unref);
    }
    g_free(self->classes);
    g_free(self);
}
