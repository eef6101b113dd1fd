/* The orders are in the form of the probes' own records, so that a probe needs no second parser. */
#include "runners/probe_orders.h"

#include "runners/probe_fields.h"

static bool write_file(const char *spool, const char *name, const char *bytes, size_t size, GError **error) {
    g_autofree char *path = g_build_filename(spool, name, NULL);
    return g_file_set_contents_full(path, size ? bytes : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0777,
                                    error);
}

static bool write_selection(const char *spool, const TestSelection *tests, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\t%u\t%u\n", tests->only ? "only" : "skip", tests->shard.index,
                    tests->shard.count);
    for (unsigned i = 0; i < tests->names->len; i++) {
        probe_append_field(text, tests->names->pdata[i], '\n');
    }
    return write_file(spool, "selection", text->str, text->len, error);
}

static bool append_file(GString *text, const char *spool, unsigned index, const VariantFile *file,
                        GError **error) {
    g_autofree char *name = g_strdup_printf("file-%u", index);
    g_autofree char *stand_in = g_build_filename(spool, name, NULL);
    probe_append_field(text, "file", '\t');
    probe_append_field(text, file->path, '\t');
    probe_append_field(text, file->contents ? stand_in : "", '\n');
    return !file->contents || write_file(spool, name, g_bytes_get_data(file->contents, NULL),
                                         g_bytes_get_size(file->contents), error);
}

static bool write_variant(const char *spool, const ProbeCommand *command, GError **error) {
    const Variant *variant = command->variant;
    g_autoptr(GString) text = g_string_new(variant->is_ordered ? "ordered\n" : "");
    if (variant->timeout > 0) {
        char seconds[G_ASCII_DTOSTR_BUF_SIZE];
        probe_append_field(text, "timeout", '\t');
        probe_append_field(text, g_ascii_formatd(seconds, sizeof seconds, "%.3f", variant->timeout), '\n');
    }
    g_string_append(text, variant->may_load_all ? "loaded\n" : "");
    g_string_append(text, variant->stops_at_failure ? "stop\n" : "");
    g_string_append(text, variant->needs_only_verdicts ? "verdicts\n" : "");
    for (const char *const *setting = variant->environment; setting && *setting; setting++) {
        probe_append_field(text, "set", '\t');
        probe_append_field(text, *setting, '\n');
    }
    for (unsigned i = 0; i < variant->file_count; i++) {
        probe_append_field(text, "changed", '\t');
        probe_append_field(text, variant->files[i].path, '\n');
        if (command->passes_files && !append_file(text, spool, i, &variant->files[i], error)) {
            return false;
        }
    }
    return write_file(spool, "variant", text->str, text->len, error);
}

static bool write_watches(const char *spool, const Variant *variant, const char *root, GError **error) {
    g_autofree char *text = watches_text(variant->watches, variant->watch_count, root);
    return write_file(spool, "watches", text, strlen(text), error);
}

bool probe_write_orders(const char *spool, const char *folder, const ProbeCommand *command,
                        const TestSelection *tests, GError **error) {
    const Variant *variant = command->variant;
    return write_selection(spool, tests, error) && (!variant || write_variant(spool, command, error)) &&
           (!variant || !variant->watch_count || write_watches(spool, variant, folder, error));
}

TestSelection *probe_read_selection(const char *spool) {
    g_autofree char *path = g_build_filename(spool, "selection", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_file_get_contents(path, &text, NULL, NULL) ? g_strsplit(text, "\n", -1) : NULL;
    g_auto(GStrv) head = lines && *lines ? g_strsplit(*lines, "\t", -1) : NULL;
    if (!head || g_strv_length(head) != 3) {
        return NULL;
    }
    bool only = g_str_equal(head[0], "only");
    Shard shard = {g_ascii_strtoull(head[1], NULL, 10), g_ascii_strtoull(head[2], NULL, 10)};
    TestSelection *tests = only ? selection_only(NULL) : selection_all(shard);
    for (char **line = lines + 1; line[0] && line[1]; line++) {
        g_autofree char *name = g_strcompress(*line);
        if (only) {
            selection_add(tests, name);
        } else {
            selection_remove(tests, name);
        }
    }
    return tests;
}

void probe_append_record(GString *text, const char *const *fields) {
    for (; *fields; fields++) {
        probe_append_field(text, *fields, fields[1] ? '\t' : '\n');
    }
}
