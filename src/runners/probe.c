/* Launches a command with probes, follows their files as they grow, and ends the tests that hang. */
#include "runners/probe.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "runners/probe_orders.h"
#include "runners/probe_status.h"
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
    off_t log_start;
    ProcessEnd end;
} Launch;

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
    if (!is_dead && process && probe_stream_find_hung(stream)) {
        /* An experiment with a limit of its own expects hangs, and has no use for their stacks. */
        const Variant *variant = self->command->variant;
        end_process(process, variant && variant->timeout > 0 ? 0 : self->command->last_signal);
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
    if (died && !is_over && probe_stream_waiter(stream)) {
        kill(probe_stream_waiter(stream), SIGKILL);
    }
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

static bool is_late(const Variant *variant, GError **error) {
    return variant && variant->deadline && g_get_monotonic_time() >= variant->deadline &&
           !fail(error, "the time for experiments is over");
}

/* A command that is no server is one that ends without a reply. */
static bool supervise(Launch *self, ProbeServer *server, GError **error) {
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        ended = probe_server_wait(server, POLL_SECONDS, &self->end);
        bound_log(self->job->log);
        ok = follow_streams(self, false, error) && !process_interrupted(error) &&
             (ended || !is_late(self->command->variant, error));
    }
    if (!ok) {
        probe_server_interrupt(server);
    }
    return ok && follow_streams(self, true, error);
}

static GStrv environment_of(const Launch *self) {
    const ProbeCommand *command = self->command;
    GStrv environment = command->environment ? g_strdupv((char **)command->environment) : g_get_environ();
    const char *const *settings = command->variant ? command->variant->environment : NULL;
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    if (command->variant && command->variant->has_probes) {
        environment = g_environ_setenv(environment, "FAULTLINE_PROBED", "1", true);
    }
    return g_environ_setenv(environment, "FAULTLINE_SPOOL", self->spool, true);
}

static bool make_spool(Launch *self, const TestSelection *tests, GError **error) {
    const ProbeCommand *command = self->command;
    const char *folder = command->folder ? command->folder : self->job->options->root;
    return g_mkdtemp(self->spool) ? probe_write_orders(self->spool, folder, command, tests, error)
                                  : fail_errno(error, self->spool, "make the folder");
}

static ProcessSpec spec_of(const Launch *self, char **environment, int log) {
    const ProbeCommand *command = self->command;
    const char *folder = command->folder ? command->folder : self->job->options->root;
    return (ProcessSpec){command->argv, (const char **)environment,
                         command->working_folder ? command->working_folder : folder, .output = log,
                         .errors = log};
}

void probe_start_server(const RunJob *job, const ProbeCommand *command) {
    g_autofree char *spool = g_build_filename(job->scratch, "spool-XXXXXX", NULL);
    g_autoptr(TestSelection) none = selection_only(NULL);
    Launch self = {job, command, spool};
    /* The log gets no heading, since another command may be writing there. */
    int log = make_spool(&self, none, NULL) ? open(job->log, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (log >= 0) {
        g_auto(GStrv) environment = environment_of(&self);
        ProcessSpec spec = spec_of(&self, environment, log);
        probe_server_start(command->server, &spec, NULL);
        close(log);
    }
}

static bool launch(Launch *self, const TestSelection *tests, GError **error) {
    const ProbeCommand *command = self->command;
    int log = make_spool(self, tests, error) ? runner_open_log(self->job, command->argv, error) : -1;
    if (log < 0) {
        return false;
    }
    self->log_start = lseek(log, 0, SEEK_END);
    g_auto(GStrv) environment = environment_of(self);
    ProcessSpec spec = spec_of(self, environment, log);
    g_autoptr(ProbeServer) once = probe_server_new();
    ProbeServer *server = command->server ? command->server : once;
    bool ok = true;
    /* A server that has served before may refuse, or have died since. Then a new one takes the call. */
    for (bool was_warm = true; ok && was_warm;) {
        was_warm = probe_server_is_running(server);
        ok = probe_server_call(server, &spec, command->server ? self->spool : NULL, error) &&
             supervise(self, server, error);
        was_warm = was_warm && !probe_server_is_running(server) && g_hash_table_size(self->streams) == 0;
    }
    close(log);
    return ok;
}

bool probe_run(const RunJob *job, const ProbeCommand *command, const TestSelection *tests, TestSink *sink,
               ProbeSummary *summary, GError **error) {
    g_autoptr(TestSelection) remaining = selection_copy(tests);
    bool asks_for_command = tests->only && selection_remove(remaining, PROBE_COMMAND_TEST);
    g_autoptr(TestSelection) everything = asks_for_command ? selection_all(tests->shard) : NULL;
    g_autoptr(GHashTable) packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    *summary = (ProbeSummary){0};
    unsigned ended = 0;
    off_t log_start = 0;
    bool any_died = false;
    for (bool again = true; again;) {
        g_autofree char *spool = g_build_filename(job->scratch, "spool-XXXXXX", NULL);
        g_autoptr(GHashTable) streams =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)probe_stream_free);
        g_autoptr(GPtrArray) reported = g_ptr_array_new_with_free_func(g_free);
        Launch self = {job, command, spool, streams, {job, command, remaining, sink, reported, packages}};
        bool ok =
            !is_late(command->variant, error) && launch(&self, everything ? everything : remaining, error);
        remove_tree(spool, NULL);
        if (!ok) {
            return false;
        }
        log_start = self.log_start;
        any_died |= self.any_died;
        summary->end = self.end;
        ended += self.target.ended;
        summary->processes += g_hash_table_size(streams);
        summary->failures += self.target.failures;
        summary->tests += self.target.ended + self.target.omitted;
        summary->unfinished = self.target.expected - MIN(self.target.ended, self.target.expected);
        for (unsigned i = 0; i < reported->len; i++) {
            selection_remove(remaining, reported->pdata[i]);
        }
        g_clear_pointer(&everything, selection_free);
        /* A launch that settled nothing is not repeated. */
        again = self.any_died && reported->len > 0 && !(remaining->only && remaining->names->len == 0) &&
                (summary->unfinished || !command->expects_all) &&
                !(command->variant && command->variant->stops_at_failure);
    }
    if (!command->variant && !command->is_made_lenient && !any_died && summary->end.status == 0) {
        *job->forgiven += summary->failures;
    }
    bool is_unexplained = summary->end.status != 0 && summary->failures == 0 && !tests->only;
    if (ended == 0 || !(is_unexplained || asks_for_command)) {
        return true;
    }
    g_autoptr(TestRecord) record = probe_command_record(job, command, summary->end, log_start);
    summary->failures += verdict_is_failure(record->verdict);
    return sink->add(sink, record, error);
}
