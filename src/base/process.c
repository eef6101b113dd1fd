/* Children are started with posix_spawn and awaited through a pidfd, so that waiting has a time limit and
 * needs no signal handler. Interruptions stay pending, which lets every thread see them. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 50, GRACE_SECONDS = 2, STREAMS = 2 };

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

static int open_handle(pid_t pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

static void redirect(posix_spawn_file_actions_t *actions, int from, int to) {
    if (from) {
        posix_spawn_file_actions_adddup2(actions, from, to);
    } else {
        posix_spawn_file_actions_addopen(actions, to, "/dev/null", O_WRONLY, 0);
    }
}

/* Make takes $(PWD) from the environment. With ours, the build of a copy would write into the user's folder.
 */
static const char **environment_with(const ProcessSpec *spec, const char *folder_setting) {
    const char *const *given = spec->environment ? spec->environment : (const char *const *)environ;
    const char **environment = g_new0(const char *, g_strv_length((char **)given) + 1);
    for (size_t i = 0; given[i]; i++) {
        environment[i] = folder_setting && g_str_has_prefix(given[i], "PWD=") ? folder_setting : given[i];
    }
    return environment;
}

static bool spawn(const ProcessSpec *spec, pid_t *child, GError **error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, spec->input ? spec->input : "/dev/null",
                                     O_RDONLY, 0);
    redirect(&actions, spec->output, STDOUT_FILENO);
    redirect(&actions, spec->errors, STDERR_FILENO);
    if (spec->inherited) {
        posix_spawn_file_actions_adddup2(&actions, spec->inherited, spec->inherited);
    }
    if (spec->folder) {
        posix_spawn_file_actions_addchdir_np(&actions, spec->folder);
    }

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    g_autofree char *folder = spec->folder ? g_canonicalize_filename(spec->folder, NULL) : NULL;
    g_autofree char *folder_setting = folder ? g_strconcat("PWD=", folder, NULL) : NULL;
    g_autofree const char **environment = environment_with(spec, folder_setting);
    int problem = posix_spawnp(child, spec->argv[0], &actions, &attributes, (char *const *)spec->argv,
                               (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (problem) {
        errno = problem;
        return fail_errno(error, spec->argv[0], "start");
    }
    return true;
}

bool process_start(Process *self, const ProcessSpec *spec, GError **error) {
    self->started = g_get_monotonic_time();
    self->pid = spec->spawn ? spec->spawn(spec) : 0;
    if (self->pid <= 0 && !spawn(spec, &self->pid, error)) {
        return false;
    }
    self->handle = open_handle(self->pid);
    self->spares_children = spec->spares_children;
    return true;
}

static bool is_reapable(const Process *self) {
    siginfo_t info = {0};
    return waitid(P_PID, self->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Sleeps until the child ends or a stream can be read. Kernels before 5.3 have no pidfd and are polled. */
static bool await(const Process *self, struct pollfd waits[STREAMS + 1], double seconds) {
    waits[STREAMS] = (struct pollfd){self->handle, POLLIN, 0};
    poll(waits, STREAMS + 1,
         (int)ceil(fmin(fmax(seconds, 0) * 1000, self->handle < 0 ? 1 : TICK_MILLISECONDS)));
    return self->handle < 0 ? is_reapable(self) : waits[STREAMS].revents != 0;
}

static double seconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

bool process_wait(const Process *self, double seconds) {
    int64_t start = g_get_monotonic_time();
    struct pollfd waits[STREAMS + 1] = {{.fd = -1}, {.fd = -1}};
    while (!await(self, waits, seconds - seconds_since(start))) {
        if (seconds_since(start) >= seconds) {
            return false;
        }
    }
    return true;
}

bool process_has_ended(pid_t pid, double seconds) {
    struct pollfd wait = {open_handle(pid), POLLIN, 0};
    if (wait.fd < 0) {
        g_usleep(errno == ESRCH ? 0 : (gulong)(seconds * G_USEC_PER_SEC));
        return kill(pid, 0) != 0 && errno == ESRCH;
    }
    bool ended = poll(&wait, 1, (int)(seconds * 1000)) > 0;
    close(wait.fd);
    return ended;
}

void process_interrupt(const Process *self) {
    kill(-self->pid, SIGINT);
    process_wait(self, GRACE_SECONDS);
}

ProcessEnd process_finish(Process *self) {
    /* Before the leader is reaped, while its id cannot belong to anyone else. It may have left its group. */
    if (!self->spares_children || !is_reapable(self)) {
        kill(-self->pid, SIGKILL);
    }
    kill(self->pid, SIGKILL);
    int status = 0;
    while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR) {
    }
    if (self->handle >= 0) {
        close(self->handle);
    }
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return (ProcessEnd){.status = signal ? 128 + signal : WEXITSTATUS(status),
                        .signal = signal,
                        .seconds = seconds_since(self->started)};
}

static void keep_tail(GString *text) {
    if (text->len > PROCESS_CAPTURE_LIMIT) {
        g_string_erase(text, 0, (gssize)(text->len - PROCESS_CAPTURE_LIMIT));
    }
}

/* Reads once from each stream that is ready, and tells whether any gave bytes. */
static bool read_streams(struct pollfd *waits, GString *const *texts) {
    bool progressed = false;
    for (int i = 0; i < STREAMS; i++) {
        if (waits[i].fd < 0 || !waits[i].revents) {
            continue;
        }
        char bytes[1 << 16];
        ssize_t length = read(waits[i].fd, bytes, sizeof bytes);
        if (length > 0) {
            g_string_append_len(texts[i], bytes, length);
            if (texts[i]->len > 2 * PROCESS_CAPTURE_LIMIT - 2 * sizeof bytes) {
                keep_tail(texts[i]);
            }
            progressed = true;
        } else {
            close(waits[i].fd);
            waits[i].fd = -1;
        }
    }
    return progressed;
}

/* Gives the group a second to act on the signal. The leader's children are done once they close the streams.
 */
static void hear_last_words(const Process *child, struct pollfd *waits, GString *const *texts, int signal) {
    int64_t start = g_get_monotonic_time();
    kill(-child->pid, signal);
    while ((waits[0].fd >= 0 || waits[1].fd >= 0) && seconds_since(start) < 1) {
        poll(waits, STREAMS, TICK_MILLISECONDS);
        read_streams(waits, texts);
    }
    process_wait(child, 1 - seconds_since(start));
}

static bool supervise(Process *child, struct pollfd *waits, GString *const *texts, double timeout,
                      int last_signal, ProcessEnd *end, GError **error) {
    bool ended = false;
    bool interrupted = false;
    double left = timeout > 0 ? timeout : INFINITY;
    while (!ended && !interrupted && left > 0) {
        ended = await(child, waits, left);
        read_streams(waits, texts);
        interrupted = process_interrupted(error);
        left = timeout > 0 ? timeout - seconds_since(child->started) : left;
    }
    if (interrupted) {
        process_interrupt(child);
    } else if (!ended && last_signal) {
        hear_last_words(child, waits, texts, last_signal);
    }
    *end = process_finish(child);
    end->timed_out = !ended && !interrupted;
    /* The count is bounded since a daemon that left the group may write for ever. */
    for (int i = 0; i < 64 && (waits[0].fd >= 0 || waits[1].fd >= 0); i++) {
        if (poll(waits, STREAMS, 0) <= 0 || !read_streams(waits, texts)) {
            break;
        }
    }
    return !interrupted;
}

bool process_capture(const ProcessSpec *spec, double timeout, GString *output, GString *errors,
                     ProcessEnd *end, GError **error) {
    GString *const texts[STREAMS] = {output, errors == output ? NULL : errors};
    int pipes[STREAMS][2] = {{-1, -1}, {-1, -1}};
    bool ok = true;
    for (int i = 0; ok && i < STREAMS; i++) {
        ok = !texts[i] || pipe2(pipes[i], O_CLOEXEC) == 0 || fail_errno(error, spec->argv[0], "start");
    }
    ProcessSpec piped = *spec;
    piped.output = output ? pipes[0][1] : spec->output;
    piped.errors = errors ? pipes[errors != output][1] : spec->errors;
    Process child;
    ok = ok && process_start(&child, &piped, error);

    struct pollfd waits[STREAMS + 1];
    for (int i = 0; i < STREAMS; i++) {
        waits[i] = (struct pollfd){pipes[i][0], POLLIN, 0};
        if (pipes[i][1] >= 0) {
            close(pipes[i][1]);
        }
    }
    ok = ok && supervise(&child, waits, texts, timeout, spec->last_signal, end, error);
    for (int i = 0; i < STREAMS; i++) {
        if (waits[i].fd >= 0) {
            close(waits[i].fd);
        }
        if (texts[i]) {
            keep_tail(texts[i]);
        }
    }
    return ok;
}

bool process_run(const ProcessSpec *spec, double timeout, ProcessEnd *end, GError **error) {
    return process_capture(spec, timeout, NULL, NULL, end, error);
}

void process_defer_interruptions(bool defer) {
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++) {
        /* A blocked signal becomes pending even if it is ignored, as SIGHUP is under nohup. */
        struct sigaction action;
        if (sigaction(interruptions[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&signals, interruptions[i]);
        }
    }
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(defer ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

bool process_interrupted(GError **error) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++) {
        if (sigismember(&pending, interruptions[i])) {
            fail(error, "interrupted");
            return true;
        }
    }
    return false;
}
