/* What the parts of the C probe share. Every program and library has its own hidden copy of the probe.
 * It allocates nothing and reaches files by system calls, because tests replace malloc, open, getenv and the
 * like. */
#pragma once

#include "exchange.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* counters.ld puts the slice on a page of its own, the counters after it, and the end on a page boundary. */
extern Slice faultline_slice;
extern char faultline_slice_end[] __attribute__((visibility("hidden")));

static inline int open_file(const char *path, int flags) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

static inline void close_file(int file) {
    syscall(SYS_close, file);
}

/* The value in `environment` after `start`, which is "NAME="; or NULL. */
static inline char *find_setting(char **environment, const char *start) {
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, start, strlen(start)) == 0) {
            return *environment + strlen(start);
        }
    }
    return NULL;
}

/* Maps the counters and starts the layout, at the first call. Tells whether units are to be described. */
bool faultline_start(void);

/* Adds a line to the layout. */
void faultline_describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Notes that this module's counters cannot show a call that never returned, as with clang. */
void faultline_expect_returns(void);

/* Tells whether the slice is mapped and belongs to this process, which after vfork it does not. */
bool faultline_is_recording(void);

/* Writes the calling thread's stack into the slice, in place of any earlier one. */
void faultline_record_stack(void);

/* Starts and stops recording the stack at fatal signals and sanitizer errors. */
void faultline_watch(void);
void faultline_unwatch(void);
