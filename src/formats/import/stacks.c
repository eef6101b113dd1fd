/* Scans a stack trace for places in the source, and looks each up among the spectrum's elements. */
#include "formats/import/stacks.h"

#include <string.h>

#include "base/paths.h"

enum { MAX_FRAMES = 100 };

struct StackReader {
    const Spectrum *spectrum;
    PathIndex *files;
    GRegex *frame;
};

StackReader *stack_reader_new(const Spectrum *spectrum) {
    StackReader *self = g_new(StackReader, 1);
    *self = (StackReader){
        spectrum, path_index_new(),
        g_regex_new("(?<![^\\s\"'(:])([^\\s\"'(:]++)(?::|\", line )(\\d{1,9})", G_REGEX_RAW, 0, NULL)};
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        const char *file = spectrum->elements[i].file;
        if (file && (i == 0 || file != spectrum->elements[i - 1].file)) {
            path_index_add(self->files, file);
        }
    }
    return self;
}

void stack_reader_free(StackReader *self) {
    path_index_free(self->files);
    g_regex_unref(self->frame);
    g_free(self);
}

/* The trace may give more of the path than the coverage does, or less, as Java's gives only the name. */
static const char *find_file(const StackReader *self, const char *path) {
    const char *file = path_index_find(self->files, path);
    bool is_foreign = strstr(path, "node_modules/") || strstr(path, "-packages/");
    return file || is_foreign ? file : path_index_find_within(self->files, path);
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
