/* A file that has not changed since the step simply gets its earlier contents. In any other, each edit's new
 * lines are looked for as text: in that file, and then in the others that have changed since, to which they
 * may have moved. Only a match that is the only one in its file is trusted. */
#include "experiment/changes/revert.h"

#include <string.h>

#include "git/diff.h"

enum { MOST_CONTEXT = 3, MOST_MOVED_EDITS = 200 };

typedef struct {
    const char *root;
    Snapshot *later;
    Snapshot *result;
    unsigned searches; /* in other files */
} Reversal;

/* The caller unrefs the contents. */
static FileState state_in(const char *root, Snapshot *snapshot, const char *path) {
    const FileState *state = g_tree_lookup(snapshot, path);
    return !state ? file_state_read(root, path)
                  : (FileState){state->contents ? g_bytes_ref(state->contents) : NULL, state->is_executable};
}

/* The offset of the only place where whole lines of `text` are `wanted`, or -1. */
static gssize find_once(const GString *text, const GString *wanted) {
    gssize found = -1;
    const char *end = text->str + text->len;
    for (const char *at = text->str; (at = memmem(at, (size_t)(end - at), wanted->str, wanted->len)); at++) {
        if (at == text->str || at[-1] == '\n') {
            if (found >= 0) {
                return -1;
            }
            found = at - text->str;
        }
    }
    return found;
}

static bool undo_in(Reversal *self, const char *path, const Lines *before, const Lines *after, Edit edit) {
    FileState state = state_in(self->root, self->result, path);
    g_autoptr(Lines) today = lines_new(state.contents);
    g_bytes_unref(state.contents);
    g_autoptr(GString) text = g_string_new_len(today->text, (gssize)today->starts[today->count]);
    for (uint32_t context = MOST_CONTEXT + 1; context-- > !edit.after.count;) {
        Span above = {edit.after.first - MIN(edit.after.first, context), MIN(edit.after.first, context)};
        Span below = {span_end(edit.after), MIN(after->count - span_end(edit.after), context)};
        g_autoptr(GString) wanted = g_string_new(NULL);
        lines_append(after, (Span){above.first, span_end(below) - above.first}, wanted);
        gssize at = wanted->len ? find_once(text, wanted) : -1;
        if (at >= 0) {
            size_t skipped, new_length, old_length;
            lines_text(after, above, &skipped);
            lines_text(after, edit.after, &new_length);
            const char *old = lines_text(before, edit.before, &old_length);
            g_string_erase(text, at + (gssize)skipped, (gssize)new_length);
            g_string_insert_len(text, at + (gssize)skipped, old, (gssize)old_length);
            g_autoptr(GBytes) contents = g_bytes_new(text->str, text->len);
            snapshot_set(self->result, path, (FileState){contents, state.is_executable});
            return true;
        }
    }
    return false;
}

static void undo_edits(Reversal *self, const char *path, GBytes *old, GBytes *new) {
    g_autoptr(Lines) before = lines_new(old);
    g_autoptr(Lines) after = lines_new(new);
    g_autoptr(GArray) edits = diff_lines(before, after, false);
    const char *ending = strrchr(path, '.');
    for (guint i = 0; i < edits->len; i++) {
        Edit edit = g_array_index(edits, Edit, i);
        bool is_done = undo_in(self, path, before, after, edit) || self->searches++ >= MOST_MOVED_EDITS;
        SNAPSHOT_EACH(node, self->later) {
            const char *other = snapshot_path(node);
            is_done = is_done || (ending && g_str_has_suffix(other, ending) &&
                                  undo_in(self, other, before, after, edit));
        }
    }
}

Snapshot *revert_step(const char *root, Snapshot *earlier, Snapshot *later) {
    Reversal self = {root, later, snapshot_new()};
    SNAPSHOT_EACH(node, earlier) {
        if (!g_tree_lookup(later, snapshot_path(node))) {
            snapshot_set(self.result, snapshot_path(node), snapshot_state(node));
        }
    }
    SNAPSHOT_EACH(node, later) {
        g_autoptr(GBytes) old = state_in(root, earlier, snapshot_path(node)).contents;
        GBytes *new = snapshot_state(node).contents;
        if (old && new && !g_bytes_equal(old, new)) {
            undo_edits(&self, snapshot_path(node), old, new);
        }
    }
    return self.result;
}
