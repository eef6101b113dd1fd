/* Launches a command with probes, follows their files as they grow, and ends the tests that hang. */
#include "runners/probe.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "runners/probe_stream.h"

#define POLL_SECONDS 0.025
#define LAST_WORDS_SECONDS 2.0
#define LOG_LIMIT (32 << 20)

typedef struct {
    const RunJob *job;
    const ProbeCommand *command;
    char *spool;
    GHashTable *streams; /* file name to ProbeStream */
    ProbeTarget target;
    bool any_died;
} Launch;

static bool write_selection(const Launch *self, GError **error) {
    const TestSelection *tests = self->target.tests;
    const GPtrArray *names = tests->names;
    Shard shard = tests->shard;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\t%u\t%u\n", tests->only ? "only" : "skip", shard.index, shard.count);
    for (unsigned i = 0; i < names->len; i++) {
        for (const char *at = names->pdata[i]; *at; at++) {
            const char *escape = *at == '\\'   ? "\\\\"
                                 : *at == '\t' ? "\\t"
                                 : *at == '\n' ? "\\n"
                                 : *at == '\r' ? "\\r"
                                               : NULL;
            g_string_append_len(text, escape ? escape : at, escape ? 2 : 1);
        }
        g_string_append_c(text, '\n');
    }
    g_autofree char *path = g_build_filename(self->spool, "selection", NULL);
    return g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

static void find_streams(Launch *self) {
    g_autoptr(GDir) folder = g_dir_open(self->spool, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, ".probe") && !g_hash_table_contains(self->streams, name)) {
            g_autofree char *stem = g_build_filename(self->spool, name, NULL);
            *strrchr(stem, '.') = '\0';
            g_hash_table_insert(self->streams, g_strdup(name), probe_stream_new(stem, &self->target));
        }
    }
}

static void end_process(pid_t process, int last_signal) {
    if (!last_signal || kill(process, last_signal) != 0 || !process_has_ended(process, LAST_WORDS_SECONDS)) {
        kill(process, SIGKILL);
        process_has_ended(process, LAST_WORDS_SECONDS);
    }
}

static bool follow_stream(Launch *self, ProbeStream *stream, bool is_over, GError **error) {
    if (!probe_stream_read(stream, error)) {
        return false;
    }
    pid_t process = probe_stream_busy_process(stream);
    bool is_dead = is_over || (process && process_has_ended(process, 0));
    if (!is_dead && process && probe_stream_find_hung(stream, self->job->options->timeout)) {
        end_process(process, self->command->last_signal);
        self->any_died = is_dead = true;
    }
    if (!is_dead) {
        return true;
    }
    /* It may have written more before it died, and another process may have taken the stream over. */
    if (!probe_stream_read(stream, error)) {
        return false;
    }
    bool died = false;
    bool ok = (!is_over && probe_stream_busy_process(stream) != process) ||
              probe_stream_record_death(stream, &died, error);
    self->any_died = self->any_died || died;
    return ok;
}

static bool follow_streams(Launch *self, bool is_over, GError **error) {
    find_streams(self);
    GHashTableIter each;
    void *stream;
    for (g_hash_table_iter_init(&each, self->streams); g_hash_table_iter_next(&each, NULL, &stream);) {
        if (!follow_stream(self, stream, is_over, error)) {
            return false;
        }
    }
    return true;
}

/* A test that prints without end must not fill the disk. */
static void bound_log(const char *path) {
    struct stat log;
    if (stat(path, &log) == 0 && log.st_size > LOG_LIMIT) {
        (void)!truncate(path, 0);
    }
}

static bool supervise(Launch *self, Process *child, ProcessEnd *end, GError **error) {
    bool ok = true;
    bool ended = false;
    while (ok && !ended) {
        ended = process_wait(child, POLL_SECONDS);
        bound_log(self->job->log);
        ok = follow_streams(self, false, error) && !process_interrupted(error);
    }
    if (!ok) {
        process_interrupt(child);
    }
    *end = process_finish(child);
    return ok && follow_streams(self, true, error);
}

static bool launch(Launch *self, ProcessEnd *end, GError **error) {
    if (!g_mkdtemp(self->spool)) {
        return fail_errno(error, self->spool, "make the folder");
    }
    const ProbeCommand *command = self->command;
    g_auto(GStrv) environment =
        g_environ_setenv(command->environment ? g_strdupv((char **)command->environment) : g_get_environ(),
                         "FAULTLINE_SPOOL", self->spool, true);
    int log = write_selection(self, error) ? runner_open_log(self->job, command->argv, error) : -1;
    if (log < 0) {
        return false;
    }
    ProcessSpec spec = {command->argv, (const char **)environment, self->job->options->root, .output = log,
                        .errors = log};
    Process child;
    bool started = process_start(&child, &spec, error);
    close(log);
    return started && supervise(self, &child, end, error);
}

bool probe_run(const RunJob *job, const ProbeCommand *command, const TestSelection *tests, TestSink *sink,
               ProbeSummary *summary, GError **error) {
    g_autoptr(TestSelection) remaining = selection_copy(tests);
    *summary = (ProbeSummary){0};
    for (bool again = true; again;) {
        g_autofree char *spool = g_build_filename(job->scratch, "spool-XXXXXX", NULL);
        g_autoptr(GHashTable) streams =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)probe_stream_free);
        g_autoptr(GPtrArray) reported = g_ptr_array_new_with_free_func(g_free);
        Launch self = {job, command, spool, streams, {job, command, remaining, sink, reported}};
        if (!launch(&self, &summary->end, error)) {
            return false;
        }
        remove_tree(spool, NULL);
        summary->processes += g_hash_table_size(streams);
        summary->tests += self.target.ended + self.target.omitted;
        summary->unfinished = self.target.expected - MIN(self.target.ended, self.target.expected);
        for (unsigned i = 0; i < reported->len; i++) {
            selection_remove(remaining, reported->pdata[i]);
        }
        /* A launch that settled nothing is not repeated. */
        again = self.any_died && reported->len > 0 && !(remaining->only && remaining->names->len == 0) &&
                (summary->unfinished || !command->expects_all);
    }
    return true;
}
