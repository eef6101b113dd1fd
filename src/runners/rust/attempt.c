/* A test starts at a thread that the harness has named after it. A doc test that is a program of its own, or
 * a program without the harness, starts at its main thread. What those start, directly or not, is the test's
 * too. */
#include "runners/rust/attempt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "base/walk.h"
#include "rust/trace.h"

#define POLL_SECONDS 0.1
#define DOC_READING_SECONDS 0.5

/* A doc test that ran as a program of its own. Its name is known only from rustdoc's output. */
typedef struct {
    Observed *seen;
    char *symbol; /* see rust_program_doc_symbol */
} LoneDocTest;

typedef struct {
    const AttemptSettings *settings;
    char *folder;
    Process child;
    GHashTable *hung;     /* the tasks that we ended */
    GPtrArray *traces;    /* while tests are being observed */
    GHashTable *programs; /* by path */
    GArray *lone_doc_tests;
    Attempt *attempt; /* NULL until the command has ended */
} Watcher;

static GPtrArray *read_traces(const char *folder) {
    g_autoptr(GPtrArray) paths = files_matching(folder, "*.trace");
    GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)rust_trace_free);
    for (unsigned i = 0; i < paths->len; i++) {
        RustTrace *trace = rust_trace_read(paths->pdata[i]);
        if (trace) {
            g_ptr_array_add(traces, trace);
        }
    }
    return traces;
}

static bool is_test_thread(const TracedThread *thread) {
    return thread->parent == 1 && thread->name->len > 0;
}

/* Merged doc tests have a harness too, which starts a process for each. */
static bool is_harness(const Watcher *self, const RustTrace *trace) {
    const Target *target = self->settings->target;
    for (unsigned i = 0; target->kind == TARGET_DOC && i < trace->threads->len; i++) {
        if (strstr(((TracedThread *)trace->threads->pdata[i])->name->str, "(line ")) {
            return true;
        }
    }
    return target->kind == TARGET_STANDARD && trace->process == self->child.pid;
}

static bool starts_test(const Watcher *self, const RustTrace *trace, unsigned index) {
    return is_harness(self, trace)
               ? is_test_thread(trace->threads->pdata[index])
               : index == 0 &&
                     (trace->process == self->child.pid || trace->parent_process == self->child.pid) &&
                     self->settings->target->kind != TARGET_STANDARD;
}

/* SIGABRT makes the probe note the stack. If the task outlives that, it is killed the next time. */
static void end_hung_test(Watcher *self, const RustTrace *trace, const TracedThread *thread) {
    bool is_first = g_hash_table_add(self->hung, GINT_TO_POINTER(thread->task));
    bool has_own_process =
        self->settings->target->kind == TARGET_DOC && is_test_thread(thread) && thread->children->len;
    pid_t process = has_own_process ? g_array_index(thread->children, pid_t, 0) : trace->process;
    syscall(SYS_tgkill, process, has_own_process ? process : thread->task, is_first ? SIGABRT : SIGKILL);
}

static void end_hung_tests(Watcher *self) {
    g_autoptr(GPtrArray) traces = read_traces(self->folder);
    for (unsigned i = 0; i < traces->len; i++) {
        const RustTrace *trace = traces->pdata[i];
        bool is_over = process_has_ended(trace->process, 0);
        for (unsigned k = 0; !is_over && k < trace->threads->len; k++) {
            const TracedThread *thread = trace->threads->pdata[k];
            if (!thread->has_ended && rust_trace_age(thread) > self->settings->timeout &&
                starts_test(self, trace, k)) {
                end_hung_test(self, trace, thread);
            }
        }
    }
}

static const RustProgram *program_of(Watcher *self, const RustTrace *trace) {
    RustProgram *program = g_hash_table_lookup(self->programs, trace->program);
    if (!program && (program = rust_program_open(trace, self->settings->project))) {
        g_hash_table_insert(self->programs, trace->program, program);
    }
    return program;
}

/* The stack of a thread or process that the test started is the cause of the test's own panic. */
static void add_thread(Watcher *self, const RustTrace *trace, unsigned index, bool was_stopped,
                       Observed *seen) {
    const TracedThread *thread = trace->threads->pdata[index];
    seen->has_died = seen->has_died || (thread->has_died && trace->process == self->child.pid);
    /* A doc test that hangs is known by its lines. */
    bool wants_lines = self->settings->wants_lines || self->settings->target->kind == TARGET_DOC;
    const RustProgram *program = wants_lines ? program_of(self, trace) : NULL;
    if (program) {
        rust_program_add_lines(program, thread, was_stopped, seen->lines);
    }
    for (unsigned i = index + 1; i < trace->threads->len; i++) {
        if (((TracedThread *)trace->threads->pdata[i])->parent == index + 1) {
            add_thread(self, trace, i, was_stopped, seen);
        }
    }
    for (unsigned i = 0; i < thread->children->len; i++) {
        pid_t child = g_array_index(thread->children, pid_t, i);
        for (unsigned k = 0; k < self->traces->len; k++) {
            const RustTrace *other = self->traces->pdata[k];
            if (other != trace && (other->process == child || other->parent_process == child) &&
                other->parent_process != 1) {
                add_thread(self, other, 0, was_stopped, seen);
            }
        }
    }
    if (program && was_stopped) {
        /* The frames are lines that ran too: the compiler puts no probe in a function that can only panic. */
        unsigned first = seen->lines->len;
        rust_program_add_frames(program, thread, seen->lines);
        unsigned count = seen->frames->len ? 0 : seen->lines->len - first;
        g_array_append_vals(seen->frames, count ? &g_array_index(seen->lines, RustLine, first) : NULL, count);
    }
}

static void free_observed(void *data) {
    Observed *seen = data;
    g_array_unref(seen->lines);
    g_array_unref(seen->frames);
    g_free(seen);
}

static void observe_test(Watcher *self, const RustTrace *trace, unsigned index) {
    const TracedThread *thread = trace->threads->pdata[index];
    const HarnessTest *test = self->attempt && (index > 0 || self->settings->target->kind == TARGET_CUSTOM)
                                  ? harness_test(self->attempt->report, thread->name->str)
                                  : NULL;
    Observed *seen = g_new(Observed, 1);
    *seen =
        (Observed){g_array_new(false, false, sizeof(RustLine)), g_array_new(false, false, sizeof(RustLine)),
                   .has_hung = g_hash_table_contains(self->hung, GINT_TO_POINTER(thread->task)),
                   .has_ended = thread->has_ended};
    add_thread(self, trace, index,
               !test || !test->has_verdict || test->verdict == VERDICT_FAILED || test->should_panic, seen);
    if (test) {
        g_hash_table_insert(self->attempt->observed, test->name, seen);
        return;
    }
    const RustProgram *program = g_hash_table_lookup(self->programs, trace->program);
    LoneDocTest lone = {seen, g_strdup(program ? rust_program_doc_symbol(program) : NULL)};
    g_array_append_val(self->lone_doc_tests, lone);
    g_autofree char *path = g_strdup_printf("%s/%d.trace", self->folder, trace->process);
    unlink(path);
    if (g_hash_table_remove(self->programs, trace->program) && path_below(trace->program, self->folder)) {
        unlink(trace->program);
    }
}

/* While the command runs, only finished doc tests are read: each holds a program of some megabytes. */
static void observe_tests(Watcher *self) {
    g_autoptr(GPtrArray) traces = read_traces(self->folder);
    g_autoptr(GHashTable) programs =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)rust_program_free);
    self->traces = traces;
    self->programs = programs;
    for (unsigned i = 0; i < traces->len; i++) {
        const RustTrace *trace = traces->pdata[i];
        bool is_due = self->attempt || (process_has_ended(trace->process, 0) && !is_harness(self, trace));
        for (unsigned k = 0; is_due && k < trace->threads->len; k++) {
            if (starts_test(self, trace, k)) {
                observe_test(self, trace, k);
            }
        }
    }
}

/* The symbol has the file and line. A doc test with a `main` of its own has none, and is the one nearest to
 * the first line that it ran. */
static void name_lone_doc_test(const Watcher *self, LoneDocTest lone) {
    const HarnessReport *report = self->attempt->report;
    RustLine first = lone.seen->lines->len ? g_array_index(lone.seen->lines, RustLine, 0) : (RustLine){0};
    char *best = NULL;
    long least = LONG_MAX;
    for (unsigned i = 0; first.path && i < report->tests->len; i++) {
        char *name = ((HarnessTest *)report->tests->pdata[i])->name;
        uint32_t line = 0;
        g_autofree char *path = target_doc_place(self->settings->target, name, &line);
        g_autofree char *spelt =
            path ? g_strdup_printf("_doctest_main_%.*s_%u_", (int)(strstr(name, " - ") - name), name, line)
                 : NULL;
        long distance = labs((long)first.line - (long)line);
        bool fits =
            path &&
            (lone.symbol ? g_str_has_prefix(lone.symbol,
                                            g_strcanon(spelt, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'))
                         : g_str_equal(path, first.path));
        if (fits && distance < least && !g_hash_table_contains(self->attempt->observed, name)) {
            best = name;
            least = distance;
        }
    }
    if (best) {
        g_hash_table_insert(self->attempt->observed, best, lone.seen);
    } else {
        free_observed(lone.seen);
    }
    g_free(lone.symbol);
}

/* Those with symbols go first, which leaves fewer names for the others to be mistaken for. */
static int compare_lone_doc_tests(const void *first, const void *second) {
    return !((const LoneDocTest *)first)->symbol - !((const LoneDocTest *)second)->symbol;
}

/* Bytes that are NUL become spaces. */
static char *read_output(const char *path) {
    char *text = NULL;
    size_t length = 0;
    g_file_get_contents(path, &text, &length, NULL);
    for (size_t i = 0; i < length; i++) {
        text[i] = (char)(text[i] ? text[i] : ' ');
    }
    return text ? text : g_strdup("");
}

/* If we are asked to stop, as nextest does at its own time limit, whatever is running has hung. */
static void supervise(Watcher *self) {
    double next_reading = 0;
    for (double next_look = self->settings->timeout; !process_wait(&self->child, POLL_SECONDS);) {
        double age = (double)(g_get_monotonic_time() - self->child.started) / G_USEC_PER_SEC;
        if (process_interrupted(NULL)) {
            return;
        }
        if (self->settings->target->kind == TARGET_DOC && age > next_reading) {
            observe_tests(self);
            next_reading = age + DOC_READING_SECONDS;
        }
        if (age > next_look) {
            end_hung_tests(self);
            next_look = age + self->settings->timeout / 20;
        }
    }
}

Attempt *attempt_run(const AttemptSettings *settings, const char *const *argv, GError **error) {
    g_autofree char *folder = g_build_filename(settings->folder, "traces-XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        fail_errno(error, folder, "make the folder");
        return NULL;
    }
    g_autofree char *output = g_build_filename(folder, "output", NULL);
    g_autofree char *errors = g_build_filename(folder, "errors", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), TRACE_VARIABLE, folder, true);
    /* A test that runs Cargo itself must not report that project's tests. */
    environment = g_environ_unsetenv(environment, "FAULTLINE_SPOOL");
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
    ProcessSpec spec = {argv, (const char **)environment, .output = open(output, flags, 0600),
                        .errors = open(errors, flags, 0600)};
    g_autoptr(GHashTable) hung = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) lone = g_array_new(false, false, sizeof(LoneDocTest));
    Watcher self = {settings, folder, .hung = hung, .lone_doc_tests = lone};
    bool started = process_start(&self.child, &spec, error);
    close(spec.output);
    close(spec.errors);
    if (started) {
        supervise(&self);
        pid_t process = self.child.pid;
        self.attempt = g_new(Attempt, 1);
        self.attempt->end = process_finish(&self.child);
        self.child.pid = process;
        self.attempt->output = read_output(output);
        self.attempt->errors = read_output(errors);
        self.attempt->report =
            harness_parse(settings->target->kind == TARGET_CUSTOM ? "" : self.attempt->output);
        self.attempt->observed = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_observed);
        observe_tests(&self);
        g_array_sort(lone, compare_lone_doc_tests);
        for (unsigned i = 0; i < lone->len; i++) {
            name_lone_doc_test(&self, g_array_index(lone, LoneDocTest, i));
        }
    }
    remove_tree(folder, NULL);
    return self.attempt;
}

void attempt_free(Attempt *self) {
    g_free(self->output);
    g_free(self->errors);
    g_hash_table_unref(self->observed);
    harness_report_free(self->report);
    g_free(self);
}
