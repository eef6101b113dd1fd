/* Removes and makes whole folders, and answers simple questions about paths. */
#include "base/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

bool remove_tree(const char *path, GError **error) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        return errno == ENOENT || fail_errno(error, path, "remove");
    }
    if (!S_ISDIR(status.st_mode)) {
        return unlink(path) == 0 || errno == ENOENT || fail_errno(error, path, "remove");
    }
    if ((status.st_mode & S_IRWXU) != S_IRWXU) {
        chmod(path, status.st_mode | S_IRWXU);
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (!remove_tree(inner, error)) {
            return false;
        }
    }
    return rmdir(path) == 0 || errno == ENOENT || fail_errno(error, path, "remove");
}

bool make_folder(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, path, "make the folder");
}

const char *path_below(const char *path, const char *folder) {
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

bool folder_holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool disk_is_full(const char *path) {
    enum { NEARLY_NO_BYTES = 64 << 10 };
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks > 0 &&
           (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < NEARLY_NO_BYTES;
}
