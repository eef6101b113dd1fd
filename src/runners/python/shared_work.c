/* A test starts with the lines that it ran, and those of its own function. Each line brings in what it uses:
 *
 *   - the constants that it names, and the decorators and defaults of its function;
 *   - if it is such a line itself, the lines that the functions it calls ran outside any test;
 *   - if it names a memoised function that did not compute in this test, the lines of earlier computations.
 *
 * Those lines bring in others in turn. Calls are followed by name, but only to lines that really ran. */
#include "runners/python/shared_work.h"

#include <string.h>

#include "runners/python/modules.h"

typedef struct {
    const PythonModule *module;
    uint32_t number;
    uint32_t id;                    /* HIT_IGNORED until it is needed, and in test code */
    const PythonFunction *function; /* in whose body it lies, or NULL */
    const char *called_as;          /* the name by which a call reaches it, or NULL */
    bool ran_outside;

    GPtrArray *uses, *memos;      /* Line and Memo; NULL until a test comes here */
    unsigned ran_in, credited_to; /* the number of a test */
} Line;

/* A function that keeps its results. */
typedef struct {
    const PythonFunction *function;
    GHashTable *lines; /* a set: what its computations ran */
    unsigned computed_in, credited_to;
} Memo;

/* The lines that functions of one name ran. */
typedef struct {
    GPtrArray *lines;
    unsigned visit;
} Work;

struct SharedWork {
    Catalog *catalog;
    PythonModules *modules;
    GHashTable *lines;   /* a set of Line */
    GPtrArray *by_id;    /* Line; NULL for what is not ranked */
    GHashTable *memos;   /* PythonFunction to Memo */
    GHashTable *outside; /* name to Work */
    unsigned test;

    /* The lines of the current test, which are also the list of those that have yet to bring in others. */
    GPtrArray *credited;
};

static unsigned hash_line(const void *data) {
    const Line *line = data;
    return g_direct_hash(line->module) * 31 + line->number;
}

static gboolean is_same_line(const void *left, const void *right) {
    const Line *a = left, *b = right;
    return a->module == b->module && a->number == b->number;
}

static void free_line(void *data) {
    Line *line = data;
    g_clear_pointer(&line->uses, g_ptr_array_unref);
    g_clear_pointer(&line->memos, g_ptr_array_unref);
    g_free(line);
}

static void free_memo(void *memo) {
    g_hash_table_unref(((Memo *)memo)->lines);
    g_free(memo);
}

static void free_work(void *work) {
    g_ptr_array_unref(((Work *)work)->lines);
    g_free(work);
}

SharedWork *shared_work_new(const RunJob *job) {
    SharedWork *self = g_new(SharedWork, 1);
    *self = (SharedWork){job->catalog,
                         python_modules_new(job->options->root),
                         g_hash_table_new_full(hash_line, is_same_line, free_line, NULL),
                         g_ptr_array_new(),
                         g_hash_table_new_full(NULL, NULL, NULL, free_memo),
                         g_hash_table_new_full(NULL, NULL, NULL, free_work),
                         .credited = g_ptr_array_new()};
    return self;
}

void shared_work_free(SharedWork *self) {
    g_ptr_array_unref(self->credited);
    g_hash_table_unref(self->outside);
    g_hash_table_unref(self->memos);
    g_ptr_array_unref(self->by_id);
    g_hash_table_unref(self->lines);
    python_modules_free(self->modules);
    g_free(self);
}

static Line *line_at(SharedWork *self, const PythonModule *module, uint32_t number) {
    Line *line = g_hash_table_lookup(self->lines, &(Line){module, number});
    if (!line) {
        const PythonFunction *function = python_module_function_at(module, number);
        line = g_new(Line, 1);
        *line =
            (Line){module, number, HIT_IGNORED, function && number >= function->body_line ? function : NULL};
        if (line->function) {
            bool is_special = function->owner && g_str_has_prefix(function->name, "__");
            line->called_as = is_special ? function->owner : function->name;
        }
        g_hash_table_add(self->lines, line);
    }
    return line;
}

/* Reads the modules whose lines have been declared since the last call. */
static void catch_up(SharedWork *self) {
    for (uint32_t id = self->by_id->len; id < self->catalog->lines->len; id++) {
        const StoredLine *stored = &g_array_index(self->catalog->lines, StoredLine, id);
        const CatalogFile *file = self->catalog->files->pdata[stored->file];
        Line *line = NULL;
        if (file->role == ROLE_SOURCE) {
            line = line_at(self, python_modules_get(self->modules, file), stored->line);
            line->id = id;
        }
        g_ptr_array_add(self->by_id, line);
    }
}

static void add_work(GHashTable *works, Line *line) {
    Work *work = g_hash_table_lookup(works, line->called_as);
    if (!work) {
        work = g_memdup2(&(Work){g_ptr_array_new()}, sizeof(Work));
        g_hash_table_insert(works, (char *)line->called_as, work);
    }
    g_ptr_array_add(work->lines, line);
}

/* Appends the lines of the work called `name`, unless that has been done under the number `visit`. */
static void take_work(GHashTable *works, const char *name, unsigned visit, GPtrArray *lines) {
    Work *work = g_hash_table_lookup(works, name);
    if (work && work->visit != visit) {
        work->visit = visit;
        g_ptr_array_extend(lines, work->lines, NULL, NULL);
    }
}

/* Extends `lines`, from the index `first` on, with the work of all that they call. */
static void follow_calls(GHashTable *works, unsigned visit, GPtrArray *lines, unsigned first) {
    for (unsigned i = first; i < lines->len; i++) {
        const Line *line = lines->pdata[i];
        const PythonRead *end, *read = python_module_reads(line->module, line->number, line->number, &end);
        for (; read != end; read++) {
            if (read->is_call || line->function) { /* a property is called without brackets */
                take_work(works, read->name, visit, lines);
            }
        }
    }
}

void shared_work_note_outside(SharedWork *self, const GArray *hits) {
    catch_up(self);
    for (unsigned i = 0; i < hits->len; i++) {
        Line *line = self->by_id->pdata[g_array_index(hits, Hit, i).id];
        if (line && line->called_as && !line->ran_outside) {
            line->ran_outside = true;
            add_work(self->outside, line);
        }
    }
}

static Memo *memo_of(SharedWork *self, const PythonFunction *function) {
    Memo *memo = g_hash_table_lookup(self->memos, function);
    if (!memo) {
        memo = g_memdup2(&(Memo){function, g_hash_table_new(NULL, NULL)}, sizeof(Memo));
        g_hash_table_insert(self->memos, (void *)function, memo);
    }
    return memo;
}

/* `ran` are the lines that the current test really ran. */
static void note_computations(SharedWork *self, const GPtrArray *ran) {
    g_autoptr(GHashTable) works = NULL;
    for (unsigned i = 0; i < ran->len; i++) {
        const Line *line = ran->pdata[i];
        const PythonFunction *function = line->function;
        Memo *memo = function && (function->is_memoised || function->store_line == line->number)
                         ? memo_of(self, function)
                         : NULL;
        if (!memo || memo->computed_in == self->test) {
            continue;
        }
        memo->computed_in = self->test;
        if (!works) {
            works = g_hash_table_new_full(NULL, NULL, NULL, free_work);
            for (unsigned k = 0; k < ran->len; k++) {
                add_work(works, ran->pdata[k]);
            }
        }
        g_autoptr(GPtrArray) lines = g_ptr_array_new();
        take_work(works, line->called_as, i + 1, lines);
        follow_calls(works, i + 1, lines, 0);
        for (unsigned k = 0; k < lines->len; k++) {
            g_hash_table_add(memo->lines, lines->pdata[k]);
        }
    }
}

static void find_uses(SharedWork *self, Line *line) {
    line->uses = g_ptr_array_new();
    line->memos = g_ptr_array_new();
    const PythonFunction *function = line->function;
    for (unsigned i = 0; function && i < function->header_lines->len; i++) {
        g_ptr_array_add(line->uses,
                        line_at(self, line->module, g_array_index(function->header_lines, uint32_t, i)));
    }
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(PythonDefinition));
    const PythonRead *end, *read = python_module_reads(line->module, line->number, line->number, &end);
    for (; read != end; read++) {
        python_modules_resolve(self->modules, line->module, read, found);
        if (function && read->name == function->store) {
            g_ptr_array_add(line->memos, memo_of(self, function));
        }
    }
    for (unsigned i = 0; i < found->len; i++) {
        PythonDefinition definition = g_array_index(found, PythonDefinition, i);
        if (definition.constant) {
            g_ptr_array_add(line->uses, line_at(self, definition.module, definition.constant->line));
        } else {
            g_ptr_array_add(line->memos, memo_of(self, definition.function));
        }
    }
}

static void credit_memo(SharedWork *self, Memo *memo) {
    if (memo->computed_in == self->test || memo->credited_to == self->test) {
        return;
    }
    memo->credited_to = self->test;
    unsigned first = self->credited->len;
    take_work(self->outside, memo->function->name, self->test, self->credited);
    follow_calls(self->outside, self->test, self->credited, first);
    GHashTableIter each;
    void *line;
    for (g_hash_table_iter_init(&each, memo->lines); g_hash_table_iter_next(&each, &line, NULL);) {
        g_ptr_array_add(self->credited, line);
    }
}

static void bring_in(SharedWork *self, Line *line) {
    if (!line->uses) {
        find_uses(self, line);
    }
    g_ptr_array_extend(self->credited, line->uses, NULL, NULL);
    for (unsigned i = 0; i < line->memos->len; i++) {
        credit_memo(self, line->memos->pdata[i]);
    }
    if (!line->function && line->ran_in != self->test) {
        g_ptr_array_add(self->credited, line);
        follow_calls(self->outside, self->test, self->credited, self->credited->len - 1);
    }
}

/* A test's own lines have no probes, so all of them count. */
static void add_own_lines(SharedWork *self, const TestRecord *record) {
    const CatalogFile *file = record->file ? catalog_find(self->catalog, record->file) : NULL;
    const PythonModule *module =
        file && file->role != ROLE_SOURCE ? python_modules_get(self->modules, file) : NULL;
    const PythonFunction *function = module ? python_module_function_at(module, record->line) : NULL;
    for (uint32_t number = function ? function->first_line : 1; function && number <= function->last_line;
         number++) {
        g_ptr_array_add(self->credited, line_at(self, module, number));
    }
}

void shared_work_credit(SharedWork *self, TestRecord *record) {
    self->test++;
    catch_up(self);
    GPtrArray *credited = self->credited;
    g_ptr_array_set_size(credited, 0);
    for (unsigned i = 0; i < record->lines->len; i++) {
        Line *line = self->by_id->pdata[g_array_index(record->lines, Hit, i).id];
        if (line) {
            line->ran_in = self->test;
            g_ptr_array_add(credited, line);
        }
    }
    note_computations(self, credited);
    add_own_lines(self, record);
    for (unsigned i = 0; i < credited->len; i++) {
        Line *line = credited->pdata[i];
        if (line->credited_to == self->test) {
            continue;
        }
        line->credited_to = self->test;
        if (line->ran_in != self->test && line->module->file->role == ROLE_SOURCE) {
            if (line->id == HIT_IGNORED) {
                line->id = catalog_line(self->catalog, line->module->file->path, line->number, NULL);
            }
            test_record_add_line(record, line->id, 1);
        }
        bring_in(self, line);
    }
}
