/* A confined task is two processes below the caller. The first, the supervisor, stays outside the
 * confinement, watches the memory and the number of the processes inside, and kills them all at the end. The
 * second confines itself and runs the task.
 *
 * Namespaces are tried first, since they let tests write where they usually do. Many containers forbid them.
 * Then a second attempt relies on Landlock and seccomp alone, which make such writes fail. */
#include "experiment/confine/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "experiment/confine/parts.h"

/* Between two looks at the memory, a runaway process can take only a few hundred megabytes more. */
enum { MILLISECONDS_BETWEEN_LOOKS = 50, MOST_PROCESSES = 512 };

/* The only descriptor that is kept above standard error. An errno value is written to it, or 0 on success. */
enum { REPORT = 3 };

typedef struct {
    const Confinement *confinement;
    ConfinedTask task;
    void *data;
    bool uses_namespaces;
} Attempt;

static void report(int problem) {
    if (write(REPORT, &problem, sizeof problem) < 0 || problem) {
        _exit(EXIT_FAILURE);
    }
    close(REPORT);
}

static void require(bool is_done) {
    if (!is_done) {
        report(errno ? errno : EPERM);
    }
}

static noreturn void run_inside(const Attempt *self) {
    const Confinement *confinement = self->confinement;
    g_autoptr(GPtrArray) writable = g_ptr_array_new_with_free_func(g_free);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (self->uses_namespaces) {
        require(namespaces_enter(confinement, writable) && system_calls_restrict_sockets());
        /* The first process of a namespace has to collect its orphans, and takes signals differently. */
        pid_t worker = fork();
        require(worker >= 0);
        if (worker > 0) {
            close(REPORT);
            while (wait(NULL) != worker) {
            }
            _exit(EXIT_SUCCESS);
        }
    } else {
        g_ptr_array_add(writable, g_strdup(confinement->scratch));
        g_setenv("TMPDIR", confinement->scratch, true);
        g_setenv("XDG_CACHE_HOME", confinement->scratch, true);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){confinement->memory, confinement->memory});
    require(landlock_restrict(writable));
    report(0);
    omp_set_num_threads(1); /* OpenMP's threads did not survive the fork */
    self->task(self->uses_namespaces, self->data);
    _exit(EXIT_SUCCESS);
}

static GArray *own_descendants(void) {
    GArray *found = g_array_new(false, false, sizeof(pid_t));
    g_array_append_val(found, (pid_t){getpid()});
    for (guint i = 0; i < found->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", g_array_index(found, pid_t, i));
        g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
        for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
            g_autofree char *path = g_build_filename(folder, thread, "children", NULL);
            g_autofree char *children = NULL;
            g_file_get_contents(path, &children, NULL, NULL);
            pid_t child;
            for (char *at = children; at && (child = (pid_t)strtol(at, &at, 10)) > 0;) {
                g_array_append_val(found, child);
            }
        }
    }
    return g_array_remove_index(found, 0);
}

/* Pages that are mapped from files, such as those of libraries, are left out. */
static uint64_t memory_held(pid_t process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", process);
    g_autofree char *text = NULL;
    char *at = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    uint64_t resident = at ? strtoull(at, &at, 10) : 0;
    return at ? (resident - strtoull(at, NULL, 10)) * (uint64_t)getpagesize() : 0;
}

/* Kills the largest process if they hold too much together. Returns false if there are too many. Limits on
 * the address space would not do, since sanitizers and virtual machines reserve far more than they use. */
static bool enforce_limits(uint64_t memory) {
    g_autoptr(GArray) processes = own_descendants();
    uint64_t total = 0;
    uint64_t most = 0;
    pid_t largest = 0;
    for (guint i = 0; i < processes->len; i++) {
        uint64_t held = memory_held(g_array_index(processes, pid_t, i));
        largest = held > most ? g_array_index(processes, pid_t, i) : largest;
        most = MAX(most, held);
        total += held;
    }
    if (total > memory) {
        kill(largest, SIGKILL);
    }
    return processes->len <= MOST_PROCESSES;
}

static noreturn void kill_all_and_exit(pid_t inside) {
    if (inside) {
        kill(inside, SIGKILL);
    }
    do {
        g_autoptr(GArray) processes = own_descendants();
        for (guint i = 0; i < processes->len; i++) {
            kill(g_array_index(processes, pid_t, i), SIGKILL);
        }
    } while (wait(NULL) > 0);
    _exit(EXIT_SUCCESS);
}

static noreturn void watch(const Attempt *self, pid_t inside, int listener) {
    g_autofree char *scratch = realpath(self->confinement->scratch, NULL);
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGCHLD);
    sigprocmask(SIG_BLOCK, &heard, NULL);
    struct pollfd waits[] = {{signalfd(-1, &heard, 0), POLLIN}, {listener, POLLIN}};
    for (int64_t next_look = 0;;) {
        for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) > 0;) {
            if (ended == inside) {
                kill_all_and_exit(0);
            }
        }
        poll(waits, G_N_ELEMENTS(waits), MILLISECONDS_BETWEEN_LOOKS);
        struct signalfd_siginfo signal;
        if (waits[0].revents && read(waits[0].fd, &signal, sizeof signal) > 0 &&
            signal.ssi_signo == SIGTERM) {
            kill_all_and_exit(inside);
        }
        if (waits[1].revents & POLLIN) {
            system_calls_answer(listener, scratch);
        }
        if (g_get_monotonic_time() >= next_look) {
            next_look = g_get_monotonic_time() + MILLISECONDS_BETWEEN_LOOKS * G_TIME_SPAN_MILLISECOND;
            if (!enforce_limits(self->confinement->memory)) {
                kill_all_and_exit(inside);
            }
        }
    }
}

static noreturn void supervise(const Attempt *self, int report_end) {
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    dup2(report_end, REPORT);
    int nothing = open("/dev/null", O_RDWR);
    require(dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0);
    closefrom(REPORT + 1);
    require(setsid() > 0); /* away from the user's terminal */
    require(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && access("/proc/thread-self/children", R_OK) == 0);
    int listener = self->uses_namespaces ? -1 : system_calls_restrict_all();
    require(self->uses_namespaces ? namespaces_prepare() : listener >= 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t inside = fork();
    require(inside >= 0);
    if (inside == 0) {
        close(listener);
        run_inside(self);
    }
    close(REPORT);
    watch(self, inside, listener);
}

/* Returns 0 with the cause in errno if the confinement could not be set up. */
static pid_t attempt(const Attempt *self) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return 0;
    }
    pid_t supervisor = fork();
    if (supervisor == 0) {
        supervise(self, ends[1]);
    }
    int problem = supervisor < 0 ? errno : ECHILD;
    close(ends[1]);
    bool is_confined = read(ends[0], &problem, sizeof problem) > 0 && !problem;
    close(ends[0]);
    if (!is_confined && supervisor > 0) {
        confined_finish(supervisor);
    }
    errno = problem;
    return is_confined ? supervisor : 0;
}

pid_t confined_start(const Confinement *confinement, ConfinedTask task, void *data, GError **error) {
    const char *refusal = "changed code might harm your files, and this system cannot confine it";
    if (!landlock_version()) {
        fail(error,
             "%s: Landlock is missing or blocked. Use Linux 5.13 or later, with landlock among its security "
             "modules",
             refusal);
        return 0;
    }
    pid_t id = attempt(&(Attempt){confinement, task, data, true});
    if (!id && landlock_version() < LANDLOCK_WITH_SIGNALS) {
        fail(error, "%s: user namespaces cannot be used (%s). Allow them, or use Linux 6.12 or later",
             refusal, g_strerror(errno));
        return 0;
    }
    id = id ? id : attempt(&(Attempt){confinement, task, data, false});
    if (!id) {
        fail(error, "%s: neither user namespaces nor seccomp can be used (%s). Allow either", refusal,
             g_strerror(errno));
    }
    return id;
}

bool confined_has_ended(pid_t id) {
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)id, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

void confined_finish(pid_t id) {
    g_assert(id > 0);
    kill(id, SIGTERM);
    while (waitpid(id, NULL, 0) < 0 && errno == EINTR) {
    }
}
