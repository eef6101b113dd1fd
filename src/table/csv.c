/* Reads CSV through libcsv. The first records are read once per likely separator to find the layout; then
 * the whole text is read into a sheet. */
#include "table/csv.h"

#include <csv.h>
#include <string.h>

#include "base/input.h"
#include "base/words.h"
#include "table/number.h"
#include "table/text.h"

enum { SAMPLE_RECORDS = 40, SAMPLE_BYTES = 1 << 20, MAX_COLUMNS = 100000 };

typedef struct {
    const char *const *cells;
    size_t count;
    size_t filled; /* cells that are not empty */
    size_t used;   /* one past the last of those */
    size_t line;
} Record;

/* Returns whether to read on. */
typedef bool (*RecordHandler)(const Record *record, void *context);

typedef struct {
    RecordHandler handle;
    void *context;
    GString *text; /* the cells of the record so far, each ended by a NUL */
    size_t count;
    const char **cells;
    size_t room; /* in `cells` */
    size_t line; /* where that record starts; 0 between records */
    bool stopped;
} Scanner;

static void make_room(Scanner *scanner, size_t cells) {
    if (cells > scanner->room) {
        scanner->room = 2 * cells;
        scanner->cells = g_renew(const char *, scanner->cells, scanner->room);
    }
}

static void hand_over(Scanner *scanner) {
    Record record = {.cells = scanner->cells, .count = scanner->count, .line = scanner->line};
    for (size_t i = 0; i < record.count; i++) {
        if (*record.cells[i]) {
            record.filled++;
            record.used = i + 1;
        }
    }
    bool code_fence = record.count == 1 && g_str_has_prefix(record.cells[0], "```");
    if (record.filled > 0 && !code_fence && !scanner->handle(&record, scanner->context)) {
        scanner->stopped = true;
    }
    g_string_truncate(scanner->text, 0);
    scanner->count = 0;
    scanner->line = 0;
}

static void end_cell(void *cell, size_t length, void *context) {
    Scanner *scanner = context;
    g_string_append_len(scanner->text, cell, (gssize)length + 1);
    scanner->count++;
}

static void end_record(G_GNUC_UNUSED int terminator, void *context) {
    Scanner *scanner = context;
    make_room(scanner, scanner->count);
    const char *cell = scanner->text->str;
    for (size_t i = 0; i < scanner->count; i++, cell += strlen(cell) + 1) {
        scanner->cells[i] = cell;
    }
    hand_over(scanner);
}

/* A line without quotes or blanks, as programs write them, is split faster without libcsv. Returns false for
 * any other. */
static bool split_bare_line(Scanner *scanner, const TextLines *lines, char separator) {
    if (memchr(lines->start, '"', lines->length) || memchr(lines->start, ' ', lines->length) ||
        (separator != '\t' && memchr(lines->start, '\t', lines->length)) || lines->length > SAMPLE_BYTES) {
        return false;
    }
    char *text = g_string_append_len(scanner->text, lines->start, (gssize)lines->length)->str;
    make_room(scanner, lines->length + 2);
    const char **cells = scanner->cells;
    size_t count = 1;
    cells[0] = text;
    for (const char *end = text + lines->length; text < end; text++) {
        bool ends_cell = *text == separator;
        cells[count] = text + 1;
        count += ends_cell;
        *text = (char)(ends_cell ? 0 : *text);
    }
    scanner->count = count;
    hand_over(scanner);
    return true;
}

/* Hands each record that is not empty to `handle`. Returns the line of an unclosed quote, or 0. */
static size_t scan(TextLines lines, char separator, RecordHandler handle, void *context) {
    g_autoptr(GString) text = g_string_new(NULL);

    Scanner scanner = {.handle = handle, .context = context, .text = text};
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 16);
    while (!scanner.stopped && text_lines_next(&lines)) {
        if (scanner.line == 0) {
            scanner.line = lines.number;
            if (split_bare_line(&scanner, &lines, separator)) {
                continue;
            }
        }
        csv_parse(&parser, lines.start, (size_t)(lines.next - lines.start), end_cell, end_record, &scanner);
    }
    /* Strict only now: a quote within a bare cell is common in test names, and harmless. */
    csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    bool unclosed = !scanner.stopped && csv_fini(&parser, end_cell, end_record, &scanner) != 0;
    csv_free(&parser);
    g_free(scanner.cells);
    return unclosed ? scanner.line : 0;
}

/* The shape of the first records under one separator. */
typedef struct {
    const char *key;
    Record records[SAMPLE_RECORDS]; /* without their cells */
    bool has_number[SAMPLE_RECORDS];
    size_t count;
    bool key_leads;
    size_t key_line; /* of the first record with a cell that is the key */
} Sample;

static bool sample_record(const Record *record, void *context) {
    Sample *sample = context;
    for (size_t i = 0; sample->key && !sample->key_line && i < record->used; i++) {
        if (g_ascii_strcasecmp(record->cells[i], sample->key) == 0) {
            sample->key_line = record->line;
            sample->key_leads = i == 0;
        }
    }
    for (size_t i = 0; i < record->used; i++) {
        double number = 0;
        sample->has_number[sample->count] |= number_parse(record->cells[i], &number);
    }
    sample->records[sample->count++] = *record;
    return sample->count < SAMPLE_RECORDS;
}

typedef struct {
    char separator;
    size_t header_line; /* 0 if there is no record */
    size_t agreement;   /* how many records have as many cells as the header, if it has several */
    size_t width;
    bool has_key;
} Layout;

/* Titles and rows of group names leave much of the width empty; a header leaves at most a corner. */
static const Record *find_header(const Sample *sample) {
    size_t width = 0, votes = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t alike = 0, used = 0;
        for (size_t j = 0; j < sample->count; j++) {
            if (sample->records[j].count == sample->records[i].count) {
                alike++;
                used = MAX(used, sample->records[j].used);
            }
        }
        if (alike >= votes) {
            votes = alike;
            width = used;
        }
    }
    for (const Record *record = sample->records; record < sample->records + sample->count; record++) {
        bool full = record->filled * 3 > width * 2 || (record->used == width && record->filled + 1 == width);
        /* "Exported,today" is as wide as a table of two columns: only the key tells them apart. */
        bool above_key = sample->key_leads && record->line < sample->key_line && record->filled <= 2;
        if ((full && !above_key) || (record->line == sample->key_line && record->filled > 1)) {
            /* Numbers are data: then the row above was a header that is too short. */
            bool is_data = record > sample->records && record[-1].filled > 1 &&
                           record->line != sample->key_line && sample->has_number[record - sample->records];
            return is_data ? record - 1 : record;
        }
    }
    return sample->count ? &sample->records[0] : NULL;
}

static Layout try_separator(TextLines lines, char separator, const char *key) {
    Sample sample = {.key = key};
    lines.end = lines.next + MIN(lines.end - lines.next, SAMPLE_BYTES);
    scan(lines, separator, sample_record, &sample);
    const Record *header = find_header(&sample);
    if (!header) {
        return (Layout){.separator = separator};
    }
    Layout layout = {separator, header->line, 0, header->used, header->line == sample.key_line};
    for (const Record *record = header; header->count > 1 && record < sample.records + sample.count;
         record++) {
        layout.agreement += record->count == header->count;
    }
    return layout;
}

static bool is_better(Layout a, Layout b) {
    if (a.has_key != b.has_key) {
        return a.has_key;
    }
    return a.agreement != b.agreement ? a.agreement > b.agreement : a.width > b.width;
}

/* Moves `lines` past Excel's "sep=;" line, if there is one. */
static Layout find_layout(TextLines *lines, const char *key) {
    TextLines first = *lines;
    if (text_lines_next(&first) && first.length == 5 && g_ascii_strncasecmp(first.start, "sep=", 4) == 0) {
        *lines = first;
        return try_separator(first, first.start[4], key);
    }
    Layout best = try_separator(*lines, ',', key);
    for (const char *separator = ";\t|"; *separator; separator++) {
        Layout layout = try_separator(*lines, *separator, key);
        if (is_better(layout, best)) {
            best = layout;
        }
    }
    return best;
}

typedef struct {
    const char *path;
    size_t header_line;
    Sheet *sheet;
    GError *error;
} Reader;

static bool read_header(Reader *reader, const Record *record) {
    if (record->used > MAX_COLUMNS) {
        return fail_at(&reader->error, reader->path, record->line,
                       "the header has %zu columns; the limit is %d", record->used, MAX_COLUMNS);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < record->used; i++) {
        char *name = g_strstrip((char *)record->cells[i]);
        if (*name && !g_hash_table_add(seen, name)) {
            return fail_at(&reader->error, reader->path, record->line,
                           "two columns are called \"%s\"; rename one", name);
        }
    }
    reader->sheet = sheet_new(reader->path, record->cells, record->used);
    return true;
}

static bool read_record(const Record *record, void *context) {
    Reader *reader = context;
    if (!reader->sheet) {
        return record->line < reader->header_line || read_header(reader, record);
    }
    size_t width = sheet_columns(reader->sheet);
    size_t cells = record->count < width ? record->count : record->used;
    if (record->count < width || record->used > width) {
        return fail_at(&reader->error, reader->path, record->line,
                       "the row has %zu cell%s, but the header on line %zu has %zu; %s", cells, plural(cells),
                       reader->header_line, width,
                       record->count < width ? "complete or remove the row"
                                             : "put quotes round a value that holds the separator");
    }
    sheet_add_row(reader->sheet, record->cells, record->line);
    return true;
}

Sheet *csv_read_text(const char *path, const char *text, size_t length, const char *key, GError **error) {
    TextLines lines;
    if (!text_lines_open(&lines, path, text, length, error)) {
        return NULL;
    }
    Layout layout = find_layout(&lines, key);
    Reader reader = {.path = path, .header_line = layout.header_line};
    size_t unclosed = scan(lines, layout.separator, read_record, &reader);
    g_autoptr(Sheet) sheet = reader.sheet;
    if (reader.error) {
        g_propagate_error(error, reader.error);
    } else if (unclosed) {
        fail_at(error, path, unclosed, "a quote opens here and never closes; is the file cut short?");
    } else if (!sheet) {
        fail_at(error, path, 0, "the file is empty; a table starts with a row of column names");
    } else {
        /* Spreadsheets separate by commas only where the decimal mark is a point. */
        sheet_expect_decimal(sheet, layout.separator == ',' ? '.' : ',');
        return g_steal_pointer(&sheet);
    }
    return NULL;
}

Sheet *csv_read(const char *path, const char *key, GError **error) {
    size_t length = 0;
    g_autofree char *text = input_read_all(path, &length, error);
    return text ? csv_read_text(path, text, length, key, error) : NULL;
}
