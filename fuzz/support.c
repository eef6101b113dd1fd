#include "support.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *position G_GNUC_UNUSED) {
    return remove(path);
}

static void remove_folder(void) {
    nftw(fuzz_folder(), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void) {
    static char *folder;
    if (!folder) {
        folder = g_dir_make_tmp("faultline-fuzz-XXXXXX", NULL);
        g_assert(folder && chdir(folder) == 0);
        atexit(remove_folder);
    }
    return folder;
}

const char *fuzz_file(const char *name, const void *data, size_t size) {
    g_autofree char *path = g_build_filename(fuzz_folder(), name, NULL);
    if (!g_file_set_contents_full(path, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                  NULL) ||
        truncate(path, (off_t)size) != 0) {
        abort();
    }
    return g_intern_string(path);
}

const char *fuzz_next_file(const char *name, const char *separator, const uint8_t **data, size_t *size) {
    const uint8_t *cut = *size ? memmem(*data, *size, separator, strlen(separator)) : NULL;
    const char *path = fuzz_file(name, *data, cut ? (size_t)(cut - *data) : *size);
    *size = cut ? *size - (size_t)(cut - *data) - strlen(separator) : 0;
    *data = cut ? cut + strlen(separator) : *data;
    return path;
}
