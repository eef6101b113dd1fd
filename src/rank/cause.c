/* A note of causes is a JSON array with an object for each, whose keys are the fields of a Cause. */
#include "rank/cause.h"

#include "base/json.h"

static const char *const kind_names[] = {"change", "test", "dependency", "none"};

static const struct {
    const char *key;
    size_t offset;
} text_fields[] = {
    {"title", offsetof(Cause, title)}, {"proof", offsetof(Cause, proof)},
    {"diff", offsetof(Cause, diff)},   {"commit", offsetof(Cause, commit)},
    {"test", offsetof(Cause, test)},   {"command", offsetof(Cause, command)},
    {"file", offsetof(Cause, file)},
};

#define TEXT_FIELD(cause, index) G_STRUCT_MEMBER(char *, cause, text_fields[index].offset)

static void place_clear(void *place) {
    g_free(((CausePlace *)place)->file);
}

Cause *cause_new(CauseKind kind) {
    Cause *self = g_new(Cause, 1);
    *self = (Cause){kind, .tests = g_ptr_array_new_with_free_func(g_free),
                    .places = g_array_new(false, false, sizeof(CausePlace))};
    g_array_set_clear_func(self->places, place_clear);
    return self;
}

void cause_free(Cause *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++) {
        g_free(TEXT_FIELD(self, i));
    }
    g_ptr_array_unref(self->tests);
    g_array_unref(self->places);
    g_free(self);
}

void cause_add_place(Cause *self, const char *file, uint32_t line, double weight) {
    CausePlace place = {g_strdup(file), line, weight};
    g_array_append_val(self->places, place);
}

GHashTable *cause_test_set(const Cause *self) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->tests->len; i++) {
        g_hash_table_add(names, self->tests->pdata[i]);
    }
    return names;
}

const char *cause_kind_name(CauseKind kind) {
    return kind_names[kind];
}

GPtrArray *cause_list_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);
}

static json_t *encode(Cause *cause) {
    json_t *tests = json_array();
    for (guint i = 0; i < cause->tests->len; i++) {
        json_array_append_new(tests, json_text(cause->tests->pdata[i]));
    }
    json_t *places = json_array();
    for (guint i = 0; i < cause->places->len; i++) {
        const CausePlace *place = &g_array_index(cause->places, CausePlace, i);
        json_array_append_new(
            places, json_pack("[o I f]", json_text(place->file), (json_int_t)place->line, place->weight));
    }
    json_t *object =
        json_pack("{sI ss sb sI sf so so}", "time", (json_int_t)cause->time, "kind", kind_names[cause->kind],
                  "confirmed", cause->is_confirmed, "line", (json_int_t)cause->line, "probability",
                  cause->probability, "tests", tests, "places", places);
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++) {
        json_object_set_new(object, text_fields[i].key, json_text(TEXT_FIELD(cause, i)));
    }
    return object;
}

char *causes_encode(const GPtrArray *causes) {
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < causes->len; i++) {
        json_array_append_new(list, encode(causes->pdata[i]));
    }
    return causes->len ? json_dumps(list, JSON_COMPACT) : NULL;
}

static Cause *decode(json_t *object) {
    CauseKind kind = 0;
    while (kind < CAUSE_NONE &&
           g_strcmp0(kind_names[kind], json_string_value(json_object_get(object, "kind"))) != 0) {
        kind++;
    }
    g_autoptr(Cause) cause = cause_new(kind);
    cause->is_confirmed = json_is_true(json_object_get(object, "confirmed"));
    cause->line = (uint32_t)json_integer_value(json_object_get(object, "line"));
    cause->time = json_integer_value(json_object_get(object, "time"));
    cause->probability = CLAMP(json_number_value(json_object_get(object, "probability")), 0, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++) {
        TEXT_FIELD(cause, i) = g_strdup(json_string_value(json_object_get(object, text_fields[i].key)));
    }
    size_t index;
    json_t *item;
    json_array_foreach(json_object_get(object, "tests"), index, item) {
        if (json_is_string(item)) {
            g_ptr_array_add(cause->tests, g_strdup(json_string_value(item)));
        }
    }
    json_array_foreach(json_object_get(object, "places"), index, item) {
        const char *file;
        json_int_t line;
        double weight;
        if (json_unpack(item, "[s I F]", &file, &line, &weight) == 0 && weight > 0) {
            cause_add_place(cause, file, (uint32_t)line, MIN(weight, G_MAXFLOAT));
        }
    }
    return cause->title ? g_steal_pointer(&cause) : NULL;
}

static void add_or_join(GPtrArray *causes, Cause *cause) {
    for (guint i = 0; i < causes->len; i++) {
        Cause *known = causes->pdata[i];
        if (known->is_confirmed == cause->is_confirmed && g_str_equal(known->title, cause->title) &&
            g_strcmp0(known->diff, cause->diff) == 0) {
            while (cause->tests->len) {
                g_ptr_array_add(known->tests, g_ptr_array_steal_index_fast(cause->tests, 0));
            }
            cause_free(cause);
            return;
        }
    }
    g_ptr_array_add(causes, cause);
}

GPtrArray *causes_read(const Spectrum *spectrum) {
    static const char *const notes[] = {NOTE_ORDER, NOTE_CHANGES, NOTE_DEPENDENCIES};
    GPtrArray *causes = cause_list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++) {
        const char *text = spectrum_note(spectrum, notes[i]);
        g_autoptr(json_t) list = text ? json_loads(text, 0, NULL) : NULL;
        for (size_t k = 0; k < json_array_size(list); k++) {
            Cause *cause = decode(json_array_get(list, k));
            if (cause) {
                add_or_join(causes, cause);
            }
        }
    }
    return causes;
}

bool causes_add_places(Spectrum *spectrum) {
    uint32_t before = spectrum->element_count;
    g_autoptr(GPtrArray) causes = causes_read(spectrum);
    for (guint i = 0; i < causes->len; i++) {
        const GArray *places = ((Cause *)causes->pdata[i])->places;
        for (guint k = 0; k < places->len; k++) {
            const CausePlace *place = &g_array_index(places, CausePlace, k);
            spectrum_add_element(spectrum, (Element){.file = place->file, .line = place->line});
        }
    }
    return spectrum->element_count > before;
}
