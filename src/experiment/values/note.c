/* Writes what was found as the note that rank/observations.h describes. This is the only way out for a
 * watched value, so the rule on secrets is applied here: a text that is not public is replaced by its shape,
 * and a condition that would quote it is dropped. */
#include <math.h>

#include "base/json.h"
#include "experiment/values/findings.h"

/* Findings that luck explains more often than this are not even stored. */
#define MOST_CHANCE 0.2

enum { TESTS_SHOWN_PER_LINE = 4 };

static SyntaxLanguage language_at(const Study *self, const Place *place) {
    return plan_code(self->plan, place->watch)->tree->language;
}

static json_t *visit_json(const Study *self, const Place *place, const TestVisit *entry) {
    json_t *values = json_object();
    for (unsigned i = 0; i < entry->visit->value_count; i++) {
        const SeenValue *value = &entry->visit->values[i];
        g_autofree char *text = study_is_public(self, value, entry->bit)
                                    ? value_literal(value, language_at(self, place))
                                    : text_shape(value->text, (size_t)value->number);
        json_object_set_new(values, value->name, json_text(text));
    }
    return values;
}

static const char *test_name(const Study *self, unsigned bit) {
    return self->spectrum->tests[self->plan->tests[bit]].name;
}

/* The visit that shows the place's best finding, or else the test's last. */
static const TestVisit *visit_to_show(const Place *place, unsigned bit) {
    const SeenValue *telling =
        place->findings->len ? g_array_index(place->findings, Finding, 0).trait.value : NULL;
    const TestVisit *shown = NULL;
    for (guint i = 0; i < place->visits->len; i++) {
        const TestVisit *entry = &g_array_index(place->visits, TestVisit, i);
        const Visit *visit = entry->visit;
        shown = entry->bit == bit && visit->value_count ? entry : shown;
        if (shown == entry && telling >= visit->values && telling < visit->values + visit->value_count) {
            break;
        }
    }
    return shown;
}

/* The values of the first few failing tests, and of the nearest passing one. */
static json_t *seen_json(const Study *self, const Place *place) {
    json_t *seen = json_array();
    for (unsigned bit = 0; bit < MASK_BITS; bit++) {
        bool is_wanted =
            bit >= FIRST_PASSING || (bit < MOST_FAILING && json_array_size(seen) < TESTS_SHOWN_PER_LINE);
        const TestVisit *entry =
            is_wanted && place->reached & MASK_OF(bit) ? visit_to_show(place, bit) : NULL;
        if (entry) {
            json_array_append_new(seen, json_pack("[io]", bit, visit_json(self, place, entry)));
        }
        if (entry && bit >= FIRST_PASSING) {
            break;
        }
    }
    return seen;
}

static json_t *place_json(const Study *self, const Place *place) {
    const Watch *watch = plan_watch(self->plan, place->watch);
    json_t *entry = json_pack("{so sI so}", "file", json_text(watch->path), "line", (json_int_t)place->line,
                              "seen", seen_json(self, place));
    if (place->event == EVENT_CALL) {
        json_object_set_new(entry, "last_line", json_integer(watch->last_line));
        json_object_set_new(entry, "function", json_text(watch->function));
        return entry;
    }
    json_t *measures = json_array();
    for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
        json_array_append_new(measures, json_number(place->measures[measure]));
    }
    json_object_set_new(entry, "measures", measures);
    return entry;
}

static json_t *finding_json(const Study *self, const Place *place, const Finding *finding) {
    const Trait *trait = &finding->trait;
    const Watch *watch = plan_watch(self->plan, place->watch);
    g_autofree char *words = trait_words(trait, language_at(self, place));
    g_autofree char *expression = trait_expression(trait, language_at(self, place));
    return json_pack("{so so so si si si sb so so si si si si sf sf sb}", "name",
                     json_text(trait->value->name), "function", json_text(watch->function), "file",
                     json_text(watch->path), "line", place->line, "first_line", watch->first_line,
                     "last_line", watch->last_line, "is_argument", place->event == EVENT_CALL, "words",
                     json_text(words), "expression", json_text(expression), "failing_met",
                     (int)(trait->tests & FAILING_MASK), "failing", (int)(place->reached & FAILING_MASK),
                     "passing_met", mask_count(trait->tests >> FIRST_PASSING), "passing",
                     mask_count(place->reached >> FIRST_PASSING), "surprise", finding->surprise, "chance",
                     finding->chance, "is_incidental", trait_is_incidental(trait));
}

static void add_findings(const Study *self, const Place *place, json_t *conditions) {
    for (guint i = 0; i < place->findings->len; i++) {
        const Finding *finding = &g_array_index(place->findings, Finding, i);
        unsigned owner = (unsigned)__builtin_ctz((unsigned)finding->trait.tests);
        if (finding->chance <= MOST_CHANCE &&
            (!trait_quotes_text(&finding->trait) || study_is_public(self, finding->trait.value, owner))) {
            json_array_append_new(conditions, finding_json(self, place, finding));
        }
    }
}

char *study_write_note(const Study *self) {
    json_t *tests = json_array(), *measures = json_array();
    json_t *lines = json_array(), *calls = json_array(), *conditions = json_array();
    for (unsigned bit = 0; bit < MASK_BITS; bit++) {
        json_array_append_new(tests, json_text(self->visits[bit] ? test_name(self, bit) : NULL));
    }
    for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
        json_array_append_new(measures, json_string(measure_names[measure]));
    }
    for (guint p = 0; p < self->places->len; p++) {
        const Place *place = self->places->pdata[p];
        if (place->reached & FAILING_MASK && (place->event == EVENT_LINE || place->event == EVENT_CALL)) {
            json_array_append_new(place->event == EVENT_LINE ? lines : calls, place_json(self, place));
            add_findings(self, place, conditions);
        }
    }
    g_autoptr(json_t) note = json_pack("{so so so so so}", "tests", tests, "measures", measures, "lines",
                                       lines, "calls", calls, "conditions", conditions);
    return json_dumps(note, JSON_COMPACT | JSON_REAL_PRECISION(3));
}
