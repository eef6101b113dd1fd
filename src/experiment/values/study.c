/* Sorts the visits by place. A test whose verdict changed while it was watched says nothing of the recorded
 * run, and is left out. A failing test that first passed some assertions counts as two: its early part
 * passed. So did the earlier calls of a function, and the earlier turns of a line, on the failure's stack. */
#include "experiment/values/study.h"

#include <math.h>

#include "experiment/values/findings.h"
#include "source/syntax/outline.h"

static void *key_of(WatchEvent event, uint32_t watch, uint32_t line) {
    return GSIZE_TO_POINTER((size_t)(event == EVENT_LINE ? line : 0) << 32 | watch << 2 | event);
}

Place *study_place(const Study *self, WatchEvent event, uint32_t watch, uint32_t line) {
    return g_hash_table_lookup(self->by_key, key_of(event, watch, line));
}

static void free_place(void *pointer) {
    Place *place = pointer;
    g_array_unref(place->visits);
    g_array_unref(place->findings);
    g_free(place);
}

static Place *place_of(Study *self, const Visit *visit) {
    Place *place = study_place(self, visit->event, visit->watch, visit->line);
    if (!place) {
        place = g_new(Place, 1);
        *place =
            (Place){visit->event, visit->watch, visit->line, g_array_new(false, false, sizeof(TestVisit)),
                    .findings = g_array_new(false, false, sizeof(Finding))};
        for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
            place->measures[measure] = NAN;
        }
        g_ptr_array_add(self->places, place);
        g_hash_table_insert(self->by_key, key_of(visit->event, visit->watch, visit->line), place);
    }
    return place;
}

static bool is_assertion(const SyntaxTree *tree, uint32_t line) {
    const SyntaxNode *statement = syntax_at_line(tree, line, TAG_STATEMENT);
    const SyntaxNode *callee = node_find(statement, TAG_CALLEE);
    g_autofree char *name = callee && callee->line == line ? node_text(callee) : g_strdup("");
    return node_is(statement, "assert_statement") ||
           g_regex_match_simple("assert|expect|check|verify|require|raises|equal", name, G_REGEX_CASELESS, 0);
}

static Steps find_steps(const Plan *plan, unsigned test, const Visits *seen) {
    Steps steps = {0};
    uint64_t step = 0, after_check = 0;
    bool follows_check = false;
    for (const Visit *visit = seen->visits; visit < seen->visits + seen->count; visit++) {
        if (visit->watch == plan->test_watches[test] && visit->event == EVENT_LINE) {
            step = visit->clock;
            steps.last_line = visit->line;
            after_check = follows_check ? step : after_check;
            follows_check = is_assertion(plan_code(plan, visit->watch)->tree, visit->line);
        } else if (visit->watch == plan->test_watches[test] && visit->event != EVENT_CALL) {
            break; /* What follows is the runner's report. */
        } else if (!plan_code(plan, visit->watch)->is_test) {
            steps = (Steps){step, after_check, steps.last_line, steps.last_line};
        }
    }
    return steps;
}

static bool is_on_stack(const Study *self, unsigned bit, const char *path, uint32_t first_line,
                        uint32_t last_line) {
    const Test *test = &self->spectrum->tests[self->plan->tests[bit]];
    for (const StackCall *call = test->calls; call && call < test->calls + test->call_count; call++) {
        if (call->line >= first_line && call->line <= last_line && g_str_equal(call->file, path)) {
            return true;
        }
    }
    return false;
}

/* By watch, the clock at which the part of a failing test that did not pass begins; or 0. */
static uint64_t *find_late_starts(const Study *self, unsigned bit) {
    const Visits *seen = self->visits[bit];
    const GArray *watches = self->plan->watches;
    uint64_t *starts = g_new0(uint64_t, watches->len);
    for (const Visit *visit = seen->visits; visit < seen->visits + seen->count; visit++) {
        uint64_t *start = &starts[visit->watch];
        *start = visit->event == EVENT_CALL ? visit->clock : visit->event == EVENT_RETURN ? 0 : *start;
    }
    for (unsigned i = 0; i < watches->len; i++) {
        const Watch *watch = plan_watch(self->plan, i);
        bool has_thrown = is_on_stack(self, bit, watch->path, watch->first_line, watch->last_line);
        starts[i] = MAX(has_thrown ? starts[i] : 0, self->steps[bit].after_check);
    }
    return starts;
}

/* `last` is the test's last visit to the same place. A place that only the early part visits may have built
 * what the last step uses. */
static bool is_early_visit(const Study *self, unsigned bit, const Visit *visit, const Visit *last,
                           uint64_t late_start) {
    const char *path = plan_watch(self->plan, visit->watch)->path;
    return (visit->clock < late_start && last->clock >= late_start) ||
           (visit != last && visit->event == EVENT_LINE &&
            is_on_stack(self, bit, path, visit->line, visit->line));
}

static void add_visits(Study *self, unsigned bit) {
    const Visits *seen = self->visits[bit];
    g_autofree uint64_t *late_starts = bit < MOST_FAILING ? find_late_starts(self, bit) : NULL;
    g_autoptr(GHashTable) last_visits = g_hash_table_new(NULL, NULL);
    for (const Visit *visit = seen->visits; late_starts && visit < seen->visits + seen->count; visit++) {
        g_hash_table_insert(last_visits, key_of(visit->event, visit->watch, visit->line), (Visit *)visit);
    }
    for (const Visit *visit = seen->visits; visit < seen->visits + seen->count; visit++) {
        if (plan_code(self->plan, visit->watch)->is_test) {
            continue;
        }
        const Visit *last = g_hash_table_lookup(last_visits, key_of(visit->event, visit->watch, visit->line));
        bool is_early = last && is_early_visit(self, bit, visit, last, late_starts[visit->watch]);
        TestVisit entry = {visit, is_early ? bit + MOST_FAILING : bit};
        Place *place = place_of(self, visit);
        g_array_append_val(place->visits, entry);
        place->reached |= MASK_OF(entry.bit);
    }
}

Study *study_new(const Plan *plan, const Experiment *experiment, GHashTable *records) {
    g_autoptr(Study) self = g_new(Study, 1);
    *self = (Study){plan,
                    experiment->spectrum,
                    experiment->diagnosis->evidence.sources,
                    .places = g_ptr_array_new_with_free_func(free_place),
                    .by_key = g_hash_table_new(NULL, NULL),
                    .secrets = public_text_new(experiment->session->job.options),
                    .strings = g_string_chunk_new(256)};
    for (unsigned bit = 0; bit < MASK_BITS; bit++) {
        const TestRecord *record =
            plan->tests[bit] == NO_INDEX
                ? NULL
                : g_hash_table_lookup(records, self->spectrum->tests[plan->tests[bit]].name);
        bool is_failing = bit < MOST_FAILING;
        if (!record || !record->observed ||
            !(is_failing ? verdict_is_failure(record->verdict) : record->verdict == VERDICT_PASSED)) {
            continue;
        }
        self->records[bit] = record;
        self->visits[bit] = visits_parse(record->observed->str, record->observed->len, plan->watches->len);
        if (is_failing) {
            self->steps[bit] = find_steps(plan, bit, self->visits[bit]);
        }
        /* The failing tests come first, and without them there is nothing to learn. */
        if (is_failing || self->places->len) {
            add_visits(self, bit);
        }
    }
    return self->places->len ? g_steal_pointer(&self) : NULL;
}

bool study_is_public(const Study *self, const SeenValue *value, unsigned bit) {
    const TestRecord *record = self->records[bit < FIRST_PASSING ? bit % MOST_FAILING : bit];
    return !strchr("sy", (int)value->kind) || public_text_holds(self->secrets, value->text, record);
}

void study_free(Study *self) {
    for (unsigned bit = 0; bit < MASK_BITS; bit++) {
        g_clear_pointer(&self->visits[bit], visits_free);
    }
    g_ptr_array_unref(self->places);
    g_hash_table_unref(self->by_key);
    public_text_free(self->secrets);
    g_string_chunk_free(self->strings);
    g_free(self);
}
