/* In git's raw format a change is ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS", then its path, or two paths for
 * a rename, each ended by a NUL. We have each commit printed before its changes as "=HASH TIME". */
#include "git/log.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "git/git.h"

bool git_tracks(const char *folder) {
    g_autofree char *files = git_may_hold(folder)
                                 ? git_ask(folder, (const char *[]){"ls-tree", "--name-only", "HEAD", NULL})
                                 : NULL;
    return files && *files;
}

/* Ends the field at `*cursor` at a space, or at its NUL, and moves on to the next. */
static char *next_word(char **cursor) {
    char *word = *cursor;
    char *end = strchrnul(word, ' ');
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static char *next_field(char **cursor, const char *end) {
    char *field = *cursor;
    *cursor += strlen(field);
    *cursor += *cursor < end;
    return field;
}

GitLog *git_log_parse(GString *text) {
    GitLog *self = g_new(GitLog, 1);
    *self = (GitLog){g_array_new(false, false, sizeof(GitCommit)),
                     g_array_new(false, false, sizeof(GitChange)), text};
    const char *end = text->str + text->len;
    for (char *cursor = text->str; cursor < end;) {
        char *words = next_field(&cursor, end);
        words += strspn(words, "\n");
        char mark = *words;
        words += mark != '\0';
        if (mark == '=') {
            GitCommit commit = {next_word(&words), .first_change = self->changes->len};
            commit.time = strtoll(words, NULL, 10);
            g_array_append_val(self->commits, commit);
        } else if (mark == ':') {
            GitChange change = {.old_mode = (unsigned)strtoul(next_word(&words), NULL, 8)};
            change.new_mode = (unsigned)strtoul(next_word(&words), NULL, 8);
            change.old_blob = next_word(&words);
            next_word(&words);
            change.old_path = next_field(&cursor, end);
            change.path = *words == 'R' || *words == 'C' ? next_field(&cursor, end) : change.old_path;
            g_array_append_val(self->changes, change);
            if (self->commits->len) {
                g_array_index(self->commits, GitCommit, self->commits->len - 1).change_count++;
            }
        }
    }
    return self;
}

GitLog *git_log(const char *folder, const char *excluded, unsigned limit) {
    g_autofree char *count = g_strdup_printf("-n%u", limit);
    g_autofree char *range = excluded ? g_strconcat(excluded, "..HEAD", NULL) : g_strdup("HEAD");
    /* Finding renames reads the files, which a partial clone lacks. */
    static const char *const renames[] = {"-M", "--no-renames"};
    for (size_t i = 0; i < G_N_ELEMENTS(renames); i++) {
        GString *text =
            git_run(folder,
                    (const char *[]){"log", "--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev",
                                     "--relative", "--no-show-signature", "--no-follow", "--no-color",
                                     renames[i], "--format==%H %ct", count, range, "--", ".", NULL},
                    NULL, NULL);
        if (text) {
            return git_log_parse(text);
        }
    }
    return NULL;
}

GitLog *git_changes_since(const char *folder, const char *commit, GError **error) {
    /* Unlike `git diff`, this never refreshes the index. */
    GString *text = git_run(folder,
                            (const char *[]){"diff-index", "--raw", "-z", "--no-abbrev", "--no-renames",
                                             "--relative", "--ignore-submodules=none", commit, "--", NULL},
                            NULL, error);
    return text ? git_log_parse(text) : NULL;
}

void git_log_free(GitLog *self) {
    g_array_unref(self->commits);
    g_array_unref(self->changes);
    g_string_free(self->text, true);
    g_free(self);
}

/* An object is a line "HASH TYPE SIZE", its bytes and a line feed. A missing one is "NAME missing". */
void git_blobs_parse(GBytes *text, GPtrArray *blobs) {
    size_t size;
    const char *data = g_bytes_get_data(text, &size);
    for (size_t at = 0; at < size;) {
        const char *end = memchr(data + at, '\n', size - at);
        if (!end) {
            return;
        }
        g_autofree char *head = g_strndup(data + at, (size_t)(end - data) - at);
        at = (size_t)(end - data) + 1;
        const char *last = strrchr(head, ' ');
        guint64 length;
        bool exists = last && g_ascii_string_to_unsigned(last + 1, 10, 0, size - at, &length, NULL);
        g_ptr_array_add(blobs,
                        exists && strstr(head, " blob ") ? g_bytes_new_from_bytes(text, at, length) : NULL);
        at += exists ? length + 1 : 0;
    }
}

static GString *ask_for_blobs(const char *folder, char *const *names, unsigned count) {
    g_autoptr(GString) request = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++) {
        g_string_append_printf(request, "%s\n", strchr(names[i], '\n') ? "-" : names[i]);
    }
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("faultline-XXXXXX", &path, NULL);
    if (file < 0) {
        return NULL;
    }
    bool ok = write(file, request->str, request->len) == (ssize_t)request->len;
    close(file);
    GString *answer = ok ? git_run(folder, (const char *[]){"cat-file", "--batch", NULL}, path, NULL) : NULL;
    unlink(path);
    return answer;
}

static void read_blobs(const char *folder, char *const *names, unsigned count, GPtrArray *blobs) {
    unsigned wanted = blobs->len + count;
    GString *answer = ask_for_blobs(folder, names, count);
    g_autoptr(GBytes) text = answer ? g_string_free_to_bytes(answer) : NULL;
    if (text && g_bytes_get_size(text) < PROCESS_CAPTURE_LIMIT) {
        git_blobs_parse(text, blobs);
    } else if (text && count > 1) {
        read_blobs(folder, names, count / 2, blobs);
        read_blobs(folder, names + count / 2, count - count / 2, blobs);
    }
    g_ptr_array_set_size(blobs, (int)wanted);
}

GPtrArray *git_blobs(const char *folder, const GPtrArray *names) {
    GPtrArray *blobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (names->len) {
        read_blobs(folder, (char **)names->pdata, names->len, blobs);
    }
    return blobs;
}
