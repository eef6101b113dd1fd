/* The counts of the pieces are added up slice by slice, and each function that counted anything is solved.
 * The slices lay open to the test's stray writes, so nothing in them is trusted. */
#include "runners/native/gcov/counters.h"

#include "runners/native/gcov/sums.h"

#include <string.h>
#include <unistd.h>

/* The head of a slice, and its place. */
typedef struct {
    uint64_t place, size, bias, start, end;
    uint32_t frame_count;
    Module *module;
} Head;

typedef struct {
    const Resident *resident;
    GcovStop stop;
} Halt;

struct Counters {
    Modules *modules;
    const Trace *trace;
    uint64_t process; /* whose slices are in `heads` */
    GArray *heads;
    GArray *frames;  /* SliceFrame: where that process stopped */
    uint32_t signal; /* that stopped it there */
    GByteArray *slice;
    GArray *halts, *stops;
    GcovFlow flow;
    Sums lines, branches;
};

Counters *counters_new(Modules *modules, const Trace *trace) {
    Counters *self = g_new(Counters, 1);
    *self = (Counters){modules,
                       trace,
                       .heads = g_array_new(FALSE, FALSE, sizeof(Head)),
                       .frames = g_array_new(FALSE, FALSE, sizeof(SliceFrame)),
                       .slice = g_byte_array_new(),
                       .halts = g_array_new(FALSE, FALSE, sizeof(Halt)),
                       .stops = g_array_new(FALSE, FALSE, sizeof(GcovStop)),
                       .lines = sums_new(),
                       .branches = sums_new()};
    return self;
}

void counters_free(Counters *self) {
    g_array_unref(self->heads);
    g_array_unref(self->frames);
    g_byte_array_unref(self->slice);
    g_array_unref(self->halts);
    g_array_unref(self->stops);
    gcov_flow_clear(&self->flow);
    sums_free(&self->lines);
    sums_free(&self->branches);
    g_free(self);
}

static void read_heads(Counters *self, const TracedProcess *process) {
    if (self->process == process->id) {
        return;
    }
    self->process = process->id;
    g_array_set_size(self->heads, 0);
    uint64_t end = (uint64_t)lseek(trace_counters(self->trace), 0, SEEK_END);
    for (unsigned i = 0; i < process->slices->len; i++) {
        uint64_t place = g_array_index(process->slices, uint64_t, i);
        Slice slice;
        Module *module = trace_read_slice(self->trace, place, &slice) && slice.size <= end - place
                             ? modules_get(self->modules, slice.module)
                             : NULL;
        if (module) {
            Head head = {place,       slice.size, slice.bias,
                         slice.start, slice.end,  MIN(slice.frame_count, SLICE_FRAMES),
                         module};
            g_array_append_val(self->heads, head);
        }
    }
}

/* Where the piece ended in a crash, an exit or a hang, adds that stack to `frames`. */
static void read_frames(Counters *self, const Piece *piece) {
    if (piece->frames) {
        g_array_append_vals(self->frames, piece->frames, piece->end.size / sizeof(SliceFrame));
        self->signal = (uint32_t)piece->end.value;
    }
    for (unsigned i = self->heads->len; i-- > 0 && piece->is_last;) {
        const Head *head = &g_array_index(self->heads, Head, i);
        SliceFrame frames[SLICE_FRAMES];
        ssize_t size = head->frame_count == 0
                           ? 0
                           : pread(trace_counters(self->trace), frames, head->frame_count * sizeof *frames,
                                   (off_t)(head->place + offsetof(Slice, frames)));
        if (size > 0) {
            g_array_append_vals(self->frames, frames, (size_t)size / sizeof *frames);
            self->signal = piece->process->signal;
            return;
        }
    }
}

static const Head *head_at(const Counters *self, uint64_t address) {
    for (unsigned i = 0; i < self->heads->len; i++) {
        const Head *head = &g_array_index(self->heads, Head, i);
        if (address >= head->start && address < head->end) {
            return head;
        }
    }
    return NULL;
}

static const Site *site_of(const Counters *self, const SliceFrame *frame) {
    const Head *head = head_at(self, frame->address);
    return head ? modules_site(self->modules, head->module, frame->address - head->bias) : NULL;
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

bool is_fault(uint32_t signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

static void add_halt(Counters *self, const Site *site, const SliceFrame *frame, bool is_innermost) {
    Halt halt = {site->residents->pdata[0], site->stop};
    for (unsigned copy = 1; copy < site->residents->len && !counted(self, halt.resident); copy++) {
        halt.resident =
            counted(self, site->residents->pdata[copy]) ? site->residents->pdata[copy] : halt.resident;
    }
    halt.stop.repeats = frame->repeats;
    halt.stop.anywhere = is_innermost && frame->interrupted && (frame->thread > 0 || !is_fault(self->signal));
    g_array_append_val(self->halts, halt);
}

static void find_halts(Counters *self, const Head *head) {
    g_array_set_size(self->halts, 0);
    for (unsigned i = 0; i < self->frames->len; i++) {
        const SliceFrame *frame = &g_array_index(self->frames, SliceFrame, i);
        const Site *innermost = head_at(self, frame->address) == head ? site_of(self, frame) : NULL;
        for (const Site *site = innermost; site; site = site->caller) {
            if (site->residents->len > 0) {
                add_halt(self, site, frame, site == innermost);
            }
        }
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
    for (unsigned i = 0; function->macro_uses && i < function->macro_uses->len; i++) {
        const MacroUse *use = &g_array_index(function->macro_uses, MacroUse, i);
        sums_add(&self->lines, use->id, lines[use->line]);
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        sums_add(&self->branches, function->branch_ids[i], self->flow.arcs[i]);
    }
}

/* Adds up what the pieces counted in one slice. Returns false if that is nothing. */
static bool gather(Counters *self, const Head *head, Piece *const *pieces, unsigned count) {
    bool any = pieces[count - 1]->is_last;
    g_byte_array_set_size(self->slice, (unsigned)head->size);
    if (any && pread(trace_counters(self->trace), self->slice->data, head->size, (off_t)head->place) !=
                   (ssize_t)head->size) {
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned k = 0; k < pieces[i]->counts->len; k++) {
            const SliceCounts *part = &g_array_index(pieces[i]->counts, SliceCounts, k);
            if (part->slice != head->place) {
                continue;
            }
            if (!any) {
                any = memset(self->slice->data, 0, head->size);
            }
            for (const Count *each = part->counts; each < part->counts + part->length; each++) {
                if (each->offset / sizeof(uint64_t) < head->size / sizeof(uint64_t)) {
                    ((uint64_t *)self->slice->data)[each->offset / sizeof(uint64_t)] += each->count;
                }
            }
        }
    }
    return any;
}

static void add_slice(Counters *self, const Head *head) {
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

static void add_process(Counters *self, Piece *const *pieces, unsigned count) {
    read_heads(self, pieces[0]->process);
    g_array_set_size(self->frames, 0);
    for (unsigned i = 0; i < count; i++) {
        read_frames(self, pieces[i]);
    }
    self->flow.is_part = count < pieces[0]->process->piece_count;
    for (unsigned i = 0; i < self->heads->len; i++) {
        const Head *head = &g_array_index(self->heads, Head, i);
        if (gather(self, head, pieces, count)) {
            add_slice(self, head);
        }
    }
}

static int compare_by_process(const void *a, const void *b) {
    const Piece *first = *(Piece *const *)a, *second = *(Piece *const *)b;
    return first->process != second->process
               ? (first->process->id > second->process->id ? 1 : -1)
               : (first->order > second->order) - (first->order < second->order);
}

void counters_read(Counters *self, const GPtrArray *pieces, TestRecord *record) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy((GPtrArray *)pieces, NULL, NULL);
    g_ptr_array_set_free_func(sorted, NULL);
    g_ptr_array_sort(sorted, compare_by_process);
    Piece *const *all = (Piece *const *)sorted->pdata;
    for (unsigned first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && all[end]->process == all[first]->process) {
            end++;
        }
        add_process(self, all + first, end - first);
    }
    sums_drain(&self->lines, record, test_record_add_line);
    sums_drain(&self->branches, record, test_record_add_branch);
}

/* Meson ends a test that hangs with SIGTERM. */
static bool has_hung(const TracedProcess *process, Verdict verdict) {
    return process->signal == (uint32_t)STOP_SIGNAL ||
           (process->signal == SIGTERM && verdict == VERDICT_TIMED_OUT);
}

/* The last process to start of those that crashed or hung: where a parent waits, the child is the cause. */
static const Piece *find_crash(const GPtrArray *pieces, Verdict verdict) {
    const Piece *found = NULL;
    for (unsigned i = 0; i < pieces->len; i++) {
        const Piece *piece = pieces->pdata[i];
        const TracedProcess *process = piece->process;
        bool is_crash = piece->frames ||
                        (piece->is_last &&
                         (process->sanitizer || is_fault(process->signal) || has_hung(process, verdict)));
        bool is_parent =
            found && found->process->start == process->start && process == start_process(process->start);
        found = is_crash && !is_parent ? piece : found;
    }
    return found;
}

void counters_add_frames(Counters *self, const GPtrArray *pieces, TestRecord *record) {
    const Piece *crash = find_crash(pieces, record->verdict);
    if (!crash) {
        return;
    }
    read_heads(self, crash->process);
    g_array_set_size(self->frames, 0);
    read_frames(self, crash);
    const SliceFrame *frames = (const SliceFrame *)self->frames->data;
    /* In a hang, a thread that is busy in the project's code tells more than one that waits. */
    uint16_t thread = 0;
    for (size_t i = self->frames->len; i-- > 0 && has_hung(crash->process, record->verdict);) {
        thread = frames[i].interrupted && site_of(self, &frames[i]) ? frames[i].thread : thread;
    }
    for (size_t i = 0; i < self->frames->len; i++) {
        for (const Site *site = frames[i].thread == thread ? site_of(self, &frames[i]) : NULL; site;
             site = site->caller) {
            if (site->path && site->residents->len > 0) {
                test_record_add_frame(record, site->path, site->stop.line, site->function);
            }
        }
    }
}

const Entry *counters_entry(Counters *self, const TracedProcess *process, uint64_t address) {
    read_heads(self, process);
    const Head *head = head_at(self, address);
    return head ? modules_entry(self->modules, head->module, address - head->bias) : NULL;
}

const char *counters_path_at(Counters *self, const TracedProcess *process, uint64_t address) {
    read_heads(self, process);
    const Site *site = site_of(self, &(SliceFrame){address});
    return site ? site->path : NULL;
}

Module *counters_program(Counters *self, const TracedProcess *process) {
    read_heads(self, process);
    for (unsigned i = 0; i < self->heads->len; i++) {
        Module *module = g_array_index(self->heads, Head, i).module;
        if (module_main(module)) {
            return module;
        }
    }
    return NULL;
}

GPtrArray *counters_functions(Counters *self, const TracedProcess *process) {
    read_heads(self, process);
    GPtrArray *functions = g_ptr_array_new();
    for (unsigned i = 0; i < self->heads->len; i++) {
        const GArray *residents = module_residents(g_array_index(self->heads, Head, i).module);
        for (unsigned k = 0; k < residents->len; k++) {
            g_ptr_array_add(functions, (void *)g_array_index(residents, Resident, k).function);
        }
    }
    return functions;
}
