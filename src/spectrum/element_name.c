/* Takes an element's name apart into its file, function and line. */
#include "spectrum/element_name.h"

#include <stdbool.h>
#include <string.h>

/* In GZoltar 1.7 the first '$' ends the package; in older versions it begins a nested class. */
static Place java_place(const char *name, const char *hash, const char *end, uint32_t line) {
    bool has_method = hash < end;
    g_autofree char *class = g_strndup(name, (size_t)(hash - name));
    char *package_end = has_method ? strchr(class, '$') : NULL;
    if (package_end) {
        *package_end = '.';
    }
    const char *qualified = class + (package_end == class);
    const char *last_dot = strrchr(qualified, '.');
    Place place = {.line = line};
    if (has_method) {
        place.function =
            g_strdup_printf("%s.%.*s", last_dot ? last_dot + 1 : qualified, (int)(end - hash - 1), hash + 1);
    }
    g_autofree char *outermost = g_strndup(qualified, strcspn(qualified, "$"));
    place.file = g_strconcat(g_strdelimit(outermost, ".", '/'), ".java", NULL);
    return place;
}

Place element_name_parse(const char *name) {
    const char *digits = name + strlen(name);
    while (digits > name && g_ascii_isdigit(digits[-1])) {
        digits--;
    }
    guint64 line = g_ascii_strtoull(digits, NULL, 10);
    if (!*digits || digits - name < 2 || !strchr(":#", digits[-1]) || line > INT32_MAX) {
        return (Place){0};
    }
    const char *end = digits - 1;
    const char *hash = strchr(name, '#');
    if (hash && !memchr(name, '/', (size_t)(hash - name))) {
        return java_place(name, hash, end, (uint32_t)line);
    }
    const char *colon = memchr(name, ':', (size_t)(end - name));
    if (colon && memchr(name, '.', (size_t)(colon - name))) {
        return (Place){g_strndup(name, (size_t)(colon - name)),
                       g_strndup(colon + 1, (size_t)(end - colon - 1)), (uint32_t)line};
    }
    return (Place){.file = g_strndup(name, (size_t)(end - name)), .line = (uint32_t)line};
}

void place_clear(Place *self) {
    g_free(self->file);
    g_free(self->function);
}
