/* What the C probe leaves behind, which a test's stray writes may have damaged. The input is the notes of
 * a.c, the layout of the module 1, the events and the slices, with "~~~~" between them. */
#include <stdio.h>
#include <string.h>

#include "runners/native/gcov/counters.h"
#include "support.h"

/* fuzz_file would replace the link. */
static void write_through_link(const char *path, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "w");
    g_assert(file && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_file("a.c", "", 0);
    fuzz_next_file("a.gcno", "~~~~", &data, &size);
    fuzz_next_file("1.layout", "~~~~", &data, &size);

    RunOptions options = {.root = (char *)fuzz_folder(), .shard = {0, 1}};
    g_autoptr(Catalog) catalog = catalog_new(options.root, NULL, NULL);
    RunJob job = {.options = &options, .catalog = catalog, .workspace = "/workspace"};
    Build build = {&job, catalog, .origins = origins_new(options.root, "/copy")};
    Modules *modules = modules_new(&build, fuzz_folder());
    g_autoptr(Trace) trace = trace_open("slices", NULL);
    const uint8_t *mark = size ? memmem(data, size, "~~~~", 4) : NULL;
    write_through_link("slices" EVENTS_ENDING, data, mark ? (size_t)(mark - data) : 0);
    write_through_link("slices", mark ? mark + 4 : data, mark ? size - (size_t)(mark + 4 - data) : size);

    trace_read(trace);
    Counters *counters = counters_new(modules, trace);
    for (unsigned i = 0; i < trace_starts(trace)->len; i++) {
        Start *start = trace_starts(trace)->pdata[i];
        g_autoptr(TestRecord) record = test_record_new("t");
        trace_finish_start(trace, start);
        counters_read(counters, start->pieces, record);
        counters_add_frames(counters, start->pieces, record);
    }
    counters_free(counters);
    modules_free(modules);
    origins_free(build.origins);
    return 0;
}
