/* Numbers the files that a page names, and gives it their text until a budget is spent. */
#include "report/page_files.h"

#include <string.h>

#include "report/page.h"

enum { TEXT_BUDGET = 12 << 20, MAX_LINE_BYTES = 500 };

struct PageFiles {
    Sources *sources;
    GHashTable *numbers; /* path -> one more than its number */
    json_t *list, *spellings;
    size_t text_size;
};

PageFiles *page_files_new(Sources *sources) {
    PageFiles *self = g_new(PageFiles, 1);
    *self = (PageFiles){sources, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), json_array(),
                        json_array()};
    return self;
}

static json_t *text_json(PageFiles *self, const SourceText *source) {
    if (!source || self->text_size > TEXT_BUDGET) {
        return json_null();
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < source->line_count; i++) {
        size_t length = strnlen(source->lines[i], MAX_LINE_BYTES);
        g_string_append(text, i ? "\n" : "");
        g_string_append_len(text, source->lines[i], (gssize)length);
        g_string_append(text, source->lines[i][length] ? "\u2026" : "");
    }
    self->text_size += text->len;
    return json_text(text->str);
}

static uint32_t add(PageFiles *self, const char *name, const char *shown) {
    const SourceText *source = sources_file(self->sources, name);
    const char *path = source ? source->path : name ? name : "";
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, path));
    if (!number) {
        json_array_append_new(self->list,
                              json_pack("{so so sb}", "path", json_text(shown ? shown : ""), "text",
                                        text_json(self, source), "found", source != NULL));
        number = (uint32_t)json_array_size(self->list);
        g_hash_table_insert(self->numbers, g_strdup(path), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

uint32_t page_files_add(PageFiles *self, const char *name) {
    return add(self, name, name);
}

void page_files_add_path(PageFiles *self, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    json_array_append_new(self->spellings,
                          json_pack("[o i]", json_text(path), (int)add(self, absolute, path)));
}

void page_files_finish(PageFiles *self, FILE *file) {
    page_add(file, "files", json_pack("{so so}", "list", self->list, "spellings", self->spellings));
    g_hash_table_unref(self->numbers);
    g_free(self);
}
