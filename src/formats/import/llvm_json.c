/* The output of llvm-cov export, for Clang, Rust and Swift. A file is a list of segments, each of which sets
 * the count from its position on; lines get the counts that llvm-cov itself shows. */
#include <string.h>

#include "base/json_cursor.h"
#include "formats/import/readers.h"

typedef enum { LINE, COLUMN, COUNT, HAS_COUNT, IS_ENTRY, IS_GAP, SEGMENT_FIELDS } SegmentField;
typedef enum { FIRST_LINE, LAST_LINE = 2, TRUE_COUNT = 4, FALSE_COUNT, REGION_FIELDS } RegionField;

typedef struct {
    uint64_t fields[SEGMENT_FIELDS];
} Row;
G_STATIC_ASSERT((int)SEGMENT_FIELDS == (int)REGION_FIELDS);

static void read_rows(JsonCursor *json, GArray *rows) {
    JSON_EACH_ITEM (json) {
        Row row;
        json_cursor_counts(json, row.fields, G_N_ELEMENTS(row.fields));
        g_array_append_val(rows, row);
    }
}

/* `carried` is the last segment of an earlier line, or NULL. */
static void add_line(Coverage *coverage, uint64_t line, const Row *carried, const Row *own,
                     size_t own_count) {
    bool is_code = carried && carried->fields[HAS_COUNT];
    uint64_t count = is_code ? carried->fields[COUNT] : 0;
    for (size_t i = 0; i < own_count; i++) {
        if (own[i].fields[HAS_COUNT] && own[i].fields[IS_ENTRY] && !own[i].fields[IS_GAP]) {
            is_code = true;
            count = MAX(count, own[i].fields[COUNT]);
        }
    }
    bool is_skipped = own_count && own->fields[IS_ENTRY] && !own->fields[HAS_COUNT];
    if (is_code && !is_skipped) {
        coverage_add_line(coverage, line, count);
    }
}

static void add_lines(Coverage *coverage, const Row *segments, size_t count) {
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t line = segments[start].fields[LINE];
        while (end < count && segments[end].fields[LINE] == line) {
            end++;
        }
        add_line(coverage, line, start ? &segments[start - 1] : NULL, segments + start, end - start);
        if (end < count && segments[end - 1].fields[HAS_COUNT] &&
            coverage_check_span(coverage, line, segments[end].fields[LINE])) {
            while (++line < segments[end].fields[LINE]) {
                add_line(coverage, line, &segments[end - 1], NULL, 0);
            }
        }
    }
}

static void add_branches(Coverage *coverage, const GArray *branches) {
    for (guint i = 0; i < branches->len; i++) {
        const uint64_t *branch = g_array_index(branches, Row, i).fields;
        uint32_t number = 2 * (uint32_t)branch[COLUMN];
        coverage_add_branch(coverage, branch[LINE], number, branch[TRUE_COUNT]);
        coverage_add_branch(coverage, branch[LINE], number + 1, branch[FALSE_COUNT]);
    }
}

static void read_file(Coverage *coverage, JsonCursor *json) {
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(Row));
    g_autoptr(GArray) branches = g_array_new(false, false, sizeof(Row));
    const char *name = NULL;
    bool has_segments = false;
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "filename")) {
            name = json_cursor_string(json);
        } else if (g_str_equal(key, "segments")) {
            has_segments = true;
            read_rows(json, segments);
        } else if (g_str_equal(key, "branches")) {
            read_rows(json, branches);
        } else {
            json_cursor_skip(json);
        }
    }
    if (!name || !has_segments) {
        json_cursor_fail(json, "a file has no segments; run llvm-cov export without --summary-only");
        return;
    }
    coverage_select_file(coverage, name);
    add_lines(coverage, (const Row *)segments->data, segments->len);
    add_branches(coverage, branches);
}

/* A function's first region is its body, and lies in the first of its files. */
static void read_function(Coverage *coverage, JsonCursor *json) {
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Row));
    const char *name = "";
    const char *file = NULL;
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "name")) {
            name = json_cursor_string(json);
        } else if (g_str_equal(key, "regions")) {
            read_rows(json, regions);
        } else if (g_str_equal(key, "filenames")) {
            JSON_EACH_ITEM (json) {
                const char *next = json_cursor_string(json);
                file = file ? file : next;
            }
        } else {
            json_cursor_skip(json);
        }
    }
    if (file && regions->len) {
        const uint64_t *body = g_array_index(regions, Row, 0).fields;
        const char *colon = strrchr(name, ':'); /* a static function is "file.c:name" */
        coverage_select_file(coverage, file);
        coverage_add_function(coverage, colon && colon > name && colon[-1] != ':' ? colon + 1 : name,
                              body[FIRST_LINE], body[LAST_LINE]);
    }
}

static void read_export(Coverage *coverage, JsonCursor *json) {
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "files") || g_str_equal(key, "functions")) {
            JSON_EACH_ITEM (json) {
                (g_str_equal(key, "files") ? read_file : read_function)(coverage, json);
            }
        } else {
            json_cursor_skip(json);
        }
    }
}

bool llvm_json_read(Coverage *coverage, const char *path, GError **error) {
    JsonCursor *json = json_cursor_open(path, error);
    if (!json) {
        return false;
    }
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "data")) {
            JSON_EACH_ITEM (json) {
                read_export(coverage, json);
            }
        } else {
            json_cursor_skip(json);
        }
    }
    return json_cursor_finish(json, error);
}
