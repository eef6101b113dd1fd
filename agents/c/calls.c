/* Cuts the counters where a function of test code begins and ends. The compiler calls the two hooks here from
 * each function of a file that is named like a test. Only the outer functions can be cases. */
#include "cuts.h"

enum {
    DEEPEST_CUT = 5, /* as in main, a runner of all, a suite, a runner of one, a wrapper and a case */
    CALL_CUTS = 8000,
    HELPER_CUTS = 2000,
    SIGNAL_CUTS = 200,
    CALLS_FROM_MAIN = 1000, /* of one function, as from a loop over a table */
    CALLS_OF_HELPER = 2,
    TABLE_SIZE = 8192,
};

typedef struct {
    uintptr_t frame;
    bool is_cut;
} Call;

static __thread Call calls[DEEPEST_CUT + 1] __attribute__((tls_model("initial-exec")));
static __thread unsigned depth __attribute__((tls_model("initial-exec")));

/* How often the function has been called before. */
static unsigned count_call(uintptr_t function) {
    static struct {
        uintptr_t function;
        unsigned calls;
    } table[TABLE_SIZE];
    for (uintptr_t i = 0, first = function * 0x9e3779b97f4a7c15U >> 40; i < 16; i++) {
        __typeof__(*table) *entry = &table[(first + i) % TABLE_SIZE];
        if (!entry->function || entry->function == function) {
            entry->function = function;
            return entry->calls++;
        }
    }
    return UINT32_MAX;
}

/* cmocka and Boost.Test jump out of a crash and go on, which would leave no stack. */
extern const bool faultline_has_cmocka __attribute__((weak));
extern void boost_monitor(void) __asm__("_ZN5boost17execution_monitorC1Ev") __attribute__((weak));

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction frameworks_handlers[NSIG];

static void before_framework(int number, siginfo_t *info, void *context) {
    static long budget = SIGNAL_CUTS;
    faultline_record_stack();
    uint32_t count = faultline_slice.frame_count < SLICE_FRAMES ? faultline_slice.frame_count : SLICE_FRAMES;
    faultline_cut((Event){.kind = EVENT_SIGNAL, .value = (uint64_t)number}, faultline_slice.frames,
                  count * sizeof(SliceFrame), &budget);
    faultline_slice.frame_count = 0;
    const struct sigaction *theirs = &frameworks_handlers[number];
    theirs->sa_flags &SA_SIGINFO ? theirs->sa_sigaction(number, info, context) : theirs->sa_handler(number);
}

static void precede_frameworks_handlers(void) {
    struct sigaction probes, now;
    sigaction(STOP_SIGNAL, NULL, &probes);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        sigaction(crashes[i], NULL, &now);
        if (now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN && now.sa_handler != probes.sa_handler &&
            now.sa_sigaction != before_framework) {
            frameworks_handlers[crashes[i]] = now;
            now.sa_sigaction = before_framework;
            now.sa_flags |= SA_SIGINFO;
            sigaction(crashes[i], &now, NULL);
        }
    }
}

/* Forgets the calls that have ended, also by an exception or a longjmp: their frames are no higher than this.
 */
static void return_to(uintptr_t frame) {
    while (depth > 0 && frame >= calls[depth - 1].frame) {
        depth--;
    }
}

static bool cut_entry(void *function, uint64_t caller) {
    static long outer = CALL_CUTS, inner = HELPER_CUTS;
    unsigned before = count_call((uintptr_t)function);
    long *budget = before == 0 ? &outer : &inner;
    if (*budget <= 0 || before >= (depth <= 1 ? CALLS_FROM_MAIN : CALLS_OF_HELPER) || !faultline_cuts() ||
        syscall(SYS_gettid) != getpid()) {
        return false;
    }
    faultline_cut((Event){.kind = EVENT_ENTER, .depth = (uint16_t)depth, .value = (uintptr_t)function},
                  &caller, sizeof caller, budget);
    if (&faultline_has_cmocka || boost_monitor) {
        precede_frameworks_handlers();
    }
    return true;
}

/* Test code keeps its frame pointers, and the caller's lies where ours points. */
#define CALLERS_FRAME (*(const uintptr_t *)__builtin_frame_address(0))

EXPORTED void __cyg_profile_func_enter(void *function, void *caller) {
    return_to(CALLERS_FRAME);
    if (depth <= DEEPEST_CUT) {
        calls[depth].frame = CALLERS_FRAME;
        calls[depth].is_cut = cut_entry(function, (uintptr_t)caller - 1);
        depth++;
    }
}

EXPORTED void __cyg_profile_func_exit(void *function, void *caller) {
    (void)caller;
    return_to(CALLERS_FRAME);
    if (depth <= DEEPEST_CUT && calls[depth].frame == CALLERS_FRAME && calls[depth].is_cut) {
        calls[depth].is_cut = false;
        faultline_cut((Event){.kind = EVENT_LEAVE, .depth = (uint16_t)depth, .value = (uintptr_t)function},
                      NULL, 0, &(long){1});
    }
}
