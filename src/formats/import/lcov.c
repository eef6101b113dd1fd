/* lcov tracefiles, of lcov 1 and 2 and of the many tools that write them. A TN: line names the test. */
#include <string.h>

#include "base/input.h"
#include "formats/import/digits.h"
#include "formats/import/readers.h"

typedef struct {
    Coverage *coverage;
    bool in_record;
    uint64_t branch_line;
    uint32_t branch_number;
    uint64_t function_first, function_last;
} Reader;

/* Counters that raced can be negative. The line was run. */
static uint64_t read_count(const char **at) {
    *at = *at && **at == '-' ? *at + 1 : *at;
    return digits_read(at, '\0');
}

static bool read_line_count(Reader *self, const char *at) {
    uint64_t line = digits_read(&at, ',');
    uint64_t count = read_count(&at);
    coverage_add_line(self->coverage, line, count);
    return at != NULL;
}

/* "line,block,branch,taken", where the branch may be any text and taken may be "-". */
static bool read_branch(Reader *self, const char *at) {
    uint64_t line = digits_read(&at, ',');
    const char *comma = at ? strrchr(at, ',') : NULL;
    if (!comma) {
        return false;
    }
    const char *taken = comma + 1;
    self->branch_number = line == self->branch_line ? self->branch_number + 1 : 0;
    self->branch_line = line;
    coverage_add_branch(self->coverage, line, self->branch_number, read_count(&taken));
    return true;
}

/* "first," or "first,last,", and what follows. */
static const char *read_span(Reader *self, const char *at) {
    self->function_first = digits_read(&at, '\0');
    at = at && *at == ',' ? at + 1 : at;
    const char *after_last = at;
    self->function_last = digits_read(&after_last, '\0');
    return after_last ? after_last + (*after_last == ',') : at;
}

static bool read_function(Reader *self, const char *name) {
    if (name) {
        coverage_add_function(self->coverage, name, self->function_first, self->function_last);
    }
    return name != NULL;
}

static bool read_entry(Reader *self, char *text) {
    const char *at = text + strnlen(text, 4);
    if (g_str_has_prefix(text, "DA:")) {
        return self->in_record && read_line_count(self, text + 3);
    }
    if (g_str_has_prefix(text, "BRDA:")) {
        return self->in_record && read_branch(self, text + 5);
    }
    if (g_str_has_prefix(text, "FN:")) {
        return read_function(self, read_span(self, text + 3));
    }
    if (g_str_has_prefix(text, "FNL:")) {
        digits_read(&at, ',');
        return read_span(self, at) != NULL;
    }
    if (g_str_has_prefix(text, "FNA:")) {
        digits_read(&at, ',');
        digits_read(&at, ',');
        return read_function(self, at);
    }
    if (g_str_has_prefix(text, "TN:")) {
        coverage_select_test(self->coverage, g_strstrip(text + 3));
        return !self->in_record;
    }
    if (g_str_has_prefix(text, "SF:") || g_str_has_prefix(text, "KF:")) {
        bool was_closed = !self->in_record;
        *self = (Reader){self->coverage, .in_record = true};
        coverage_select_file(self->coverage, g_strstrip(text + 3));
        return was_closed;
    }
    if (g_str_has_prefix(text, "end_of_record")) {
        self->in_record = false;
        return true;
    }
    return !*text || *text == '#' || text[strspn(text, G_CSET_A_2_Z)] == ':';
}

bool lcov_read(Coverage *coverage, const char *path, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    if (!input) {
        return false;
    }
    Reader self = {coverage};
    GError *problem = NULL;
    Line line = {0};
    while (input_next_line(input, &line, &problem)) {
        char *text = line.text;
        while (*text == ' ' || *text == '\t') {
            text++;
        }
        if (!read_entry(&self, text)) {
            return fail_at(
                error, path, line.number,
                "'%.40s' is no lcov entry, or is out of place; the file is damaged or truncated, so "
                "write it again",
                text);
        }
    }
    if (problem) {
        g_propagate_error(error, problem);
        return false;
    }
    return !self.in_record || fail_at(error, path, line.number,
                                      "the file is truncated: end_of_record is missing; write it again");
}
