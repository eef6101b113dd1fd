/* Keeps the parsed note, with an index from each place to its entry. */
#include "rank/observations.h"

#include <math.h>

enum { FAILING_BITS = 16 };

const char *const measure_names[LINE_MEASURES] = {"odd",
                                                  "odd_kind",
                                                  "odd_detail",
                                                  "odd_argument",
                                                  "odd_result",
                                                  "odd_in_function",
                                                  "chance_in_function",
                                                  "function_throws",
                                                  "lines_after",
                                                  "new_lines_after",
                                                  "in_last_step",
                                                  "new_in_last_step",
                                                  "after_checks",
                                                  "new_after_checks",
                                                  "novel",
                                                  "only_origin",
                                                  "reads_quoted",
                                                  "reads_wrong",
                                                  "makes_wrong",
                                                  "returns_wrong",
                                                  "steps_to_crash",
                                                  "steps_to_assertion",
                                                  "odd_written"};

struct Observations {
    json_t *note;
    GHashTable *lines;            /* from "file:line" to its entry */
    size_t places[LINE_MEASURES]; /* of each measure in the note's list, or SIZE_MAX */
};

static const char *text_in(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static uint32_t count_in(const json_t *object, const char *key) {
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

Observations *observations_read(const Spectrum *spectrum) {
    const char *text = spectrum_note(spectrum, NOTE_VALUES);
    json_t *note = text ? json_loads(text, 0, NULL) : NULL;
    if (!note) {
        return NULL;
    }
    Observations *self = g_new(Observations, 1);
    *self = (Observations){note, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(note, "lines"), i, item) {
        g_hash_table_insert(self->lines,
                            g_strdup_printf("%s:%u", text_in(item, "file"), count_in(item, "line")), item);
    }
    for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
        self->places[measure] = SIZE_MAX;
        json_array_foreach(json_object_get(note, "measures"), i, item) {
            if (g_strcmp0(json_string_value(item), measure_names[measure]) == 0) {
                self->places[measure] = i;
            }
        }
    }
    return self;
}

void observations_free(Observations *self) {
    if (self) {
        json_decref(self->note);
        g_hash_table_unref(self->lines);
        g_free(self);
    }
}

static const json_t *line_entry(const Observations *self, const Element *element) {
    g_autofree char *key =
        self && element->file ? g_strdup_printf("%s:%u", element->file, element->line) : NULL;
    return key ? g_hash_table_lookup(self->lines, key) : NULL;
}

/* The innermost watched function around the line. */
static const json_t *call_entry(const Observations *self, const Element *element) {
    const json_t *found = NULL;
    size_t i;
    json_t *call;
    json_array_foreach(self ? json_object_get(self->note, "calls") : NULL, i, call) {
        uint32_t first = count_in(call, "line");
        if (g_strcmp0(text_in(call, "file"), element->file) == 0 && first <= element->line &&
            element->line <= count_in(call, "last_line") && first >= count_in(found, "line")) {
            found = call;
        }
    }
    return found;
}

bool observations_measure(const Observations *self, const Element *element, float measures[LINE_MEASURES]) {
    const json_t *list = json_object_get(line_entry(self, element), "measures");
    for (LineMeasure measure = 0; measure < LINE_MEASURES; measure++) {
        const json_t *number = list ? json_array_get(list, self->places[measure]) : NULL;
        measures[measure] = json_is_number(number) ? (float)json_number_value(number) : NAN;
    }
    return list != NULL;
}

static const char *test_at(const Observations *self, size_t bit) {
    return json_string_value(json_array_get(json_object_get(self->note, "tests"), bit));
}

GArray *observations_at(const Observations *self, const Element *element, bool of_arguments) {
    GArray *sightings = g_array_new(false, false, sizeof(Sighting));
    const json_t *entry = of_arguments ? call_entry(self, element) : line_entry(self, element);
    size_t i;
    json_t *pair;
    json_array_foreach(json_object_get(entry, "seen"), i, pair) {
        size_t bit = (size_t)json_integer_value(json_array_get(pair, 0));
        Sighting sighting = {test_at(self, bit), text_in(entry, "function"), bit < FAILING_BITS,
                             json_array_get(pair, 1)};
        g_array_append_vals(sightings, &sighting, sighting.test && json_object_size(sighting.values));
    }
    return sightings;
}

char *sighting_text(const Sighting *self) {
    GString *text = g_string_new(NULL);
    const char *name;
    json_t *value;
    json_object_foreach(self->values, name, value) {
        g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", name, text_in(self->values, name));
    }
    return g_string_free(text, false);
}

static unsigned watched_among(const Observations *self, const Spectrum *spectrum, const GArray *tests) {
    unsigned mask = 0;
    for (unsigned bit = 0; bit < FAILING_BITS; bit++) {
        for (guint i = 0; test_at(self, bit) && i < tests->len; i++) {
            mask |= (unsigned)g_str_equal(test_at(self, bit),
                                          spectrum->tests[g_array_index(tests, uint32_t, i)].name)
                    << bit;
        }
    }
    return mask;
}

GArray *observations_conditions(const Observations *self, const Spectrum *spectrum, const GArray *tests) {
    GArray *conditions = g_array_new(false, false, sizeof(ValueCondition));
    unsigned mask = self ? watched_among(self, spectrum, tests) : 0;
    size_t i;
    json_t *item;
    json_array_foreach(mask ? json_object_get(self->note, "conditions") : NULL, i, item) {
        ValueCondition condition = {
            text_in(item, "name"),
            text_in(item, "function"),
            text_in(item, "file"),
            count_in(item, "line"),
            count_in(item, "first_line"),
            count_in(item, "last_line"),
            json_is_true(json_object_get(item, "is_argument")),
            text_in(item, "words"),
            json_string_value(json_object_get(item, "expression")),
            (unsigned)__builtin_popcount(count_in(item, "failing_met") & mask),
            (unsigned)__builtin_popcount(count_in(item, "failing") & mask),
            count_in(item, "passing_met"),
            count_in(item, "passing"),
            json_number_value(json_object_get(item, "surprise")),
            json_number_value(json_object_get(item, "chance")),
            json_is_true(json_object_get(item, "is_incidental")),
        };
        /* The same shares as for a condition on the tests' own parameters: see rules/separation.c. */
        bool holds = 4 * condition.failing_met >= 3 * (unsigned)__builtin_popcount(mask) &&
                     3 * condition.passing_met <= condition.passing && condition.passing > 0;
        g_array_append_vals(conditions, &condition, holds);
    }
    return conditions;
}
