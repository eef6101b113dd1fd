/* Both files are in memory, and lie open to the tests' stray writes, so nothing in them is trusted. */
#include "runners/native/trace/trace.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_EVENT = 1 << 20 };

struct Trace {
    char *setting;
    int counters, events;
    size_t read; /* of the events, in bytes */
    GPtrArray *payloads, *starts;
    GHashTable *by_id, *by_pid;
};

static void clear_command(void *data) {
    Command *self = data;
    g_ptr_array_unref(self->arguments);
    g_ptr_array_unref(self->environment);
}

static Command command_new(pid_t pid) {
    Command self = {pid, g_ptr_array_new_null_terminated(1, NULL, TRUE),
                    g_ptr_array_new_null_terminated(1, NULL, TRUE), ""};
    return self;
}

static void free_piece(void *data) {
    Piece *self = data;
    if (self) {
        g_array_unref(self->counts);
        g_string_free(self->text, TRUE);
        g_string_free(self->observed, TRUE);
        g_free(self);
    }
}

static Piece *piece_new(TracedProcess *process, const Event *after, size_t order) {
    Piece *self = g_new(Piece, 1);
    *self = (Piece){process,
                    {.time = after->time},
                    .order = order,
                    .counts = g_array_new(FALSE, FALSE, sizeof(SliceCounts)),
                    .text = g_string_new(NULL),
                    .observed = g_string_new(NULL)};
    process->piece_count++;
    return self;
}

static void free_process(void *data) {
    TracedProcess *self = data;
    g_array_unref(self->slices);
    free_piece(self->open);
    g_free(self);
}

static void free_start(void *data) {
    Start *self = data;
    clear_command(&self->command);
    g_array_unref(self->ancestors);
    g_array_unref(self->outputs);
    g_ptr_array_unref(self->pieces);
    g_ptr_array_unref(self->processes);
    g_free(self);
}

static bool link_file(int file, const char *path, const char *ending, GError **error) {
    g_autofree char *target = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    g_autofree char *link = g_strconcat(path, ending, NULL);
    unlink(link);
    return (file >= 0 && symlink(target, link) == 0) || fail_errno(error, link, "create");
}

Trace *trace_open(const char *path, GError **error) {
    g_autoptr(Trace) self = g_new(Trace, 1);
    *self = (Trace){g_strconcat(COUNTERS_VARIABLE "=", path, NULL),
                    memfd_create(COUNTERS_NAME, MFD_CLOEXEC),
                    memfd_create("events", MFD_CLOEXEC),
                    .payloads = g_ptr_array_new_with_free_func(g_free),
                    .starts = g_ptr_array_new_with_free_func(free_start),
                    .by_id = g_hash_table_new(NULL, NULL),
                    .by_pid = g_hash_table_new(NULL, NULL)};
    bool ok =
        link_file(self->counters, path, "", error) && link_file(self->events, path, EVENTS_ENDING, error);
    return ok ? g_steal_pointer(&self) : NULL;
}

void trace_close(Trace *self) {
    close(self->counters);
    close(self->events);
    g_free(self->setting);
    g_ptr_array_unref(self->starts);
    g_ptr_array_unref(self->payloads);
    g_hash_table_unref(self->by_id);
    g_hash_table_unref(self->by_pid);
    g_free(self);
}

const char *trace_setting(const Trace *self) {
    return self->setting;
}

const char *trace_path(const Trace *self) {
    return self->setting + sizeof COUNTERS_VARIABLE;
}

int trace_counters(const Trace *self) {
    return self->counters;
}

bool trace_reset(Trace *self, GError **error) {
    int fresh = memfd_create(COUNTERS_NAME, MFD_CLOEXEC);
    if (fresh < 0 || ftruncate(self->events, 0) != 0) {
        return fail_errno(error, "a test's counters", "create");
    }
    dup3(fresh, self->counters, O_CLOEXEC);
    close(fresh);
    self->read = 0;
    g_ptr_array_set_size(self->starts, 0);
    g_ptr_array_set_size(self->payloads, 0);
    g_hash_table_remove_all(self->by_id);
    g_hash_table_remove_all(self->by_pid);
    return true;
}

static Start *start_new(const Event *event, char *facts) {
    Start *self = g_new(Start, 1);
    *self = (Start){command_new((pid_t)event->value),
                    g_array_new(FALSE, FALSE, sizeof(Command)),
                    g_array_new(FALSE, FALSE, sizeof(OutputPlace)),
                    .time = event->time,
                    .position = NO_POSITION,
                    .processes = g_ptr_array_new_with_free_func(free_process),
                    .pieces = g_ptr_array_new_with_free_func(free_piece)};
    g_array_set_clear_func(self->ancestors, clear_command);
    Command *command = &self->command;
    for (char *fact = facts, *text; fact < facts + event->size && *fact; fact = text + strlen(text) + 1) {
        text = fact + 1;
        if (*fact == FACT_ARGUMENT || *fact == FACT_SETTING) {
            g_ptr_array_add(*fact == FACT_ARGUMENT ? command->arguments : command->environment, text);
        } else if (*fact == FACT_FOLDER) {
            command->folder = text;
        } else if (*fact == FACT_INPUT) {
            self->input = text;
        } else if (*fact == FACT_OUTPUT) {
            char *rest;
            OutputPlace place = {g_ascii_strtoull(text, &rest, 10)};
            place.size = g_ascii_strtoull(rest, NULL, 10);
            g_array_append_val(self->outputs, place);
        } else if (*fact == FACT_ANCESTOR) {
            Command ancestor = command_new((pid_t)g_ascii_strtoll(text, NULL, 10));
            g_array_append_val(self->ancestors, ancestor);
            command = &g_array_index(self->ancestors, Command, self->ancestors->len - 1);
        }
    }
    return self;
}

/* A process belongs to the start of an instrumented ancestor, or of a program that it took the place of. */
static Start *find_kin(const Trace *self, const Start *start) {
    const TracedProcess *kin = g_hash_table_lookup(self->by_pid, GINT_TO_POINTER(start->command.pid));
    for (unsigned i = 0; i < start->ancestors->len && !kin; i++) {
        kin = g_hash_table_lookup(self->by_pid,
                                  GINT_TO_POINTER(g_array_index(start->ancestors, Command, i).pid));
    }
    /* Pids are used again, after their process has ended. */
    Slice slice;
    bool has_ended =
        kin && kin->slices->len > 0 &&
        trace_read_slice(self, g_array_index(kin->slices, uint64_t, kin->slices->len - 1), &slice) &&
        (slice.exit_code || slice.signal);
    return kin && !has_ended && !kin->start->is_closed ? kin->start : NULL;
}

static void add_process(Trace *self, const Event *event, char *payload) {
    Start *start = NULL;
    if (event->kind == EVENT_FORK) {
        const TracedProcess *parent =
            event->size == sizeof(uint64_t) ? trace_process(self, *(uint64_t *)payload) : NULL;
        start = parent ? parent->start : NULL;
    } else {
        Start *fresh = start_new(event, payload);
        start = find_kin(self, fresh);
        start ? free_start(fresh) : g_ptr_array_add(self->starts, start = fresh);
    }
    if (start && !start->is_closed) {
        TracedProcess *process = g_new(TracedProcess, 1);
        *process = (TracedProcess){event->process, (pid_t)event->value, start,
                                   g_array_new(FALSE, FALSE, sizeof(uint64_t)), .status = -1};
        process->open = piece_new(process, event, self->read);
        start->latest_time = event->time;
        g_ptr_array_add(start->processes, process);
        g_hash_table_insert(self->by_id, GSIZE_TO_POINTER(process->id), process);
        g_hash_table_insert(self->by_pid, GINT_TO_POINTER(process->pid), process);
    }
}

static void add_event(const Trace *self, TracedProcess *process, const Event *event, char *payload) {
    Piece *piece = process->open;
    piece->order = self->read;
    switch (event->kind) {
    case EVENT_SLICE:
        g_array_append_val(process->slices, event->value);
        break;
    case EVENT_COUNTS:
        g_array_append_val(piece->counts,
                           ((SliceCounts){event->value, (Count *)payload, event->size / sizeof(Count)}));
        break;
    case EVENT_TEXT:
    case EVENT_OBSERVED:
        g_string_append_len(event->kind == EVENT_TEXT ? piece->text : piece->observed, payload, event->size);
        break;
    case EVENT_PICKS:
        process->start->picks_cases = true;
        break;
    default:
        piece->end = *event;
        piece->caller = event->size == sizeof piece->caller ? *(uint64_t *)payload : 0;
        piece->frames = event->kind == EVENT_SIGNAL ? (SliceFrame *)payload : NULL;
        g_ptr_array_add(process->start->pieces, piece);
        process->open = piece_new(process, event, self->read + 1);
        process->start->latest_time = event->time;
    }
}

bool trace_read(Trace *self) {
    size_t size = (size_t)lseek(self->events, 0, SEEK_END), before = self->read;
    g_autofree char *bytes = size > before ? g_malloc(size - before) : NULL;
    ssize_t length = bytes ? pread(self->events, bytes, size - before, (off_t)before) : 0;
    size = before + (size_t)MAX(length, 0);
    for (Event event; size - self->read >= sizeof event; self->read += sizeof event + event.size) {
        const char *at = bytes + (self->read - before);
        memcpy(&event, at, sizeof event);
        if (event.size > MIN(size - self->read - sizeof event, LARGEST_EVENT)) {
            break;
        }
        char *payload = memcpy(g_malloc0(event.size + 2), at + sizeof event, event.size);
        g_ptr_array_add(self->payloads, payload);
        TracedProcess *process = trace_process(self, event.process);
        if (event.kind == EVENT_START || event.kind == EVENT_FORK) {
            process ? (void)0 : add_process(self, &event, payload);
        } else if (process && process->open) {
            add_event(self, process, &event, payload);
        }
    }
    return self->read > before;
}

GPtrArray *trace_starts(const Trace *self) {
    return self->starts;
}

TracedProcess *trace_process(const Trace *self, uint64_t id) {
    return g_hash_table_lookup(self->by_id, GSIZE_TO_POINTER(id));
}

bool trace_read_slice(const Trace *self, uint64_t place, Slice *slice) {
    const ssize_t size = offsetof(Slice, frames);
    return place < INT64_MAX && pread(self->counters, slice, size, (off_t)place) == size &&
           slice->size >= sizeof *slice && slice->size <= INT32_MAX;
}

static int compare_order(const void *a, const void *b) {
    size_t first = (*(Piece *const *)a)->order, second = (*(Piece *const *)b)->order;
    return (first > second) - (first < second);
}

void trace_finish_start(const Trace *self, Start *start) {
    for (unsigned i = 0; i < start->processes->len && !start->is_closed; i++) {
        TracedProcess *process = start->processes->pdata[i];
        Piece *last = g_steal_pointer(&process->open);
        last->is_last = true;
        /* The first process outlasts those that it starts. */
        last->order = i == 0 ? SIZE_MAX : last->order;
        g_ptr_array_add(start->pieces, last);
        for (unsigned k = 0; k < process->slices->len; k++) {
            Slice slice;
            if (trace_read_slice(self, g_array_index(process->slices, uint64_t, k), &slice)) {
                process->status = slice.exit_code ? (int)(uint8_t)(slice.exit_code - 1) : process->status;
                process->signal = slice.signal ? slice.signal : process->signal;
                process->sanitizer |= slice.sanitizer != 0;
                g_string_append_len(last->text, slice.text, MIN(slice.text_length, SLICE_TEXT));
            }
        }
    }
    g_ptr_array_sort(start->pieces, compare_order);
    start->is_closed = true;
}

const char *start_setting(const Start *self, const char *name) {
    const char *value = g_environ_getenv((char **)self->command.environment->pdata, name);
    for (unsigned i = 0; i < self->ancestors->len && !value; i++) {
        value =
            g_environ_getenv((char **)g_array_index(self->ancestors, Command, i).environment->pdata, name);
    }
    return value;
}
