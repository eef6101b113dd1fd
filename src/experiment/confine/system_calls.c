/* Closes, with a seccomp filter, the ways out that Landlock and namespaces leave open.
 *
 * A named Unix socket leads to a service outside, such as Docker's, even on a read-only mount. And without
 * read-only mounts, nothing else stops a change to a file's mode, owner or times. Builds need those in the
 * scratch space, and a filter cannot read a path, so such a call is put to the supervising process. */
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "experiment/confine/parts.h"

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "Confinement knows the system calls of x86-64 and 64-bit Arm only."
#endif

/* Calls from this number on are newer than the tables below, and fail as they would on an older kernel. */
enum { FIRST_UNKNOWN_CALL = 452 };

enum { NONE = -1 };

/* The calls that change a file's attributes, and which of their arguments name the file. */
static const struct {
    int number;
    int descriptor, path;
} attribute_calls[] = {
#ifdef SYS_chmod
    {SYS_chmod, NONE, 0},        {SYS_chown, NONE, 0},        {SYS_lchown, NONE, 0},
    {SYS_utime, NONE, 0},        {SYS_utimes, NONE, 0},       {SYS_futimesat, 0, 1},
#endif
    {SYS_fchmod, 0, NONE},       {SYS_fchmodat, 0, 1},        {SYS_fchown, 0, NONE},
    {SYS_fchownat, 0, 1},        {SYS_utimensat, 0, 1},       {SYS_setxattr, NONE, 0},
    {SYS_lsetxattr, NONE, 0},    {SYS_fsetxattr, 0, NONE},    {SYS_removexattr, NONE, 0},
    {SYS_lremovexattr, NONE, 0}, {SYS_fremovexattr, 0, NONE},
};

static const int calls_on_shared_objects[] = {
    SYS_socket, SYS_shmget, SYS_shmat, SYS_shmctl,     SYS_msgget, SYS_msgsnd,  SYS_msgrcv,
    SYS_msgctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink};

static void add_step(GArray *filter, uint16_t code, uint32_t value, uint8_t if_true, uint8_t if_false) {
    g_array_append_val(filter, ((struct sock_filter){code, if_true, if_false, value}));
}

static void load(GArray *filter, size_t offset) {
    add_step(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

/* Ends with `action` if the loaded word meets the test, such as BPF_JEQ. */
static void end_if(GArray *filter, uint16_t test, uint32_t value, uint32_t action) {
    add_step(filter, BPF_JMP | test | BPF_K, value, 0, 1);
    add_step(filter, BPF_RET | BPF_K, action, 0, 0);
}

/* Leaves the call's number loaded. */
static GArray *begin_filter(void) {
    GArray *filter = g_array_new(false, false, sizeof(struct sock_filter));
    load(filter, offsetof(struct seccomp_data, arch));
    add_step(filter, BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0);
    add_step(filter, BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS, 0, 0);
    load(filter, offsetof(struct seccomp_data, nr));
    end_if(filter, BPF_JGE, FIRST_UNKNOWN_CALL, SECCOMP_RET_ERRNO | ENOSYS);
    end_if(filter, BPF_JEQ, SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOSYS); /* its requests pass no filter */
    end_if(filter, BPF_JEQ, SYS_keyctl, SECCOMP_RET_ERRNO | ENOSYS);
    end_if(filter, BPF_JEQ, SYS_add_key, SECCOMP_RET_ERRNO | ENOSYS);

    /* A pair of datagram sockets can still send to a named one. */
    add_step(filter, BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 0, 7);
    load(filter, offsetof(struct seccomp_data, args[1]));
    add_step(filter, BPF_ALU | BPF_AND | BPF_K, ~(uint32_t)(SOCK_CLOEXEC | SOCK_NONBLOCK), 0, 0);
    end_if(filter, BPF_JEQ, SOCK_STREAM, SECCOMP_RET_ALLOW);
    end_if(filter, BPF_JEQ, SOCK_SEQPACKET, SECCOMP_RET_ALLOW);
    add_step(filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES, 0, 0);
    return filter;
}

static int install(GArray *filter, uint32_t otherwise, unsigned flags) {
    add_step(filter, BPF_RET | BPF_K, otherwise, 0, 0);
    struct sock_fprog program = {(unsigned short)filter->len, (struct sock_filter *)filter->data};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

bool system_calls_restrict_sockets(void) {
    static const int own_families[] = {AF_INET, AF_INET6,
                                       AF_NETLINK}; /* the namespace has its own of these */
    g_autoptr(GArray) filter = begin_filter();
    add_step(filter, BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 1, 0);
    add_step(filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    load(filter, offsetof(struct seccomp_data, args[0]));
    for (size_t i = 0; i < G_N_ELEMENTS(own_families); i++) {
        end_if(filter, BPF_JEQ, (uint32_t)own_families[i], SECCOMP_RET_ALLOW);
    }
    return install(filter, SECCOMP_RET_ERRNO | EACCES, 0) == 0;
}

int system_calls_restrict_all(void) {
    g_autoptr(GArray) filter = begin_filter();
    for (size_t i = 0; i < G_N_ELEMENTS(calls_on_shared_objects); i++) {
        end_if(filter, BPF_JEQ, (uint32_t)calls_on_shared_objects[i], SECCOMP_RET_ERRNO | EACCES);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(attribute_calls); i++) {
        end_if(filter, BPF_JEQ, (uint32_t)attribute_calls[i].number, SECCOMP_RET_USER_NOTIF);
    }
    return install(filter, SECCOMP_RET_ALLOW, SECCOMP_FILTER_FLAG_NEW_LISTENER);
}

/* Returns the true path of the file that the call names, or NULL. */
static char *named_file(const struct seccomp_notif *call, int descriptor_argument, int path_argument) {
    char path[PATH_MAX] = "";
    if (path_argument != NONE && call->data.args[path_argument]) {
        g_autofree char *memory_path = g_strdup_printf("/proc/%u/mem", call->pid);
        int memory = open(memory_path, O_RDONLY | O_CLOEXEC);
        ssize_t length = pread(memory, path, sizeof path - 1, (off_t)call->data.args[path_argument]);
        close(memory);
        if (length <= 0) {
            return NULL;
        }
    }
    int folder = descriptor_argument == NONE ? AT_FDCWD : (int)call->data.args[descriptor_argument];
    g_autofree char *start = folder == AT_FDCWD ? g_strdup_printf("/proc/%u/cwd", call->pid)
                                                : g_strdup_printf("/proc/%u/fd/%d", call->pid, folder);
    g_autofree char *whole = g_str_has_prefix(path, "/proc/self/")
                                 ? g_strdup_printf("/proc/%u%s", call->pid, path + strlen("/proc/self"))
                             : *path == '/' ? g_strdup(path)
                                            : g_build_filename(start, path, NULL);
    return realpath(whole, NULL);
}

void system_calls_answer(int listener, const char *scratch) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
        return;
    }
    struct seccomp_notif_resp answer = {call.id, .error = -EACCES};
    for (size_t i = 0; i < G_N_ELEMENTS(attribute_calls); i++) {
        if (attribute_calls[i].number == call.data.nr) {
            errno = 0;
            g_autofree char *file = named_file(&call, attribute_calls[i].descriptor, attribute_calls[i].path);
            if (file && path_below(file, scratch)) {
                answer = (struct seccomp_notif_resp){call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
            } else if (!file && errno == ENOENT) {
                answer.error = -ENOENT;
            }
        }
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}
