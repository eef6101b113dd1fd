/* Finds the slices of the other modules in this process. Their probes are hidden from ours, but each slice
 * shows in /proc/self/maps as a shared mapping of the file of counters. */
#include "probe.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>

enum { MOST_SLICES = 256 };

static Slice *slices[MOST_SLICES + 1];

static void read_maps(void) {
    static char text[1 << 13];
    size_t count = 0, kept = 0;
    int file = open_file("/proc/self/maps", O_RDONLY);
    for (long size; (size = syscall(SYS_read, file, text + kept, sizeof text - 1 - kept)) > 0;) {
        text[kept + (size_t)size] = '\0';
        char *line = text;
        for (char *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            if (count < MOST_SLICES && strstr(line, " rw-s ") && strstr(line, "/memfd:" COUNTERS_NAME)) {
                slices[count++] = (Slice *)strtoul(line, NULL, 16); /* NOLINT(performance-no-int-to-ptr) */
            }
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    close_file(file);
    slices[count] = NULL;
}

static int count_loads(struct dl_phdr_info *module, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = module->dlpi_adds + module->dlpi_subs + 1;
    return 1;
}

Slice *const *faultline_slices(void) {
    static unsigned long long known;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads != known) {
        known = loads;
        read_maps();
    }
    return slices;
}

void faultline_flush_slice(const Slice *slice) {
    static char text[1 << 16];
    int saved = errno, file = slice->writer_count ? (int)syscall(SYS_memfd_create, "visits", 0) : -1;
    if (file < 0) {
        return;
    }
    for (uint32_t i = 0; i < slice->writer_count && i < SLICE_WRITERS; i++) {
        slice->writers[i](file);
    }
    for (long at = 0, size; (size = syscall(SYS_pread64, file, text, sizeof text, at)) > 0; at += size) {
        faultline_event((Event){.kind = EVENT_OBSERVED}, text, (size_t)size);
    }
    close_file(file);
    errno = saved;
}

/* This runs after a crash, when the loader's lock may be held. */
void faultline_flush_slices(void) {
    read_maps();
    for (Slice *const *slice = slices; *slice; slice++) {
        faultline_flush_slice(*slice);
    }
}
