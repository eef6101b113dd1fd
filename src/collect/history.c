/* This does what `git blame` does, but by tokens. Each file is followed back from the working tree, version
 * by version and through renames. A line takes the age of the first step back that changes its code. A
 * deletion counts as an edit of the lines on both sides, since that is where something may now be missing. */
#include "collect/history.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "collect/edits.h"
#include "git/ignored.h"
#include "git/snapshot.h"

enum {
    RECENT_COMMITS = 100, /* what is older takes the date of the oldest of these */
    ALL_FILES_SECONDS = 10,
};

#define NO_LINE UINT32_MAX

/* One file on its way back. */
typedef struct {
    const char *path;
    GArray *ages;
    Lines *version;
    uint32_t *origins; /* for each line of `version`, the line of today's file that it became, if undated */
} Trace;

static void date_line(Trace *self, uint32_t line, uint32_t age) {
    if (line < self->version->count && self->origins[line] != NO_LINE) {
        uint32_t *known = &g_array_index(self->ages, uint32_t, self->origins[line]);
        *known = MIN(*known, age);
    }
}

static bool touches_undated(const Trace *self, Span span) {
    for (uint32_t line = span.first - (span.first > 0); line < MIN(span_end(span) + 1, self->version->count);
         line++) {
        if (self->origins[line] != NO_LINE) {
            return true;
        }
    }
    return false;
}

static void date_edit(Trace *self, const Lines *earlier, Edit edit, uint32_t age, uint32_t *origins) {
    bool is_layout = edit_is_layout(self->path, earlier, self->version, edit);
    g_autoptr(GArray) pieces = diff_split(earlier, self->version, edit);
    for (guint i = 0; i < pieces->len; i++) {
        Edit piece = g_array_index(pieces, Edit, i);
        if (is_layout || (pieces->len > 1 && edit_is_layout(self->path, earlier, self->version, piece))) {
            for (uint32_t k = 0; k < MIN(piece.before.count, piece.after.count); k++) {
                origins[piece.before.first + k] = self->origins[piece.after.first + k];
            }
            continue;
        }
        Span span = piece.after.count || edit.after.count ? piece.after
                    : piece.after.first                   ? (Span){piece.after.first - 1, 2}
                                                          : (Span){0, 1};
        for (uint32_t line = span.first; line < span_end(span); line++) {
            date_line(self, line, age);
        }
    }
}

static uint32_t *no_origins(uint32_t count) {
    return memset(g_new(uint32_t, count + 1), 0xff, (count + 1) * sizeof(uint32_t));
}

/* `contents` is NULL where the file did not exist yet. */
static void step_back(Trace *self, GBytes *contents, uint32_t age) {
    Lines *earlier = lines_new(contents);
    uint32_t *origins = no_origins(earlier->count);
    g_autoptr(GArray) edits = diff_lines(earlier, self->version, true);
    uint32_t old = 0, new = 0;
    for (guint i = 0; i <= edits->len; i++) {
        Edit edit =
            i < edits->len ? g_array_index(edits, Edit, i) : (Edit){{earlier->count}, {self->version->count}};
        for (; old < edit.before.first; old++, new ++) {
            origins[old] = self->origins[new];
        }
        for (uint32_t line = 0; !contents && line < edit.after.count; line++) {
            date_line(self, line, age);
        }
        if (contents && i < edits->len && touches_undated(self, edit.after)) {
            date_edit(self, earlier, edit, age, origins);
        }
        old = span_end(edit.before);
        new = span_end(edit.after);
    }
    lines_free(self->version);
    g_free(self->origins);
    self->version = earlier;
    self->origins = origins;
}

/* A step back, to the blob at the same index of the list of names. */
typedef struct {
    unsigned file;
    uint32_t age;
    bool is_creation;
} Step;

/* The steps of all files, each file's newest first. */
static GArray *plan_steps(const GitLog *log, const GPtrArray *paths, GPtrArray *names) {
    GArray *steps = g_array_new(false, false, sizeof(Step));
    g_autoptr(GHashTable) followed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++) {
        g_hash_table_insert(followed, paths->pdata[i], GUINT_TO_POINTER(i));
        g_array_append_vals(steps, &(Step){i, 0, true}, 1);
        g_ptr_array_add(names, g_strconcat("HEAD:./", paths->pdata[i], NULL));
    }
    for (guint i = 0; i < log->commits->len; i++) {
        const GitCommit *commit = &g_array_index(log->commits, GitCommit, i);
        for (unsigned k = 0; k < commit->change_count; k++) {
            const GitChange *change = &g_array_index(log->changes, GitChange, commit->first_change + k);
            void *file;
            if (g_hash_table_steal_extended(followed, change->path, NULL, &file)) {
                g_array_append_vals(steps, &(Step){GPOINTER_TO_UINT(file), i + 1, !change->old_mode}, 1);
                g_ptr_array_add(names, g_strdup(change->old_blob));
                if (change->old_mode) {
                    g_hash_table_insert(followed, (char *)change->old_path, file);
                }
            }
        }
    }
    return steps;
}

static bool is_in_submodule(const char *root, const char *path) {
    g_autofree char *above = g_path_get_dirname(path);
    g_autofree char *folder = g_build_filename(root, above, NULL);
    return strchr(path, '/') && (folder_holds(folder, ".git") || is_in_submodule(root, above));
}

static Trace trace_begin(const char *root, const char *path) {
    g_autoptr(GBytes) contents = file_state_read(root, path).contents;
    Trace self = {path, g_array_new(false, false, sizeof(uint32_t)), lines_new(contents)};
    self.origins = no_origins(self.version->count);
    g_array_append_vals(self.ages, self.origins, self.version->count); /* all AGE_BEFORE_LOG */
    for (uint32_t line = 0; line < self.version->count; line++) {
        self.origins[line] = line;
    }
    return self;
}

static void free_ages(void *ages) {
    if (ages) {
        g_array_unref(ages);
    }
}

GPtrArray *history_ages(const char *root, const GitLog *log, const GPtrArray *paths) {
    int64_t deadline = g_get_monotonic_time() + ALL_FILES_SECONDS * G_TIME_SPAN_SECOND;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) steps = plan_steps(log, paths, names);
    g_autoptr(GPtrArray) blobs = git_blobs(root, names);
    g_autofree Trace *traces = g_new(Trace, paths->len + 1);
    for (guint i = 0; i < paths->len; i++) {
        traces[i] = trace_begin(root, paths->pdata[i]);
    }
    for (guint i = 0; i < steps->len && g_get_monotonic_time() < deadline; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (blobs->pdata[i] || step->is_creation) {
            step_back(&traces[step->file], blobs->pdata[i], step->age);
        }
    }
    g_autoptr(IgnoredFiles) ignored = ignored_files_new(root);
    GPtrArray *ages = g_ptr_array_new_with_free_func(free_ages);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!blobs->pdata[i] && (ignored_files_hold(ignored, path) || is_in_submodule(root, path))) {
            g_clear_pointer(&traces[i].ages, g_array_unref);
        }
        g_ptr_array_add(ages, traces[i].ages);
        lines_free(traces[i].version);
        g_free(traces[i].origins);
    }
    return ages;
}

/* All uncommitted work is one change: it has the time of its last save, and is newer than any commit. */
static int64_t uncommitted_time(const char *root, const GitLog *log, const GPtrArray *paths,
                                const GPtrArray *ages) {
    int64_t time = g_array_index(log->commits, GitCommit, 0).time + 1;
    for (guint i = 0; i < paths->len; i++) {
        const GArray *lines = ages->pdata[i];
        bool is_edited = false;
        for (guint k = 0; lines && k < lines->len; k++) {
            is_edited |= g_array_index(lines, uint32_t, k) == 0;
        }
        g_autofree char *absolute = g_build_filename(root, paths->pdata[i], NULL);
        struct stat status;
        time = is_edited && stat(absolute, &status) == 0 ? MAX(time, status.st_mtime) : time;
    }
    return time;
}

void history_date_lines(const RunJob *job, RunWriter *writer) {
    const char *root = job->options->root;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (unsigned i = 0; i < job->catalog->files->len; i++) {
        CatalogFile *file = job->catalog->files->pdata[i];
        if (file->ran_in_failure && file->role == ROLE_SOURCE) {
            g_ptr_array_add(files, file);
            g_ptr_array_add(paths, file->path);
        }
    }
    g_autoptr(GitLog) log = files->len ? git_log(root, NULL, RECENT_COMMITS) : NULL;
    if (!log || log->commits->len == 0) {
        return;
    }
    g_autoptr(GPtrArray) ages = history_ages(root, log, paths);
    int64_t uncommitted = uncommitted_time(root, log, paths, ages);
    for (unsigned i = 0; i < files->len; i++) {
        const GArray *lines = ((CatalogFile *)files->pdata[i])->lines;
        const GArray *known = ages->pdata[i];
        for (unsigned k = 0; known && k < lines->len; k++) {
            CatalogLine line = g_array_index(lines, CatalogLine, k);
            uint32_t age = line.number - 1 < known->len ? g_array_index(known, uint32_t, line.number - 1)
                                                        : AGE_BEFORE_LOG;
            run_writer_set_changed(
                writer, line.id,
                age ? g_array_index(log->commits, GitCommit, MIN(age, log->commits->len) - 1).time
                    : uncommitted);
        }
    }
}
