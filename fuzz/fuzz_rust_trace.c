/* The reader of the Rust probe's traces. The input is the header's numbers and then the chunks, without the
 * long path between them. */
#include "runners/rust/trace.h"
#include "rust/trace.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t numbers = MIN(size, offsetof(TraceHeader, program));
    size_t chunks_start = (sizeof(TraceHeader) / sizeof(TraceChunk) + 1) * sizeof(TraceChunk);
    size_t whole_size = chunks_start + size + sizeof(TraceChunk);
    g_autofree uint8_t *bytes = g_malloc0(whole_size);
    for (size_t i = 0; i < size; i++) {
        bytes[i < numbers ? i : chunks_start + i - numbers] = data[i];
    }
    g_autoptr(RustTrace) trace = rust_trace_parse(bytes, whole_size);
    g_assert(!trace || trace->threads->len > 0);
    return 0;
}
