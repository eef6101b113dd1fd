/* Text cells, and the choice of a type for each column of them. */
#include "table/sheet.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "table/number.h"

/* A column with this many different numbers for each different text is numeric with a mistake in it; with
 * fewer (0, 1, 2, many) it is nominal. */
enum { NUMBERS_PER_STRAY_TEXT = 8 };

enum { DECIMAL_SAMPLE_ROWS = 100 };

typedef struct {
    char *text; /* the cells, each ended by a NUL; a column's are together so that typing it is quick */
    size_t length, room;
    uint32_t *offsets; /* per row */
    char *name;
} Cells;

struct Sheet {
    char *path;
    Cells *columns;
    size_t width;
    GArray *lines; /* of size_t, per row */
    char decimal;  /* the mark that the whole sheet uses, or 0 */
};

Sheet *sheet_new(const char *path, const char *const *names, size_t columns) {
    Sheet *self = g_new(Sheet, 1);
    *self =
        (Sheet){g_strdup(path), g_new(Cells, columns), columns, g_array_new(false, false, sizeof(size_t))};
    for (size_t i = 0; i < columns; i++) {
        self->columns[i] = (Cells){.name = g_strdup(names[i])};
    }
    return self;
}

void sheet_free(Sheet *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->width; i++) {
        g_free(self->columns[i].text);
        g_free(self->columns[i].offsets);
        g_free(self->columns[i].name);
    }
    g_array_unref(self->lines);
    g_free(self->columns);
    g_free(self->path);
    g_free(self);
}

void sheet_add_row(Sheet *self, const char *const *cells, size_t line) {
    size_t row = sheet_rows(self);
    bool full = (row & (row - 1)) == 0; /* the offsets double at each power of two */
    for (size_t i = 0; i < self->width; i++) {
        Cells *column = &self->columns[i];
        size_t size = strlen(cells[i]) + 1;
        if (full) {
            column->offsets = g_renew(uint32_t, column->offsets, MAX(1, 2 * row));
        }
        if (column->length + size > column->room) {
            column->room = 2 * (column->length + size);
            column->text = g_realloc(column->text, column->room);
        }
        column->offsets[row] = (uint32_t)column->length;
        memcpy(column->text + column->length, cells[i], size);
        column->length += size;
    }
    g_array_append_val(self->lines, line);
}

void sheet_expect_decimal(Sheet *self, char mark) {
    bool is_shown = false;
    for (size_t column = 0; column < self->width; column++) {
        for (size_t row = 0; row < MIN(sheet_rows(self), DECIMAL_SAMPLE_ROWS); row++) {
            char shown = number_read(sheet_cell(self, row, column)).decimal;
            if (shown && shown != mark) {
                return;
            }
            is_shown |= shown == mark;
        }
    }
    self->decimal = (char)(is_shown ? mark : 0);
}

const char *sheet_path(const Sheet *self) {
    return self->path;
}

size_t sheet_rows(const Sheet *self) {
    return self->lines->len;
}

size_t sheet_columns(const Sheet *self) {
    return self->width;
}

const char *sheet_name(const Sheet *self, size_t column) {
    return self->columns[column].name;
}

const char *sheet_cell(const Sheet *self, size_t row, size_t column) {
    const Cells *cells = &self->columns[column];
    return cells->text + cells->offsets[row];
}

size_t sheet_line(const Sheet *self, size_t row) {
    return g_array_index(self->lines, size_t, row);
}

int sheet_find(const Sheet *self, const char *name) {
    for (size_t i = 0; i < self->width; i++) {
        if (g_ascii_strcasecmp(self->columns[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

int sheet_find_any(const Sheet *self, const char *const *names) {
    int column = -1;
    for (; *names && column < 0; names++) {
        column = sheet_find(self, *names);
    }
    return column;
}

int sheet_require(const Sheet *self, const char *name, GError **error) {
    enum { NAMES_SHOWN = 8 };
    int column = sheet_find(self, name);
    if (column >= 0) {
        return column;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(self->width, NAMES_SHOWN); i++) {
        g_string_append_printf(names, "%s\"%s\"", i ? ", " : "", self->columns[i].name);
    }
    fail_at(error, self->path, 0, "there is no column \"%s\"; the header has %s%s. Add or rename one", name,
            names->str, self->width > NAMES_SHOWN ? " and more" : "");
    return -1;
}

static bool reject_cell(const Sheet *self, size_t row, size_t column, const char *cause, GError **error) {
    return fail_at(error, self->path, sheet_line(self, row),
                   "\"%s\" in column \"%s\" %s; write a number like 1234.5, or ? if it is unknown",
                   sheet_cell(self, row, column), sheet_name(self, column), cause);
}

bool sheet_number(const Sheet *self, size_t row, size_t column, double *value, GError **error) {
    Number number = number_read(sheet_cell(self, row, column));
    if (number.form == NUMBER_AMBIGUOUS) {
        return reject_cell(self, row, column, "can be read in two ways", error);
    }
    if (number.form == NUMBER_NONE || *number.unit) {
        return reject_cell(self, row, column, "is not a number", error);
    }
    *value = number.value;
    return true;
}

/* The cells of one column that are being typed. */
typedef struct {
    const Sheet *sheet;
    size_t column;
    const size_t *rows;
    size_t count;
    const char **texts; /* NULL where missing */
} Selection;

static bool reject(const Selection *cells, size_t i, const char *cause, GError **error) {
    return reject_cell(cells->sheet, cells->rows ? cells->rows[i] : i, cells->column, cause, error);
}

/* Fills `numbers`, and returns false at the first cell that is no number, or if there is no number at all. */
static bool read_numbers(const Selection *cells, Number *numbers) {
    const char *unit = NULL;
    for (size_t i = 0; i < cells->count; i++) {
        numbers[i] = number_read(cells->texts[i] ? cells->texts[i] : "");
        if (numbers[i].form == NUMBER_MISSING) {
            continue;
        }
        if (numbers[i].form == NUMBER_NONE || (unit && strcmp(unit, numbers[i].unit) != 0)) {
            return false;
        }
        unit = numbers[i].unit;
    }
    return unit != NULL;
}

/* The other cells of the column, or else of the sheet, say what the mark in 1,234 or 1.234 means. */
static Column *numeric_column(const Selection *cells, const Number *numbers, GError **error) {
    char decimal = 0;
    for (size_t i = 0; i < cells->count; i++) {
        if (decimal && numbers[i].decimal && numbers[i].decimal != decimal) {
            reject(cells, i, "has another decimal mark than the numbers above it", error);
            return NULL;
        }
        if (numbers[i].decimal) {
            decimal = numbers[i].decimal;
        }
    }
    decimal = (char)(decimal ? decimal : cells->sheet->decimal);
    g_autoptr(Column) column =
        column_new(sheet_name(cells->sheet, cells->column), COLUMN_NUMERIC, cells->count);
    for (size_t i = 0; i < cells->count; i++) {
        bool comma = numbers[i].form == NUMBER_AMBIGUOUS;
        if (comma && !decimal) {
            reject(cells, i, "can be read in two ways", error);
            return NULL;
        }
        bool thousands =
            comma ? decimal == '.'
                  : decimal == ',' && !numbers[i].decimal && cells->texts[i] && strchr(cells->texts[i], '.');
        column->numbers[i] = thousands ? round(numbers[i].value * 1000) : numbers[i].value;
    }
    return g_steal_pointer(&column);
}

static Column *nominal_column(const Selection *cells, GError **error) {
    g_autoptr(Column) column =
        column_from_texts(sheet_name(cells->sheet, cells->column), cells->texts, cells->count);
    size_t numbers = 0, texts = 0;
    int32_t stray = COLUMN_MISSING;
    for (int32_t code = 0; code < (int32_t)column->labels->len; code++) {
        Number number = number_read(column_label(column, code));
        if (number.form == NUMBER_NONE || *number.unit) {
            stray = code;
            texts++;
        } else {
            numbers++;
        }
    }
    for (size_t i = 0; texts > 0 && numbers >= texts * NUMBERS_PER_STRAY_TEXT && i < cells->count; i++) {
        if (column->codes[i] == stray) {
            reject(cells, i, "is not a number, unlike the rest", error);
            return NULL;
        }
    }
    return g_steal_pointer(&column);
}

Column *sheet_to_column(const Sheet *self, size_t column, const size_t *rows, size_t count, GError **error) {
    g_autofree const char **texts = g_new(const char *, count);
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        const char *text = row == TABLE_NO_ROW ? "" : sheet_cell(self, row, column);
        texts[i] = *text && strcmp(text, "?") != 0 ? text : NULL;
    }
    Selection cells = {self, column, rows, count, texts};
    g_autofree Number *numbers = g_new(Number, count);
    return read_numbers(&cells, numbers) ? numeric_column(&cells, numbers, error)
                                         : nominal_column(&cells, error);
}

Table *sheet_select(const Sheet *self, const size_t *rows, size_t count, GError **error) {
    g_autoptr(Table) table = table_new(count);
    g_ptr_array_set_size(table->columns, (gint)self->width);
#pragma omp parallel for schedule(dynamic) if (count * self->width > 100000)
    for (size_t i = 0; i < self->width; i++) {
        table->columns->pdata[i] = sheet_to_column(self, i, rows, count, NULL);
    }
    for (size_t i = 0; i < self->width; i++) {
        if (!table_column(table, i)) {
            /* Again, for the message: the first bad column is named, whichever thread met it. */
            column_free(sheet_to_column(self, i, rows, count, error));
            return NULL;
        }
    }
    return g_steal_pointer(&table);
}

Table *sheet_to_table(const Sheet *self, GError **error) {
    return sheet_select(self, NULL, sheet_rows(self), error);
}
