/* Splits printed values and command lines into named parts. */
#include "runners/native/cases/parameters.h"

#include <string.h>

static void add(GPtrArray *parameters, char *name, char *value) {
    g_ptr_array_add(parameters, name);
    g_ptr_array_add(parameters, value);
}

/* The first character of `stops` that is outside quotes and brackets, or the end of the text. */
static const char *find_outside(const char *at, const char *stops) {
    for (int depth = 0; *at && (depth > 0 || !strchr(stops, *at)); at++) {
        if (*at == '"' || (*at == '\'' && at[1] && (at[1] == '\\' || at[2] == '\''))) {
            for (char quote = *at++; *at != quote; at += *at == '\\' && at[1] ? 2 : 1) {
                if (!*at) {
                    return at;
                }
            }
        }
        depth += (strchr("({[", *at) != NULL) - (strchr(")}]", *at) != NULL);
    }
    return at;
}

/* The length of the name in "name=value", "name = value" or "name: value"; else 0. */
static size_t name_length(const char *text, const char **value) {
    size_t length = 0;
    while (g_ascii_isalpha(text[length]) || text[length] == '_' ||
           (length > 0 && (g_ascii_isdigit(text[length]) || text[length] == '-'))) {
        length++;
    }
    const char *sign = text + length + (text[length] == ' ');
    if (length == 0 || (*sign != '=' && !g_str_has_prefix(sign, ": "))) {
        return 0;
    }
    *value = sign + 1 + (sign[1] == ' ');
    return length;
}

/* Leaves out what GoogleTest adds, such as addresses, which differ from run to run. NULL if nothing is left.
 */
static char *literal(const char *value) {
    const char *pointee = g_str_has_prefix(value, "0x") ? strstr(value, " pointing to ") : NULL;
    if (pointee) {
        return g_strdup(pointee + strlen(" pointing to "));
    }
    if (value[0] == '\'') {
        return g_strndup(value, (size_t)(find_outside(value, " ") - value));
    }
    bool opaque = g_str_has_prefix(value + strspn(value, "0123456789"), "-byte object <") ||
                  (g_str_has_prefix(value, "0x") && strlen(value) >= strlen("0x555555554000"));
    return opaque ? NULL : g_strdup(value);
}

void parameters_from_value(GPtrArray *parameters, const char *name, const char *value) {
    const char *open = value + strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    const char *close = *open == '(' || *open == '{' ? find_outside(open + 1, ")}") : "";
    bool is_wrapped = *close && !close[1];
    g_autofree char *inside =
        g_strstrip(is_wrapped ? g_strndup(open + 1, (size_t)(close - open - 1)) : g_strdup(value));
    bool is_tuple = is_wrapped && (*open == '(' || open != value);
    if (!is_tuple && !name_length(inside, &(const char *){NULL})) {
        char *text = literal(value);
        if (text) {
            add(parameters, g_strdup(name), text);
        }
        return;
    }
    unsigned number = 1;
    for (const char *at = inside, *end; *at; at = end + (*end != '\0'), number++) {
        end = find_outside(at, ",");
        g_autofree char *part = g_strstrip(g_strndup(at, (size_t)(end - at)));
        const char *printed = part;
        size_t length = name_length(part, &printed);
        char *text = literal(printed);
        if (text) {
            add(parameters, length ? g_strndup(part, length) : g_strdup_printf("%s%u", name, number), text);
        }
    }
}

char *first_file_argument(char *const *arguments, const char *folder) {
    for (char *const *word = arguments; *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}

void parameters_from_arguments(GPtrArray *parameters, char *const *arguments) {
    g_autoptr(GString) all = g_string_new(NULL);
    bool named = true;
    for (char *const *word = arguments; *word; word++) {
        const char *text = *word + strspn(*word, "-"), *value;
        g_string_append_printf(all, "%s%s", all->len ? " " : "", *word);
        size_t length = name_length(text, &value);
        if ((named = named && length > 0)) {
            add(parameters, g_strndup(text, length), g_strdup(value));
        }
    }
    if (!named) {
        g_ptr_array_set_size(parameters, 0);
        add(parameters, g_strdup("args"), g_strdup(all->str));
    }
}
