/* Hunks are linked by closeness and by the names that they use, and a group is all that is linked. A wrong
 * guess costs only time, since the search drops what it does not need. */
#include "experiment/changes/groups.h"

#include <string.h>

#include "collect/edits.h"

enum { BY_CLOSENESS, BY_NEW_NAMES, BY_RARE_NAMES, BY_FILE };

enum {
    CLOSE_LINES = 12,
    RARE_HUNKS = 4, /* a name in no more hunks than this links them, as it does a signature and its calls */
    SHORTEST_NAME = 3,
};

static void add_words(const char *text, size_t length, GHashTable *names) {
    for (size_t start = 0, end; start < length; start = end + 1) {
        for (end = start; end < length && (g_ascii_isalnum(text[end]) || text[end] == '_');) {
            end++;
        }
        if (end - start >= SHORTEST_NAME && !g_ascii_isdigit(text[start])) {
            g_hash_table_add(names, g_strndup(text + start, end - start));
        }
    }
}

static GHashTable *name_set(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_names(const char *path, const Lines *lines, Span span, GHashTable *names) {
    g_autoptr(GPtrArray) tokens = edit_tokens(path, lines, span);
    for (guint i = 0; tokens && i < tokens->len; i++) {
        const char *token = tokens->pdata[i];
        if (!strchr(token, ' ')) { /* a sentence in a string names nothing */
            add_words(token, strlen(token), names);
        }
    }
    size_t length;
    const char *text = lines_text(lines, span, &length);
    /* Of other files, only those that drive a build need to agree with the code. */
    if (!tokens && (strstr(path, "ake") || strstr(path, "build"))) {
        add_words(text, length, names);
    }
}

GHashTable *names_in(const char *path, const Lines *lines, Span span) {
    GHashTable *names = name_set();
    add_names(path, lines, span, names);
    return names;
}

static void add_stem(const char *path, GHashTable *names) {
    g_autofree char *name = g_path_get_basename(path);
    add_words(name, strcspn(name, "."), names);
}

static GHashTable *hunk_names(const Hunk *hunk) {
    const ChangedFile *file = hunk->file;
    GHashTable *names = name_set();
    if (!hunk->is_layout) {
        add_names(file->path, file->before, hunk->edit.before, names);
        add_names(file->path, file->after, hunk->edit.after, names);
    }
    if (hunk->kind == HUNK_WHOLE || hunk->kind == HUNK_RENAME) {
        add_stem(file->path, names);
        add_stem(file->old_path, names);
    }
    return names;
}

/* While they are being joined, a hunk's group is one more than the index of another hunk of that group. */
static unsigned find_group(const GPtrArray *hunks, unsigned index, unsigned grouping) {
    unsigned *link = &((Hunk *)hunks->pdata[index])->item.groups[grouping];
    while (((Hunk *)hunks->pdata[*link - 1])->item.groups[grouping] != *link) {
        *link = ((Hunk *)hunks->pdata[*link - 1])->item.groups[grouping];
    }
    return *link;
}

static void join(const GPtrArray *hunks, unsigned first, unsigned second, unsigned grouping) {
    unsigned group = find_group(hunks, first, grouping);
    unsigned other = find_group(hunks, second, grouping);
    ((Hunk *)hunks->pdata[MAX(group, other) - 1])->item.groups[grouping] = MIN(group, other);
}

static void join_by_names(const Difference *difference) {
    const GPtrArray *hunks = difference->hunks;
    g_autoptr(GHashTable) old_names = name_set();
    g_autoptr(GHashTable) new_names = name_set();
    for (guint i = 0; i < difference->files->len; i++) {
        const ChangedFile *file = difference->files->pdata[i];
        add_words(file->before->text, file->before->starts[file->before->count], old_names);
        add_words(file->after->text, file->after->starts[file->after->count], new_names);
    }
    g_autoptr(GHashTable) users =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    GHashTableIter iterator;
    void *name, *value;
    for (unsigned i = 0; i < hunks->len; i++) {
        g_autoptr(GHashTable) names = hunk_names(hunks->pdata[i]);
        for (g_hash_table_iter_init(&iterator, names); g_hash_table_iter_next(&iterator, &name, NULL);) {
            if (!g_hash_table_contains(users, name)) {
                g_hash_table_insert(users, g_strdup(name), g_array_new(false, false, sizeof(unsigned)));
            }
            g_array_append_val(g_hash_table_lookup(users, name), i);
        }
    }
    for (g_hash_table_iter_init(&iterator, users); g_hash_table_iter_next(&iterator, &name, &value);) {
        const GArray *indices = value;
        bool is_new_or_gone =
            !g_hash_table_contains(old_names, name) || !g_hash_table_contains(new_names, name);
        for (guint i = 1; i < indices->len; i++) {
            unsigned first = g_array_index(indices, unsigned, 0),
                     second = g_array_index(indices, unsigned, i);
            if (is_new_or_gone) {
                join(hunks, first, second, BY_NEW_NAMES);
                ((Hunk *)hunks->pdata[first])->shares_new_names = true;
                ((Hunk *)hunks->pdata[second])->shares_new_names = true;
            }
            if (is_new_or_gone || indices->len <= RARE_HUNKS) {
                join(hunks, first, second, BY_RARE_NAMES);
            }
        }
    }
}

void hunks_group(const Difference *difference) {
    const GPtrArray *hunks = difference->hunks;
    for (unsigned i = 0; i < hunks->len; i++) {
        Hunk *hunk = hunks->pdata[i];
        for (unsigned grouping = 0; grouping < SEARCH_GROUPINGS; grouping++) {
            hunk->item.groups[grouping] = i + 1;
        }
        const Hunk *last = i ? hunks->pdata[i - 1] : NULL;
        if (last && last->file == hunk->file) {
            join(hunks, i - 1, i, BY_FILE);
            if (hunk->edit.after.first <= span_end(last->edit.after) + CLOSE_LINES) {
                join(hunks, i - 1, i, BY_CLOSENESS);
                join(hunks, i - 1, i, BY_RARE_NAMES);
            }
        }
    }
    join_by_names(difference);
    for (unsigned i = 0; i < hunks->len; i++) {
        for (unsigned grouping = 0; grouping < SEARCH_GROUPINGS; grouping++) {
            find_group(hunks, i, grouping);
        }
    }
}
