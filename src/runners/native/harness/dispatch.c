/* A run that leaves tests out asks the harness for the rest. A rerun of a few cases starts each of their
 * programs just as the harness was seen to, where its exit status alone gave the verdict, and narrows it to
 * those cases where its framework allows. */
#include "runners/native/harness/dispatch.h"

#include "runners/native/inputs/test_case.h"

#include <string.h>

static bool replay(Round *round, const char *name, const Replay *how, GError **error) {
    g_autoptr(GString) console = g_string_new(NULL);
    Supervisor supervisor = {.console = console, .is_one_test = true};
    ProcessEnd end;
    g_autofree char *program = g_canonicalize_filename(how->argv[0], how->folder);
    if (!g_file_test(program, G_FILE_TEST_IS_EXECUTABLE) || !g_file_test(how->folder, G_FILE_TEST_IS_DIR) ||
        !round_run(round, &supervisor, (const char *const *)how->argv, how->folder, how->environment, &end,
                   error)) {
        return false;
    }
    g_autoptr(Case) test = case_new(name);
    const GPtrArray *starts = trace_starts(round->trace);
    for (unsigned i = 0; i < starts->len; i++) {
        trace_finish_start(round->trace, starts->pdata[i]);
        case_add_start(test, starts->pdata[i]);
    }
    case_take_transcript(test, console->str, console->len);
    test->is_direct = true;
    test->seconds = end.seconds;
    test->verdict = end.timed_out ? VERDICT_TIMED_OUT : end.status == 0 ? VERDICT_PASSED : VERDICT_FAILED;
    return round_report(round, round->observer, test, error);
}

/* The name of the test that has the case, or NULL if only a whole run can tell. */
static const char *find_test(const Harness *harness, const Round *round, GHashTable *listed,
                             const char *name) {
    const char *test = roster_test_of(round->roster, name);
    if (!harness->tests || (test && g_hash_table_contains(listed, test))) {
        return test;
    }
    g_autofree char *prefix = g_strdup(name);
    for (char *end = prefix + strlen(prefix); end && !(test = g_hash_table_lookup(listed, prefix));) {
        if ((end = g_strrstr(prefix, ": "))) {
            *end = '\0';
        }
    }
    return test;
}

/* Fills `tests` in the selection's order, and returns the names of the wanted cases of each. Returns NULL if
 * the test of some case is unknown. */
static GHashTable *group_by_test(const Harness *harness, const Round *round, GPtrArray *tests) {
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; harness->tests && i < harness->tests->len; i++) {
        g_hash_table_add(listed, harness->tests->pdata[i]);
    }
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < round->selection->names->len; i++) {
        char *name = round->selection->names->pdata[i];
        char *test = (char *)find_test(harness, round, listed, name);
        if (!test) {
            return NULL;
        }
        if (!g_hash_table_contains(groups, test)) {
            g_hash_table_insert(groups, test, g_ptr_array_new());
            g_ptr_array_add(tests, test);
        }
        g_ptr_array_add(g_hash_table_lookup(groups, test), name);
    }
    return g_steal_pointer(&groups);
}

static bool run_named(Harness *harness, Round *round, GError **error) {
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(GHashTable) groups = group_by_test(harness, round, tests);
    const Variant *variant = round->variant ? round->variant : &(Variant){.is_cold = true};
    if (!groups) {
        return harness->run(harness, round, NULL, error);
    }
    bool is_alone = variant->is_ordered || (round->variant && variant->file_count == 0);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (unsigned i = 0; i < tests->len && !round_may_stop(round) && !*error; i++) {
        const Replay *how = variant->is_cold ? NULL : roster_replay(round->roster, tests->pdata[i]);
        g_autofree char *pick =
            how || harness->tests
                ? roster_pick(round->roster, g_hash_table_lookup(groups, tests->pdata[i]), is_alone)
                : NULL;
        round->pick = pick;
        if (!(how && replay(round, tests->pdata[i], how, error)) && !*error) {
            g_ptr_array_add(rest, tests->pdata[i]);
            if (harness->tests && (pick || variant->is_ordered)) {
                g_autoptr(GPtrArray) one = g_ptr_array_new();
                g_ptr_array_add(one, g_ptr_array_steal_index(rest, rest->len - 1));
                harness->run(harness, round, one, error);
            }
        }
        round->pick = NULL;
    }
    return !*error && (rest->len == 0 || round_may_stop(round) || harness->run(harness, round, rest, error));
}

/* A shard takes whole tests where there are enough of them to share out. */
bool dispatch(Harness *harness, Round *round, GError **error) {
    enum { TESTS_PER_SHARD = 4 };
    const TestSelection *selection = round->selection;
    if (selection->only) {
        return run_named(harness, round, error);
    }
    if (!harness->tests || harness->is_narrowed) {
        return harness->run(harness, round, NULL, error);
    }
    round->shards_tests = harness->tests->len >= TESTS_PER_SHARD * selection->shard.count;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (unsigned i = 0; i < harness->tests->len; i++) {
        if (round_wants(round, harness->tests->pdata[i])) {
            g_ptr_array_add(wanted, harness->tests->pdata[i]);
        }
    }
    sink_expect(round->sink, wanted->len);
    return wanted->len == 0 ||
           harness->run(harness, round, wanted->len < harness->tests->len ? wanted : NULL, error);
}
