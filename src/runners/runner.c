/* The table of runners, and the steps that they have in common. */
#include "runners/runner.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/terminal_codes.h"
#include "runners/go/runner.h"
#include "runners/jvm/runner.h"
#include "runners/native/runners.h"
#include "runners/node/runner.h"
#include "runners/python/runner.h"
#include "runners/rust/runner.h"

enum { LOG_TAIL_BYTES = 4000, LOG_TAIL_LINES = 25 };

/* A project in several languages goes to the first that detects it. */
static const Runner *const runners[] = {
    &go_runner,    &node_runner,  &rust_runner,    &jvm_runner,
    &cmake_runner, &meson_runner, &command_runner, &python_runner,
};

const Runner *runner_find(const char *name, const RunOptions *options, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++) {
        if (name ? g_ascii_strcasecmp(name, runners[i]->name) == 0 : runners[i]->detect(options)) {
            return runners[i];
        }
        g_string_append_printf(names, "%s%s", i ? ", " : "", runners[i]->name);
    }
    if (name) {
        fail(error, "there is no runner '%s'; choose from %s", name, names->str);
    } else if (options->command) {
        fail(error, "cannot tell what kind of tests '%s' runs; name one with --runner (%s)",
             options->command[0], names->str);
    } else {
        fail_at(error, options->root, 0,
                "no CMake, Meson, Make, Maven, Gradle, Go, Cargo, Node or Python project is here; go to the "
                "project's root, "
                "or give its test command after '--' (see 'faultline run --help')");
    }
    return NULL;
}

int runner_open_log(const RunJob *job, const char *const *argv, GError **error) {
    int log = open(job->log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (log < 0) {
        fail_errno(error, job->log, "write");
    } else {
        g_autofree char *command = g_strjoinv(" ", (char **)argv);
        dprintf(log, "$ %s\n", command);
    }
    return log;
}

bool runner_fail_with_log(const RunJob *job, const char *problem, GError **error) {
    char tail[LOG_TAIL_BYTES + 1] = "";
    int log = open(job->log, O_RDONLY | O_CLOEXEC);
    ssize_t length =
        log < 0 ? 0 : pread(log, tail, LOG_TAIL_BYTES, MAX(lseek(log, 0, SEEK_END) - LOG_TAIL_BYTES, 0));
    if (log >= 0) {
        close(log);
    }
    if (length <= 0) {
        return fail(error, "%s", problem);
    }
    strip_terminal_codes(tail);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(g_strdelimit(tail, "\r", ' ')), "\n", -1);
    unsigned count = g_strv_length(lines);
    unsigned first = count > LOG_TAIL_LINES ? count - LOG_TAIL_LINES : count > 1 && length == LOG_TAIL_BYTES;
    g_autofree char *shown = g_strjoinv("\n  | ", lines + first);
    const char *log_name = path_below(job->log, job->options->root);
    return fail(error, "%s\n  | %s\nThe whole output is in %s", problem, shown,
                log_name ? log_name : job->log);
}

bool runner_fail_red(const RunJob *job, const char *problem, GError **error) {
    runner_fail_with_log(job, problem, error);
    if (error) {
        (*error)->code = FAULTLINE_ERROR_RED;
    }
    return false;
}

bool runner_step(const RunJob *job, const char *what, const char *const *argv, const char *const *environment,
                 GError **error) {
    int log = runner_open_log(job, argv, error);
    if (log < 0) {
        return false;
    }
    ProcessSpec spec = {argv, environment, job->options->root, .output = log, .errors = log};
    ProcessEnd end;
    bool ran = process_run(&spec, 0, &end, error);
    close(log);
    g_autofree char *problem = g_strdup_printf("%s failed; fix this and run again:", what);
    return ran && (end.status == 0 || runner_fail_red(job, problem, error));
}

char *runner_install(const RunJob *job, const char *name, const void *data, size_t size, GError **error) {
    g_autofree char *path = g_canonicalize_filename(name, job->workspace);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *old = NULL;
    size_t old_size = 0;
    bool is_there =
        g_file_get_contents(path, &old, &old_size, NULL) && old_size == size && !memcmp(old, data, size);
    bool ok = is_there ||
              (make_folder(folder, error) &&
               g_file_set_contents_full(path, data, (gssize)size,
                                        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                        0666, error));
    return ok ? g_steal_pointer(&path) : NULL;
}

typedef struct {
    RunnerTask task;
    void *data;
    unsigned count;
    unsigned next_index, next_worker; /* atomic */
    GError *problem;                  /* atomic: the first */
} Pool;

static void *work(void *data) {
    Pool *pool = data;
    unsigned worker = g_atomic_int_add(&pool->next_worker, 1);
    for (unsigned index; !g_atomic_pointer_get(&pool->problem) &&
                         (index = g_atomic_int_add(&pool->next_index, 1)) < pool->count;) {
        GError *problem = NULL;
        if ((process_interrupted(&problem) || !pool->task(index, worker, pool->data, &problem)) &&
            !g_atomic_pointer_compare_and_exchange(&pool->problem, NULL, problem)) {
            g_clear_error(&problem);
        }
    }
    return NULL;
}

bool runner_for_each(const RunJob *job, unsigned count, RunnerTask task, void *data, GError **error) {
    Pool pool = {task, data, count};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (unsigned i = 1; i < MIN((unsigned)job->options->jobs, count); i++) {
        g_ptr_array_add(threads, g_thread_new("worker", work, &pool));
    }
    work(&pool);
    for (unsigned i = 0; i < threads->len; i++) {
        g_thread_join(threads->pdata[i]);
    }
    if (pool.problem) {
        g_propagate_error(error, pool.problem);
    }
    return !pool.problem;
}
