/* The process under test can write anywhere in its trace, so no number in it is trusted. */
#include "runners/rust/trace.h"

#include <sys/mman.h>

#include "rust/trace.h"

static void free_thread(void *data) {
    TracedThread *thread = data;
    g_string_free(thread->name, true);
    g_array_unref(thread->blocks);
    g_array_unref(thread->children);
    g_array_unref(thread->stack);
    g_free(thread);
}

static TracedThread *thread_at(RustTrace *self, uint32_t number) {
    while (self->threads->len < number) {
        TracedThread *thread = g_new(TracedThread, 1);
        *thread = (TracedThread){.name = g_string_new(NULL),
                                 .blocks = g_array_new(false, false, sizeof(BlockCount)),
                                 .children = g_array_new(false, false, sizeof(pid_t)),
                                 .stack = g_array_new(false, false, sizeof(uint32_t))};
        g_ptr_array_add(self->threads, thread);
    }
    return self->threads->pdata[number - 1];
}

static void read_entry(RustTrace *self, uint32_t number, TraceEntry entry) {
    TracedThread *thread = thread_at(self, number);
    switch (entry.what) {
    case TRACE_STARTED:
        thread->parent = entry.value < number ? entry.value : 0;
        break;
    case TRACE_CLOCK:
        thread->started = entry.value;
        break;
    case TRACE_TASK:
        thread->task = (pid_t)entry.value;
        break;
    case TRACE_NAME:
        g_string_append_len(thread->name, (char *)&entry.value,
                            (gssize)strnlen((char *)&entry.value, sizeof entry.value));
        break;
    case TRACE_ENDED:
        thread->has_ended = true;
        break;
    case TRACE_SPAWNED:
        g_array_append_val(thread->children, entry.value);
        break;
    case TRACE_DIED:
    case TRACE_PANICKED:
        thread->has_died = entry.what == TRACE_DIED;
        g_array_set_size(thread->stack, 0);
        break;
    case TRACE_FRAME:
        g_array_append_val(thread->stack, entry.value);
        break;
    default:
        g_array_append_vals(thread->blocks, &(BlockCount){entry.what - 1, entry.value},
                            entry.what - 1 < self->addresses->len);
    }
}

RustTrace *rust_trace_parse(const void *bytes, size_t size) {
    if (size < sizeof(TraceHeader)) {
        return NULL;
    }
    TraceHeader header = *(const TraceHeader *)bytes;
    size_t end = MIN(header.end_chunk, size / sizeof(TraceChunk));
    if (end <= header.first_chunk ||
        header.first_chunk * sizeof(TraceChunk) < sizeof header + header.block_count * sizeof(uint32_t)) {
        return NULL;
    }
    RustTrace *self = g_new(RustTrace, 1);
    *self = (RustTrace){
        (pid_t)header.process, (pid_t)header.parent_process, g_strndup(header.program, sizeof header.program),

        g_array_new(false, false, sizeof(uint32_t)), g_ptr_array_new_with_free_func(free_thread)};
    g_array_append_vals(self->addresses, (const TraceHeader *)bytes + 1, header.block_count);
    thread_at(self, 1);
    for (size_t i = header.first_chunk; i < end; i++) {
        TraceChunk chunk = ((const TraceChunk *)bytes)[i];
        for (unsigned k = 0; chunk.thread - 1 < end && k < TRACE_ENTRIES && chunk.entries[k].what; k++) {
            read_entry(self, chunk.thread, chunk.entries[k]);
        }
    }
    return self;
}

RustTrace *rust_trace_read(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file) {
        return NULL;
    }
    madvise(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), MADV_RANDOM);
    return rust_trace_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

void rust_trace_free(RustTrace *self) {
    g_free(self->program);
    g_array_unref(self->addresses);
    g_ptr_array_unref(self->threads);
    g_free(self);
}

/* The clock wraps around, and so does the difference. */
double rust_trace_age(const TracedThread *thread) {
    return (uint32_t)((uint32_t)(g_get_monotonic_time() / 1000) - thread->started) / 1000.0;
}
