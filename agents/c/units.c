/* Stands in for the coverage run-time libraries of gcc and clang. Their instrumented objects call these
 * functions; we only note where the counters are. */
#include "probe.h"

#include <stddef.h>

static size_t offset_of(const uint64_t *counters) {
    return (uintptr_t)counters - (uintptr_t)&faultline_slice;
}

/* gcc's record of a function, when arcs are all that it counts. */
typedef struct {
    const void *unit;
    uint32_t ident, line_checksum, graph_checksum;
    uint32_t count __attribute__((aligned(8)));
    const uint64_t *counters;
} GccFunction;

/* The start of gcc's record of an object file. gcc 12 put a checksum in the padding after the stamp. */
typedef struct {
    uint32_t version;
    const void *next;
    uint32_t stamp;
    const char *path;
    uintptr_t rest[]; /* a merge function or NULL per kind of counter; the number of functions; their list */
} GccUnit;

void __gcov_init(const GccUnit *unit) {
    if (!faultline_start()) {
        return;
    }
    /* The kinds of counter vary with the version, but only the first is in use. */
    const uintptr_t *word = unit->rest + 1;
    while (*word == 0) {
        word++;
    }
    const GccFunction *const *functions = (const GccFunction *const *)word[1];
    faultline_describe("unit %u %s\n", unit->stamp, unit->path);
    for (uint32_t i = 0; i < (uint32_t)word[0]; i++) {
        const GccFunction *function = functions[i];
        if (function && function->unit == unit) {
            faultline_describe("%u %zu %u\n", function->ident, offset_of(function->counters),
                               function->count);
        }
    }
}

/* clang gives each object a function that would write its counters through the calls below. */
void llvm_gcov_init(void (*write_out)(void), void (*reset)(void)) {
    (void)reset;
    faultline_expect_returns();
    if (faultline_start()) {
        write_out();
    }
}

void llvm_gcda_start_file(const char *path, uint32_t version, uint32_t stamp) {
    (void)version;
    faultline_describe("unit %u %s\n", stamp, path);
}

void llvm_gcda_emit_function(uint32_t ident) {
    faultline_describe("%u ", ident);
}

void llvm_gcda_emit_arcs(uint32_t count, const uint64_t *counters) {
    faultline_describe("%zu %u\n", offset_of(counters), count);
}

/* clang calls the first before an exec, and the second if the exec fails. */
void llvm_writeout_files(void) {
    faultline_record_stack();
}

void llvm_reset_counters(void) {
    if (faultline_is_recording()) {
        faultline_slice.frame_count = 0;
    }
}

pid_t __gcov_fork(void) {
    return fork();
}

static void nothing(void) {}

#define UNNEEDED(name) void name(void) __attribute__((weak, alias("nothing")))
UNNEEDED(__gcov_exit);
UNNEEDED(__gcov_merge_add);
UNNEEDED(__gcov_dump);
UNNEEDED(__gcov_flush);
UNNEEDED(__gcov_reset);
UNNEEDED(llvm_gcda_summary_info);
UNNEEDED(llvm_gcda_end_file);
