/* The `mappings` of a map are lines between semicolons, of segments between commas. A segment is one, four or
 * five numbers in base 64, each relative to the segment before: column, source, line, column there, name. */
#include "runners/node/source_map.h"

#include "base/json.h"

enum { DIGIT_BITS = 5, CONTINUES = 1 << DIGIT_BITS, NUMBER_BITS = 35, MOST_FIELDS = 5 };

typedef struct {
    uint32_t line, column;
    uint32_t source; /* UINT32_MAX for code that has none */
    uint32_t source_line;
} Segment;

struct SourceMap {
    GPtrArray *sources;
    GArray *segments; /* in the order of the compiled text */
};

void source_map_free(SourceMap *self) {
    g_ptr_array_unref(self->sources);
    g_array_unref(self->segments);
    g_free(self);
}

/* The lowest bit is the sign. Sums wrap around, which only a damaged map can cause. */
static bool add_number(const char **at, uint32_t *sum) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t number = 0;
    for (unsigned shift = 0; shift < NUMBER_BITS && **at && strchr(digits, **at); shift += DIGIT_BITS) {
        uint64_t digit = strchr(digits, *(*at)++) - digits;
        number |= (digit % CONTINUES) << shift;
        if (digit < CONTINUES) {
            *sum += number & 1 ? -(uint32_t)(number >> 1) : (uint32_t)(number >> 1);
            return true;
        }
    }
    return false;
}

static bool read_segments(SourceMap *self, const char *at) {
    uint32_t fields[MOST_FIELDS] = {0};
    for (uint32_t line = 1; *at;) {
        unsigned count = 0;
        for (; *at && *at != ',' && *at != ';'; count++) {
            if (count == MOST_FIELDS || !add_number(&at, &fields[count])) {
                return false;
            }
        }
        Segment segment = {line, fields[0], count > 1 ? fields[1] : UINT32_MAX, fields[2] + 1};
        g_array_append_vals(self->segments, &segment, count > 0);
        if (*at == ';') {
            line++;
            fields[0] = 0;
        }
        at += *at != '\0';
    }
    return true;
}

SourceMap *source_map_parse(const char *text, size_t length, const char *folder) {
    g_autoptr(json_t) map = json_loadb(text, length, JSON_ALLOW_NUL, NULL);
    const char *mappings = json_string_value(json_object_get(map, "mappings"));
    const char *base = json_string_value(json_object_get(map, "sourceRoot"));
    g_autoptr(SourceMap) self = g_new(SourceMap, 1);
    *self = (SourceMap){g_ptr_array_new_with_free_func(g_free), g_array_new(false, false, sizeof(Segment))};
    size_t index;
    json_t *source;
    json_array_foreach(json_object_get(map, "sources"), index, source) {
        g_autofree char *name = g_build_filename(base ? base : "", json_string_value(source), NULL);
        g_ptr_array_add(self->sources,
                        g_canonicalize_filename(
                            name + (g_str_has_prefix(name, "file://") ? strlen("file://") : 0), folder));
    }
    return mappings && read_segments(self, mappings) ? g_steal_pointer(&self) : NULL;
}

SourceMap *source_map_of_comment(const char *comment, const char *path) {
    static const char opening[] = "//# sourceMappingURL=";
    if (!g_str_has_prefix(comment, opening)) {
        return NULL;
    }
    g_autofree char *address = g_strstrip(g_strdup(comment + strlen(opening)));
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = NULL;
    size_t length = 0;
    if (g_str_has_prefix(address, "data:") && strchr(address, ',')) {
        text = (char *)g_base64_decode(strchr(address, ',') + 1, &length);
        return source_map_parse(text, length, folder);
    }
    g_autofree char *name = g_uri_unescape_string(address, NULL);
    g_autofree char *file = g_canonicalize_filename(name ? name : address, folder);
    g_autofree char *home = g_path_get_dirname(file);
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(file, &text, &length, NULL)
               ? source_map_parse(text, length, home)
               : NULL;
}

SourcePlace source_map_find(const SourceMap *self, uint32_t line, uint32_t column) {
    const Segment *segments = (Segment *)self->segments->data;
    unsigned low = 0;
    for (unsigned high = self->segments->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (segments[middle].line < line ||
            (segments[middle].line == line && segments[middle].column <= column)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Segment *found = low ? &segments[low - 1] : NULL;
    return found && found->line == line && found->source < self->sources->len
               ? (SourcePlace){self->sources->pdata[found->source], found->source_line}
               : (SourcePlace){0};
}
