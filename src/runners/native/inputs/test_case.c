/* Making and freeing test cases. */
#include "runners/native/inputs/test_case.h"

TestCase *test_case_new(const char *name, char **argv, const char *folder) {
    TestCase *self = g_new(TestCase, 1);
    *self = (TestCase){g_strdup(name), argv, g_strdup(folder), g_ptr_array_new_with_free_func(g_free)};
    return self;
}

static void free_test_case(void *data) {
    TestCase *self = data;
    g_free(self->name);
    g_strfreev(self->argv);
    g_free(self->folder);
    g_ptr_array_unref(self->parameters);
    g_free(self->input);
    g_free(self->standard_input);
    g_free(self->expected_file);
    g_free(self->expected_text);
    g_strfreev(self->reference);
    g_free(self);
}

GPtrArray *test_cases_new(void) {
    return g_ptr_array_new_with_free_func(free_test_case);
}

bool test_case_compares_output(const TestCase *self) {
    return self->expected_file || self->expected_text || self->reference;
}
