/* Keeps a spectrum that came from elsewhere as a stored run. */
#include <stdlib.h>

#include "store/run_writer.h"
#include "store/store.h"
#include "store/store_folder.h"

/* The least count of a class of hit_class(). */
static uint64_t count_of_class(uint8_t class) {
    unsigned step = class - 129U;
    return class <= 128 ? MAX(class, 1) : MAX((uint64_t)(4 + step % 4) << (5 + step / 4), 129);
}

static void save_test(RunWriter *writer, const Spectrum *spectrum, const Test *test,
                      const uint32_t *branch_ids, uint32_t *members) {
    static const Verdict verdicts[] = {[OUTCOME_PASS] = VERDICT_PASSED,
                                       [OUTCOME_FAIL] = VERDICT_FAILED,
                                       [OUTCOME_SKIP] = VERDICT_SKIPPED,
                                       [OUTCOME_FLAKY] = VERDICT_FLAKY};
    g_autoptr(TestRecord) record = test_record_new(test->name);
    record->verdict = verdicts[test->outcome];
    record->seconds = test->seconds;
    record->message = g_strdup(test->message);
    record->output = g_strdup(test->output);
    record->file = g_strdup(test->file);
    record->line = test->line;
    record->input = g_strdup(test->input);
    record->command = g_strdup(test->rerun);
    for (size_t i = 0, count = index_set_list(test->elements, members); i < count; i++) {
        test_record_add_line(record, members[i], test->hits ? count_of_class(test->hits[i]) : 1);
    }
    for (size_t i = 0, count = index_set_list(test->branches, members); i < count; i++) {
        test_record_add_branch(record, branch_ids[members[i]], 1);
    }
    for (uint32_t i = 0; i < test->frame_count; i++) {
        test_record_add_frame(record, spectrum->elements[test->frames[i]].name, 0, NULL);
    }
    for (uint32_t i = 0; i < test->parameter_count; i++) {
        test_record_add_parameter(record, test->parameters[i].name, test->parameters[i].value);
    }
    run_writer_test(writer, record);
}

static void save_elements(RunWriter *writer, const Spectrum *spectrum, const char *root) {
    g_autoptr(GHashTable) stamped = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        const Element *element = &spectrum->elements[i];
        StoredFile file = {element->file, ROLE_SOURCE};
        bool is_new = file.path && g_hash_table_add(stamped, (char *)file.path);
        g_autofree char *path = is_new && root ? g_build_filename(root, file.path, NULL) : NULL;
        g_autofree char *hash G_GNUC_UNUSED = path ? stored_file_stamp(&file, path) : NULL;
        run_writer_line(writer,
                        &(StoredLine){file.path ? run_writer_file(writer, &file) : NO_FILE, element->line,
                                      element->function, element->name, element->changed});
    }
}

static bool write_spectrum(const char *draft, void *data, GError **error) {
    const Spectrum *spectrum = data;
    g_autoptr(RunWriter) writer = run_writer_open(draft, error);
    if (!writer) {
        return false;
    }
    g_autofree char *root = realpath(spectrum->root ? spectrum->root : ".", NULL);
    run_writer_set_property(writer, "root", root);
    save_elements(writer, spectrum, root);
    g_autofree uint32_t *branch_ids = g_new(uint32_t, spectrum->branch_count);
    for (uint32_t i = 0; i < spectrum->branch_count; i++) {
        Branch branch = spectrum->branches[i];
        branch_ids[i] = run_writer_branch(writer, (StoredBranch){branch.element, branch.ordinal});
    }
    g_autofree uint32_t *members = g_new(uint32_t, MAX(spectrum->element_count, spectrum->branch_count));
    for (uint32_t i = 0; i < spectrum->test_count; i++) {
        save_test(writer, spectrum, &spectrum->tests[i], branch_ids, members);
    }
    for (uint32_t i = 0; i < spectrum->set_aside_count; i++) {
        save_test(writer, spectrum, &spectrum->set_aside[i], branch_ids, members);
    }
    return run_writer_finish(writer, error);
}

char *store_save_spectrum(const Spectrum *spectrum, const char *folder, GError **error) {
    return store_write_run(folder, write_spectrum, (Spectrum *)spectrum, error);
}
