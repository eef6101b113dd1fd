/* A stand-in is written only when it has changed, and depends on no other file, so Go's build cache stays
 * valid. */
#include "runners/go/files.h"

#include <stdlib.h>
#include <string.h>

#include "runners/go/instrument.h"
#include "runners/go/stand_in.h"

/* Of a path's hash: 48 bits tell a million files apart. */
enum { KEY_LENGTH = 12 };

/* A file that sorts before any of the package's own, and so is initialised first. */
#define FIRST_FILE "0_faultline.go"

/* The names of files that are built for some systems or processors only. */
#define CONDITIONAL_NAME                                                                                     \
    "_(aix|android|darwin|dragonfly|\\w+bsd|hurd|illumos|ios|js|linux|nacl|plan9|solaris|wasip\\d|windows|"  \
    "zos|"                                                                                                   \
    "386|amd64\\w*|arm\\w*|loong64|mips\\w*|ppc\\w*|riscv\\w*|s390x?|sparc\\w*|wasm)\\.go$"

typedef struct {
    const RunJob *job;
    const char *folder;
    bool has_race_detector;
    GArray *files;
} Work;

static void clear_file(void *data) {
    GoFile *file = data;
    g_free(file->path);
    g_free(file->key);
    g_free(file->package);
    g_free(file->stand_in);
    g_clear_pointer(&file->tree, syntax_tree_free);
    g_array_unref(file->marks);
}

static bool is_always_built(const GoFile *file) {
    const char *text = file->tree->text;
    return !file->is_test && !strstr(text, "go:build") && !strstr(text, "+build") && !strstr(text, "\"C\"") &&
           !g_regex_match_simple(CONDITIONAL_NAME, file->path, G_REGEX_RAW, 0);
}

/* Returns the stand-in's text, or NULL if the file cannot be read. */
static GString *parse(GoFile *file, const char *path, bool has_race_detector) {
    file->tree = syntax_parse_file(path);
    if (!file->tree || file->tree->error_line || !node_child_of_kind(file->tree->root, "package_clause")) {
        g_clear_pointer(&file->tree, syntax_tree_free);
        return NULL;
    }
    return go_instrument(file->tree, file->key, file->is_test, has_race_detector, file->marks);
}

/* A stand-in's note is its number of marks, a space, and its package if it is always built. */
static bool instrument_file(unsigned index, unsigned worker G_GNUC_UNUSED, void *data, GError **error) {
    const Work *self = data;
    GoFile *file = &g_array_index(self->files, GoFile, index);
    g_autofree char *path = g_build_filename(self->folder, file->path, NULL);
    g_autofree char *stand_in = g_build_filename(self->job->workspace, GO_STAND_INS, file->path, NULL);
    g_autofree char *stamp = go_stand_in_stamp(path, self->has_race_detector);
    g_autofree char *note = go_stand_in_note(stand_in, stamp);
    g_autoptr(GString) text = note ? NULL : parse(file, path, self->has_race_detector);
    if (text) {
        g_autofree char *package =
            node_text(node_child(node_child_of_kind(file->tree->root, "package_clause"), 0));
        note = g_strdup_printf("%u %s", file->marks->len, is_always_built(file) ? package : "");
    }
    if (note) {
        char *rest;
        file->mark_count = strtoul(note, &rest, 10);
        file->package = rest[0] && rest[1] ? g_strdup(rest + 1) : NULL;
        file->stand_in = g_strdup(stand_in);
    }
    return !text || go_stand_in_write(self->job, stand_in, text, stamp, note, error);
}

void go_files_parse(GArray *files, const char *folder) {
    for (unsigned i = 0; i < files->len; i++) {
        GoFile *file = &g_array_index(files, GoFile, i);
        g_autofree char *path = g_build_filename(folder, file->path, NULL);
        g_autoptr(GString) text G_GNUC_UNUSED =
            file->stand_in && !file->tree ? parse(file, path, false) : NULL;
        if (file->marks->len != file->mark_count) {
            g_array_set_size(file->marks, 0);
            g_clear_pointer(&file->tree, syntax_tree_free);
        }
    }
}

static void free_text(void *text) {
    g_string_free(text, true);
}

/* One file's variables may call another's functions and die there, before that one has moved its marks to
 * where they outlive the process. So each package gets a first file, which moves them for all. */
static bool add_first_files(const Work *self, json_t *overlay, GError **error) {
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text);
    for (unsigned i = 0; i < self->files->len; i++) {
        const GoFile *file = &g_array_index(self->files, GoFile, i);
        if (!file->package) {
            continue;
        }
        g_autofree char *package = g_path_get_dirname(file->path);
        if (!g_hash_table_contains(texts, package)) {
            GString *head = g_string_new(NULL);
            g_string_printf(head, "package %s" GO_IMPORT_PROBE, file->package);
            g_hash_table_insert(texts, g_strdup(package), head);
        }
        g_string_append_printf(g_hash_table_lookup(texts, package), GO_MOVE_MARKS, file->key, file->key);
    }
    GHashTableIter each;
    void *package, *text;
    for (g_hash_table_iter_init(&each, texts); g_hash_table_iter_next(&each, &package, &text);) {
        g_autofree char *name = g_build_filename(package, FIRST_FILE, NULL);
        g_autofree char *path = g_canonicalize_filename(name, self->folder);
        g_autofree char *kept = g_build_filename(GO_STAND_INS, name, NULL);
        g_autofree char *stand_in =
            runner_install(self->job, kept, ((GString *)text)->str, ((GString *)text)->len, error);
        if (!stand_in) {
            return false;
        }
        json_object_set_new(overlay, path, json_string(stand_in));
    }
    return true;
}

GArray *go_files_instrument(const RunJob *job, const char *folder, const GPtrArray *paths,
                            bool has_race_detector, json_t *overlay, GError **error) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(GoFile));
    g_array_set_clear_func(files, clear_file);
    for (unsigned i = 0; i < paths->len; i++) {
        GoFile file = {g_strdup(paths->pdata[i]),
                       g_compute_checksum_for_string(G_CHECKSUM_MD5, paths->pdata[i], -1),
                       g_str_has_suffix(paths->pdata[i], "_test.go"),
                       .marks = g_array_new(false, false, sizeof(GoMark))};
        file.key[KEY_LENGTH] = '\0';
        g_array_append_val(files, file);
    }
    Work work = {job, folder, has_race_detector, files};
    if (!runner_for_each(job, paths->len, instrument_file, &work, error) ||
        !add_first_files(&work, overlay, error)) {
        return NULL;
    }
    for (unsigned i = 0, start = 0; i < files->len; i++) {
        GoFile *file = &g_array_index(files, GoFile, i);
        g_autofree char *path = g_build_filename(folder, file->path, NULL);
        file->start = start;
        file->end = start += go_marks_size(file->mark_count);
        if (file->stand_in) {
            json_object_set_new(overlay, path, json_string(file->stand_in));
        }
    }
    return g_steal_pointer(&files);
}
