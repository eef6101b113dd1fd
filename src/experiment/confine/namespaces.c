/* Gives confined code a view of the machine in which it can do what tests usually do, to no lasting effect.
 *
 * Every mount is made read-only. Then the folders that tests write to get an overlay: a mount that shows the
 * real files but keeps changes in memory. Paths stay the same, so build folders and caches stay valid. The
 * network is a loopback interface of its own, and the only processes in sight are its own. */
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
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

/* A folder as it is before any overlay hides it. */
typedef struct {
    char *path;
    int real;
    bool is_required;
} Folder;

static void clear_folder(void *pointer) {
    Folder *folder = pointer;
    g_free(folder->path);
    close(folder->real);
}

/* A required folder gets its own overlay even inside /tmp. Writing to a file copies the folders above it, up
 * to the overlay's top, and that fails for one that belongs to another user. */
static void add_folder(GArray *folders, const char *path, bool is_required) {
    Folder folder = {path ? realpath(path, NULL) : NULL, -1, is_required};
    bool is_wanted = folder.path && !g_str_equal(folder.path, "/");
    for (guint i = 0; is_wanted && i < folders->len; i++) {
        const Folder *other = &g_array_index(folders, Folder, i);
        is_wanted = other->is_required != is_required ||
                    !(g_str_equal(folder.path, other->path) || path_below(folder.path, other->path));
    }
    if (is_wanted) {
        folder.real = open(folder.path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        g_array_append_val(folders, folder);
    } else {
        g_free(folder.path);
    }
}

/* The kernel refuses an overlay on a folder that holds other mounts. The real folder is named by its
 * descriptor, which also keeps the commas and colons of a path out of the options. */
static bool mount_overlay(const Folder *folder, guint number) {
    g_autofree char *changes = g_strdup_printf(SHARED_MEMORY "/%u/changes", number);
    g_autofree char *work = g_strdup_printf(SHARED_MEMORY "/%u/work", number);
    g_autofree char *options = g_strdup_printf("lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s,userxattr",
                                               folder->real, changes, work);
    return make_folder(changes, NULL) && make_folder(work, NULL) &&
           mount("overlay", folder->path, "overlay", 0, options) == 0;
}

static bool mount_overlays(const Confinement *confinement, GPtrArray *writable) {
    g_autoptr(GArray) folders = g_array_new(false, false, sizeof(Folder));
    g_array_set_clear_func(folders, clear_folder);
    const char *const usual[] = {"/tmp", "/var/tmp", g_getenv("HOME"), g_getenv("TMPDIR")};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        add_folder(folders, usual[i], false);
    }
    for (const char *const *folder = confinement->overlaid; *folder; folder++) {
        add_folder(folders, *folder, true);
    }
    add_folder(folders, confinement->scratch, true);
    for (guint i = 0; i < folders->len; i++) {
        const Folder *folder = &g_array_index(folders, Folder, i);
        if (mount_overlay(folder, i)) {
            g_ptr_array_add(writable, g_strdup(folder->path));
        } else if (folder->is_required) {
            return false;
        }
    }
    g_autofree char *probe = g_build_filename(confinement->scratch, "writable", NULL);
    return mkdir(probe, 0700) == 0 && rmdir(probe) == 0;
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
    if (!mount_overlays(confinement, writable) || !mount_memory(confinement->memory)) {
        return false;
    }
    if (access(g_getenv("TMPDIR") ? g_getenv("TMPDIR") : "/tmp", W_OK) != 0) {
        g_setenv("TMPDIR", SHARED_MEMORY, true);
    }
    g_ptr_array_add(writable, g_strdup(SHARED_MEMORY));
    if (mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "ptmxmode=0666") == 0) {
        g_ptr_array_add(writable, g_strdup("/dev/pts"));
        g_ptr_array_add(writable, g_strdup("/dev/ptmx"));
    }
    return chdir(here) == 0; /* into the overlay */
}
