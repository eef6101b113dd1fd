/* A library's counters must be atomic if any program may start a thread, so that fact is kept as a mark in
 * the copy for the links that follow. */
#include "runners/native/build/tuning.h"

#include "runners/native/build/products.h"
#include "runners/native/gcov/increments.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define THREADS_MARK "threads"

/* The file keeps its time, so that the build system sees no change. */
static bool set_prefix(const Product *self, uint8_t prefix, GError **error) {
    g_autoptr(Elf) file = elf_file_open(self->path);
    g_autoptr(GArray) increments = increments_find(file, 0, UINT64_MAX);
    size_t size = 0;
    const char *bytes = elf_rawfile(file, &size);
    g_autofree char *changed = NULL;
    uint64_t first = 0, end = 0;
    for (unsigned i = 0; i < increments->len; i++) {
        const Increment *increment = &g_array_index(increments, Increment, i);
        if (increment->prefix != prefix) {
            first = changed ? first : increment->position;
            changed = changed ? changed : g_memdup2(bytes + first, size - first);
            changed[increment->position - first] = (char)prefix;
            end = increment->position + 1;
        }
    }
    if (!changed) {
        return true;
    }
    int descriptor = open(self->path, O_WRONLY | O_CLOEXEC);
    struct stat before;
    bool written = descriptor >= 0 && fstat(descriptor, &before) == 0 &&
                   pwrite(descriptor, changed, end - first, (off_t)first) == (ssize_t)(end - first) &&
                   futimens(descriptor, (struct timespec[]){before.st_atim, before.st_mtim}) == 0;
    bool ok = written || prefix == IDLE_PREFIX || fail_errno(error, self->path, "prepare for threads");
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

static bool tune(const Build *build, const GPtrArray *products, bool threads_anywhere, GError **error) {
    bool threads_in_libraries = false;
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        threads_anywhere |= product->may_thread;
        threads_in_libraries |= product->may_thread && !product->is_program;
    }
    build_set_mark(build, THREADS_MARK, threads_anywhere);
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        bool atomic = product->is_program ? product->may_thread || threads_in_libraries : threads_anywhere;
        if (!set_prefix(product, atomic ? LOCK_PREFIX : IDLE_PREFIX, error)) {
            return false;
        }
    }
    return true;
}

bool tuning_tune_build(const Build *build, GError **error) {
    g_autoptr(GPtrArray) products =
        build_take_note(build, "linked", NULL) ? products_find(build->folder) : NULL;
    return !products || tune(build, products, false, error);
}

/* That path leads to this program even if its file has been replaced. */
char **tuning_add_setting(char **environment) {
    g_autofree char *self = g_strdup_printf("/proc/%d/exe", getpid());
    return g_environ_setenv(environment, "FAULTLINE_TUNER", self, TRUE);
}

/* Links may end side by side, and take turns here. */
int tuning_tune_link(char **arguments) {
    g_autofree char *path = arguments[0] && arguments[1] ? realpath(arguments[1], NULL) : NULL;
    int lock = path ? open(arguments[0], O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0) {
        return EXIT_FAILURE;
    }
    flock(lock, LOCK_EX);
    const Build build = {.folder = arguments[0]};
    g_autoptr(GPtrArray) products = products_find_around(build.folder, path);
    bool ok = tune(&build, products, build_is_marked(&build, THREADS_MARK), NULL);
    close(lock);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
