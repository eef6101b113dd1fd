/* Making and freeing test cases. */
#include "runners/native/inputs/test_case.h"

static GPtrArray *strings_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

static GPtrArray *patterns_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
}

TestSettings *test_settings_new(const char *name, const char *folder) {
    TestSettings *self = g_rc_box_new(TestSettings);
    *self = (TestSettings){.name = g_strdup(name),
                           .folder = g_strdup(folder),
                           .environment = strings_new(),
                           .skip_status = ANY_STATUS,
                           .pass_patterns = patterns_new(),
                           .fail_patterns = patterns_new(),
                           .skip_patterns = patterns_new(),
                           .required_files = strings_new(),
                           .locks = strings_new(),
                           .after = strings_new(),
                           .fixtures_needed = strings_new(),
                           .fixtures_set_up = strings_new(),
                           .fixtures_cleaned = strings_new()};
    return self;
}

static void clear_settings(void *data) {
    TestSettings *self = data;
    g_free(self->name);
    g_free(self->folder);
    g_free(self->rerun);
    GPtrArray *lists[] = {self->environment,     self->pass_patterns,   self->fail_patterns,
                          self->skip_patterns,   self->required_files,  self->locks,
                          self->after,           self->fixtures_needed, self->fixtures_set_up,
                          self->fixtures_cleaned};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_ptr_array_unref(lists[i]);
    }
}

void test_settings_unref(TestSettings *self) {
    g_rc_box_release_full(self, clear_settings);
}

bool patterns_add(GPtrArray *patterns, const char *pattern) {
    GRegex *compiled = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    if (compiled) {
        g_ptr_array_add(patterns, compiled);
    }
    return compiled != NULL;
}

TestCase *test_case_new(const char *name, char **argv, TestSettings *settings) {
    TestCase *self = g_new(TestCase, 1);
    *self = (TestCase){g_strdup(name), argv, g_rc_box_acquire(settings), strings_new()};
    return self;
}

void test_case_free(TestCase *self) {
    if (self) {
        g_free(self->name);
        g_strfreev(self->argv);
        test_settings_unref(self->settings);
        g_ptr_array_unref(self->parameters);
        g_free(self->input);
        g_free(self->standard_input);
        g_free(self->expected_file);
        g_free(self->expected_text);
        g_strfreev(self->reference);
        g_clear_pointer(&self->skipped, g_regex_unref);
        g_clear_pointer(&self->rehearsal, rehearsal_unref);
        g_free(self);
    }
}

GPtrArray *test_cases_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)test_case_free);
}

void test_cases_make_names_unique(GPtrArray *cases) {
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cases->len; i++) {
        TestCase *test = cases->pdata[i];
        for (void *first, *count; g_hash_table_lookup_extended(uses, test->name, &first, &count);) {
            g_hash_table_insert(uses, first, GUINT_TO_POINTER(GPOINTER_TO_UINT(count) + 1));
            g_free(test->name);
            test->name = g_strdup_printf("%s #%u", (char *)first, GPOINTER_TO_UINT(count) + 1);
        }
        g_hash_table_insert(uses, test->name, GUINT_TO_POINTER(1));
    }
}

bool test_case_compares_output(const TestCase *self) {
    return self->expected_file || self->expected_text || self->reference;
}
