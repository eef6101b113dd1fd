/* The command prints into a named pipe, into which the probes also write a mark at each start. */
#include "runners/native/trace/supervisor.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TICK_MILLISECONDS = 20,
    MARK_LENGTH = sizeof START_MARK - 1 + 16,
    KEPT_OUTPUT = 1 << 20, /* at either end of what follows a start */
    LOGGED_OUTPUT = 8 << 20,
    GRACE = G_USEC_PER_SEC, /* for a process to write its stack */
    STALL_SECONDS = 120,    /* at least: a compiler may be silent for long */
    STALL_PATIENCES = 5,
};

typedef struct {
    Supervisor *supervisor;
    int pipe;
    size_t logged, last_mark;
    int64_t last_event, last_output, stop_time;
    GPtrArray *stopped; /* Starts that are within their grace */
} Supervision;

static void keep_output(Supervision *self, const char *bytes, size_t length) {
    GString *console = self->supervisor->console;
    g_string_append_len(console, bytes, (gssize)length);
    for (char *zero = console->str + console->len - length;
         (zero = memchr(zero, 0, console->str + console->len - zero));) {
        *zero = ' ';
    }
    if (self->supervisor->log > 0 && self->logged < LOGGED_OUTPUT) {
        self->logged += write(self->supervisor->log, bytes, length) > 0 ? length : 0;
    }
    size_t since = console->len - MIN(self->last_mark, console->len);
    if (since > 4 * (size_t)KEPT_OUTPUT) {
        g_string_erase(console, (gssize)(console->len - since + KEPT_OUTPUT),
                       (gssize)(since - 2 * (size_t)KEPT_OUTPUT));
    }
}

/* One read empties the pipe, so it never ends within a mark. Returns whether there was anything. */
static bool read_news(Supervision *self) {
    char bytes[(1 << 16) + 1];
    ssize_t length = read(self->pipe, bytes, sizeof bytes - 1);
    length = MAX(length, 0);
    Trace *trace = self->supervisor->trace;
    bool has_events = trace_read(trace);
    const char *at = bytes, *end = bytes + length;
    for (const char *mark;
         (mark = memmem(at, end - at, START_MARK, strlen(START_MARK))) && end - mark >= MARK_LENGTH;
         at = mark + MARK_LENGTH) {
        keep_output(self, at, mark - at);
        g_autofree char *digits = g_strndup(mark + strlen(START_MARK), MARK_LENGTH - strlen(START_MARK));
        const TracedProcess *process = trace_process(trace, g_ascii_strtoull(digits, NULL, 16));
        if (process && process->start->position == NO_POSITION) {
            self->last_mark = process->start->position = self->supervisor->console->len;
        }
    }
    keep_output(self, at, end - at);
    self->last_event = has_events ? g_get_real_time() : self->last_event;
    self->last_output = length > 0 ? g_get_real_time() : self->last_output;
    return has_events || length > 0;
}

/* The pid may belong to someone else by now, but only our own processes map our file of counters. */
static bool is_running(const Trace *trace, const TracedProcess *process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process->pid);
    g_autofree char *maps = NULL;
    struct stat file;
    if (!g_file_get_contents(path, &maps, NULL, NULL) || fstat(trace_counters(trace), &file) != 0) {
        return false;
    }
    g_autofree char *pattern = g_strdup_printf(" %ju +/memfd:" COUNTERS_NAME, (uintmax_t)file.st_ino);
    return g_regex_match_simple(pattern, maps, G_REGEX_RAW, 0);
}

/* Returns whether any of its processes was there to get the signal. */
static bool signal_start(const Trace *trace, const Start *start, int signal) {
    bool any = false;
    for (unsigned i = start->processes->len; i-- > 0;) {
        const TracedProcess *process = start->processes->pdata[i];
        any |= is_running(trace, process) && kill(process->pid, signal) == 0;
    }
    return any;
}

static bool stop(Supervision *self, Start *start) {
    if (start->is_closed || start->is_stopped || !signal_start(self->supervisor->trace, start, STOP_SIGNAL)) {
        return false;
    }
    start->is_stopped = true;
    self->stop_time = g_get_real_time();
    g_ptr_array_add(self->stopped, start);
    return true;
}

static double seconds_since(int64_t time) {
    return (double)(g_get_real_time() - time) / G_USEC_PER_SEC;
}

/* A runner's own limit is forestalled by a hair, since its SIGKILL would leave no stack. */
static void stop_before_runner_does(Supervision *self) {
    const GPtrArray *starts = trace_starts(self->supervisor->trace);
    for (unsigned i = 0; i < starts->len && self->supervisor->time_limit; i++) {
        Start *start = starts->pdata[i];
        double limit = start->is_closed ? 0 : self->supervisor->time_limit(self->supervisor, start);
        if (limit > 0 && seconds_since(start->time) > limit - MIN(limit / 4, 0.1)) {
            stop(self, start);
        }
    }
}

/* A server that the tests talk to is idle by design, so patience runs out only when no process at all has
 * news, and then with the youngest. Returns false if the command must be given up. */
static bool stop_hangs(Supervision *self) {
    Supervisor *supervisor = self->supervisor;
    const GPtrArray *starts = trace_starts(supervisor->trace);
    if (self->stopped->len > 0 && g_get_real_time() - self->stop_time > GRACE) {
        for (unsigned i = 0; i < self->stopped->len; i++) {
            signal_start(supervisor->trace, self->stopped->pdata[i], SIGKILL);
        }
        g_ptr_array_set_size(self->stopped, 0);
    }
    stop_before_runner_does(self);
    if (supervisor->patience <= 0 || seconds_since(self->last_event) < supervisor->patience) {
        return true;
    }
    bool found = false;
    for (unsigned i = starts->len; i-- > 0 && !found;) {
        Start *start = starts->pdata[i];
        found = !(supervisor->time_limit && supervisor->time_limit(self->supervisor, start) > 0) &&
                stop(self, start);
    }
    if (found) {
        supervisor->waited += supervisor->patience;
        supervisor->patience = supervisor->patience_after_hang ?: supervisor->patience;
    }
    self->last_event = g_get_real_time();
    self->last_output = found ? self->last_event : self->last_output;
    return found ||
           (!supervisor->is_one_test &&
            (supervisor->may_be_silent ||
             seconds_since(self->last_output) < MAX(STALL_SECONDS, STALL_PATIENCES * supervisor->patience)));
}

static bool tick(Supervision *self, GError **error) {
    Supervisor *supervisor = self->supervisor;
    bool has_news = read_news(self);
    return !(has_news && supervisor->on_tick && !supervisor->on_tick(supervisor, error));
}

static bool watch(Supervision *self, Process *child, ProcessEnd *end, GError **error) {
    const Supervisor *supervisor = self->supervisor;
    bool ok = true, has_ended = false, is_alive = true;
    int64_t next_look = 0;
    while (ok && !has_ended && is_alive) {
        poll((struct pollfd[]){{self->pipe, POLLIN, 0}, {child->handle, POLLIN, 0}}, 2, TICK_MILLISECONDS);
        has_ended = process_wait(child, 0);
        ok = tick(self, error);
        if (!has_ended && g_get_monotonic_time() >= next_look) {
            is_alive = stop_hangs(self);
            next_look = g_get_monotonic_time() + (int64_t)TICK_MILLISECONDS * 1000;
        }
        if (ok && !has_ended && process_interrupted(error)) {
            process_interrupt(child);
            ok = false;
        } else if (ok && !has_ended && supervisor->deadline &&
                   g_get_monotonic_time() > supervisor->deadline) {
            ok = fail(error, "the time for this experiment ran out");
        }
    }
    *end = process_finish(child);
    end->timed_out = !is_alive;
    /* A runner may give its tests groups of their own, which have outlived it. */
    const GPtrArray *starts = trace_starts(supervisor->trace);
    for (unsigned i = 0; i < starts->len && (!ok || !is_alive); i++) {
        signal_start(supervisor->trace, starts->pdata[i], SIGKILL);
    }
    return ok && tick(self, error);
}

bool supervisor_run(Supervisor *self, const ProcessSpec *spec, ProcessEnd *end, GError **error) {
    g_autofree char *path = g_strconcat(trace_path(self->trace), CONSOLE_ENDING, NULL);
    unlink(path);
    g_autoptr(GPtrArray) stopped = g_ptr_array_new();
    Supervision state = {self, .last_event = g_get_real_time(), .last_output = g_get_real_time(),
                         .stopped = stopped};
    state.pipe = mkfifo(path, 0600) == 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    ProcessSpec piped = *spec;
    piped.output = piped.errors = open(path, O_WRONLY | O_CLOEXEC);
    Process child;
    bool ok = ((state.pipe >= 0 && piped.output >= 0) || fail_errno(error, path, "create")) &&
              trace_reset(self->trace, error) && process_start(&child, &piped, error) &&
              watch(&state, &child, end, error);
    unlink(path);
    close(piped.output);
    close(state.pipe);
    return ok;
}
