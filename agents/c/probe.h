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

/* Starts and stops recording the stack at fatal signals and sanitizer errors. The first module of a process
 * does that for all, and only it gets true. */
bool faultline_watch(void);
void faultline_unwatch(void);

/* Opens the file of counters with `ending` added to its name. */
int faultline_open(const char *ending, int flags);

/* The pid of faultline, or 0. */
pid_t faultline_host(void);

/* Reads a file of /proc/`pid` into `buffer`, adds a NUL, and returns the length. */
size_t faultline_read_proc(pid_t pid, const char *name, char *buffer, size_t size);

/* Appends an event of this process, with `size` bytes of `data` after it. */
void faultline_event(Event event, const void *data, size_t size);

/* The same in steps, for several events. The file must not stay open, since tests close and count
 * descriptors. */
int faultline_open_events(void);
void faultline_write_event(int file, Event event, const void *data, size_t size);

/* Writes the EVENT_START. */
void faultline_announce(void);

/* Lists the slices of every module in this process. The list ends in NULL. */
Slice *const *faultline_slices(void);

/* Has the functions given to faultline_on_cut write what they have, for one slice or for all. */
void faultline_flush_slice(const Slice *slice);
void faultline_flush_slices(void);

/* For the code that watches values: `write_visits` is called at each cut, and when the process ends. */
void faultline_on_cut(void (*write_visits)(int file));
