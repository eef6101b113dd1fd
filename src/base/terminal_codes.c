/* Escape sequences have the forms of ECMA-48. One that is cut short ends at the first byte that cannot belong
 * to it, so no ordinary text is lost. */
#include "base/terminal_codes.h"

#include <string.h>

static const char *skip_range(const char *at, char first, char last) {
    while (*at >= first && *at <= last) {
        at++;
    }
    return at;
}

/* `at` follows the escape character. */
static const char *skip_sequence(const char *at) {
    if (*at == ']') {
        at += strcspn(at, "\a\033\n"); /* the closing ESC \ is a sequence of its own */
        return at + (*at == '\a');
    }
    at = *at == '[' ? skip_range(at + 1, ' ', '?') : skip_range(at, ' ', '/');
    return at + (*at >= '0' && *at <= '~');
}

void strip_terminal_codes(char *text) {
    char *out = text ? strchr(text, '\033') : NULL;
    if (!out) {
        return;
    }
    for (const char *in = out; *in;) {
        if (*in == '\033') {
            in = skip_sequence(in + 1);
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}
