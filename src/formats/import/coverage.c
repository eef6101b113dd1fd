/* Gathers what the readers of coverage files find: the files, lines, branches and functions, and which of
 * them each trace ran. */
#include "formats/import/coverage.h"

#include <string.h>

static void function_free(void *pointer) {
    FunctionSpan *function = pointer;
    g_free(function->name);
    g_free(function);
}

static void file_free(void *pointer) {
    CoveredFile *file = pointer;
    g_hash_table_unref(file->places);
    g_hash_table_unref(file->functions);
    g_free(file->path);
    g_free(file);
}

static void trace_free(void *pointer) {
    Trace *trace = pointer;
    g_array_unref(trace->hits);
    g_free(trace->name);
    g_free(trace);
}

Coverage *coverage_new(const char *root) {
    Coverage *self = g_new(Coverage, 1);
    *self = (Coverage){
        .root = root,
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free),
        .places = g_array_new(false, false, sizeof(CoveredPlace)),
        .traces = g_ptr_array_new_with_free_func(trace_free),
        .named_traces = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return self;
}

void coverage_free(Coverage *self) {
    g_hash_table_unref(self->named_traces);
    g_ptr_array_unref(self->traces);
    g_array_unref(self->places);
    g_hash_table_unref(self->files);
    g_free(self);
}

bool coverage_read(Coverage *self, CoverageReader *reader, const char *path, GError **error) {
    g_hash_table_remove_all(self->named_traces);
    self->input = path;
    self->trace = NULL;
    self->file = NULL;
    self->excess = NULL;
    guint earlier_traces = self->traces->len;
    if (!reader(self, path, error)) {
        return false;
    }
    if (self->traces->len == earlier_traces) {
        coverage_select_test(self, NULL);
    }
    return !self->excess || fail_at(error, path, 0, "%s; the file is probably damaged", self->excess);
}

void coverage_select_test(Coverage *self, const char *name) {
    self->trace = g_hash_table_lookup(self->named_traces, name ? name : "");
    if (!self->trace) {
        self->trace = g_new(Trace, 1);
        *self->trace = (Trace){self->input, name && *name ? g_strdup(name) : NULL,
                               g_array_new(false, false, sizeof(PlaceHit))};
        g_ptr_array_add(self->traces, self->trace);
        g_hash_table_insert(self->named_traces, self->trace->name ? self->trace->name : "", self->trace);
    }
}

static guint hash_place(const void *key) {
    return (guint)(((uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15U) >> 32);
}

void coverage_select_file(Coverage *self, const char *path) {
    if (!self->trace) {
        coverage_select_test(self, NULL);
    }
    self->file = g_hash_table_lookup(self->files, path);
    if (!self->file) {
        self->file = g_new(CoveredFile, 1);
        *self->file = (CoveredFile){g_strdup(path), g_hash_table_new(hash_place, NULL),
                                    g_hash_table_new_full(NULL, NULL, NULL, function_free)};
        g_hash_table_insert(self->files, self->file->path, self->file);
    }
}

/* Every test's file lists the places in the same order, so the one after the last is nearly always right. */
static uint32_t find_place(Coverage *self, CoveredPlace place) {
    if (self->next_place < self->places->len &&
        memcmp(&g_array_index(self->places, CoveredPlace, self->next_place), &place, sizeof place) == 0) {
        return self->next_place++;
    }
    void *key = GSIZE_TO_POINTER((uint64_t)place.branch << 32 | place.line);
    self->next_place = GPOINTER_TO_UINT(g_hash_table_lookup(self->file->places, key));
    if (!self->next_place) {
        self->next_place = g_array_append_val(self->places, place)->len;
        g_hash_table_insert(self->file->places, key, GUINT_TO_POINTER(self->next_place));
    }
    return self->next_place - 1;
}

static void add_place(Coverage *self, uint64_t line, uint32_t branch, uint64_t count) {
    if (line && self->file && coverage_check_span(self, line, line)) {
        PlaceHit hit = {find_place(self, (CoveredPlace){self->file, (uint32_t)line, branch}),
                        (uint32_t)MIN(count, UINT32_MAX)};
        if (count) {
            g_array_append_val(self->trace->hits, hit);
        }
    }
}

void coverage_add_line(Coverage *self, uint64_t line, uint64_t count) {
    add_place(self, line, 0, count);
}

void coverage_add_branch(Coverage *self, uint64_t line, uint32_t number, uint64_t count) {
    add_place(self, line, MIN(number, UINT32_MAX - 1) + 1, count);
}

void coverage_add_function(Coverage *self, const char *name, uint64_t first, uint64_t last) {
    if (!self->file || !*name || first > COVERAGE_MAX_LINE) {
        return;
    }
    /* Of a template's instances one name is kept, and the same whichever is read first. */
    const FunctionSpan *known = g_hash_table_lookup(self->file->functions, GSIZE_TO_POINTER(first));
    if (!known || strcmp(name, known->name) < 0) {
        FunctionSpan *function = g_new(FunctionSpan, 1);
        *function = (FunctionSpan){(uint32_t)first, (uint32_t)MIN(last, COVERAGE_MAX_LINE), g_strdup(name)};
        g_hash_table_insert(self->file->functions, GSIZE_TO_POINTER(first), function);
    }
}

bool coverage_check_span(Coverage *self, uint64_t first, uint64_t last) {
    if (last > COVERAGE_MAX_LINE) {
        self->excess = "a line number is past the limit of 10 million";
    } else if (last < first || last - first > COVERAGE_MAX_SPAN) {
        self->excess = "a block ends before it starts, or is longer than the limit of 50,000 lines";
    } else if (self->places->len >= COVERAGE_MAX_PLACES) {
        self->excess = "there are more lines and branches than the limit of 20 million";
    }
    return !self->excess;
}
