/* What the C probe leaves behind, which a test's stray writes may have damaged. The input is the notes of
 * a.c, the layout of the module 1 and the slices, with "~~~~" between them. */
#include <stdio.h>

#include "runners/native/gcov/counters.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_file("a.c", "", 0);
    fuzz_next_file("a.gcno", "~~~~", &data, &size);
    fuzz_next_file("1.layout", "~~~~", &data, &size);

    RunOptions options = {.root = (char *)fuzz_folder(), .shard = {0, 1}};
    g_autoptr(Catalog) catalog = catalog_new(options.root, NULL, NULL);
    RunJob job = {.options = &options, .catalog = catalog, .workspace = "/workspace"};
    Build build = {&job};
    Modules *modules = modules_new(&build, fuzz_folder());
    Counters *counters = counters_new(modules, "slices", NULL);
    FILE *slices = fopen("slices", "w"); /* a link, which fuzz_file would replace */
    g_assert(slices && (size == 0 || fwrite(data, size, 1, slices) == 1) && fclose(slices) == 0);

    g_autoptr(GError) error = NULL;
    g_autoptr(TestRecord) record = test_record_new("t");
    bool read = counters_read(counters, record, &error);
    g_assert(read == (error == NULL));
    if (read) {
        counters_add_frames(counters, record);
    }
    counters_free(counters);
    modules_free(modules);
    return 0;
}
