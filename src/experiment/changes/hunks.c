/* A deleted file and a new one that share most of their lines are one renamed file, so that an edit inside it
 * is a hunk of its own and can be undone where the file is now. */
#include "experiment/changes/hunks.h"

#include <string.h>

#include "collect/edits.h"

enum {
    CONTEXT_LINES = 2,
    MOST_RENAME_PAIRS = 2000, /* beyond so many, only files of one name are compared */
};

static bool is_binary(const Lines *lines) {
    return memchr(lines->text, '\0', lines->starts[lines->count]);
}

static void changed_file_free(void *pointer) {
    ChangedFile *self = pointer;
    g_free(self->path);
    g_free(self->old_path);
    g_bytes_unref(self->old_state.contents);
    g_bytes_unref(self->new_state.contents);
    lines_free(self->before);
    lines_free(self->after);
    g_free(self);
}

static ChangedFile *changed_file_new(const char *root, const char *path, FileState old) {
    ChangedFile self = {g_strdup(path), g_strdup(path), old, file_state_read(root, path)};
    self.old_state.contents = old.contents ? g_bytes_ref(old.contents) : NULL;
    self.before = lines_new(self.old_state.contents);
    self.after = lines_new(self.new_state.contents);
    return g_memdup2(&self, sizeof self);
}

/* The share of their lines that two versions have in common. */
static double overlap(const Lines *before, const Lines *after) {
    uint32_t total = before->count + after->count;
    if (MIN(before->count, after->count) < total / 4 || total == 0) {
        return 0;
    }
    g_autoptr(GArray) edits = diff_lines(before, after, true);
    uint32_t common = total;
    for (guint i = 0; i < edits->len; i++) {
        common -= g_array_index(edits, Edit, i).before.count + g_array_index(edits, Edit, i).after.count;
    }
    return (double)common / total;
}

static bool have_one_name(const char *path, const char *other) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *other_name = g_path_get_basename(other);
    return g_str_equal(name, other_name);
}

/* Gives `added` the earlier state of the deleted file that is most like it. */
static void adopt_deleted(ChangedFile *added, GPtrArray *deleted, bool compares_all) {
    double best = 0.5;
    guint match = deleted->len;
    for (guint i = 0; i < deleted->len; i++) {
        const ChangedFile *gone = deleted->pdata[i];
        double share =
            compares_all || have_one_name(gone->path, added->path) ? overlap(gone->before, added->after) : 0;
        match = share > best ? i : match;
        best = MAX(best, share);
    }
    if (match < deleted->len) {
        const ChangedFile *gone = deleted->pdata[match];
        g_free(added->old_path);
        added->old_path = g_strdup(gone->path);
        added->old_state = (FileState){g_bytes_ref(gone->old_state.contents), gone->old_state.is_executable};
        lines_free(added->before);
        added->before = lines_new(added->old_state.contents);
        g_ptr_array_remove_index(deleted, match);
    }
}

static void add_hunk(Difference *self, const ChangedFile *file, HunkKind kind, Edit edit) {
    Hunk hunk = {.file = file,
                 kind,
                 edit,
                 kind == HUNK_LINES && edit_is_layout(file->path, file->before, file->after, edit)};
    g_ptr_array_add(self->hunks, g_memdup2(&hunk, sizeof hunk));
}

static void cut(Difference *self, const ChangedFile *file) {
    FileState old = file->old_state, new = file->new_state;
    if (!g_str_equal(file->path, file->old_path)) {
        add_hunk(self, file, HUNK_RENAME, (Edit){0});
    }
    if (old.contents && new.contents && old.is_executable != new.is_executable) {
        add_hunk(self, file, HUNK_MODE, (Edit){0});
    }
    if (old.contents && new.contents && g_bytes_equal(old.contents, new.contents)) {
        return;
    }
    if (!old.contents || !new.contents || is_binary(file->before) || is_binary(file->after)) {
        add_hunk(self, file, HUNK_WHOLE, (Edit){{0, file->before->count}, {0, file->after->count}});
        return;
    }
    g_autoptr(GArray) edits = diff_lines(file->before, file->after, false);
    for (guint i = 0; i < edits->len; i++) {
        add_hunk(self, file, HUNK_LINES, g_array_index(edits, Edit, i));
    }
}

Difference *difference_new(const char *root, Snapshot *earlier) {
    Difference *self = g_new(Difference, 1);
    *self = (Difference){g_ptr_array_new_with_free_func(changed_file_free),
                         g_ptr_array_new_with_free_func(g_free)};
    GPtrArray *deleted = g_ptr_array_new_with_free_func(changed_file_free);
    size_t added = 0;
    SNAPSHOT_EACH(node, earlier) {
        ChangedFile *file = changed_file_new(root, snapshot_path(node), snapshot_state(node));
        g_ptr_array_add(file->new_state.contents ? self->files : deleted, file);
        added += !file->old_state.contents;
    }
    bool compares_all = added * deleted->len <= MOST_RENAME_PAIRS;
    for (guint i = 0; i < self->files->len; i++) {
        if (!((ChangedFile *)self->files->pdata[i])->old_state.contents) {
            adopt_deleted(self->files->pdata[i], deleted, compares_all);
        }
    }
    g_ptr_array_extend_and_steal(self->files, deleted);
    for (guint i = 0; i < self->files->len; i++) {
        cut(self, self->files->pdata[i]);
    }
    return self;
}

void difference_free(Difference *self) {
    g_ptr_array_unref(self->hunks);
    g_ptr_array_unref(self->files);
    g_free(self);
}

static int compare_places(const void *a, const void *b) {
    const Hunk *left = *(Hunk *const *)a;
    const Hunk *right = *(Hunk *const *)b;
    int64_t order = strcmp(left->file->path, right->file->path);
    order = order ? order : (int)right->kind - (int)left->kind;
    order = order ? order : (int64_t)left->edit.after.first - right->edit.after.first;
    order = order ? order : (int64_t)left->edit.before.first - right->edit.before.first;
    return (order > 0) - (order < 0);
}

/* Calls `visit` with the hunks of each file: a change of name or mode first, and then by line. */
static void each_file(const GPtrArray *hunks, void (*visit)(const Hunk *const *, guint count, void *),
                      void *data) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)hunks, NULL, NULL);
    g_ptr_array_sort(sorted, compare_places);
    const Hunk *const *all = (const Hunk *const *)sorted->pdata;
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && all[end]->file == all[first]->file) {
            end++;
        }
        visit(all + first, end - first, data);
    }
}

static void undo_in_file(const Hunk *const *hunks, guint count, void *snapshot) {
    const ChangedFile *file = hunks[0]->file;
    const char *path = file->path;
    FileState state = file->new_state;
    GString *text = g_string_new(NULL);
    uint32_t done = 0;
    bool exists = true;
    for (guint i = 0; i < count; i++) {
        Edit edit = hunks[i]->edit;
        if (hunks[i]->kind == HUNK_RENAME) {
            snapshot_set(snapshot, path, (FileState){0});
            path = file->old_path;
        } else if (hunks[i]->kind == HUNK_MODE || !file->new_state.contents) {
            state.is_executable = file->old_state.is_executable;
        }
        exists &= file->old_state.contents != NULL;
        lines_append(file->after, (Span){done, edit.after.first - done}, text);
        lines_append(file->before, edit.before, text);
        done = span_end(edit.after);
    }
    lines_append(file->after, (Span){done, file->after->count - done}, text);
    g_autoptr(GBytes) contents = g_string_free_to_bytes(text);
    state.contents = exists ? contents : NULL;
    snapshot_set(snapshot, path, state);
}

Snapshot *hunks_undo(const GPtrArray *hunks) {
    Snapshot *snapshot = snapshot_new();
    each_file(hunks, undo_in_file, snapshot);
    return snapshot;
}

static void print_lines(GString *diff, char sign, const Lines *lines, Span span) {
    for (uint32_t line = span.first; line < span_end(span); line++) {
        g_string_append_c(diff, sign);
        lines_append(lines, (Span){line, 1}, diff);
        if (diff->str[diff->len - 1] != '\n') {
            g_string_append(diff, "\n\\ No newline at end of file\n");
        }
    }
}

/* Prints hunks that share their context under one heading. `growth` is the number of lines added so far. */
static void print_run(GString *diff, const Hunk *const *hunks, guint count, int64_t *growth) {
    const ChangedFile *file = hunks[0]->file;
    uint32_t first = hunks[0]->edit.after.first - MIN(hunks[0]->edit.after.first, CONTEXT_LINES);
    uint32_t end = MIN(span_end(hunks[count - 1]->edit.after) + CONTEXT_LINES, file->after->count);
    int64_t old_first = first - *growth, old_count = end - first;
    g_autoptr(GString) body = g_string_new(NULL);
    uint32_t done = first;
    for (guint i = 0; i < count; i++) {
        Edit edit = hunks[i]->edit;
        print_lines(body, ' ', file->after, (Span){done, edit.after.first - done});
        print_lines(body, '-', file->before, edit.before);
        print_lines(body, '+', file->after, edit.after);
        done = span_end(edit.after);
        *growth += (int64_t)edit.after.count - edit.before.count;
        old_count -= (int64_t)edit.after.count - edit.before.count;
    }
    print_lines(body, ' ', file->after, (Span){done, end - done});
    g_string_append_printf(diff, "@@ -%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT " +%u,%u @@\n%s",
                           old_first + (old_count > 0), old_count, first + (end > first), end - first,
                           body->str);
}

static void print_file(const Hunk *const *hunks, guint count, void *diff) {
    const ChangedFile *file = hunks[0]->file;
    guint first = 0;
    for (; first < count && hunks[first]->kind >= HUNK_RENAME; first++) {
        if (hunks[first]->kind == HUNK_RENAME) {
            g_string_append_printf(diff, "%s was renamed to %s\n", file->old_path, file->path);
        } else {
            g_string_append_printf(diff, "%s is %s executable\n", file->path,
                                   file->new_state.is_executable ? "now" : "no longer");
        }
    }
    if (first < count && (is_binary(file->before) || is_binary(file->after))) {
        g_string_append_printf(diff, "Binary file %s was %s\n", file->path,
                               !file->old_state.contents  ? "added"
                               : file->new_state.contents ? "changed"
                                                          : "deleted");
        return;
    }
    if (first < count) {
        g_autofree char *old = file->old_state.contents ? g_strconcat("a/", file->path, NULL) : NULL;
        g_autofree char *new = file->new_state.contents ? g_strconcat("b/", file->path, NULL) : NULL;
        g_string_append_printf(diff, "--- %s\n+++ %s\n", old ? old : "/dev/null", new ? new : "/dev/null");
    }
    int64_t growth = 0;
    for (guint end = first; first < count; first = end) {
        do {
            end++;
        } while (end < count &&
                 hunks[end]->edit.after.first <= span_end(hunks[end - 1]->edit.after) + 2 * CONTEXT_LINES);
        print_run(diff, hunks + first, end - first, &growth);
    }
}

char *hunks_print(const GPtrArray *hunks) {
    GString *diff = g_string_new(NULL);
    each_file(hunks, print_file, diff);
    return g_string_free(diff, false);
}

uint32_t hunk_line(const Hunk *self) {
    return MAX(MIN(self->edit.after.first + 1, self->file->after->count), 1);
}
