/* The output of gcov --json-format, of GCC 9 and later: one document, or with --stdout several. The members
 * of an object come in any order, so a file's lines wait for its name, and that for the working directory. */
#include "base/json_cursor.h"
#include "formats/import/readers.h"

typedef enum { ENTRY_FILE, ENTRY_LINE, ENTRY_BRANCH, ENTRY_FUNCTION } EntryKind;

typedef struct {
    EntryKind kind;
    const char *name;
    uint64_t line;
    uint64_t value; /* a count, or a function's last line */
} Entry;

static guint add_entry(GArray *entries, Entry entry) {
    return g_array_append_val(entries, entry)->len - 1;
}

static void read_branches(JsonCursor *json, GArray *entries) {
    JSON_EACH_ITEM (json) {
        Entry branch = {ENTRY_BRANCH};
        bool is_exception = false;
        JSON_EACH_MEMBER (json, key) {
            if (g_str_equal(key, "count")) {
                branch.value = json_cursor_count(json);
            } else if (g_str_equal(key, "throw")) {
                is_exception = json_cursor_count(json);
            } else {
                json_cursor_skip(json);
            }
        }
        if (!is_exception) {
            add_entry(entries, branch);
        }
    }
}

/* A line, followed by its branches, or a function. */
static void read_entry(JsonCursor *json, GArray *entries, EntryKind kind) {
    Entry entry = {kind, ""};
    guint index = add_entry(entries, entry);
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "count") || g_str_equal(key, "end_line")) {
            entry.value = json_cursor_count(json);
        } else if (g_str_equal(key, "line_number") || g_str_equal(key, "start_line")) {
            entry.line = json_cursor_count(json);
        } else if (g_str_equal(key, "branches")) {
            read_branches(json, entries);
        } else if (g_str_equal(key, "demangled_name")) {
            entry.name = json_cursor_string(json);
        } else {
            json_cursor_skip(json);
        }
    }
    g_array_index(entries, Entry, index) = entry;
}

static void read_file(JsonCursor *json, GArray *entries) {
    guint index = add_entry(entries, (Entry){ENTRY_FILE});
    JSON_EACH_MEMBER (json, key) {
        if (g_str_equal(key, "file")) {
            g_array_index(entries, Entry, index).name = json_cursor_string(json);
        } else if (g_str_equal(key, "lines") || g_str_equal(key, "functions")) {
            JSON_EACH_ITEM (json) {
                read_entry(json, entries, *key == 'l' ? ENTRY_LINE : ENTRY_FUNCTION);
            }
        } else {
            json_cursor_skip(json);
        }
    }
    if (!g_array_index(entries, Entry, index).name) {
        json_cursor_fail(json, "an entry of \"files\" has no \"file\"; write it with gcov --json-format");
        g_array_set_size(entries, index);
    }
}

static void add_entries(Coverage *coverage, const GArray *entries, const char *folder) {
    uint64_t line = 0;
    uint32_t branch = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->kind == ENTRY_FILE) {
            g_autofree char *path =
                g_build_filename(g_path_is_absolute(entry->name) ? "" : folder, entry->name, NULL);
            coverage_select_file(coverage, path);
        } else if (entry->kind == ENTRY_LINE) {
            line = entry->line;
            branch = 0;
            coverage_add_line(coverage, line, entry->value);
        } else if (entry->kind == ENTRY_BRANCH) {
            coverage_add_branch(coverage, line, branch++, entry->value);
        } else {
            coverage_add_function(coverage, entry->name, entry->line, entry->value);
        }
    }
}

bool gcov_json_read(Coverage *coverage, const char *path, GError **error) {
    JsonCursor *json = json_cursor_open(path, error);
    if (!json) {
        return false;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    do {
        const char *folder = "";
        JSON_EACH_MEMBER (json, key) {
            if (g_str_equal(key, "files")) {
                JSON_EACH_ITEM (json) {
                    read_file(json, entries);
                }
            } else if (g_str_equal(key, "current_working_directory")) {
                folder = json_cursor_string(json);
            } else {
                json_cursor_skip(json);
            }
        }
        add_entries(coverage, entries, folder);
        g_array_set_size(entries, 0);
    } while (json_cursor_has_more(json));
    return json_cursor_finish(json, error);
}
