/* A top-level test is done if the selection leaves out every test that it had in the last run. */
#include "runners/go/orders.h"

#include "runners/go/names.h"
#include "runners/probe.h"
#include "runners/probe_fields.h"

void go_orders_add(GString *orders, const char *kind, const char *name) {
    probe_append_field(orders, kind, '\t');
    probe_append_field(orders, name, '\n');
}

static void add_only(GString *orders, const TestSelection *tests) {
    bool is_whole = selection_holds(tests, PROBE_COMMAND_TEST);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < tests->names->len; i++) {
        go_orders_add(orders, "asked", tests->names->pdata[i]);
        char *top = go_name_top_level(tests->names->pdata[i]);
        if (g_hash_table_add(listed, top) && !is_whole) {
            go_orders_add(orders, "only", top);
        }
    }
}

static void add_done(GString *orders, const TestSelection *tests, char *const *earlier) {
    g_autoptr(GHashTable) left_out = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < tests->names->len; i++) {
        g_hash_table_add(left_out, tests->names->pdata[i]);
    }
    g_autoptr(GHashTable) is_due = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *const *name = earlier; tests->names->len > 0 && *name; name++) {
        char *top = go_name_top_level(*name);
        bool due = g_hash_table_lookup(is_due, top) || !g_hash_table_contains(left_out, *name);
        g_hash_table_insert(is_due, top, GINT_TO_POINTER(due));
    }
    GHashTableIter each;
    void *top, *due;
    for (g_hash_table_iter_init(&each, is_due); g_hash_table_iter_next(&each, &top, &due);) {
        if (!due) {
            go_orders_add(orders, "done", top);
        }
    }
}

GString *go_orders_new(const RunOptions *options, const TestSelection *tests, const Variant *variant,
                       const GArray *files, char *const *earlier) {
    GString *orders = g_string_new(NULL);
    double limit = variant && variant->timeout > 0 ? variant->timeout : options->timeout;
    g_string_printf(orders, "limit\t%.0fms\n%s%s%s", 1000 * (limit > 0 ? limit : RUN_DEFAULT_TIMEOUT),
                    limit > 0 ? "" : "lenient\t-\n", variant && variant->is_ordered ? "ordered\t-\n" : "",
                    variant && variant->stops_at_failure ? "stop\t-\n" : "");
    if (variant && !variant->has_probes && !variant->is_ordered) {
        go_orders_add(orders, "parallel", "-");
    }
    for (unsigned i = 0; files && i < files->len; i++) {
        const GoFile *file = &g_array_index(files, GoFile, i);
        g_string_append_printf(orders, "marks\t%s\t%u\t%u\t%s\n", file->key, file->start, file->end,
                               file->is_test ? "test" : "source");
    }
    if (tests->only) {
        add_only(orders, tests);
    } else {
        add_done(orders, tests, earlier);
    }
    return orders;
}
