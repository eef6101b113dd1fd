/* Making and freeing cases, and the rules that hold for every way of dividing a test. */
#include "runners/native/cases/case.h"

#include "runners/native/cases/output.h"
#include "source/syntax/tree.h"

#include <string.h>

Case *case_new(const char *name) {
    Case *self = g_new(Case, 1);
    *self = (Case){g_strdup(name), .output = g_strdup(""), .starts = g_ptr_array_new(),
                   .pieces = g_ptr_array_new(), .parameters = g_ptr_array_new_with_free_func(g_free)};
    return self;
}

void case_free(Case *self) {
    char *texts[] = {self->name, self->output, self->reason, self->command,
                     self->file, self->input,  self->title};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
    g_ptr_array_unref(self->starts);
    g_ptr_array_unref(self->pieces);
    g_ptr_array_unref(self->parameters);
    g_free(self);
}

GPtrArray *cases_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
}

void case_add_pieces(Case *self, const Start *start, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) {
        g_ptr_array_add(self->pieces, start->pieces->pdata[i]);
    }
}

void case_add_start(Case *self, Start *start) {
    g_ptr_array_add(self->starts, start);
    case_add_pieces(self, start, 0, start->pieces->len);
}

void case_set_output(Case *self, char *output) {
    g_free(self->output);
    self->output = output;
}

void case_take_transcript(Case *self, const char *text, size_t length) {
    GString *plain = g_string_sized_new(length);
    size_t done = 0;
    for (unsigned i = 0; i <= self->starts->len; i++) {
        Start *start = i < self->starts->len ? self->starts->pdata[i] : NULL;
        if (!start || start->position != NO_POSITION) {
            size_t end = start ? CLAMP(start->position, done, length) : length;
            g_autofree char *part = output_plain(text + done, end - done);
            g_string_append(plain, part);
            done = end;
        }
        if (start && start->position != NO_POSITION) {
            start->position = plain->len;
        }
    }
    case_set_output(self, g_string_free(plain, FALSE));
}

Case *case_copy(const Case *whole) {
    Case *self = g_memdup2(whole, sizeof *whole);
    char **texts[] = {&self->name, &self->output, &self->reason, &self->command,
                      &self->file, &self->input,  &self->title};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        *texts[i] = g_strdup(*texts[i]);
    }
    self->starts = g_ptr_array_copy(whole->starts, NULL, NULL);
    self->pieces = g_ptr_array_copy(whole->pieces, NULL, NULL);
    self->parameters = g_ptr_array_copy(whole->parameters, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    return self;
}

Verdict case_manner_of_failure(const Case *self) {
    Verdict verdict = VERDICT_FAILED;
    for (unsigned i = 0; i < self->pieces->len; i++) {
        const Piece *piece = self->pieces->pdata[i];
        const TracedProcess *process = piece->process;
        if (piece->is_last && process->start->is_stopped && process->status < 0) {
            return VERDICT_TIMED_OUT;
        }
        if (piece->frames || (piece->is_last && (process->sanitizer || is_fault(process->signal)))) {
            verdict = VERDICT_CRASHED;
        }
    }
    return verdict;
}

bool cases_agree_with(GPtrArray *parts, const Case *whole) {
    unsigned stated = 0, suspected = 0;
    for (unsigned i = 0; i < parts->len; i++) {
        const Case *part = parts->pdata[i];
        stated += part->ground == GROUND_STATED && verdict_is_failure(part->verdict);
        suspected += part->ground == GROUND_SUSPICION;
    }
    /* Many suspects are more likely tests of how errors are handled. */
    bool has_failed = verdict_is_failure(whole->verdict);
    bool convicts = has_failed && stated == 0 && (suspected == 1 || suspected <= parts->len / 4);
    for (unsigned i = 0; i < parts->len; i++) {
        Case *part = parts->pdata[i];
        if (part->ground == GROUND_SUSPICION) {
            part->verdict = convicts ? VERDICT_FAILED : VERDICT_PASSED;
        } else if (!has_failed && verdict_is_failure(part->verdict)) {
            part->verdict = VERDICT_SKIPPED; /* the project may expect it to fail */
            part->is_overruled = true;
        }
    }
    return !has_failed || stated > 0 || (convicts && suspected > 0);
}

bool case_is_within(const char *name, const char *test) {
    return g_str_has_prefix(name, test) &&
           (!name[strlen(test)] || g_str_has_prefix(name + strlen(test), ": "));
}

void cases_make_names_unique(GPtrArray *cases) {
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cases->len; i++) {
        name_make_unique(uses, &((Case *)cases->pdata[i])->name);
    }
}

void name_make_unique(GHashTable *uses, char **name) {
    for (void *first, *count; g_hash_table_lookup_extended(uses, *name, &first, &count);) {
        g_hash_table_insert(uses, first, GUINT_TO_POINTER(GPOINTER_TO_UINT(count) + 1));
        g_free(*name);
        *name = g_strdup_printf("%s #%u", (char *)first, GPOINTER_TO_UINT(count) + 1);
    }
    g_hash_table_insert(uses, *name, GUINT_TO_POINTER(1));
}

Observer *observer_new(const Build *build, Modules *modules, const Trace *trace) {
    Observer *self = g_new(Observer, 1);
    *self =
        (Observer){build, counters_new(modules, trace),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)syntax_tree_free)};
    return self;
}

void observer_free(Observer *self) {
    counters_free(self->counters);
    g_hash_table_unref(self->trees);
    g_free(self);
}

static bool is_test_file(const Observer *self, const char *path) {
    const CatalogFile *file = path ? catalog_find(self->build->job->catalog, path) : NULL;
    return file && file->role != ROLE_SOURCE;
}

bool observer_is_test_code(const Observer *self, const Entry *entry) {
    return entry && (symbol_framework(entry->symbol) != FRAMEWORK_NONE || is_test_file(self, entry->path));
}

/* Where the project has no source for `main`, a framework or a generator wrote it. */
bool observer_is_test_program(const Observer *self, const Start *start) {
    const Module *program = counters_program(self->counters, start_process(start));
    return program ? is_test_file(self, module_main(program)->path)
                   : start_process(start)->status >= 0 || start->pieces->len > 1;
}
