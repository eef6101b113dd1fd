/* Makes, fills and frees the record of one test. */
#include "spectrum/test_record.h"

static void free_frame(void *data) {
    TestFrame *frame = data;
    g_free(frame->path);
    g_free(frame->function);
    g_free(frame);
}

TestRecord *test_record_new(const char *name) {
    TestRecord *self = g_new(TestRecord, 1);
    *self = (TestRecord){
        .name = g_strdup(name),
        .lines = g_array_new(false, false, sizeof(Hit)),
        .branches = g_array_new(false, false, sizeof(Hit)),
        .frames = g_ptr_array_new_with_free_func(free_frame),
        .parameters = g_ptr_array_new_with_free_func(g_free),
    };
    return self;
}

void test_record_free(TestRecord *self) {
    g_free(self->name);
    g_free(self->message);
    g_free(self->output);
    g_free(self->file);
    g_free(self->input);
    g_free(self->command);
    if (self->observed) {
        g_string_free(self->observed, true);
    }
    g_array_unref(self->lines);
    g_array_unref(self->branches);
    g_ptr_array_unref(self->frames);
    g_ptr_array_unref(self->parameters);
    g_free(self);
}

TestRecord *test_record_take(TestRecord *self) {
    TestRecord *taken = test_record_new(self->name);
    TestRecord emptied = *taken;
    emptied.verdict = self->verdict;
    *taken = *self;
    *self = emptied;
    return taken;
}

static void add_hit(GArray *hits, uint32_t id, uint64_t count) {
    if (id != HIT_IGNORED && count > 0) {
        Hit hit = {id, (uint32_t)MIN(count, UINT32_MAX)};
        g_array_append_val(hits, hit);
    }
}

void test_record_add_line(TestRecord *self, uint32_t id, uint64_t count) {
    add_hit(self->lines, id, count);
}

void test_record_add_branch(TestRecord *self, uint32_t id, uint64_t count) {
    add_hit(self->branches, id, count);
}

void test_record_add_frame(TestRecord *self, const char *path, uint32_t line, const char *function) {
    TestFrame *frame = g_new(TestFrame, 1);
    *frame = (TestFrame){g_strdup(path), line, g_strdup(function)};
    g_ptr_array_add(self->frames, frame);
}

void test_record_add_parameter(TestRecord *self, const char *name, const char *value) {
    g_ptr_array_add(self->parameters, g_strdup(name));
    g_ptr_array_add(self->parameters, g_strdup(value));
}

void test_record_add_observed(TestRecord *self, const char *text, gssize length) {
    self->observed = self->observed ? self->observed : g_string_new(NULL);
    g_string_append_len(self->observed, text, length);
}

bool verdict_is_failure(Verdict verdict) {
    return verdict == VERDICT_FAILED || verdict == VERDICT_CRASHED || verdict == VERDICT_TIMED_OUT;
}
