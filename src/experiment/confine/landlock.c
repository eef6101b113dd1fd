/* Landlock lets an unprivileged process give up its rights over files, for itself and its descendants. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "experiment/confine/parts.h"

/* From the kernel's linux/landlock.h, since the installed one may be older than the kernel. */
enum { RIGHT_REFER = 1 << 13, RIGHT_TRUNCATE = 1 << 14, SCOPE_ABSTRACT_SOCKETS = 1, SCOPE_SIGNALS = 2 };
typedef struct {
    uint64_t file_rights, network_rights, scopes;
} Ruleset;

int landlock_version(void) {
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return (int)MAX(version, 0);
}

/* A path that is absent gets no rule, and so stays forbidden. */
static void allow(int ruleset, const char *path, uint64_t rights) {
    struct landlock_path_beneath_attr rule = {rights, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd >= 0) {
        syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
        close(rule.parent_fd);
    }
}

/* Tests that run as root keep its way with file permissions, so that their verdicts stay the same. */
static bool drop_privileges(void) {
    const uint32_t kept = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[2];
    if (syscall(SYS_capget, &header, held) != 0) {
        return false;
    }
    uint32_t left = getuid() == 0 ? held[0].permitted & kept : 0;
    struct __user_cap_data_struct wanted[2] = {{.effective = left, .permitted = left}};
    return syscall(SYS_capset, &header, wanted) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

bool landlock_restrict(const GPtrArray *writable) {
    static const char *const harmless_devices[] = {"/dev/null", "/dev/zero", "/dev/full"};
    int version = landlock_version();
    uint64_t on_files = LANDLOCK_ACCESS_FS_WRITE_FILE | (version >= 3 ? RIGHT_TRUNCATE : 0);
    uint64_t on_folders = on_files | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                          LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                          LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                          LANDLOCK_ACCESS_FS_MAKE_SYM | (version >= 2 ? RIGHT_REFER : 0);
    Ruleset handled = {on_folders | LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK, 0,
                       version >= LANDLOCK_WITH_SIGNALS ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0) {
        return false;
    }
    for (guint i = 0; i < writable->len; i++) {
        allow(ruleset, writable->pdata[i],
              g_file_test(writable->pdata[i], G_FILE_TEST_IS_DIR) ? on_folders : on_files);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(harmless_devices); i++) {
        allow(ruleset, harmless_devices[i], on_files);
    }
    return drop_privileges() && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 && close(ruleset) == 0;
}
