/* Reads a file that may be real CSV or only look like it, and gives its rows to a reader that knows where the
 * cells end. */
#include "formats/loose_rows.h"

#include "base/strings.h"

#include <string.h>

/* How far down a header may stand below a title. */
enum { MAX_TITLE_ROWS = 10 };

char *loose_cell(char *text) {
    text += strspn(text, " " LOOSE_SEPARATORS);
    size_t length = strlen(text);
    while (length && strchr(" " LOOSE_SEPARATORS, text[length - 1])) {
        length--;
    }
    text[length] = '\0';
    if (length < 2 || text[0] != '"' || text[length - 1] != '"') {
        return text;
    }
    char *out = text;
    for (size_t i = 1; i + 1 < length; i += text[i] == '"' && text[i + 1] == '"' ? 2 : 1) {
        *out++ = text[i];
    }
    *out = '\0';
    return text;
}

static bool is_header(const char *row, const char *first_column) {
    size_t length = strlen(first_column);
    row += strspn(row, " \"" LOOSE_SEPARATORS);
    return g_ascii_strncasecmp(row, first_column, length) == 0 &&
           strchr(LOOSE_SEPARATORS, row[length + strspn(row + length, " \"")]);
}

GArray *loose_rows_read(const char *path, const char *first_column, char **text, GError **error) {
    size_t length = 0;
    *text = input_read_all(path, &length, error);
    if (!*text) {
        return NULL;
    }
    if (strlen(*text) != length) {
        fail_at(error, path, 0, "the file is not UTF-8 text; save it as UTF-8");
        return NULL;
    }
    GArray *rows = g_array_new(false, false, sizeof(Line));
    char *rest = *text + bom_length(*text, length);
    bool header_seen = false;
    for (size_t number = 1; *rest; number++) {
        Line row = {rest, strcspn(rest, "\r\n"), number};
        rest += row.length;
        rest += *rest == '\r';
        rest += *rest == '\n';
        row.text[row.length] = '\0';
        if (!header_seen && rows->len < MAX_TITLE_ROWS && is_header(row.text, first_column)) {
            header_seen = true;
            g_array_set_size(rows, 0);
        } else if (row.text[strspn(row.text, " \"" LOOSE_SEPARATORS)]) {
            g_array_append_val(rows, row);
        }
    }
    return rows;
}
