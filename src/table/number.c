/* Reads numbers: the plain form quickly, and the forms that a spreadsheet displays. */
#include "table/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"

/* Up to 15 digits and a power of ten are both exact doubles, so their quotient is correctly rounded. */
static bool parse_short_decimal(const char *text, double *value) {
    int64_t digits = 0;
    double scale = 1;
    int count = 0;
    bool fraction = false;
    for (; *text; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (!g_ascii_isdigit(*text) || ++count > 15) {
            return false;
        }
        digits = digits * 10 + (*text - '0');
        scale *= fraction ? 10 : 1;
    }
    *value = (double)digits / scale;
    return count > 0;
}

bool number_parse(const char *text, double *value) {
    const char *magnitude = text + (*text == '-' || *text == '+');
    if (parse_short_decimal(magnitude, value)) {
        *value = *text == '-' ? -*value : *value;
        return true;
    }
    bool decimal = (g_ascii_isdigit(*magnitude) || *magnitude == '.') && !strpbrk(magnitude, "xX");
    if (!decimal && g_ascii_strncasecmp(magnitude, "inf", 3) != 0) {
        return false;
    }
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0';
}

const char *number_format(char text[G_ASCII_DTOSTR_BUF_SIZE], double value) {
    g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", value);
    return g_ascii_strtod(text, NULL) == value ? text : g_ascii_dtostr(text, G_ASCII_DTOSTR_BUF_SIZE, value);
}

static bool stands_for_missing(const char *text) {
    static const char *const spellings[] = {"",     "?",     "-",       "na",      "n/a",   "nan",   "null",
                                            "#n/a", "#ref!", "#div/0!", "#value!", "#num!", "#name?"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (g_ascii_strcasecmp(text, spellings[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Copies the digits at `*cursor` to `plain`, passing over marks between groups of three; returns the mark. */
static char read_whole_part(const char **cursor, GString *plain) {
    const char *at = *cursor;
    size_t leading = strspn(at, DIGITS);
    g_string_append_len(plain, at, (gssize)leading);
    bool may_group = leading >= 1 && leading <= 3 && *at != '0';
    at += leading;
    char mark = 0;
    while (may_group && *at && strchr(",. '", *at) && (!mark || *at == mark) && strspn(at + 1, DIGITS) == 3) {
        mark = *at;
        g_string_append_len(plain, at + 1, 3);
        at += 4;
    }
    *cursor = at;
    return mark;
}

/* `text` has ASCII digits and marks, and no unit. */
static Number read_displayed(const char *text) {
    Number number = {.form = NUMBER_DISPLAYED};
    bool bracketed = *text == '(';
    bool negative = bracketed || *text == '-';
    const char *at = text + negative;
    if (g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_CURRENCY_SYMBOL) {
        at = g_utf8_next_char(at);
        at += *at == ' ';
    }
    if (!g_ascii_isdigit(*at)) {
        return (Number){.form = NUMBER_NONE};
    }
    g_autoptr(GString) plain = g_string_new(NULL);
    char group = read_whole_part(&at, plain);
    bool one_group = group && plain->len <= 6;
    size_t fraction = (*at == '.' || *at == ',') && *at != group ? strspn(at + 1, DIGITS) : 0;
    if (fraction > 0) {
        number.decimal = *at;
        g_string_append_len(g_string_append_c(plain, '.'), at + 1, (gssize)fraction);
        at += fraction + 1;
    } else if (one_group && (group == ',' || group == '.')) {
        g_string_insert_c(plain, (gssize)plain->len - 3, '.');
        number.form = group == ',' ? NUMBER_AMBIGUOUS : NUMBER_DISPLAYED;
    } else if (group == ',' || group == '.') {
        number.decimal = group == ',' ? '.' : ',';
    }
    bool minus_after = !negative && strcmp(at, "-") == 0;
    if (!minus_after && strcmp(at, bracketed ? ")" : "") != 0) {
        return (Number){.form = NUMBER_NONE};
    }
    number.value = g_ascii_strtod(plain->str, NULL) * (negative || minus_after ? -1 : 1);
    return number;
}

/* The unit that ends `text`: "%", or a last word without digits. */
static const char *find_unit(const char *text) {
    const char *end = text + strlen(text);
    const char *space = strrchr(text, ' ');
    if (space && !strpbrk(space, DIGITS)) {
        return space;
    }
    return end > text && end[-1] == '%' ? end - 1 : end;
}

Number number_read(const char *text) {
    Number number = {.form = NUMBER_PLAIN, .unit = ""};
    if (number_parse(text, &number.value)) {
        const char *point = strchr(text, '.');
        const char *whole = text + (*text == '-' || *text == '+');
        bool may_group = point && strspn(point + 1, DIGITS) == 3 && !point[4] && point > whole &&
                         point - whole <= 3 && *whole != '0';
        number.decimal = point && !may_group ? '.' : 0;
        return number;
    }
    if (stands_for_missing(text)) {
        return (Number){.form = NUMBER_MISSING, .value = NAN, .unit = ""};
    }
    if (g_ascii_isalpha(*text) || strlen(text) > 64) {
        return (Number){.form = NUMBER_NONE, .unit = ""};
    }
    const char *unit = find_unit(text);
    /* NFKC turns full-width digits and no-break spaces into ASCII, but leaves the minus sign. */
    g_autofree char *compatible = g_utf8_normalize(text, unit - text, G_NORMALIZE_NFKC);
    g_autoptr(GString) ascii = g_string_new(compatible);
    g_string_replace(ascii, "\u2212", "-", 0);
    number = read_displayed(ascii->str);
    number.unit = unit;
    return number;
}
