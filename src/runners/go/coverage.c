/* What a mark stands for is worked out when it is first set, and kept. */
#include "runners/go/coverage.h"

#include <stdlib.h>

#include "runners/go/instrument.h"
#include "runners/go/reach.h"

typedef struct {
    const GoFile *file; /* NULL for a mark that is not in use */
    const GoMark *mark;
    bool is_declared;
    uint32_t line, branch; /* the latter may be HIT_IGNORED */
    GArray *lines;         /* the ids of all that count with it; or NULL */
    unsigned age;          /* the coverage's when they were found */
} Meaning;

struct GoCoverage {
    Catalog *catalog;
    GArray *files;
    const char *folder;
    GThread *preparer; /* fills the next two; NULL once it has ended */
    GoReach *reach;
    GArray *meanings;      /* by mark */
    GHashTable *explained; /* as go_reach_explained gives it; or NULL */
    unsigned age;          /* grows whenever more of a start-up is known */
};

static void clear_meaning(void *meaning) {
    g_clear_pointer(&((Meaning *)meaning)->lines, g_array_unref);
}

static void *prepare(void *data) {
    GoCoverage *self = data;
    const GArray *files = self->files;
    go_files_parse(self->files, self->folder);
    self->reach = go_reach_new(self->catalog, files);
    self->meanings = g_array_new(false, true, sizeof(Meaning));
    g_array_set_clear_func(self->meanings, clear_meaning);
    for (unsigned i = 0; i < files->len; i++) {
        const GoFile *file = &g_array_index(files, GoFile, i);
        g_array_set_size(self->meanings, file->end);
        for (unsigned k = 0; k < file->marks->len; k++) {
            g_array_index(self->meanings, Meaning, file->start + k) =
                (Meaning){file, &g_array_index(file->marks, GoMark, k)};
        }
    }
    return NULL;
}

GoCoverage *go_coverage_new(Catalog *catalog, GArray *files, const char *folder) {
    GoCoverage *self = g_new(GoCoverage, 1);
    *self = (GoCoverage){catalog, files, folder};
    self->preparer = g_thread_new("parser", prepare, self);
    return self;
}

static void await_preparer(GoCoverage *self) {
    if (self->preparer) {
        g_thread_join(g_steal_pointer(&self->preparer));
    }
}

void go_coverage_free(GoCoverage *self) {
    await_preparer(self);
    go_reach_free(self->reach);
    g_array_unref(self->meanings);
    g_clear_pointer(&self->explained, g_hash_table_unref);
    g_free(self);
}

static void declare_file(const GoCoverage *self, const GoFile *file) {
    for (unsigned i = 0; i < file->marks->len; i++) {
        Meaning *meaning = &g_array_index(self->meanings, Meaning, file->start + i);
        meaning->is_declared = true;
        meaning->line = go_reach_declare(self->reach, file, meaning->mark->statement);
        meaning->branch = meaning->mark->way == GO_NO_WAY
                              ? HIT_IGNORED
                              : catalog_branch(self->catalog, meaning->line, meaning->mark->way);
    }
}

/* Takes the next mark of a list. Returns NULL at its end. */
static Meaning *next_meaning(GoCoverage *self, const char **list) {
    await_preparer(self);
    while (g_ascii_isdigit(**list)) {
        char *end;
        unsigned long mark = strtoul(*list, &end, 10);
        *list = end + (*end == ' ');
        Meaning *meaning = mark < self->meanings->len ? &g_array_index(self->meanings, Meaning, mark) : NULL;
        if (meaning && meaning->file) {
            if (!meaning->is_declared) {
                declare_file(self, meaning->file);
            }
            return meaning;
        }
    }
    return NULL;
}

void go_coverage_credit(GoCoverage *self, const char *marks, TestRecord *record) {
    for (Meaning *meaning; (meaning = next_meaning(self, &marks));) {
        if (meaning->mark->way != GO_NO_WAY) {
            test_record_add_branch(record, meaning->branch, 1);
            continue;
        }
        if (!meaning->lines || meaning->age != self->age) {
            clear_meaning(meaning);
            meaning->lines = go_reach_of(self->reach, meaning->file, meaning->mark->statement);
            meaning->age = self->age;
        }
        for (unsigned i = 0; i < meaning->lines->len; i++) {
            test_record_add_line(record, g_array_index(meaning->lines, uint32_t, i), 1);
        }
    }
}

GArray *go_coverage_start_up(GoCoverage *self, const char *marks) {
    bool is_news = !self->explained;
    const char *list = marks;
    for (const Meaning *meaning; (meaning = next_meaning(self, &list));) {
        is_news = go_reach_note_start_up(self->reach, meaning->mark->statement) || is_news;
    }
    if (is_news) {
        g_clear_pointer(&self->explained, g_hash_table_unref);
        self->explained = go_reach_explained(self->reach);
        self->age++;
    }
    GArray *lines = g_array_new(false, false, sizeof(uint32_t));
    for (const Meaning *meaning; (meaning = next_meaning(self, &marks));) {
        if (!g_hash_table_contains(self->explained, meaning->mark->statement)) {
            g_array_append_val(lines, meaning->line);
        }
    }
    return lines;
}
