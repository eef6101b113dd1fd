/* The probe for Rust. The compiler calls it at each basic block (LLVM's SanitizerCoverage), and it counts the
 * blocks for each thread, since Rust's test harness gives each test a thread of its own.
 *
 * It also stands in for a few functions of the C library, to learn which thread starts which thread or
 * process, and where a panic or a fatal signal strikes. It is bundled into each crate of the workspace, and
 * does nothing unless it finds a folder in its environment. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#include "trace.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

enum {
    FILE_SIZE = 1 << 30, /* sparse */
    MOST_FRAMES = 100,
    MOST_PANICS = 16, /* whose stacks are kept, for each thread */
};

typedef struct {
    uint32_t *slots; /* for each block, the offset of its count in the file, or 0 */
    TraceEntry *next, *end;
    uint32_t number, panics, frames;
    bool may_be_test;
} Thread;

static __thread Thread thread __attribute__((tls_model("initial-exec")));
static TraceHeader *trace;
static const uint32_t *guards;
static uintptr_t base;
static uint32_t thread_count;
static pthread_key_t slots_key;
static struct sigaction rust_on_fault;

/* From thread_name.rs, which only test programs have. */
extern size_t faultline_thread_name(char *buffer, size_t size) __attribute__((weak));
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

/* Declares `real` as the function that ours stands in for. */
#define FIND_REAL(name)                                                                                      \
    static __typeof__(name) *real;                                                                           \
    real = real ? real : (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static TraceEntry *note(uint32_t what, uint32_t value) {
    if (trace && thread.next == thread.end && trace->end_chunk < FILE_SIZE / sizeof(TraceChunk) / 2) {
        thread.number =
            thread.number ? thread.number : __atomic_add_fetch(&thread_count, 1, __ATOMIC_RELAXED);
        TraceChunk *chunk = (TraceChunk *)trace + __atomic_fetch_add(&trace->end_chunk, 1, __ATOMIC_RELAXED);
        chunk->thread = thread.number;
        thread.next = chunk->entries;
        thread.end = chunk->entries + TRACE_ENTRIES;
    }
    if (thread.next == thread.end) {
        return NULL;
    }
    *thread.next = (TraceEntry){what, value};
    return thread.next++;
}

static void note_start(uint32_t parent) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    note(TRACE_STARTED, parent);
    note(TRACE_CLOCK, now.tv_sec * 1000 + now.tv_nsec / 1000000);
    note(TRACE_TASK, syscall(SYS_gettid));
}

/* Rust's runtime allows the question only once it has set the thread up, so it waits for the first use. */
static void note_name(void) {
    uint32_t name[TRACE_PATH_SIZE / sizeof(uint32_t)] = {0};
    size_t length =
        thread.may_be_test && faultline_thread_name ? faultline_thread_name((char *)name, sizeof name) : 0;
    thread.may_be_test = false;
    for (size_t i = 0; i * sizeof *name < length; i++) {
        note(TRACE_NAME, name[i]);
    }
}

static void free_slots(void *slots) {
    thread.slots = NULL;
    munmap(slots, trace->block_count * sizeof *thread.slots);
}

static __attribute__((noinline)) void count_first(size_t block) {
    if (!thread.slots) {
        void *slots = mmap(NULL, trace->block_count * sizeof *thread.slots, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (slots == MAP_FAILED) {
            return;
        }
        thread.slots = slots;
        pthread_setspecific(slots_key, slots);
        note_name();
    }
    TraceEntry *entry = note(block + 1, 1);
    thread.slots[block] = entry ? (char *)&entry->value - (char *)trace : 0;
}

void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) {
    if (!*guard) {
        return;
    }
    size_t block = guard - guards;
    if (thread.slots && thread.slots[block]) {
        uint32_t *count = (uint32_t *)((char *)trace + thread.slots[block]);
        *count += *count < UINT32_MAX;
    } else {
        count_first(block);
    }
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused __attribute__((unused))) {
    int is_at_instruction = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_at_instruction) + (is_at_instruction != 0);
    if (address - base < UINT32_MAX) {
        note(TRACE_FRAME, address - base);
    }
    return ++thread.frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void note_stack(uint32_t what, uint32_t value) {
    note_name();
    thread.frames = 0;
    if (note(what, value)) {
        _Unwind_Backtrace(note_frame, NULL);
    }
}

_Unwind_Reason_Code _Unwind_RaiseException(struct _Unwind_Exception *exception) {
    FIND_REAL(_Unwind_RaiseException);
    if (++thread.panics <= MOST_PANICS) {
        note_stack(TRACE_PANICKED, 0);
    }
    return real(exception);
}

/* After a fault the instruction runs again, and then meets Rust's handler, which knows a stack overflow. That
 * runs on a small stack of its own, and aborts. */
static void on_signal(int number) {
    stack_t stack;
    bool is_short_of_stack =
        sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK && number == SIGABRT;
    if (!is_short_of_stack) {
        note_stack(TRACE_DIED, number);
    }
    sigaction(number, number == SIGSEGV ? &rust_on_fault : &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (number != SIGSEGV) {
        raise(number);
    }
}

static void on_exit_call(void) {
    if (thread.number > 1) {
        note_stack(TRACE_DIED, 0);
    }
}

static void catch_signal(int number, struct sigaction *earlier) {
    sigaction(number,
              &(struct sigaction){.sa_handler = on_signal, .sa_flags = number == SIGSEGV ? SA_ONSTACK : 0},
              earlier);
}

/* Rust sets its own handler only if there is none when `main` starts. */
static void catch_faults(void) {
    catch_signal(SIGSEGV, &rust_on_fault);
}

typedef struct {
    void *(*run)(void *);
    void *argument;
    uint32_t parent;
} Start;

static void *run_thread(void *data) {
    Start start = *(Start *)data;
    free(data);
    note_start(start.parent);
    void *result = start.run(start.argument);
    note(TRACE_ENDED, 0);
    return result;
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    FIND_REAL(pthread_create);
    Start *start = trace ? malloc(sizeof *start) : NULL;
    if (!start) {
        return real(id, attributes, run, argument);
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_faults);
    *start = (Start){run, argument, thread.number};
    int error = real(id, attributes, run_thread, start);
    free(error ? start : NULL);
    return error;
}

int pthread_setname_np(pthread_t id, const char *name) {
    FIND_REAL(pthread_setname_np);
    thread.may_be_test = !thread.slots && pthread_equal(id, pthread_self());
    return real(id, name);
}

int posix_spawnp(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    FIND_REAL(posix_spawnp);
    int error = real(child, program, actions, attributes, arguments, environment);
    if (!error && child) {
        note(TRACE_SPAWNED, *child);
    }
    return error;
}

pid_t fork(void) {
    FIND_REAL(fork);
    pid_t child = real();
    if (child > 0) {
        note(TRACE_SPAWNED, child);
    } else if (child == 0) {
        thread.next = thread.end; /* the parent goes on in this chunk */
    }
    return child;
}

/* rustdoc deletes the program of a doc test when it has run. Several processes may share one. */
static void keep_program(TraceHeader *header, const char *folder) {
    int source = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    struct stat about = {0};
    fstat(source, &about);
    snprintf(header->program, sizeof header->program, "%s/%ju-%jd.%ld", folder, (uintmax_t)about.st_ino,
             (intmax_t)about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
    bool is_linked = linkat(AT_FDCWD, "/proc/self/exe", AT_FDCWD, header->program, AT_SYMLINK_FOLLOW) == 0;
    int copy = is_linked ? -1 : open(header->program, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    while (copy >= 0 && sendfile(copy, source, NULL, FILE_SIZE) > 0) {
    }
    close(copy);
    close(source);
}

static TraceHeader *open_trace(const char *folder) {
    char path[TRACE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%d.trace", folder, getpid());
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    void *mapping = ftruncate(file, FILE_SIZE) == 0
                        ? mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                        : MAP_FAILED;
    close(file);
    /* Reading ahead in a file of holes would only fill memory with zeros. */
    return mapping == MAP_FAILED || madvise(mapping, FILE_SIZE, MADV_RANDOM) != 0 ? NULL : mapping;
}

void __sanitizer_cov_trace_pc_guard_init(const uint32_t *start, const uint32_t *end __attribute__((unused))) {
    guards = start;
}

/* `table` has an address and flags for each guard. The probe sleeps in a shared library, such as a procedural
 * macro that rustc has loaded. */
void __sanitizer_cov_pcs_init(const uintptr_t *table, const uintptr_t *end) {
    const char *folder = getenv(TRACE_VARIABLE);
    bool is_program = getauxval(AT_PHDR) == (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff;
    if (trace || !folder || !is_program || !(trace = open_trace(folder))) {
        return;
    }
    base = __ehdr_start.e_type == ET_DYN ? (uintptr_t)&__ehdr_start : 0;
    trace->process = getpid();
    trace->parent_process = getppid();
    (void)!readlink("/proc/self/exe", trace->program, sizeof trace->program - 1);
    if (strstr(trace->program, "/rustdoctest")) {
        keep_program(trace, folder);
    }
    uint32_t *addresses = (uint32_t *)(trace + 1);
    uint32_t count = (end - table) / 2;
    for (size_t i = 0; i < count; i++) {
        addresses[i] = table[2 * i] > base + 1 ? table[2 * i] - base : 0; /* a block that was removed has 1 */
        ((uint32_t *)guards)[i] = 1;
    }
    trace->block_count = count;
    trace->end_chunk = trace->first_chunk =
        (sizeof *trace + count * sizeof *addresses) / sizeof(TraceChunk) + 1;
    pthread_key_create(&slots_key, free_slots);
    note_start(0);
    atexit(on_exit_call);
    catch_signal(SIGABRT, NULL);
    catch_signal(SIGILL, NULL);
    catch_signal(SIGTRAP, NULL);
}

/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
