#include "runners/node/records.h"

#include <stdlib.h>

#include "base/files.h"
#include "runners/node/rewrite.h"

void node_records_free(NodeRecords *self) {
    g_hash_table_unref(self->launch_of_test);
    g_hash_table_unref(self->launches);
    g_hash_table_unref(self->origins);
    test_places_free(self->places);
    g_regex_unref(self->frame);
    g_free(self->last_failure);
    g_free(self);
}

NodeRecords *node_records_new(const RunJob *job, Scripts *scripts) {
    NodeRecords *self = g_new(NodeRecords, 1);
    *self = (NodeRecords){
        .job = job,
        .scripts = scripts,
        .launch_of_test = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .launches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)launch_free),
        .origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
        .places = test_places_new(job->options->root),
        /* "at async Class.function [as alias] (place)" or "at place", where a place is "path:line:column". */
        .frame = g_regex_new("^\\s+at (?:async )?(?:(?:new )?(.*?)(?: \\[as \\S+\\])? "
                             "\\()?((?:file://)?/.*?)(?:\\?.*)?:(\\d+):(\\d+)\\)?$",
                             G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL),
    };
    return self;
}

static const Launch *find_launch(NodeRecords *self, const char *id) {
    g_autofree char *path = g_strdup_printf("%s/launch-%lu", self->server_folder, strtoul(id, NULL, 10));
    Launch *launch = g_hash_table_lookup(self->launches, path);
    if (!launch && (launch = launch_read(path, self->project))) {
        g_hash_table_insert(self->launches, g_steal_pointer(&path), launch);
    }
    return launch;
}

/* A line on the stack has run, even where its counter has not: a pattern of parameters throws before the
 * body. A transpiler's map often gives a frame a wrong name, so the name in the stack is the second choice.
 */
static void add_place(Catalog *catalog, SourcePlace place, const char *printed, TestRecord *record) {
    const char *function = *printed && !strchr(printed, '<') ? printed : NULL;
    const CatalogFile *file = catalog_find(catalog, place.path);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&catalog->lock);
    for (unsigned i = 0; file && i < file->lines->len; i++) {
        CatalogLine line = g_array_index(file->lines, CatalogLine, i);
        if (line.number == place.line) {
            function = g_array_index(catalog->lines, StoredLine, line.id).function;
            test_record_add_line(record, line.id, 1);
        }
    }
    test_record_add_frame(record, place.path, place.line, function);
}

static void add_frame(NodeRecords *self, char **parts, TestRecord *record) {
    g_autofree char *file =
        parts[2][0] == '/' ? g_strdup(parts[2]) : g_filename_from_uri(parts[2], NULL, NULL);
    const char *path = file ? path_below(file, self->project) : NULL;
    if (path && !strstr(path, "node_modules/") && !g_str_has_prefix(parts[1], "__cov_")) {
        SourcePlace place = scripts_find_source(self->scripts, path, strtoul(parts[3], NULL, 10),
                                                strtoul(parts[4], NULL, 10) - 1);
        add_place(self->job->catalog, place, parts[1], record);
    }
}

static void read_stack(NodeRecords *self, const char *text, const char *reason, TestRecord *record) {
    g_ptr_array_set_size(record->frames, 0);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(self->frame, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        add_frame(self, parts, record);
    }
    g_free(record->message);
    record->message = *reason > ' ' ? g_strdup(reason) : NULL;
}

void node_records_read(char **fields, TestRecord *record, void *data) {
    NodeRecords *self = data;
    if (g_str_equal(fields[0], "sites") && record) {
        scripts_add_hits(self->scripts, fields[1], fields[2], record);
    } else if (g_str_equal(fields[0], "loaded")) {
        scripts_note_loading(self->scripts, fields[1], fields[2], fields[3], strtoul(fields[4], NULL, 10));
    } else if (g_str_equal(fields[0], "origin") && record) {
        g_hash_table_insert(self->origins, g_strdup(record->name),
                            g_strdupv((char *[]){fields[1], fields[2], fields[3], fields[4], NULL}));
    } else if (g_str_equal(fields[0], "stack") && record) {
        read_stack(self, fields[1], fields[2], record);
    } else if (g_str_equal(fields[0], "coverage")) {
        self->has_coverage_tool = true;
    }
}

/* The probe numbers the values of a row; the test's function has their names. */
static void name_parameters(TestRecord *record, const SyntaxNode *function) {
    g_autoptr(GPtrArray) names = function ? function_parameters(function) : NULL;
    for (unsigned i = 0; i < record->parameters->len; i += 2) {
        char *number = record->parameters->pdata[i];
        guint64 index;
        if (g_ascii_string_to_unsigned(number, 10, 0, UINT32_MAX, &index, NULL)) {
            record->parameters->pdata[i] = names && index < names->len
                                               ? node_text(names->pdata[index])
                                               : g_strdup_printf("argument%u", (unsigned)index + 1);
            g_free(number);
        }
    }
}

/* A script that failed has only its output to say why: the first line that names an error or a failed check.
 */
static char *message_in(const char *output) {
    g_autoptr(GRegex) cause = g_regex_new("^[^\\w\\n]*(?:.*: )??\\K(?:\\w*Error\\b.*:|not ok ).*",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(cause, output, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}

static void place_test(NodeRecords *self, TestRecord *record, const char *path, const char *full_title,
                       const char *title) {
    const SyntaxNode *call = *title ? test_places_find(self->places, path, title, full_title) : NULL;
    const SyntaxNode *arguments = node_field(call, "arguments");
    name_parameters(record, arguments ? node_find(arguments, TAG_FUNCTION) : NULL);
    SourcePlace place = scripts_find_source(self->scripts, path, arguments ? arguments->line : 0, UINT32_MAX);
    record->file = g_strdup(place.path);
    record->line = place.line;
    if (!self->variant) {
        scripts_credit(self->scripts, record, call);
    }
}

void node_records_complete(TestRecord *record, void *data) {
    NodeRecords *self = data;
    char **origin = g_hash_table_lookup(self->origins, record->name);
    if (!origin) {
        return;
    }
    remove_counters(record->message);
    remove_counters(record->output);
    const Launch *launch = find_launch(self, origin[0]);
    if (launch) {
        record->command = launch_rerun_command(launch, origin[1], origin[2]);
    }
    if (launch && !g_hash_table_contains(self->launch_of_test, record->name)) {
        g_hash_table_insert(self->launch_of_test, g_strdup(record->name), (void *)launch);
    }
    if (record->verdict == VERDICT_FAILED && !record->message && record->output) {
        record->message = message_in(record->output);
    }
    if (record->verdict == VERDICT_FAILED) {
        g_free(self->last_failure);
        self->last_failure = g_strdup(record->message ? record->message : record->name);
    }
    if (!self->variant || self->variant->watch_count) {
        place_test(self, record, origin[1], origin[2], origin[3]);
    }
    g_hash_table_remove(self->origins, record->name);
}
