/* Lines move from commit to commit, but the older end of a hunk stays put. So each version of the file is
 * compared with that end, and the edits that touch the hunk's old lines are what the version has there.
 * Commits on merged branches are looked at too, so the answer is a merge only if the merge itself made the
 * change. */
#include "experiment/changes/origin.h"

#include "base/files.h"
#include "git/git.h"
#include "git/log.h"

static bool touches(Span edit, Span hunk) {
    return edit.count && hunk.count ? edit.first < span_end(hunk) && hunk.first < span_end(edit)
                                    : edit.first <= span_end(hunk) && hunk.first <= span_end(edit);
}

/* What a version of the file has in place of the hunk's old lines; "" if it has just those. */
static char *describe_place(const Hunk *hunk, GBytes *version) {
    const ChangedFile *file = hunk->file;
    if (!version || !file->old_state.contents) {
        return g_strdup(!version == !file->old_state.contents ? "" : version ? "added" : "deleted");
    }
    if (hunk->kind != HUNK_LINES) {
        return g_bytes_equal(version, file->old_state.contents)
                   ? g_strdup("")
                   : g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, version);
    }
    g_autoptr(Lines) lines = lines_new(version);
    g_autoptr(GArray) edits = diff_lines(file->before, lines, true);
    GString *place = g_string_new(NULL);
    for (guint i = 0; i < edits->len; i++) {
        Edit edit = g_array_index(edits, Edit, i);
        g_autoptr(GArray) pieces =
            touches(edit.before, hunk->edit.before) ? diff_split(file->before, lines, edit) : NULL;
        for (guint k = 0; pieces && k < pieces->len; k++) {
            Edit piece = g_array_index(pieces, Edit, k);
            bool is_same_kind = !piece.before.count == !hunk->edit.before.count || pieces->len == 1;
            if (is_same_kind && touches(piece.before, hunk->edit.before)) {
                g_string_append_c(place, '@');
                lines_append(lines, piece.after, place);
            }
        }
    }
    g_string_replace(place, "\r", "", 0);
    return g_string_free(place, false);
}

static GBytes *version_in(const ChangedFile *file, Snapshot *state) {
    const FileState *at_new_path = g_tree_lookup(state, file->path);
    const FileState *at_old_path = g_tree_lookup(state, file->old_path);
    return !at_new_path            ? file->new_state.contents
           : at_new_path->contents ? at_new_path->contents
                                   : at_old_path->contents;
}

bool origin_is_before(const Hunk *hunk, Snapshot *state) {
    const FileState *file = g_tree_lookup(state, hunk->file->path);
    if (!file || hunk->kind >= HUNK_RENAME) {
        return !file ||
               (hunk->kind == HUNK_RENAME ? file->contents != NULL
                                          : file->is_executable == hunk->file->new_state.is_executable);
    }
    g_autofree char *place = describe_place(hunk, version_in(hunk->file, state));
    return *place;
}

/* The commits that change the file, the oldest first. A submodule counts as one file. */
static GStrv list_commits(const char *root, const char *good, const char *path, const char *old_path) {
    g_autofree char *range = g_strconcat(good, "..HEAD", NULL);
    g_autofree char *list = git_ask(
        root, (const char *[]){"rev-list", "--reverse", "--topo-order", range, "--", path, old_path, NULL});
    return g_strsplit(list ? list : "", "\n", -1);
}

static char *commit_of_submodule(const char *root, const char *path, const char *good, Snapshot *state) {
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *inner = g_strndup(path, (size_t)(slash - path));
        g_autofree char *folder = g_build_filename(root, inner, NULL);
        g_auto(GStrv) commits = folder_holds(folder, ".git") ? list_commits(root, good, inner, inner) : NULL;
        const FileState *wanted = g_tree_lookup(state, path);
        for (char **commit = commits; commit && *commit; commit++) {
            g_autoptr(Snapshot) then = snapshot_of_commit(root, *commit, NULL);
            const FileState *file = then ? g_tree_lookup(then, path) : NULL;
            if (then && (file && wanted ? file_state_equal(*file, *wanted) : file == wanted)) {
                return g_strdup(*commit);
            }
        }
    }
    return NULL;
}

static char *commit_of_name_or_mode(const char *root, const Hunk *hunk, const char *good) {
    g_autoptr(GitLog) log = git_log(root, good, G_MAXINT);
    for (guint i = 0; log && i < log->commits->len; i++) {
        const GitCommit *commit = &g_array_index(log->commits, GitCommit, i);
        for (unsigned k = 0; k < commit->change_count; k++) {
            const GitChange *change = &g_array_index(log->changes, GitChange, commit->first_change + k);
            bool is_new_name = !change->old_mode || change->old_path != change->path;
            if (g_str_equal(change->path, hunk->file->path) &&
                (hunk->kind == HUNK_RENAME ? is_new_name : change->old_mode != change->new_mode)) {
                return g_strdup(commit->hash);
            }
        }
    }
    return NULL;
}

char *origin_commit(const char *root, const Hunk *hunk, const char *good, Snapshot *state) {
    const ChangedFile *file = hunk->file;
    if (hunk->kind >= HUNK_RENAME) {
        return commit_of_name_or_mode(root, hunk, good);
    }
    g_auto(GStrv) commits = list_commits(root, good, file->path, file->old_path);
    if (!*commits) {
        return commit_of_submodule(root, file->path, good, state);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **commit = commits; *commit; commit++) {
        g_ptr_array_add(names, g_strconcat(*commit, ":./", file->path, NULL));
        g_ptr_array_add(names, g_strconcat(*commit, ":./", file->old_path, NULL));
    }
    g_autoptr(GPtrArray) blobs = git_blobs(root, names);
    g_autofree char *wanted = describe_place(hunk, version_in(file, state));
    for (size_t i = 0; commits[i]; i++) {
        g_autofree char *place = describe_place(hunk, blobs->pdata[2 * i + !blobs->pdata[2 * i]]);
        if (g_str_equal(place, wanted)) {
            return g_strdup(commits[i]);
        }
    }
    return NULL;
}

char *origin_in_step(const char *root, const Hunk *hunk, const char *good, const char *commit) {
    enum { LONGEST_TEXT = 4096 };
    bool is_deletion = hunk->edit.after.count == 0;
    size_t length;
    const char *text = lines_text(is_deletion ? hunk->file->before : hunk->file->after,
                                  is_deletion ? hunk->edit.before : hunk->edit.after, &length);
    g_autofree char *search = g_strdup_printf("-S%.*s", (int)MIN(length, LONGEST_TEXT), text);
    g_autofree char *range = g_strconcat(good, "..", commit, NULL);
    g_autofree char *maker = git_ask(
        root, (const char *[]){"log", "-n1", "--no-merges", "--no-show-signature", "--no-textconv",
                               "--no-follow", "--format=%H", g_strchomp(search), range, "--", ".", NULL});
    return g_strdup(maker && *maker && search[2] ? maker : commit);
}

char *origin_describe(const char *root, const char *commit) {
    g_autofree char *text =
        git_ask(root, (const char *[]){"log", "-n1", "--no-show-signature", "--date=short",
                                       "--format=, \"%s\" (%an, %ad)", commit, "--", NULL});
    return g_strdup_printf("commit %.7s%s", commit, text ? text : "");
}
