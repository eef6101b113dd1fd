/* The values were screened for secrets before they were stored, so all that is here may be shown. */
#include "report/values.h"

/* The sighting of the bug's example, or else of another of its tests. Its `values` are NULL where there is
 * none. */
static Sighting sighting_of(const Diagnosis *diagnosis, const ProbableBug *bug, const Element *element,
                            bool of_arguments) {
    g_autoptr(GArray) sightings = observations_at(diagnosis->evidence.observations, element, of_arguments);
    for (guint t = 0; sightings->len && t < bug->tests->len; t++) {
        const Test *test = &diagnosis->evidence.spectrum->tests[g_array_index(bug->tests, uint32_t, t)];
        for (guint i = 0; i < sightings->len; i++) {
            if (g_str_equal(g_array_index(sightings, Sighting, i).test, test->name)) {
                return g_array_index(sightings, Sighting, i);
            }
        }
    }
    return (Sighting){0};
}

char *report_values_seen(const Diagnosis *diagnosis, const ProbableBug *bug, uint32_t element) {
    Sighting sighting = sighting_of(diagnosis, bug, &diagnosis->evidence.spectrum->elements[element], false);
    return sighting.values ? sighting_text(&sighting) : NULL;
}

char *report_call(const Diagnosis *diagnosis, const ProbableBug *bug) {
    const Element *best =
        &diagnosis->evidence.spectrum->elements[g_array_index(bug->suspects, Suspect, 0).element];
    const ValueCondition *when = bug->value_condition ? &g_array_index(bug->values, ValueCondition, 0) : NULL;
    Sighting sighting =
        sighting_of(diagnosis, bug, when ? &(Element){.file = when->file, .line = when->line} : best, true);
    g_autofree char *arguments = sighting.values && !bug->marks_none ? sighting_text(&sighting) : NULL;
    return arguments ? g_strdup_printf("%s(%s)", sighting.function, arguments) : NULL;
}

char *report_conditions(const ProbableBug *bug) {
    return bug->value_condition && bug->condition
               ? g_strconcat(bug->value_condition, "; and ", bug->condition, NULL)
               : g_strdup(bug->condition ? bug->condition : bug->value_condition);
}

json_t *report_values_json(const Diagnosis *diagnosis, const ProbableBug *bug) {
    json_t *list = json_array();
    for (guint i = 0; bug->values && i < bug->values->len; i++) {
        const ValueCondition *value = &g_array_index(bug->values, ValueCondition, i);
        Sighting sighting = sighting_of(diagnosis, bug, &(Element){.file = value->file, .line = value->line},
                                        value->is_argument);
        const char *literal = json_string_value(json_object_get(sighting.values, value->name));
        g_autofree char *seen = literal ? g_strdup_printf("%s = %s", value->name, literal) : NULL;
        json_array_append_new(list,
                              json_pack("{ss ss ss si ss si si si si ss? ss?}", "name", value->name,
                                        "function", value->function, "file", value->file, "line", value->line,
                                        "condition", value->words, "failing", value->failing_met, "passing",
                                        value->passing_met, "failing_seen", value->failing, "passing_seen",
                                        value->passing, "expression", value->expression, "seen", seen));
    }
    return list;
}

static json_t *call_json(const char *file, uint32_t line, const char *function) {
    return json_pack("{so si so}", "file", json_text(file), "line", line, "function", json_text(function));
}

/* An imported run knows only the frames that are elements. */
json_t *report_stack_json(const Spectrum *spectrum, const Test *test) {
    json_t *stack = json_array();
    for (const StackCall *call = test->calls; call && call < test->calls + test->call_count; call++) {
        json_array_append_new(stack, call_json(call->file, call->line, call->function));
    }
    for (uint32_t i = 0; !test->call_count && i < test->frame_count; i++) {
        const Element *element = &spectrum->elements[test->frames[i]];
        json_array_append_new(stack, call_json(element->file, element->line, element->function));
    }
    return stack;
}
