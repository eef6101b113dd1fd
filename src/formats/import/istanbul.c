/* Istanbul's JSON, as nyc, Jest and Vitest write it and as instrumented code holds it in __coverage__. Maps
 * give the place of each statement, function and branch, and "s" and "b" their counts under the same keys. A
 * statement counts for the line on which it starts. */
#include "base/json_cursor.h"
#include "formats/import/readers.h"

typedef struct {
    const char *key;
    const char *name;
    uint64_t first, last;
} Span;

typedef struct {
    const char *key;
    uint32_t position; /* in a branch's list of counts */
    uint64_t count;
} Count;

static uint64_t read_position(JsonCursor *json) {
    uint64_t line = 0;
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "line")) {
            line = json_cursor_count(json);
        } else {
            json_cursor_skip(json);
        }
    }
    return line;
}

static void read_span(JsonCursor *json, Span *span, bool is_outer) {
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "start")) {
            span->first = read_position(json);
        } else if (g_str_equal(key, "end")) {
            span->last = read_position(json);
        } else if (is_outer && g_str_equal(key, "loc")) {
            read_span(json, span, false);
        } else if (g_str_equal(key, "name")) {
            span->name = json_cursor_string(json);
        } else {
            json_cursor_skip(json);
        }
    }
}

static void read_spans(JsonCursor *json, GArray *spans) {
    JSON_EACH_MEMBER (json, key) {
        Span span = {key, ""};
        read_span(json, &span, true);
        g_array_append_val(spans, span);
    }
}

static void read_counts(JsonCursor *json, GArray *counts, bool are_lists) {
    JSON_EACH_MEMBER (json, key) {
        Count count = {key};
        for (bool more = !are_lists || json_cursor_item(json, true); more;
             more = are_lists && json_cursor_item(json, false)) {
            count.count = json_cursor_count(json);
            g_array_append_val(counts, count);
            count.position++;
        }
    }
}

/* Calls coverage_add_line, or coverage_add_branch, for each count. */
static void add_counts(Coverage *coverage, JsonCursor *json, const GArray *spans, const GArray *counts,
                       bool are_branches) {
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < spans->len; i++) {
        Span *span = &g_array_index(spans, Span, i);
        g_hash_table_insert(by_key, (char *)span->key, span);
    }
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = &g_array_index(counts, Count, i);
        const Span *span = g_hash_table_lookup(by_key, count->key);
        if (!span) {
            json_cursor_fail(json, "a count has no entry in statementMap or branchMap; write the file again");
        } else if (are_branches) {
            coverage_add_branch(coverage, span->first, i, count->count);
        } else {
            coverage_add_line(coverage, span->first, count->count);
        }
    }
}

static void read_file(Coverage *coverage, JsonCursor *json) {
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(Span));
    g_autoptr(GArray) statement_counts = g_array_new(false, false, sizeof(Count));
    g_autoptr(GArray) branch_counts = g_array_new(false, false, sizeof(Count));
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "statementMap")) {
            read_spans(json, statements);
        } else if (g_str_equal(key, "fnMap")) {
            read_spans(json, functions);
        } else if (g_str_equal(key, "branchMap")) {
            read_spans(json, branches);
        } else if (g_str_equal(key, "s")) {
            read_counts(json, statement_counts, false);
        } else if (g_str_equal(key, "b")) {
            read_counts(json, branch_counts, true);
        } else if (g_str_equal(key, "inputSourceMap")) {
            json_cursor_fail(json, "the lines are those of compiled code; map them back to the source with "
                                   "'nyc report --reporter=json'");
        } else {
            json_cursor_skip(json);
        }
    }
    add_counts(coverage, json, statements, statement_counts, false);
    add_counts(coverage, json, branches, branch_counts, true);
    for (guint i = 0; i < functions->len; i++) {
        const Span *function = &g_array_index(functions, Span, i);
        if (!g_str_has_prefix(function->name, "(anonymous")) {
            coverage_add_function(coverage, function->name, function->first, function->last);
        }
    }
}

bool istanbul_read(Coverage *coverage, const char *path, GError **error) {
    JsonCursor *json = json_cursor_open(path, error);
    if (!json) {
        return false;
    }
    JSON_EACH_MEMBER (json, file) {
        coverage_select_file(coverage, file);
        read_file(coverage, json);
    }
    return json_cursor_finish(json, error);
}
