/* Divides a start by the functions of test code that it calls.
 *
 * The calls form a tree. A call is a suite if it calls several functions that run only once, and otherwise a
 * case. What runs before the first case counts for all of them, and what runs between two for the second. A
 * case has failed if the process ended in it, or if it printed a complaint. */
#include "runners/native/cases/divide.h"

#include "runners/native/cases/output.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/cases/titles.h"

#include <string.h>

typedef struct Call {
    const Entry *entry;
    char *name;
    const TracedProcess *process;
    unsigned depth;
    unsigned first, end; /* its pieces */
    bool has_returned;
    GPtrArray *children;
} Call;

typedef struct {
    const Observer *observer;
    Start *start;
    GHashTable *counts; /* of the calls, by Entry */
    GPtrArray *chosen;  /* the Calls that are cases */
    bool has_framework;
} Tree;

static void free_call(void *data) {
    Call *self = data;
    g_free(self->name);
    g_ptr_array_unref(self->children);
    g_free(self);
}

static bool is_fixture(const char *name) {
    return pattern_matches("(?i)set_?up|tear_?down|clean_?up|(^|_)(init|usage|print|report|suite)(_|$)|"
                           "^_GLOBAL__|^__static_init|(^|::)main$|\\b(\\w+)::~?\\g{-1}$",
                           name) &&
           !pattern_matches("(?i)^test_(?!set_?up$|tear_?down$|init$|clean_?up$|suite$)|_(test|fn)$", name);
}

bool is_named_like_test(const char *name) {
    return pattern_matches("(?i)test|^tc?_|should|^check_|_(fn|impl|jmp)$", name) && !is_fixture(name) &&
           !pattern_matches("(?i)assert|expect|tests$|^(run|do|all)_?tests?$|^Unity|^greatest_", name);
}

/* Ends the process's calls at `depth` and below it with the piece at `index`. */
static void end_calls(GPtrArray *active, const Piece *piece, unsigned index) {
    for (unsigned i = active->len; i-- > 0;) {
        Call *call = active->pdata[i];
        if (call->process == piece->process && (piece->is_last || call->depth >= piece->end.depth)) {
            call->end = index + 1;
            call->has_returned = piece->end.kind == EVENT_LEAVE && call->depth == piece->end.depth;
            g_ptr_array_remove_index(active, i);
        }
    }
}

/* What the code under test calls back is no case, unless that code is itself a runner of tests. */
static bool is_callback(const Tree *self, const Piece *piece, const Entry *entry) {
    if (g_str_has_prefix(entry->symbol, "_Z") ? piece->end.depth != 1 || symbol_framework(entry->symbol)
                                              : is_named_like_test(entry->symbol)) {
        return false;
    }
    const char *path = counters_path_at(self->observer->counters, piece->process, piece->caller);
    const CatalogFile *file = path ? catalog_find(self->observer->build->job->catalog, path) : NULL;
    return file && file->role == ROLE_SOURCE;
}

/* What runs before `main` or after it, such as a constructor that registers a test, is no case. */
static void keep_main(GPtrArray *roots) {
    for (unsigned i = 0; i < roots->len; i++) {
        if (g_str_equal(((Call *)roots->pdata[i])->entry->symbol, "main")) {
            Call *found = g_ptr_array_steal_index(roots, i);
            g_ptr_array_set_size(roots, 0);
            g_ptr_array_add(roots, found);
        }
    }
}

/* Returns the outermost calls. */
static GPtrArray *grow(Tree *self) {
    GPtrArray *roots = g_ptr_array_new_with_free_func(free_call);
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    for (unsigned i = 0; i < self->start->pieces->len; i++) {
        const Piece *piece = self->start->pieces->pdata[i];
        if (piece->is_last || piece->end.kind == EVENT_ENTER || piece->end.kind == EVENT_LEAVE) {
            end_calls(active, piece, i);
        }
        const Entry *entry = piece->end.kind == EVENT_ENTER
                                 ? counters_entry(self->observer->counters, piece->process, piece->end.value)
                                 : NULL;
        if (!observer_is_test_code(self->observer, entry) || is_callback(self, piece, entry)) {
            continue;
        }
        Call *call = g_new(Call, 1), *parent = NULL;
        *call = (Call){entry,
                       readable_name(entry->symbol),
                       piece->process,
                       piece->end.depth,
                       i + 1,
                       i + 1,
                       .children = g_ptr_array_new_with_free_func(free_call)};
        for (unsigned k = 0; k < active->len; k++) {
            parent = ((Call *)active->pdata[k])->depth < call->depth ? active->pdata[k] : parent;
        }
        g_ptr_array_add(parent ? parent->children : roots, call);
        g_ptr_array_add(active, call);
        g_hash_table_insert(self->counts, (void *)entry,
                            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(self->counts, entry)) + 1));
        self->has_framework |= symbol_framework(entry->symbol) != FRAMEWORK_NONE;
    }
    return roots;
}

static bool runs_once(const Tree *self, const Call *call) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->counts, call->entry)) == 1;
}

/* The test functions that it calls, also through a runner. */
static unsigned count_tests(const Tree *self, const Call *call) {
    unsigned count = 0;
    for (unsigned i = 0; i < call->children->len; i++) {
        const Call *child = call->children->pdata[i];
        count += runs_once(self, child) && is_named_like_test(child->name) ? 1 : count_tests(self, child);
    }
    return count;
}

static bool is_suite(const Tree *self, const Call *call) {
    unsigned once = 0, named = count_tests(self, call);
    for (unsigned i = 0; i < call->children->len; i++) {
        const Call *child = call->children->pdata[i];
        once += runs_once(self, child) && !is_fixture(child->name);
    }
    return is_fixture(call->name) || (is_named_like_test(call->name)
                                          ? named >= 2
                                          : named >= 1 || once >= 3 || (once == 1 && !runs_once(self, call)));
}

static void choose(Tree *self, const GPtrArray *calls) {
    for (unsigned i = 0; i < calls->len; i++) {
        Call *call = calls->pdata[i],
             *last = self->chosen->len ? self->chosen->pdata[self->chosen->len - 1] : NULL;
        if (self->has_framework ? symbol_framework(call->entry->symbol) == FRAMEWORK_NONE
                                : is_suite(self, call)) {
            choose(self, call->children);
        } else if (self->has_framework && last && last->entry == call->entry) {
            last->end = call->end; /* once more for its next section */
        } else {
            g_ptr_array_add(self->chosen, call);
        }
    }
}

/* A function that is called again and again is a case only in a loop of `main`, as over a table. The probe
 * cuts just the first few calls of any other. */
static bool is_helper(const Tree *self, const Call *call) {
    return !runs_once(self, call) && call->depth > 1 && !self->start->picks_cases;
}

/* Tells whether the call returned without having run any of the project's code. */
static bool is_idle(const Tree *self, const Call *call) {
    g_autoptr(Case) all = case_new("");
    case_add_pieces(all, self->start, call->first, call->end);
    return call->has_returned && !self->start->picks_cases &&
           count_source_lines(self->observer, all->pieces) == 0;
}

static unsigned count_named(const Tree *self, bool only_once) {
    unsigned count = 0;
    for (unsigned i = 0; i < self->chosen->len; i++) {
        const Call *call = self->chosen->pdata[i];
        count +=
            is_named_like_test(call->name) && !is_helper(self, call) && (!only_once || runs_once(self, call));
    }
    return count;
}

/* Where several functions are named like tests, the others are their helpers. A function that only checks or
 * prints is no test either, but it tells where a failed check lies. */
static void drop_helpers(Tree *self, const Case *whole) {
    bool has_tests = count_named(self, false) >= 2;
    uint32_t signal = start_process(self->start)->signal;
    bool keeps_checks = !has_tests && verdict_is_failure(whole->verdict) && (!signal || signal == SIGABRT);
    for (unsigned i = self->chosen->len; i-- > 0;) {
        const Call *call = self->chosen->pdata[i];
        if (is_helper(self, call) ||
            (!is_named_like_test(call->name) &&
             ((has_tests && !runs_once(self, call)) || (!keeps_checks && is_idle(self, call))))) {
            g_ptr_array_remove_index(self->chosen, i);
        }
    }
}

/* A driver that is given a test, or starts other processes, calls steps of that one test. Where a script
 * judges it, the test is the way in which it was started, and only a failure needs more. */
static bool calls_are_cases(const Tree *self, const Case *whole) {
    const Start *start = self->start;
    if (!start->picks_cases && (start->command.arguments->len > 1 || start->input)) {
        return count_named(self, true) >= 2 && (whole->is_direct || whole->verdict != VERDICT_PASSED);
    }
    return count_named(self, false) >= 2 ||
           (self->chosen->len >= 3 && (start->picks_cases || start->processes->len == 1));
}

static void judge(const Call *call, const Piece *last, Case *part) {
    const TracedProcess *process = call->process;
    bool has_ended_in_it =
        !call->has_returned && last->is_last && (process->status != 0 || process->sanitizer);
    Blame blame = output_blame(part->output);
    if (has_ended_in_it || blame == BLAME_STRONG || case_manner_of_failure(part) != VERDICT_FAILED) {
        part->verdict = VERDICT_FAILED;
        part->ground = has_ended_in_it || blame == BLAME_STRONG ? GROUND_STATED : GROUND_SUSPICION;
    } else if (part->framework == FRAMEWORK_CATCH2 && strstr(part->output, ": SKIPPED:")) {
        part->verdict = VERDICT_SKIPPED;
    } else if (blame == BLAME_WEAK || !call->has_returned) {
        part->ground = GROUND_SUSPICION;
    }
}

static Case *make_case(const Tree *self, unsigned index) {
    const Call *call = self->chosen->pdata[index], *first = self->chosen->pdata[0];
    const Call *before = index > 0 ? self->chosen->pdata[index - 1] : NULL;
    const Call *next = index + 1 < self->chosen->len ? self->chosen->pdata[index + 1] : NULL;
    const GPtrArray *pieces = self->start->pieces;
    const TracedProcess *root = start_process(self->start);
    g_autofree char *name = pattern_replace("_(fn|impl|jmp)$", call->name, "");
    Case *part = case_new(name);
    g_ptr_array_add(part->starts, self->start);
    part->file = g_strdup(call->entry->path);
    part->line = call->entry->line;
    part->number = self->start->picks_cases ? index + 1 : 0;
    bool stands_alone = self->has_framework || call->process != root || is_named_like_test(call->name);
    unsigned own = before ? MIN(before->end, call->first) : stands_alone ? call->first : 0;
    for (unsigned i = before && !stands_alone ? own : 0; i < call->end;
         i = i + 1 == first->first ? MAX(own, i + 1) : i + 1) {
        Piece *piece = pieces->pdata[i];
        if (call->process == root || piece->process == root || piece->process->pid == call->process->pid) {
            g_ptr_array_add(part->pieces, piece);
        }
    }
    const Piece *last = pieces->pdata[call->end - 1];
    part->seconds =
        (double)MAX(last->end.time - ((Piece *)pieces->pdata[call->first - 1])->end.time, 0) / G_USEC_PER_SEC;
    /* The caller may report on a case after it; but what follows the last may be about them all. */
    unsigned said_end = next ? MAX(next->first, call->end) : self->has_framework ? pieces->len : call->end;
    case_set_output(part, start_text(self->start, call->first, said_end));
    bool may_fail = self->has_framework && case_take_title(self->observer, part, call->entry);
    if (!may_fail) {
        judge(call, last, part);
    }
    if (!stands_alone && (part->ground || part->verdict == VERDICT_FAILED)) {
        case_add_context(self->observer, part, 0, own);
    }
    return part;
}

/* A framework that lists its failures at the end knows best: a crash may have been what a case expected. */
static void apply_late_verdicts(const Tree *self, const Case *whole, GPtrArray *cases) {
    g_autofree char *text = start_text(self->start, 0, self->start->pieces->len);
    g_autoptr(GArray) verdicts = output_late_verdicts(*text ? text : whole->output);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    bool lists_all = false;
    for (unsigned i = 0; i < verdicts->len; i++) {
        const LateVerdict *late = &g_array_index(verdicts, LateVerdict, i);
        Case *found = NULL;
        for (unsigned k = 0; k < cases->len; k++) {
            Case *part = cases->pdata[k];
            bool is_better = !found || (!found->ground && part->ground);
            found = is_better && g_str_equal(part->name, late->name) && !g_hash_table_contains(named, part)
                        ? part
                        : found;
        }
        if (!found) {
            g_ptr_array_add(cases, found = case_new(late->name));
        }
        found->verdict = late->verdict;
        lists_all |= late->verdict == VERDICT_PASSED;
        case_set_output(found, g_strconcat(late->text ? late->text : "", "\n", found->output, NULL));
        g_hash_table_add(named, found);
    }
    for (unsigned i = cases->len; i-- > 0 && verdicts->len > 0;) {
        Case *part = cases->pdata[i];
        part->verdict = g_hash_table_contains(named, part) ? part->verdict : VERDICT_PASSED;
        part->ground = GROUND_STATED;
        if (lists_all && !g_hash_table_contains(named, part)) {
            g_ptr_array_remove_index(cases, i); /* a fixture */
        }
    }
}

GPtrArray *divide_by_calls(const Observer *observer, const Case *whole) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    Tree tree = {observer, whole->starts->pdata[0], counts, chosen};
    g_autoptr(GPtrArray) roots = grow(&tree);
    if (!tree.has_framework && tree.start->processes->len == 1) {
        keep_main(roots);
    }
    choose(&tree, roots);
    if (!tree.has_framework) {
        drop_helpers(&tree, whole);
    }
    if (tree.has_framework ? chosen->len == 0 : !calls_are_cases(&tree, whole)) {
        return NULL;
    }
    GPtrArray *cases = cases_new();
    for (unsigned i = 0; i < chosen->len; i++) {
        g_ptr_array_add(cases, make_case(&tree, i));
    }
    apply_late_verdicts(&tree, whole, cases);
    cases_add_unrun(observer, tree.start, cases);
    return cases;
}
