/* The notes reader and the solver against each compiler's own gcov, on the reference samples. */
#include "unit.h"

#include "runners/native/gcov/flow.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLES "../shared/formats/gcov-raw"
enum { MOST_LINES = 64, TAG_FUNCTION = 0x01000000, TAG_COUNTERS = 0x01a10000 };

/* Finds a function's counters in a .gcda file. gcc 11 and later leave out those that are all 0. */
static uint64_t *counters_of(const GcovFunction *function, const char *bytes, size_t size) {
    uint64_t *counters = g_new0(uint64_t, function->counter_count + 1);
    for (const char *at = bytes; at + 7 * sizeof(uint32_t) <= bytes + size; at += sizeof(uint32_t)) {
        uint32_t words[7];
        memcpy(words, at, sizeof words);
        if (words[0] == TAG_FUNCTION && words[2] == function->ident && words[5] == TAG_COUNTERS &&
            (int32_t)words[6] > 0) {
            memcpy(counters, at + sizeof words, function->counter_count * sizeof *counters);
        }
    }
    return counters;
}

static void check_sample(const char *compiler) {
    g_autofree char *notes_path = g_strdup_printf(SAMPLES "/%s/lib.gcno", compiler);
    g_autofree char *counters_path = g_strdup_printf(SAMPLES "/%s/lib.gcda", compiler);
    g_autofree char *report_path = g_strdup_printf(SAMPLES "/%s/lib.c.gcov", compiler);
    g_autoptr(GcovNotes) notes = gcov_notes_read(notes_path, NULL);
    g_autofree char *bytes = NULL;
    g_autofree char *report = NULL;
    size_t size;
    assert_true(notes && g_file_get_contents(counters_path, &bytes, &size, NULL) &&
                g_file_get_contents(report_path, &report, NULL, NULL));

    int64_t ours[MOST_LINES] = {0}, theirs[MOST_LINES] = {0}; /* the count plus 1; 0 without code */
    g_auto(GcovFlow) flow = {0};
    for (unsigned i = 0; i < notes->functions->len; i++) {
        const GcovFunction *function = &g_array_index(notes->functions, GcovFunction, i);
        g_autofree uint64_t *counters = counters_of(function, bytes, size);
        gcov_flow_solve(&flow, function, counters, NULL, 0);
        for (uint32_t k = 0; k < function->line_count; k++) {
            ours[function->lines[k].line] = MAX(ours[function->lines[k].line], flow.lines[k] + 1);
        }
    }
    g_auto(GStrv) rows = g_strsplit(report, "\n", -1);
    for (char **row = rows; *row; row++) {
        const char *colon = strchr(*row, ':');
        if (colon && colon[-1] != '-') {
            theirs[atoi(colon + 1)] = atoi(*row) + 1;
        }
    }
    assert_int_equal(theirs[9], 2);
    assert_memory_equal(ours, theirs, sizeof ours);
}

TEST(counts_equal_gcovs_for_every_compiler) {
    g_autoptr(GDir) samples = g_dir_open(SAMPLES, 0, NULL);
    if (!samples) {
        skip();
    }
    for (const char *name; (name = g_dir_read_name(samples));) {
        if (!g_str_equal(name, "lib.c")) {
            check_sample(name);
        }
    }
}

TEST(damaged_notes_are_refused) {
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents("fuzz/corpus/gcov_notes/gcc.gcno", &bytes, &size, NULL));
    g_autoptr(GError) error = NULL;
    assert_null(gcov_notes_parse(bytes, size - 1, "a.gcno", &error));
    assert_true(g_str_has_prefix(error->message, "a.gcno: the coverage notes are damaged"));
    assert_null(gcov_notes_parse(bytes + 1, size - 1, "a.gcno", NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_equal_gcovs_for_every_compiler),
        cmocka_unit_test(damaged_notes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
