/* Writes watches and reads visits. The visits point into one copy of the probe's text, which is cut in place.
 */
#include "runners/watch.h"

#include <stdlib.h>

static void append_field(GString *text, const char *field) {
    static const char special[] = "\\\t\n\r";
    g_string_append_c(text, '\t');
    for (; *field; field++) {
        const char *found = strchr(special, *field);
        if (found) {
            g_string_append_c(text, '\\');
        }
        g_string_append_c(text, found ? "\\tnr"[found - special] : *field);
    }
}

static void append_names(GString *text, char **names) {
    for (; *names; names++) {
        append_field(text, *names);
    }
    g_string_append_c(text, '\n');
}

char *watches_text(const Watch *watches, unsigned count, const char *root) {
    GString *text = g_string_new(NULL);
    for (const Watch *watch = watches; watch < watches + count; watch++) {
        g_autofree char *path = g_build_filename(root, watch->path, NULL);
        g_string_append(text, "function");
        append_field(text, path);
        append_field(text, watch->function);
        g_string_append_printf(text, "\t%u\t%u", watch->first_line, watch->last_line);
        append_names(text, watch->parameters);
        for (unsigned i = 0; i < watch->line_count; i++) {
            g_string_append_printf(text, "line\t%u", watch->lines[i].line);
            append_names(text, watch->lines[i].names);
        }
    }
    return g_string_free(text, false);
}

/* Cuts the next field off `line`, and undoes its escapes. NULL after the last. */
static char *take_field(char **line) {
    char *field = strsep(line, "\t");
    char *out = field ? strchr(field, '\\') : NULL;
    for (const char *in = out; in && (*out++ = *in++);) {
        if (in[-1] == '\\' && *in) {
            out[-1] = *in == 't' ? '\t' : *in == 'n' ? '\n' : *in == 'r' ? '\r' : *in;
            in++;
        }
    }
    return field;
}

static bool take_number(char **line, uint64_t most, uint64_t *number) {
    const char *field = take_field(line);
    char *end = NULL;
    *number = field && g_ascii_isdigit(*field) ? g_ascii_strtoull(field, &end, 10) : 0;
    return end && !*end && *number <= most;
}

static bool read_value(const char *field, SeenValue *value) {
    if (!*field || !strchr("nbifsyceo", *field)) {
        return false;
    }
    value->kind = (ValueKind)*field;
    value->text = field + 1;
    char *end = NULL;
    if (strchr("bif", *field)) {
        value->number = g_ascii_strtod(value->text, &end);
        return end > value->text && !*end;
    }
    if (strchr("syc", *field)) {
        value->number = (double)g_ascii_strtoull(value->text, &end, 10);
        value->text = end + 1;
        return *end == ':';
    }
    return true;
}

static bool read_visit(char *line, unsigned watch_count, Visit *visit, GArray *values) {
    static const char *const events[] = {"call", "line", "return", "throw"};
    const char *event = take_field(&line);
    unsigned kind = 0;
    while (kind < G_N_ELEMENTS(events) && !g_str_equal(event, events[kind])) {
        kind++;
    }
    uint64_t watch, number, clock;
    if (kind == G_N_ELEMENTS(events) || !take_number(&line, UINT32_MAX, &watch) || watch >= watch_count ||
        !take_number(&line, UINT32_MAX, &number) || !take_number(&line, INT64_MAX, &clock)) {
        return false;
    }
    *visit = (Visit){kind, watch, number, clock};
    for (const char *name, *field; (name = take_field(&line)) && (field = take_field(&line));) {
        SeenValue value = {name};
        if (read_value(field, &value)) {
            g_array_append_val(values, value);
            visit->value_count++;
        }
    }
    return true;
}

static int compare_clocks(const void *left, const void *right) {
    uint64_t first = ((const Visit *)left)->clock, second = ((const Visit *)right)->clock;
    return (first > second) - (first < second);
}

Visits *visits_parse(const char *text, size_t length, unsigned watch_count) {
    Visits *self = g_new0(Visits, 1);
    self->text = g_utf8_make_valid(text, (gssize)length);
    GArray *visits = g_array_sized_new(false, false, sizeof(Visit), 1); /* never NULL, which has no end */
    GArray *values = g_array_new(true, false, sizeof(SeenValue));
    for (char *line = self->text, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        Visit visit;
        if (read_visit(line, watch_count, &visit, values)) {
            g_array_append_val(visits, visit);
        }
    }
    self->values = (SeenValue *)g_array_free(values, false);
    for (unsigned i = 0, used = 0; i < visits->len; i++) {
        Visit *visit = &g_array_index(visits, Visit, i);
        visit->values = self->values + used;
        used += visit->value_count;
    }
    g_array_sort(visits, compare_clocks);
    self->count = visits->len;
    self->visits = (Visit *)g_array_free(visits, false);
    return self;
}

void visits_free(Visits *self) {
    g_free(self->visits);
    g_free(self->values);
    g_free(self->text);
    g_free(self);
}
