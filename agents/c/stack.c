/* Records where every thread stood when the process ended early. The counters alone cannot tell that, and
 * solving them without it credits lines that never ran. */
#include "probe.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <ucontext.h>
#include <unwind.h>

enum { DEEPEST_STACK = 1 << 20, MILLISECONDS_FOR_THREADS = 300 };

typedef void SetCallback(void (*callback)(void));
extern SetCallback __sanitizer_set_death_callback __attribute__((weak));
extern void __ubsan_handle_builtin_unreachable(void *) __attribute__((weak));
#pragma weak dlopen
#pragma weak dlsym

static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT,
                                    SIGTRAP, SIGTERM, SIGALRM, SIGPIPE};
static uint16_t threads_stopped, threads_recorded;
static bool watching;

typedef struct {
    uint16_t thread;
    uint32_t depth;
} Walk;

static _Unwind_Reason_Code record_frame(struct _Unwind_Context *context, void *data) {
    Walk *walk = data;
    int interrupted = 0;
    uint64_t address = _Unwind_GetIPInfo(context, &interrupted);
    address -= !interrupted;
    if (++walk->depth > DEEPEST_STACK) {
        return _URC_END_OF_STACK;
    }
    for (uint32_t i = 0; i < faultline_slice.frame_count && i < SLICE_FRAMES; i++) {
        SliceFrame *frame = &faultline_slice.frames[i];
        if (frame->address == address && frame->thread == walk->thread) {
            frame->repeats++;
            return _URC_NO_REASON;
        }
    }
    uint32_t index = __atomic_fetch_add(&faultline_slice.frame_count, 1, __ATOMIC_RELAXED);
    if (index >= SLICE_FRAMES) {
        return _URC_END_OF_STACK;
    }
    faultline_slice.frames[index] = (SliceFrame){address, 1, walk->thread, (uint16_t)interrupted};
    return _URC_NO_REASON;
}

void faultline_record_stack(void) {
    if (faultline_is_recording()) {
        faultline_slice.frame_count = 0;
        _Unwind_Backtrace(record_frame, &(Walk){0});
    }
}

static void stop_other_threads(void) {
    int folder = open_file("/proc/self/task", O_RDONLY), others = 0;
    char entries[2048] __attribute__((aligned(8)));
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            long thread = strtol(((struct dirent64 *)(entries + at))->d_name, NULL, 10);
            if (thread > 0 && thread != syscall(SYS_gettid)) {
                others += syscall(SYS_tgkill, getpid(), thread, STOP_SIGNAL) == 0;
            }
        }
    }
    close_file(folder);
    for (int waited = 0;
         waited < MILLISECONDS_FOR_THREADS && __atomic_load_n(&threads_recorded, __ATOMIC_ACQUIRE) < others;
         waited++) {
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

/* Returns only in the first thread to come here, once the others have written their stacks and halted. */
static void record_all_threads(void) {
    uint16_t thread = __atomic_fetch_add(&threads_stopped, 1, __ATOMIC_ACQ_REL);
    if (thread == 0) {
        faultline_record_stack();
        stop_other_threads();
        faultline_flush_slices();
        return;
    }
    _Unwind_Backtrace(record_frame, &(Walk){.thread = thread});
    __atomic_fetch_add(&threads_recorded, 1, __ATOMIC_RELEASE);
    for (;;) {
        pause();
    }
}

/* The unwinder cannot start from a call through a bad pointer, so step back to the caller. */
static void undo_wild_call(const siginfo_t *info, mcontext_t *machine) {
#if defined(__x86_64__)
    if ((greg_t)info->si_addr == machine->gregs[REG_RIP]) {
        machine->gregs[REG_RIP] = *(const greg_t *)machine->gregs[REG_RSP] - 1;
        machine->gregs[REG_RSP] += sizeof(greg_t);
    }
#elif defined(__aarch64__)
    if ((uintptr_t)info->si_addr == machine->pc) {
        machine->pc = machine->regs[30] - 4;
    }
#endif
}

static void on_signal(int number, siginfo_t *info, void *context) {
    /* Failing tests would otherwise litter the project with core files. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (faultline_is_recording()) {
        if (number == SIGSEGV) {
            undo_wild_call(info, &((ucontext_t *)context)->uc_mcontext);
        }
        if (faultline_slice.signal == 0) {
            faultline_slice.signal = (uint32_t)number;
        }
        if (!faultline_slice.sanitizer || number == STOP_SIGNAL) {
            record_all_threads();
        }
    }
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static void on_sanitizer_error(void) {
    if (faultline_is_recording() && !faultline_slice.sanitizer) {
        faultline_slice.sanitizer = 1;
        record_all_threads();
    }
}

static void tell_sanitizers(void (*callback)(void)) {
    if (__sanitizer_set_death_callback) {
        __sanitizer_set_death_callback(callback);
    }
    /* gcc's UBSan library has a callback of its own, which ASan's hides. */
    if (__ubsan_handle_builtin_unreachable && dlopen) {
        void *library = dlopen("libubsan.so.1", RTLD_LAZY | RTLD_NOLOAD);
        SetCallback *set = library ? (SetCallback *)dlsym(library, "__sanitizer_set_death_callback") : NULL;
        if (set) {
            set(callback);
        }
    }
}

/* Leaves alone a signal that someone else handles or ignores. */
static bool replace_handler(int number, const struct sigaction *from, const struct sigaction *to) {
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == from->sa_handler &&
           sigaction(number, to, NULL) == 0;
}

static bool set_handlers(bool on) {
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction none = {.sa_handler = SIG_DFL};
    sigfillset(&ours.sa_mask);
    const struct sigaction *from = on ? &none : &ours, *to = on ? &ours : &none;
    if (!replace_handler(STOP_SIGNAL, from, to)) {
        return false;
    }
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        replace_handler(fatal_signals[i], from, to);
    }
    tell_sanitizers(on ? on_sanitizer_error : NULL);
    return true;
}

/* The handler needs a stack of its own after a stack overflow. */
static void set_spare_stack(bool on) {
    static char spare[1 << 16];
    stack_t now;
    if (sigaltstack(NULL, &now) == 0 && (on ? (now.ss_flags & SS_DISABLE) != 0 : now.ss_sp == spare)) {
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare, .ss_flags = on ? 0 : SS_DISABLE},
                    NULL);
    }
}

bool faultline_watch(void) {
    watching = set_handlers(true);
    if (watching) {
        set_spare_stack(true);
    }
    return watching;
}

void faultline_unwatch(void) {
    if (watching) {
        set_handlers(false);
        set_spare_stack(false);
    }
}

/* The linker sends the project's calls of _exit and _Exit here. */
__attribute__((weak, noreturn)) void __wrap__exit(int status) {
    if (faultline_is_recording()) {
        faultline_slice.exit_code = (status & UINT8_MAX) + 1;
        faultline_record_stack();
        faultline_flush_slices();
    }
    for (;;) {
        syscall(SYS_exit_group, status);
    }
}
void __wrap__Exit(int status) __attribute__((weak, noreturn, alias("__wrap__exit")));
