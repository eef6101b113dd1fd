/* Builds a spectrum. It copies each string into one pool, so that all are freed together. */
#include "spectrum/spectrum.h"

#include "spectrum/element_name.h"

Spectrum *spectrum_new(const char *origin) {
    Spectrum *self = g_new0(Spectrum, 1);
    self->strings = g_string_chunk_new(64 << 10);
    self->element_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    self->notes = g_hash_table_new(g_str_hash, g_str_equal);
    self->origin = spectrum_keep(self, origin);
    return self;
}

static void free_tests(Test *tests, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        g_free(tests[i].elements);
        g_free(tests[i].hits);
        g_free(tests[i].branches);
        g_free(tests[i].frames);
        g_free(tests[i].calls);
        g_free(tests[i].parameters);
    }
    g_free(tests);
}

void spectrum_free(Spectrum *self) {
    free_tests(self->tests, self->test_count);
    free_tests(self->set_aside, self->set_aside_count);
    g_free(self->elements);
    g_free(self->branches);
    g_hash_table_unref(self->element_by_name);
    g_hash_table_unref(self->notes);
    g_string_chunk_free(self->strings);
    g_free(self);
}

const char *spectrum_keep(Spectrum *self, const char *text) {
    return text ? g_string_chunk_insert(self->strings, text) : NULL;
}

const char *spectrum_note(const Spectrum *self, const char *kind) {
    return g_hash_table_lookup(self->notes, kind);
}

void spectrum_set_note(Spectrum *self, const char *kind, const char *text) {
    g_hash_table_insert(self->notes, (char *)spectrum_keep(self, kind), (char *)spectrum_keep(self, text));
}

/* Equal strings share one copy, so files and functions can be compared by address. */
static const char *keep_shared(Spectrum *self, const char *text) {
    return text ? g_string_chunk_insert_const(self->strings, text) : NULL;
}

/* Makes room for one more item. The capacity is the count rounded up to a power of two. */
static void *grow(void *items, uint32_t count, size_t item_size) {
    return count & (count - 1) ? items : g_realloc_n(items, MAX(2 * (size_t)count, 1), item_size);
}

uint32_t spectrum_find_element(const Spectrum *self, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->element_by_name, name)) - 1;
}

GHashTable *spectrum_index_places(const Spectrum *self) {
    GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < self->element_count; i++) {
        const Element *element = &self->elements[i];
        if (element->file) {
            g_hash_table_insert(places, g_strdup_printf("%s:%u", element->file, element->line),
                                GUINT_TO_POINTER(i + 1));
        }
    }
    return places;
}

uint32_t spectrum_add_element(Spectrum *self, Element element) {
    g_autofree char *made = element.name ? NULL : g_strdup_printf("%s:%u", element.file, element.line);
    const char *name = element.name ? element.name : made;
    uint32_t index = spectrum_find_element(self, name);
    if (index != NO_INDEX) {
        return index;
    }
    g_auto(Place) place = {0};
    if (!element.file) {
        place = element_name_parse(name);
        element.file = place.file;
        element.function = element.function ? element.function : place.function;
        element.line = place.line;
    }
    element.name = spectrum_keep(self, name);
    element.file = keep_shared(self, element.file);
    element.function = keep_shared(self, element.function);
    self->elements = grow(self->elements, self->element_count, sizeof element);
    self->elements[self->element_count++] = element;
    g_hash_table_insert(self->element_by_name, (char *)element.name, GUINT_TO_POINTER(self->element_count));
    return self->element_count - 1;
}

uint32_t spectrum_add_branch(Spectrum *self, Branch branch) {
    self->branches = grow(self->branches, self->branch_count, sizeof branch);
    self->branches[self->branch_count] = branch;
    return self->branch_count++;
}

void spectrum_add_test(Spectrum *self, const Test *test) {
    Test copy = *test;
    copy.name = spectrum_keep(self, test->name);
    copy.message = spectrum_keep(self, test->message);
    copy.output = spectrum_keep(self, test->output);
    copy.file = keep_shared(self, test->file);
    copy.input = spectrum_keep(self, test->input);
    copy.rerun = spectrum_keep(self, test->rerun);
    copy.hits = g_memdup2(test->hits, index_set_count(test->elements));
    copy.frames = g_memdup2(test->frames, test->frame_count * sizeof *test->frames);
    copy.calls = g_new(StackCall, test->call_count);
    for (uint32_t i = 0; i < test->call_count; i++) {
        StackCall call = test->calls[i];
        copy.calls[i] =
            (StackCall){keep_shared(self, call.file), call.line, keep_shared(self, call.function)};
    }
    copy.parameters = g_new(Parameter, test->parameter_count);
    for (uint32_t i = 0; i < test->parameter_count; i++) {
        copy.parameters[i] = (Parameter){keep_shared(self, test->parameters[i].name),
                                         spectrum_keep(self, test->parameters[i].value)};
    }
    bool is_evidence = test->outcome == OUTCOME_PASS || test->outcome == OUTCOME_FAIL;
    Test **list = is_evidence ? &self->tests : &self->set_aside;
    uint32_t *count = is_evidence ? &self->test_count : &self->set_aside_count;
    *list = grow(*list, *count, sizeof copy);
    (*list)[(*count)++] = copy;
    self->failed_count += test->outcome == OUTCOME_FAIL;
}

GArray *spectrum_tests_with(const Spectrum *self, Outcome outcome) {
    GArray *indices = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < self->test_count; i++) {
        if (self->tests[i].outcome == outcome) {
            g_array_append_val(indices, i);
        }
    }
    return indices;
}

bool spectrum_was_red(const Spectrum *self) {
    bool any_flaky = false;
    for (uint32_t i = 0; i < self->set_aside_count; i++) {
        any_flaky |= self->set_aside[i].outcome == OUTCOME_FLAKY && self->set_aside[i].passes_alone;
    }
    return !self->command_passed && (self->failed_count > 0 || any_flaky);
}

uint8_t hit_class(uint64_t count) {
    if (count <= 128) {
        return (uint8_t)count;
    }
    unsigned doublings = 63 - (unsigned)__builtin_clzll(count);
    unsigned quarter = (count >> (doublings - 2)) & 3;
    return (uint8_t)MIN(129 + 4 * (doublings - 7) + quarter, UINT8_MAX);
}
