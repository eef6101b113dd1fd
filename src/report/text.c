/* Prints and clips text for a terminal, so that the control characters in a user's text have no effect. */
#include "report/text.h"

#include <string.h>

enum { UTF8_MAX_BYTES = 4 };

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",    [STYLE_RED] = "1;31",
    [STYLE_YELLOW] = "33", [STYLE_GREEN] = "32", [STYLE_PLACE] = "36",
};

void text_print(const Output *out, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_utf8_make_valid(raw, -1);

    bool styled = out->colour && style != STYLE_PLAIN;
    if (styled) {
        fprintf(out->file, "\033[%sm", style_codes[style]);
    }
    const char *unwritten = text;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (*at != '\n' && *at != '\t' && g_unichar_iscntrl(g_utf8_get_char(at))) {
            fwrite(unwritten, 1, (size_t)(at - unwritten), out->file);
            fputs("\ufffd", out->file);
            unwritten = g_utf8_next_char(at);
        }
    }
    fputs(unwritten, out->file);
    if (styled) {
        fputs("\033[0m", out->file);
    }
}

char *text_clip(const char *text, size_t width) {
    text += strspn(text, " \t\r\n");
    g_autofree char *line = g_utf8_make_valid(text, (gssize)strcspn(text, "\r\n"));
    g_strdelimit(g_strchomp(line), "\t", ' ');
    if ((size_t)g_utf8_strlen(line, -1) <= width) {
        return g_steal_pointer(&line);
    }
    *g_utf8_offset_to_pointer(line, (glong)width - 1) = '\0';
    return g_strconcat(line, "\u2026", NULL);
}

char *text_clip_message(const char *message, size_t width) {
    g_autoptr(GString) joined = g_string_new(NULL);
    for (const char *at = message; at && *at && joined->len <= UTF8_MAX_BYTES * width;) {
        size_t gap = strspn(at, " \t\r\n"), word = strcspn(at + gap, " \t\r\n");
        bool opens_line = memchr(at, '\n', gap) != NULL;
        if (opens_line && joined->len && at[gap - 1] != '\n' && g_str_has_prefix(at + gap, "at ")) {
            break;
        }
        /* Blanks within a line may be what the test is about. */
        g_string_append_len(joined, opens_line ? " " : at, opens_line ? 1 : (gssize)gap);
        g_string_append_len(joined, at + gap, (gssize)word);
        at += gap + word;
    }
    return text_clip(joined->str, width);
}
