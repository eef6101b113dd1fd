/* Gives confined code a view of the machine in which it can do what tests usually do, to no lasting effect.
 *
 * Every mount is made read-only. Then the folders that tests write to get an overlay: a mount that shows the
 * real files but keeps changes in memory. Paths stay the same, so build folders and caches stay valid. The
 * network is a loopback interface of its own, and the only processes in sight are its own. */
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/strings.h"
#include "experiment/confine/parts.h"

/* The overlays keep their changes in a file system that is mounted here, and then hidden under another. */
#define SHARED_MEMORY "/dev/shm"

static bool write_setting(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0;
}

bool namespaces_prepare(void) {
    g_autofree char *users = g_strdup_printf("%u %u 1", geteuid(), geteuid());
    g_autofree char *groups = g_strdup_printf("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0 && write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", users) && write_setting("/proc/self/gid_map", groups);
}

static bool start_loopback(void) {
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return handle >= 0 && ioctl(handle, SIOCSIFFLAGS, &request) == 0 && close(handle) == 0;
}

static bool mount_memory(uint64_t bytes) {
    g_autofree char *options = g_strdup_printf("size=%ju", (uintmax_t)bytes);
    return mount("tmpfs", SHARED_MEMORY, "tmpfs", MS_NOSUID | MS_NODEV, options) == 0;
}

/* The folder is named by a descriptor, since commas and colons in its path would break the options. */
static bool mount_overlay(const char *folder, guint number) {
    g_autofree char *changes = g_strdup_printf(SHARED_MEMORY "/%u/changes", number);
    g_autofree char *work = g_strdup_printf(SHARED_MEMORY "/%u/work", number);
    int real = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autofree char *options =
        g_strdup_printf("lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s,userxattr", real, changes, work);
    bool ok = real >= 0 && make_folder(changes, NULL) && make_folder(work, NULL) &&
              mount("overlay", folder, "overlay", 0, options) == 0;
    close(real);
    return ok;
}

static bool is_covered(const char *folder, const GPtrArray *writable) {
    for (guint i = 0; i < writable->len; i++) {
        if (g_str_equal(folder, writable->pdata[i]) || path_below(folder, writable->pdata[i])) {
            return true;
        }
    }
    return false;
}

/* The kernel refuses an overlay on a folder that holds other mounts. Such a folder stays read-only. */
static bool cover(const char *folder, GPtrArray *writable) {
    static guint count;
    g_autofree char *real = folder ? realpath(folder, NULL) : NULL;
    if (real && !is_covered(real, writable) && !g_str_equal(real, "/") && mount_overlay(real, count++)) {
        g_ptr_array_add(writable, g_strdup(real));
    }
    return real && is_covered(real, writable);
}

bool namespaces_enter(const Confinement *confinement, GPtrArray *writable) {
    g_autofree char *here = g_get_current_dir();
    struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY, .propagation = MS_PRIVATE};
    if (unshare(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC) != 0 || !start_loopback() ||
        mount_setattr(AT_FDCWD, "/", AT_RECURSIVE, &read_only, sizeof read_only) != 0 ||
        mount("proc", "/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) != 0 ||
        !mount_memory(confinement->memory)) {
        return false;
    }
    const char *const usual[] = {"/tmp", "/var/tmp", g_getenv("HOME"), g_getenv("TMPDIR")};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        cover(usual[i], writable);
    }
    for (const char *const *folder = confinement->overlaid; *folder; folder++) {
        if (!cover(*folder, writable)) {
            return false;
        }
    }
    if (!cover(confinement->scratch, writable) || !mount_memory(confinement->memory)) {
        return false;
    }
    g_ptr_array_add(writable, g_strdup(SHARED_MEMORY));
    if (mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "ptmxmode=0666") == 0) {
        g_ptr_array_add(writable, g_strdup("/dev/pts"));
        g_ptr_array_add(writable, g_strdup("/dev/ptmx"));
    }
    return chdir(here) == 0; /* into the overlay */
}
