/* Keeps this module's counters in a shared file, a slice for each process, and writes the module's layout. */
#include "probe.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

typedef struct {
    int file; /* -1 if there is no room */
    off_t offset;
} Place;

Slice faultline_slice __attribute__((section(".bss.faultline_slice")));

static Slice head;
static bool started, is_program, is_first, expects_returns;
static pid_t owner;
static int layout = -1;
static char counters_path[PATH_MAX], layout_path[PATH_MAX + 32], draft_path[PATH_MAX + 64];

/* A test that gives its child an empty environment still leads the child's process group. */
static const char *group_leaders_setting(void) {
    static char environment[1 << 17];
    size_t size = faultline_read_proc(getpgrp(), "environ", environment, sizeof environment);
    for (const char *entry = environment; entry < environment + size; entry += strlen(entry) + 1) {
        if (strncmp(entry, COUNTERS_VARIABLE "=", sizeof COUNTERS_VARIABLE) == 0) {
            return entry + sizeof COUNTERS_VARIABLE;
        }
    }
    return NULL;
}

static int find_own_module(struct dl_phdr_info *module, size_t size, void *path) {
    (void)size;
    uintptr_t start = UINTPTR_MAX, slice = (uintptr_t)&faultline_slice;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        uintptr_t address = module->dlpi_addr + part->p_vaddr;
        if (part->p_type != PT_LOAD) {
            continue;
        }
        start = address < start ? address : start;
        if (slice - address < part->p_memsz) {
            head.bias = module->dlpi_addr;
            head.start = start;
            head.end = slice;
            is_program = module->dlpi_name[0] == '\0';
            *(const char **)path = is_program ? "/proc/self/exe" : module->dlpi_name;
            return 1;
        }
    }
    return 0;
}

static Place reserve(void) {
    Place place = {open_file(counters_path, O_RDWR), 0};
    if (place.file < 0) {
        return place;
    }
    syscall(SYS_flock, place.file, LOCK_EX);
    place.offset = syscall(SYS_lseek, place.file, 0L, SEEK_END);
    bool grown = syscall(SYS_pwrite64, place.file, &head.size, sizeof head.size, place.offset) > 0 &&
                 syscall(SYS_ftruncate, place.file, place.offset + head.size) == 0;
    syscall(SYS_flock, place.file, LOCK_UN);
    if (!grown) {
        close_file(place.file);
        place.file = -1;
    }
    return place;
}

/* Without a place, the counters become private, so that they cannot disturb those of the parent. */
static void move_to(Place place, bool is_forked) {
    uint64_t parent = head.process;
    long flags = MAP_FIXED | (place.file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
    syscall(SYS_mmap, &faultline_slice, head.size, PROT_READ | PROT_WRITE, flags, place.file, place.offset);
    close_file(place.file);
    owner = getpid();
    /* The loader's random bytes tell apart the programs that one process executes in turn. */
    memcpy(&head.process, (const void *)getauxval(AT_RANDOM), sizeof head.process);
    head.process += (uint64_t)owner;
    head.place = (uint64_t)place.offset;
    memcpy(&faultline_slice, &head, __builtin_offsetof(Slice, text));
    if (is_first && is_forked) {
        faultline_event((Event){.kind = EVENT_FORK, .value = (uint64_t)owner}, &parent, sizeof parent);
    } else if (is_first) {
        faultline_announce();
    }
    if (place.file >= 0) {
        faultline_event((Event){.kind = EVENT_SLICE, .value = head.place}, NULL, 0);
    }
}

static __thread Place childs_place;

/* Where a function that starts in its middle would unbalance the counters, the child starts from a copy. */
static void before_fork(void) {
    int saved = errno;
    childs_place = reserve();
    if (expects_returns && childs_place.file >= 0) {
        syscall(SYS_pwrite64, childs_place.file, (uintptr_t)&faultline_slice + sizeof(Slice),
                head.size - sizeof(Slice), childs_place.offset + sizeof(Slice));
    }
    errno = saved;
}

static void in_parent(void) {
    if (childs_place.file >= 0) {
        close_file(childs_place.file);
    }
}

static void in_child(void) {
    int saved = errno;
    move_to(childs_place, true);
    errno = saved;
}

int faultline_open(const char *ending, int flags) {
    char path[sizeof counters_path + sizeof CONSOLE_ENDING];
    strcpy(stpcpy(path, counters_path), ending);
    return open_file(path, flags);
}

/* The file of counters is a link to /proc/PID/fd/N. */
pid_t faultline_host(void) {
    char target[64] = "";
    syscall(SYS_readlinkat, AT_FDCWD, counters_path, target, sizeof target - 1);
    return (pid_t)strtol(target + strlen("/proc/"), NULL, 10);
}

void faultline_on_cut(void (*write_visits)(int file)) {
    if (head.writer_count < SLICE_WRITERS) {
        faultline_slice.writers[head.writer_count] = head.writers[head.writer_count] = write_visits;
        faultline_slice.writer_count = ++head.writer_count;
    }
}

#pragma weak on_exit

static void note_exit(int status, void *unused) {
    (void)unused;
    if (faultline_is_recording()) {
        faultline_slice.exit_code = (status & UINT8_MAX) + 1;
    }
}

void faultline_describe(const char *format, ...) {
    char line[PATH_MAX + 64];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length > 0 && (size_t)length < sizeof line) {
        syscall(SYS_write, layout, line, length);
    }
}

static void start_layout(const char *module_path) {
    int folder = (int)(strrchr(counters_path, '/') - counters_path);
    snprintf(layout_path, sizeof layout_path, "%.*s/%lx.layout", folder, counters_path, head.module);
    char path[PATH_MAX];
    if (syscall(SYS_faccessat, AT_FDCWD, layout_path, F_OK) != 0 && realpath(module_path, path)) {
        snprintf(draft_path, sizeof draft_path, "%s.%d", layout_path, getpid());
        layout = open_file(draft_path, O_WRONLY | O_CREAT | O_TRUNC);
        faultline_describe("%s\n", path);
        char kept_path[sizeof layout_path];
        snprintf(kept_path, sizeof kept_path, "%.*s/%lx.elf", folder, counters_path, head.module);
        syscall(SYS_linkat, AT_FDCWD, path, AT_FDCWD, kept_path, 0);
    }
}

static void start_recording(void) {
    const char *setting = find_setting(environ, COUNTERS_VARIABLE "="), *module_path = NULL;
    setting = setting ? setting : group_leaders_setting();
    struct stat file;
    if (!setting || setting[0] != '/' || !dl_iterate_phdr(find_own_module, &module_path) ||
        syscall(SYS_newfstatat, AT_FDCWD, module_path, &file, 0) != 0) {
        return;
    }
    snprintf(counters_path, sizeof counters_path, "%s", setting);
    head.size = (uintptr_t)faultline_slice_end - (uintptr_t)&faultline_slice;
    head.module = (file.st_ino * 0x9e3779b97f4a7c15U) ^
                  ((uint64_t)file.st_mtim.tv_sec * 1000000000U + (uint64_t)file.st_mtim.tv_nsec);
    Place place = reserve();
    if (place.file >= 0) {
        is_first = faultline_watch();
        move_to(place, false);
        pthread_atfork(before_fork, in_parent, in_child);
        if (is_program && on_exit) {
            on_exit(note_exit, NULL);
        }
        start_layout(module_path);
    }
}

bool faultline_start(void) {
    if (!started) {
        int saved = errno;
        started = true;
        start_recording();
        errno = saved;
    }
    return layout >= 0;
}

void faultline_expect_returns(void) {
    expects_returns = true;
}

bool faultline_is_recording(void) {
    return owner == getpid();
}

/* The units register themselves at priority 100 or below, and the user's constructors come after this one. */
__attribute__((constructor(101))) static void finish_layout(void) {
    if (layout >= 0) {
        close_file(layout);
        layout = -1;
        syscall(SYS_renameat2, AT_FDCWD, draft_path, AT_FDCWD, layout_path, 0);
    }
}

/* A program's destructors run inside exit, whose callers never return. A library may be about to unload. */
__attribute__((destructor(101))) static void finish(void) {
    if (faultline_is_recording()) {
        faultline_flush_slice(&faultline_slice);
    }
    if (!is_program) {
        faultline_unwatch();
    } else if (expects_returns) {
        faultline_record_stack();
    }
}
