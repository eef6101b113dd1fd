/* There are three processes: the one that the user started, the reaper below it, and the worker below that.
 * The reaper adopts every orphan. It has a process group and a name of its own, so that whatever kills the
 * other two leaves it to clear up. */
#include "cli/reaper.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARENT_DIED SIGUSR1

/* These serve later builds too, and end by themselves. */
static bool is_build_server(pid_t process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", process);
    g_autofree char *words = NULL;
    size_t size = 0;
    bool found = false;
    g_file_get_contents(path, &words, &size, NULL);
    for (const char *word = words; !found && word && word < words + size; word += strlen(word) + 1) {
        found = g_regex_match_simple("\\.(Gradle|KotlinCompile)Daemon$|^-Dmvnd\\.|(^|/)sccache$", word,
                                     G_REGEX_RAW, 0);
    }
    return found;
}

/* The children of each one that dies become ours, hence the rounds. */
static void end_children(void) {
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    for (bool ended_any = true; ended_any;) {
        ended_any = false;
        g_autofree char *list = NULL;
        g_file_get_contents(path, &list, NULL, NULL);
        char *next = list;
        for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10)) > 0;) {
            if (!is_build_server(child) && kill(child, SIGKILL) == 0) {
                waitpid(child, NULL, 0);
                ended_any = true;
            }
        }
    }
}

/* Returns the child's status. Other children are reaped at once: a test may wait for its daemon to vanish. */
static int watch(pid_t child, const sigset_t *signals) {
    for (;;) {
        int received = sigwaitinfo(signals, NULL);
        if (received > 0 && received != SIGCHLD) {
            kill(child, received == PARENT_DIED ? SIGKILL : received);
        }
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child) {
                return status;
            }
        }
    }
}

static noreturn void end_likewise(int status) {
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0); /* the worker's core is the one to keep */
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
    }
    _exit(WEXITSTATUS(status));
}

/* Where a fork fails, the work goes on unwatched. */
void reaper_start(void) {
    sigset_t signals, before;
    sigemptyset(&signals);
    for (const int *each = (const int[]){SIGCHLD, SIGINT, SIGTERM, SIGHUP, 0}; *each; each++) {
        sigaddset(&signals, *each);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    fflush(NULL);
    pid_t front = getpid(), reaper = fork();
    if (reaper > 0) {
        end_likewise(watch(reaper, &signals));
    }
    if (reaper == 0) {
        sigaddset(&signals, PARENT_DIED);
        sigprocmask(SIG_BLOCK, &signals, NULL);
        prctl(PR_SET_PDEATHSIG, PARENT_DIED);
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        if (getppid() != front) {
            _exit(EXIT_FAILURE);
        }
        pid_t worker = fork();
        if (worker > 0) {
            setpgid(0, 0);
            prctl(PR_SET_NAME, "test-reaper");
            int status = watch(worker, &signals);
            end_children();
            end_likewise(status);
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}
