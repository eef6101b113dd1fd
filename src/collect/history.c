#include "collect/history.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "git/git.h"

/* Blame looks no further back than this many commits, and what is older takes the date of the oldest. */
#define RECENT_COMMITS "100"
enum { ALL_FILES_SECONDS = 10, LINE_LIMIT = 1 << 24 };

typedef struct {
    const char *root;
    const char *horizon; /* "^COMMIT", or NULL where the history is short */
    GPtrArray *files;
    GArray **dates; /* for each file, an int64_t by line number; NULL where git does not track it */
    int64_t deadline;
} Blame;

static int64_t modification_time(const char *root, const char *path) {
    g_autofree char *absolute = g_build_filename(root, path, NULL);
    struct stat status;
    return stat(absolute, &status) == 0 ? status.st_mtime : 0;
}

/* Each entry is "COMMIT OLD_LINE LINE COUNT", the commit's headers the first time, and "filename ...". */
void history_read_blame(const char *text, int64_t uncommitted, GArray *dates) {
    g_autoptr(GHashTable) commit_dates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(GStrv) entry = NULL;
    for (char **line = lines; *line; line++) {
        if (!entry) {
            entry = g_strsplit(*line, " ", 4);
            if (g_strv_length(entry) < 4) {
                return;
            }
        } else if (g_str_has_prefix(*line, "committer-time ")) {
            int64_t date =
                entry[0][strspn(entry[0], "0")] ? strtoll(strchr(*line, ' '), NULL, 10) : uncommitted;
            g_hash_table_insert(commit_dates, g_strdup(entry[0]), GSIZE_TO_POINTER(date));
        } else if (g_str_has_prefix(*line, "filename ")) {
            size_t first = MIN(strtoul(entry[2], NULL, 10), LINE_LIMIT);
            size_t end = first + MIN(strtoul(entry[3], NULL, 10), LINE_LIMIT);
            int64_t date = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(commit_dates, entry[0]));
            g_array_set_size(dates, MAX(dates->len, end));
            for (size_t number = first; number < end; number++) {
                g_array_index(dates, int64_t, number) = date;
            }
            g_clear_pointer(&entry, g_strfreev);
        }
    }
}

static bool blame_file(unsigned index, unsigned worker G_GNUC_UNUSED, void *data,
                       GError **error G_GNUC_UNUSED) {
    const Blame *blame = data;
    const char *path = ((CatalogFile *)blame->files->pdata[index])->path;
    if (g_get_monotonic_time() < blame->deadline) {
        const char *argv[] = {"blame",
                              "--incremental",
                              "--no-textconv",
                              "-w",
                              blame->horizon ? blame->horizon : "--root",
                              "--",
                              path,
                              NULL};
        g_autofree char *text = git_ask(blame->root, argv);
        if (text) {
            blame->dates[index] = g_array_new(false, true, sizeof(int64_t));
            history_read_blame(text, modification_time(blame->root, path), blame->dates[index]);
        }
    }
    return true;
}

/* New files are as fresh as an uncommitted edit. Ignored ones, which are generated or borrowed, have no date.
 */
static GStrv untracked_files(const Blame *blame) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "ls-files", "--others", "--exclude-standard", "--", NULL);
    bool any = false;
    for (unsigned i = 0; i < blame->files->len; i++) {
        if (!blame->dates[i]) {
            g_strv_builder_add(builder, ((CatalogFile *)blame->files->pdata[i])->path);
            any = true;
        }
    }
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *text = any ? git_ask(blame->root, (const char **)argv) : NULL;
    return g_strsplit(text ? text : "", "\n", -1);
}

static GPtrArray *suspect_files(const Catalog *catalog) {
    GPtrArray *files = g_ptr_array_new();
    for (unsigned i = 0; i < catalog->files->len; i++) {
        CatalogFile *file = catalog->files->pdata[i];
        if (file->ran_in_failure && file->role == ROLE_SOURCE) {
            g_ptr_array_add(files, file);
        }
    }
    return files;
}

void history_date_lines(const RunJob *job, RunWriter *writer) {
    const char *root = job->options->root;
    g_autoptr(GPtrArray) files = suspect_files(job->catalog);
    const char *argv[] = {"rev-list",     "--first-parent", "-n", "1", "--skip",
                          RECENT_COMMITS, "HEAD",           "--", NULL};
    g_autofree char *oldest = files->len ? git_ask(root, argv) : NULL;
    if (!oldest) {
        return;
    }
    g_autofree char *horizon = *oldest ? g_strconcat("^", oldest, NULL) : NULL;
    g_autofree GArray **dates = g_new0(GArray *, files->len);
    Blame blame = {root, horizon, files, dates,
                   g_get_monotonic_time() + ALL_FILES_SECONDS * G_TIME_SPAN_SECOND};
    runner_for_each(job, files->len, blame_file, &blame, NULL);

    g_auto(GStrv) untracked = untracked_files(&blame);
    for (unsigned i = 0; i < files->len; i++) {
        const CatalogFile *file = files->pdata[i];
        g_autoptr(GArray) known = dates[i];
        int64_t whole =
            g_strv_contains((const char **)untracked, file->path) ? modification_time(root, file->path) : 0;
        for (unsigned k = 0; (known || whole) && k < file->lines->len; k++) {
            CatalogLine line = g_array_index(file->lines, CatalogLine, k);
            bool is_dated = known && line.number < known->len;
            run_writer_set_changed(writer, line.id,
                                   is_dated ? g_array_index(known, int64_t, line.number) : whole);
        }
    }
}
