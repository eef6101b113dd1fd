#include "formats/import/stacks.h"

#include <string.h>

enum { MAX_FRAMES = 100 };

struct StackReader {
    const Spectrum *spectrum;
    GHashTable *files; /* every ending of a path -> that path, or NULL where several have it */
    GRegex *frame;
};

static const char *next_ending(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

StackReader *stack_reader_new(const Spectrum *spectrum) {
    StackReader *self = g_new(StackReader, 1);
    *self = (StackReader){
        spectrum, g_hash_table_new(g_str_hash, g_str_equal),
        g_regex_new("(?<![^\\s\"'(:])([^\\s\"'(:]++)(?::|\", line )(\\d{1,9})", G_REGEX_RAW, 0, NULL)};
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        const char *file = spectrum->elements[i].file;
        for (const char *ending = i && file == spectrum->elements[i - 1].file ? NULL : file; ending;
             ending = next_ending(ending)) {
            bool is_shared = ending != file && g_hash_table_contains(self->files, ending);
            if (g_strcmp0(g_hash_table_lookup(self->files, ending), ending) != 0) {
                g_hash_table_insert(self->files, (char *)ending, is_shared ? NULL : (char *)file);
            }
        }
    }
    return self;
}

void stack_reader_free(StackReader *self) {
    g_hash_table_unref(self->files);
    g_regex_unref(self->frame);
    g_free(self);
}

/* The trace may give more of the path than the coverage does, or less, as Java's gives only the name. */
static const char *find_file(const StackReader *self, const char *path) {
    const char *file = g_hash_table_lookup(self->files, path);
    bool is_foreign = strstr(path, "node_modules/") || strstr(path, "-packages/");
    for (const char *ending = path; !file && !is_foreign && (ending = next_ending(ending));) {
        const char *found = g_hash_table_lookup(self->files, ending);
        file = g_strcmp0(found, ending) == 0 ? found : NULL;
    }
    return file;
}

GArray *stack_reader_read(const StackReader *self, const char *text) {
    GArray *frames = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(self->frame, text ? text : "", 0, &match);
         g_match_info_matches(match) && frames->len < MAX_FRAMES; g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        const char *file = find_file(self, parts[1]);
        g_autofree char *name = file ? g_strconcat(file, ":", parts[2], NULL) : NULL;
        uint32_t element = name ? spectrum_find_element(self->spectrum, name) : NO_INDEX;
        if (element != NO_INDEX) {
            /* Python alone prints the innermost frame last. */
            g_array_insert_val(frames, g_str_has_suffix(file, ".py") ? 0 : frames->len, element);
        }
    }
    return frames;
}
