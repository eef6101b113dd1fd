/* The fork server, which spares each test the cost of loading its program. It runs before the constructors of
 * the program and of its libraries, so a child is as fresh as a new process. exchange.h has the protocol. */
#include "probe.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

/* cmocka.c comes last in a link, too late to keep a library that nothing else calls. This comes first. */
__asm__(".globl __real__cmocka_run_group_tests");

static char request[SERVER_REQUEST_LIMIT + 1];

static bool receive(int socket, int streams[3]) {
    char control[CMSG_SPACE(3 * sizeof(int))] __attribute__((aligned(8))) = {0};
    struct iovec text = {request, SERVER_REQUEST_LIMIT};
    struct msghdr message = {
        .msg_iov = &text, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    if (syscall(SYS_recvmsg, socket, &message, 0) <= 0 || !CMSG_FIRSTHDR(&message)) {
        return false;
    }
    memcpy(streams, CMSG_DATA(CMSG_FIRSTHDR(&message)), 3 * sizeof(int));
    return true;
}

/* Returns only in a child. This is fork, but for the child's parent, which is ours: faultline awaits it like
 * any other test. As fork does, it renews the thread's id where the C library keeps it, and its list of
 * mutexes. */
static void serve(int socket, int argc, char **argv) {
    pid_t *thread_id = NULL;
    void *mutexes = NULL;
    size_t mutexes_size = 0;
    bool able = syscall(SYS_prctl, PR_GET_TID_ADDRESS, &thread_id) == 0 && thread_id &&
                syscall(SYS_get_robust_list, 0, &mutexes, &mutexes_size) == 0;
    for (int streams[3]; able && receive(socket, streams);) {
        char *word = request;
        for (int i = 0; i < argc; i++, word += strlen(word) + 1) {
            argv[i] = word;
        }
        pid_t child = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0L, 0L, 0L, 0L);
        for (int i = 0; i < 3; i++) {
            if (child == 0) {
                syscall(SYS_dup3, streams[i], i, 0);
            }
            close_file(streams[i]);
        }
        if (child == 0) {
            close_file(socket);
            syscall(SYS_setpgid, 0, 0);
            *thread_id = (pid_t)syscall(SYS_set_tid_address, thread_id);
            syscall(SYS_set_robust_list, mutexes, mutexes_size);
            return;
        }
        syscall(SYS_write, socket, &child, sizeof child);
    }
    syscall(SYS_exit_group, 0);
}

/* The C library has not set `environ` yet. */
void faultline_serve(int argc, char **argv, char **environment) {
    char *value = find_setting(environment, SERVER_VARIABLE "=");
    int socket = value ? (int)strtol(value, NULL, 10) : 0;
    if (socket > 0) {
        memset(value, '0', strlen(value));
        serve(socket, argc, argv);
    }
}

__attribute__((section(".preinit_array"), used)) static void (*const entry)(int, char **,
                                                                            char **) = faultline_serve;
