/* Escapes and formats cells for CSV or JSON into a buffer, since a ranking may have a million rows. */
#include "report/records.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "report/json.h"

enum { FLUSH_AT = 64 << 10 };

struct Records {
    FILE *file;
    GString *buffer;
    GPtrArray *keys; /* for JSON, each column's name, quoted; NULL for CSV */
    size_t column_count;
    size_t cells;
};

static void append_json_text(GString *buffer, const char *text) {
    g_autoptr(json_t) value = json_text(text);
    g_autofree char *quoted = json_dumps(value, JSON_ENCODE_ANY);
    g_string_append(buffer, quoted);
}

static void append_csv_text(GString *buffer, const char *text) {
    char *number_end = NULL;
    bool is_formula = *text && strchr("=+-@\t\r", *text) && (g_ascii_strtod(text, &number_end), *number_end);
    bool quoted = strpbrk(text, ",;\"\r\n\t") != NULL;
    g_string_append(buffer, quoted ? "\"" : "");
    g_string_append(buffer, is_formula ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        g_string_append_c(g_string_append_len(buffer, text, quote + 1 - text), '"');
    }
    g_string_append(buffer, text);
    g_string_append(buffer, quoted ? "\"" : "");
}

static void flush(Records *self) {
    fwrite(self->buffer->str, 1, self->buffer->len, self->file);
    g_string_truncate(self->buffer, 0);
}

static void open_cell(Records *self) {
    size_t column = self->cells % self->column_count;
    if (self->keys) {
        g_string_append(self->buffer, column ? ", " : self->cells ? ",\n{" : "\n{");
        g_string_append(self->buffer, self->keys->pdata[column]);
    } else if (column) {
        g_string_append_c(self->buffer, ',');
    }
}

static void close_cell(Records *self) {
    if (++self->cells % self->column_count == 0) {
        g_string_append_c(self->buffer, self->keys ? '}' : '\n');
        if (self->buffer->len > FLUSH_AT) {
            flush(self);
        }
    }
}

Records *records_begin(const Output *out, const char *const *columns) {
    Records *self = g_new(Records, 1);
    *self = (Records){out->file, g_string_new(NULL), .column_count = g_strv_length((char **)columns)};
    if (out->format == FORMAT_JSON) {
        self->keys = g_ptr_array_new_with_free_func(g_free);
        g_string_append_c(self->buffer, '[');
    }
    for (; *columns; columns++) {
        if (self->keys) {
            GString *key = g_string_new(NULL);
            append_json_text(key, *columns);
            g_ptr_array_add(self->keys, g_string_free(g_string_append(key, ": "), false));
        } else {
            records_text(self, *columns);
        }
    }
    return self;
}

void records_end(Records *self) {
    if (self->keys) {
        g_string_append(self->buffer, "\n]\n");
        g_ptr_array_unref(self->keys);
    }
    flush(self);
    g_string_free(self->buffer, true);
    g_free(self);
}

void records_text(Records *self, const char *text) {
    open_cell(self);
    if (self->keys) {
        append_json_text(self->buffer, text);
    } else if (text) {
        append_csv_text(self->buffer, text);
    }
    close_cell(self);
}

/* Most cells are small whole numbers, and printf would take most of the time of writing them. */
static void append_whole(GString *buffer, int64_t value) {
    char digits[24];
    char *start = digits + sizeof digits;
    uint64_t rest = (uint64_t)ABS(value);
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0) {
        *--start = '-';
    }
    g_string_append_len(buffer, start, digits + sizeof digits - start);
}

/* Writes what "%.*g" would, for the usual fractions. Returns false for others, and where rounding is too
 * close to call. */
static bool append_fraction(GString *buffer, double value, int digits) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    if (digits < 1 || digits > 9 || value < 1e-3 || value >= powers[digits - 1]) {
        return false;
    }
    int decimals = 1;
    while (value * powers[decimals] < powers[digits - 1]) {
        decimals++;
    }
    double scaled = value * powers[decimals];
    int64_t rounded = (int64_t)(scaled + 0.5), unit = (int64_t)powers[decimals];
    if (fabs(scaled - (double)rounded) > 0.4999) {
        return false;
    }
    append_whole(buffer, rounded / unit);
    if (rounded % unit) {
        size_t point = buffer->len;
        append_whole(buffer, unit + rounded % unit);
        buffer->str[point] = '.';
        while (buffer->str[buffer->len - 1] == '0') {
            g_string_truncate(buffer, buffer->len - 1);
        }
    }
    return true;
}

void records_number(Records *self, double value, int digits) {
    open_cell(self);
    if (isnan(value)) {
        g_string_append(self->buffer, self->keys ? "null" : "");
    } else if (isinf(value)) {
        g_string_append(self->buffer, value < 0 ? "-" : "");
        g_string_append(self->buffer, self->keys ? "1e308" : "inf");
    } else if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        append_whole(self->buffer, (int64_t)value);
    } else if (!append_fraction(self->buffer, value, digits)) {
        char text[40];
        g_string_append_len(self->buffer, text, snprintf(text, sizeof text, "%.*g", MIN(digits, 17), value));
    }
    close_cell(self);
}
