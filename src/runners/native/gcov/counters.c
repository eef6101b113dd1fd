/* Reads the slices that the probe leaves (agents/c/exchange.h). They lay open to the test's stray writes, so
 * nothing in them is trusted. */
#include "runners/native/gcov/counters.h"

#include "c/exchange.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE offsetof(Slice, frames)

/* Sums by id, which can be emptied in time proportional to the ids used. */
typedef struct {
    GArray *totals; /* uint64_t, by id */
    GArray *used;   /* uint32_t */
} Sums;

/* The head of a slice, and its place. */
typedef struct {
    uint64_t offset, size, process, bias, start, end;
    uint32_t signal, sanitizer, frame_count;
    Module *module;
} Head;

typedef struct {
    const Resident *resident;
    GcovStop stop;
} Halt;

struct Counters {
    Modules *modules;
    int file;
    char *setting;
    GArray *heads;
    GHashTable *traces; /* for each process that left a stack, the Head that holds it */
    GByteArray *slice;
    GArray *halts, *stops;
    GcovFlow flow;
    Sums lines, branches;
};

static Sums sums_new(void) {
    return (Sums){g_array_new(FALSE, TRUE, sizeof(uint64_t)), g_array_new(FALSE, FALSE, sizeof(uint32_t))};
}

static void sums_add(Sums *self, uint32_t id, int64_t count) {
    if (id == HIT_IGNORED || count <= 0) {
        return;
    }
    if (id >= self->totals->len) {
        g_array_set_size(self->totals, id + 1);
    }
    uint64_t *total = &g_array_index(self->totals, uint64_t, id);
    if (*total == 0) {
        g_array_append_val(self->used, id);
    }
    *total = MIN(*total + (uint64_t)count, UINT32_MAX);
}

static void sums_drain(Sums *self, TestRecord *record, void (*add)(TestRecord *, uint32_t, uint64_t)) {
    for (unsigned i = 0; i < self->used->len; i++) {
        uint32_t id = g_array_index(self->used, uint32_t, i);
        add(record, id, g_array_index(self->totals, uint64_t, id));
        g_array_index(self->totals, uint64_t, id) = 0;
    }
    g_array_set_size(self->used, 0);
}

static void sums_free(Sums *self) {
    g_array_unref(self->totals);
    g_array_unref(self->used);
}

Counters *counters_new(Modules *modules, const char *path, GError **error) {
    Counters *self = g_new(Counters, 1);
    *self = (Counters){.modules = modules,
                       .file = memfd_create("counters", MFD_CLOEXEC),
                       .setting = g_strconcat(COUNTERS_VARIABLE "=", path, NULL),
                       .heads = g_array_new(FALSE, FALSE, sizeof(Head)),
                       .traces = g_hash_table_new(NULL, NULL),
                       .slice = g_byte_array_new(),
                       .halts = g_array_new(FALSE, FALSE, sizeof(Halt)),
                       .stops = g_array_new(FALSE, FALSE, sizeof(GcovStop)),
                       .lines = sums_new(),
                       .branches = sums_new()};
    g_autofree char *target = g_strdup_printf("/proc/%d/fd/%d", getpid(), self->file);
    unlink(path);
    if (self->file < 0 || symlink(target, path) != 0) {
        fail_errno(error, path, "create");
        g_clear_pointer(&self, counters_free);
    }
    return self;
}

void counters_free(Counters *self) {
    if (self->file >= 0) {
        close(self->file);
    }
    g_free(self->setting);
    g_array_unref(self->heads);
    g_hash_table_unref(self->traces);
    g_byte_array_unref(self->slice);
    g_array_unref(self->halts);
    g_array_unref(self->stops);
    gcov_flow_clear(&self->flow);
    sums_free(&self->lines);
    sums_free(&self->branches);
    g_free(self);
}

const char *counters_setting(const Counters *self) {
    return self->setting;
}

bool counters_reset(Counters *self, GError **error) {
    int fresh = memfd_create("counters", MFD_CLOEXEC);
    if (fresh < 0) {
        return fail_errno(error, "a test's counters", "create");
    }
    dup3(fresh, self->file, O_CLOEXEC);
    close(fresh);
    return true;
}

static bool read_heads(Counters *self, GError **error) {
    g_array_set_size(self->heads, 0);
    g_hash_table_remove_all(self->traces);
    uint64_t end = (uint64_t)lseek(self->file, 0, SEEK_END);
    Slice slice;
    for (uint64_t at = 0; at < end && pread(self->file, &slice, HEAD_SIZE, (off_t)at) == HEAD_SIZE;
         at += slice.size) {
        if (slice.size < sizeof slice || slice.size > MIN(end - at, INT32_MAX)) {
            break;
        }
        Head head = {at,           slice.size,      slice.process,
                     slice.bias,   slice.start,     slice.end,
                     slice.signal, slice.sanitizer, MIN(slice.frame_count, SLICE_FRAMES)};
        if (slice.process != 0 && (head.module = modules_get(self->modules, slice.module, error))) {
            g_array_append_val(self->heads, head);
        } else if (*error) {
            return false;
        }
    }
    for (unsigned i = 0; i < self->heads->len; i++) {
        Head *head = &g_array_index(self->heads, Head, i);
        if (head->frame_count > 0) {
            g_hash_table_insert(self->traces, GSIZE_TO_POINTER(head->process), head);
        }
    }
    return true;
}

/* Returns how many there are. */
static size_t read_frames(const Counters *self, const Head *trace, SliceFrame frames[SLICE_FRAMES]) {
    ssize_t size =
        pread(self->file, frames, trace->frame_count * sizeof *frames, (off_t)(trace->offset + HEAD_SIZE));
    return (size_t)MAX(size, 0) / sizeof *frames;
}

static const Site *site_in(const Counters *self, const Head *head, const SliceFrame *frame) {
    bool inside = frame->address >= head->start && frame->address < head->end;
    return inside ? modules_site(self->modules, head->module, frame->address - head->bias) : NULL;
}

/* NULL unless the function has counted something in the slice that was read last. */
static const uint64_t *counted(const Counters *self, const Resident *resident) {
    size_t count = resident->function->graph->counter_count;
    if (resident->offset > self->slice->len ||
        count > (self->slice->len - resident->offset) / sizeof(uint64_t)) {
        return NULL;
    }
    const uint64_t *counters = (const uint64_t *)(self->slice->data + resident->offset);
    uint64_t any = 0;
    for (size_t i = 0; i < count; i++) {
        any |= counters[i];
    }
    return any ? counters : NULL;
}

static bool is_fault(uint32_t signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

static void find_halts(Counters *self, const Head *head) {
    g_array_set_size(self->halts, 0);
    const Head *trace = g_hash_table_lookup(self->traces, GSIZE_TO_POINTER(head->process));
    SliceFrame frames[SLICE_FRAMES];
    for (size_t i = 0, count = trace ? read_frames(self, trace, frames) : 0; i < count; i++) {
        const Site *site = site_in(self, head, &frames[i]);
        if (!site || site->residents->len == 0) {
            continue;
        }
        Halt halt = {site->residents->pdata[0], site->stop};
        for (unsigned copy = 1; copy < site->residents->len && !counted(self, halt.resident); copy++) {
            halt.resident =
                counted(self, site->residents->pdata[copy]) ? site->residents->pdata[copy] : halt.resident;
        }
        halt.stop.repeats = frames[i].repeats;
        halt.stop.anywhere = frames[i].interrupted && (frames[i].thread > 0 || !is_fault(trace->signal));
        g_array_append_val(self->halts, halt);
    }
}

/* A line counts as often as its busiest block; copies of a function add up. */
static void add_function(Counters *self, const Function *function, const uint64_t *counters) {
    const GcovFunction *graph = function->graph;
    g_autofree uint64_t *zeros = counters ? NULL : g_new0(uint64_t, graph->counter_count);
    gcov_flow_solve(&self->flow, graph, counters ? counters : zeros, (const GcovStop *)self->stops->data,
                    self->stops->len);
    int64_t *lines = self->flow.lines;
    for (uint32_t i = graph->line_count; i-- > 0;) {
        uint32_t leader = function->leaders[i];
        if (leader == i) {
            sums_add(&self->lines, function->line_ids[i], lines[i]);
        } else {
            lines[leader] = MAX(lines[leader], lines[i]);
        }
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        sums_add(&self->branches, function->branch_ids[i], self->flow.arcs[i]);
    }
}

static void add_slice(Counters *self, const Head *head) {
    g_byte_array_set_size(self->slice, (unsigned)head->size);
    ssize_t size = pread(self->file, self->slice->data, head->size, (off_t)head->offset);
    g_byte_array_set_size(self->slice, (unsigned)MAX(size, 0));
    find_halts(self, head);
    const GArray *residents = module_residents(head->module);
    for (unsigned i = 0; i < residents->len; i++) {
        const Resident *resident = &g_array_index(residents, Resident, i);
        for (unsigned k = 0; k < self->halts->len; k++) {
            const Halt *halt = &g_array_index(self->halts, Halt, k);
            if (halt->resident == resident) {
                g_array_append_val(self->stops, halt->stop);
            }
        }
        const uint64_t *counters = counted(self, resident);
        if (counters || self->stops->len > 0) {
            add_function(self, resident->function, counters);
            g_array_set_size(self->stops, 0);
        }
    }
}

bool counters_read(Counters *self, TestRecord *record, GError **error) {
    if (!read_heads(self, error)) {
        return false;
    }
    for (unsigned i = 0; i < self->heads->len; i++) {
        add_slice(self, &g_array_index(self->heads, Head, i));
    }
    sums_drain(&self->lines, record, test_record_add_line);
    sums_drain(&self->branches, record, test_record_add_branch);
    return true;
}

bool counters_saw_sanitizer(const Counters *self) {
    bool seen = false;
    for (unsigned i = 0; i < self->heads->len; i++) {
        seen |= g_array_index(self->heads, Head, i).sanitizer != 0;
    }
    return seen;
}

/* The last process to crash or hang: where a parent waits for its child, the child is the cause. */
static const Head *find_crash(const Counters *self) {
    for (unsigned i = self->heads->len; i-- > 0;) {
        const Head *head = &g_array_index(self->heads, Head, i);
        if (head->sanitizer || is_fault(head->signal) || head->signal == (uint32_t)STOP_SIGNAL) {
            return head;
        }
    }
    return NULL;
}

static const Site *site_of(const Counters *self, const Head *trace, const SliceFrame *frame) {
    const Site *site = NULL;
    for (unsigned i = 0; i < self->heads->len && !site; i++) {
        const Head *head = &g_array_index(self->heads, Head, i);
        site = head->process == trace->process ? site_in(self, head, frame) : NULL;
    }
    return site;
}

void counters_add_frames(Counters *self, TestRecord *record) {
    const Head *trace = find_crash(self);
    SliceFrame frames[SLICE_FRAMES];
    size_t count = trace ? read_frames(self, trace, frames) : 0;
    /* In a hang, a thread that is busy in the project's code tells more than one that waits. */
    uint16_t thread = 0;
    for (size_t i = count; i-- > 0 && trace->signal == (uint32_t)STOP_SIGNAL;) {
        thread = frames[i].interrupted && site_of(self, trace, &frames[i]) ? frames[i].thread : thread;
    }
    for (size_t i = 0; i < count; i++) {
        const Site *site = frames[i].thread == thread ? site_of(self, trace, &frames[i]) : NULL;
        if (site && site->path && site->residents->len > 0) {
            test_record_add_frame(record, site->path, site->stop.line, site->function);
        }
    }
}
