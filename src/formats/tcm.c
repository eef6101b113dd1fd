/* Reads a TCM file in one pass, a section at a time. */
#include "formats/tcm.h"

#include <string.h>

#include "base/input.h"

typedef enum { SECTION_NONE, SECTION_TESTS, SECTION_ELEMENTS, SECTION_MATRIX, SECTION_OTHER } Section;

typedef struct {
    const char *path;
    Spectrum *spectrum;
    Section section;
    GArray *tests;   /* Test, waiting for its row */
    GArray *columns; /* the element of each index */
    GArray *row;
    GStringChunk *strings;
} Reader;

char *tcm_find(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? NULL : g_strdup(path);
}

/* "name PASSED", or "name FAILED" or "name ERROR" and perhaps the exception. A name may hold spaces. */
static bool read_test(Reader *self, const Line *line, GError **error) {
    static const char *const words[] = {"PASSED", "FAILED", "ERROR"};
    Test test = {0};
    char *name_end = NULL;
    for (char *gap = strpbrk(line->text, " \t"); gap; gap = strpbrk(gap + 1, " \t")) {
        size_t length = strcspn(gap + 1, " \t");
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            bool is_word = length == strlen(words[i]) && g_ascii_strncasecmp(gap + 1, words[i], length) == 0;
            bool is_capital = is_word && strncmp(gap + 1, words[i], length) == 0;
            /* Past the first candidate, only capitals tell an outcome from a word of a name or message. */
            if (is_word && (!name_end || is_capital)) {
                name_end = gap;
                test.outcome = i == 0 ? OUTCOME_PASS : OUTCOME_FAIL;
                test.message = gap + 1 + length;
            }
        }
    }
    if (!name_end) {
        return fail_at(error, self->path, line->number,
                       "the test has no outcome; add PASSED, FAILED or ERROR");
    }
    *name_end = '\0';
    test.name = g_string_chunk_insert(self->strings, g_strstrip(line->text));
    test.message += strspn(test.message, " \t");
    test.message = *test.message ? g_string_chunk_insert(self->strings, test.message) : NULL;
    g_array_append_val(self->tests, test);
    return true;
}

/* "name", or "name | 0" where it is known to hold fault 0. */
static void read_element(Reader *self, const Line *line) {
    for (char *bar = line->text; (bar = strstr(bar, " |")); bar++) {
        if (bar[strspn(bar, " |0123456789")] == '\0') {
            *bar = '\0';
            break;
        }
    }
    uint32_t element = spectrum_add_element(self->spectrum, (Element){.name = g_strstrip(line->text)});
    g_array_append_val(self->columns, element);
}

/* Reads digits and the blanks after them. Returns NULL where there are none, or too many. */
static inline const char *read_number(const char *at, uint64_t *value) {
    const char *start = at;
    uint64_t sum = 0;
    for (; (unsigned)(*at - '0') < 10; at++) {
        sum = sum * 10 + (uint64_t)(*at - '0');
    }
    if (at == start || at - start > 19) {
        return NULL;
    }
    while (*at == ' ' || *at == '\t') {
        at++;
    }
    *value = sum;
    return at;
}

/* Nearly every pair is an index of under 8 digits and a count of one, and is read without a loop or a guess
 * at its length. Returns NULL for any other. There must be 16 bytes to read. */
static inline const char *read_usual_pair(const char *at, uint64_t *column, uint64_t *hits) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    bytes = GUINT64_FROM_LE(bytes) ^ 0x3030303030303030U;
    uint64_t not_digits = (bytes | (bytes + 0x7676767676767676U)) & 0x8080808080808080U;
    size_t length = not_digits ? (size_t)__builtin_ctzll(not_digits) / 8 : 0;
    *hits = (unsigned char)(at[length + 1] - '0');
    if (length == 0 || at[length] != ' ' || *hits > 9 || at[length + 2] != ' ' || at[length + 3] <= ' ') {
        return NULL;
    }
    bytes <<= 64 - 8 * length;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffffU;
    *column = (bytes * 10000 + (bytes >> 32)) & 0xffffffffU;
    return at + length + 3;
}

static inline const char *read_pair(const char *at, const char *end, uint64_t *column, uint64_t *hits) {
    const char *next = end - at >= 16 ? read_usual_pair(at, column, hits) : NULL;
    if (next) {
        return next;
    }
    next = read_number(at, column);
    return next ? read_number(next, hits) : NULL;
}

static bool read_row(Reader *self, const Line *line, GError **error) {
    const char *at = line->text + strspn(line->text, " \t");
    const char *end = line->text + line->length;
    if (self->spectrum->test_count == self->tests->len) {
        return at == end || fail_at(error, self->path, line->number,
                                    "there are more rows than the %u tests; an empty row counts as a test "
                                    "that ran nothing",
                                    self->tests->len);
    }
    g_array_set_size(self->row, (guint)(line->length / 4 + 1));
    uint32_t *row = (uint32_t *)self->row->data;
    size_t count = 0;
    while (at != end) {
        uint64_t column = 0;
        uint64_t hits = 0;
        at = read_pair(at, end, &column, &hits);
        if (!at) {
            return fail_at(error, self->path, line->number,
                           "a row holds pairs of an index and a count; this one is damaged or truncated");
        }
        if (column >= self->columns->len) {
            return fail_at(error, self->path, line->number,
                           "index %" G_GUINT64_FORMAT " is past the %u elements of #uuts, which count from 0",
                           column, self->columns->len);
        }
        row[count] = (uint32_t)column;
        count += hits != 0;
    }
    bool names_repeat = self->spectrum->element_count < self->columns->len;
    for (size_t i = 0; names_repeat && i < count; i++) {
        row[i] = g_array_index(self->columns, uint32_t, row[i]);
    }
    Test test = g_array_index(self->tests, Test, self->spectrum->test_count);
    test.elements = index_set_from_list(row, count);
    spectrum_add_test(self->spectrum, &test);
    return true;
}

static bool read_line(Reader *self, const Line *line, GError **error) {
    if (line->text[0] == '#' && !strpbrk(g_strchomp(line->text), " \t")) {
        const char *name = line->text + 1;
        self->section = g_ascii_strcasecmp(name, "tests") == 0    ? SECTION_TESTS
                        : g_ascii_strcasecmp(name, "uuts") == 0   ? SECTION_ELEMENTS
                        : g_ascii_strcasecmp(name, "matrix") == 0 ? SECTION_MATRIX
                                                                  : SECTION_OTHER;
        return true;
    }
    if (self->section == SECTION_MATRIX) {
        return read_row(self, line, error);
    }
    if (line->text[strspn(line->text, " \t")] == '\0' || self->section == SECTION_OTHER) {
        return true;
    }
    if (self->section == SECTION_ELEMENTS) {
        read_element(self, line);
        return true;
    }
    return self->section == SECTION_TESTS
               ? read_test(self, line, error)
               : fail_at(error, self->path, line->number,
                         "this is no run: a TCM file opens with #tests. For other tools' coverage, use "
                         "'faultline import'");
}

static bool read_lines(Reader *self, Input *input, GError **error) {
    GError *problem = NULL;
    Line line = {0};
    while (input_next_line(input, &line, &problem) && read_line(self, &line, &problem)) {
    }
    if (problem) {
        g_propagate_error(error, problem);
        return false;
    }
    if (self->tests->len == 0 || self->columns->len == 0) {
        return fail_at(error, self->path, MAX(line.number, 1),
                       "the file lists no %s; a TCM file has #tests, "
                       "#uuts and #matrix",
                       self->tests->len ? "elements" : "tests");
    }
    return self->spectrum->test_count == self->tests->len ||
           fail_at(error, self->path, line.number,
                   "the matrix ends after %u of %u rows; it is truncated, so copy or write it again",
                   self->spectrum->test_count, self->tests->len);
}

Spectrum *tcm_read(const char *path, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    g_autoptr(Spectrum) spectrum = spectrum_new(path);
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(Test));
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) row = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autofree char *folder = g_str_equal(path, "-") ? NULL : g_path_get_dirname(path);
    spectrum->folder = spectrum_keep(spectrum, folder);
    Reader reader = {path, spectrum, SECTION_NONE, tests, columns, row, strings};
    return input && read_lines(&reader, input, error) ? g_steal_pointer(&spectrum) : NULL;
}
