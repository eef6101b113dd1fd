/* The reader of probes' records: whatever it takes in must give a run that loads. */
#include "base/files.h"
#include "collect/recorder.h"
#include "runners/probe_stream.h"
#include "store/store.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_file("a.py", "", 0);
    fuzz_file("p.probe", data, size);
    fuzz_file("p.hits", data, size);
    g_autofree char *stem = g_build_filename(fuzz_folder(), "p", NULL);
    g_autofree char *folder = g_build_filename(fuzz_folder(), "run", NULL);
    g_assert(remove_tree(folder, NULL) && make_folder(folder, NULL));

    RunOptions options = {.root = (char *)fuzz_folder(), .shard = {0, 1}};
    g_autoptr(RunWriter) writer = run_writer_open(folder, NULL);
    g_autoptr(Catalog) catalog = catalog_new(options.root, NULL, NULL);
    RunJob job = {&options, catalog};
    g_autoptr(Recorder) recorder = recorder_new(&job);
    g_autoptr(TestSelection) tests = selection_all(options.shard);
    g_autoptr(GPtrArray) reported = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ProbeTarget target = {&job,    &(ProbeCommand){0}, tests, recorder_sink(recorder, writer), reported,
                          packages};
    g_autoptr(ProbeStream) stream = probe_stream_new(stem, &target);
    bool died;
    if (probe_stream_read(stream, NULL)) {
        g_assert(probe_stream_record_death(stream, &died, NULL));
    }
    g_assert(run_writer_finish(writer, NULL));
    g_autoptr(Spectrum) spectrum = store_load(folder, NULL);
    g_assert(spectrum->test_count + spectrum->set_aside_count == recorder_totals(recorder).recorded);
    return 0;
}
