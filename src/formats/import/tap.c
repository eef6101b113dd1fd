/* The Test Anything Protocol, versions 12 to 14. Subtests are indented, and stand before their parent. */
#include <string.h>

#include "base/input.h"
#include "formats/import/digits.h"
#include "formats/import/readers.h"

enum { MAX_YAML = 64 << 10, MAX_INDENT = 128 };

typedef struct {
    TestResult result;
    size_t indent;
} Point;

typedef struct {
    const char *path;
    GArray *points;
    GStringChunk *strings;
    GString *yaml;      /* the block that is being read */
    size_t yaml_indent; /* 0 outside one */
    uint64_t planned, counted;
    bool has_plan;
} Reader;

/* "# SKIPPED: why" and "#TODO why" are directives, but "#skipSpace" and "#todos" are methods' names. */
static bool is_directive(const char *word, bool follows_space) {
    return (g_ascii_strncasecmp(word, "skip", 4) == 0 || g_ascii_strncasecmp(word, "todo", 4) == 0) &&
           (follows_space || !(g_ascii_isalnum(word[4]) || word[4] == '_'));
}

/* Reads "12 - name \# 1 # TODO why". */
static void add_point(Reader *self, char *text, size_t indent, bool passed) {
    text += strspn(text, " \t");
    size_t digits = strspn(text, G_CSET_DIGITS);
    char *name = text + (strchr(" \t", text[digits]) ? digits : 0);
    g_autofree char *number =
        name > text ? g_strndup(text, digits) : g_strdup_printf("%u", self->points->len + 1);
    name += strspn(name, " \t");
    name += name[0] == '-' && strchr(" \t", name[1]);
    Outcome outcome = passed ? OUTCOME_PASS : OUTCOME_FAIL;
    char *out = name;
    char previous = '\0';
    for (const char *in = name; *in; *out++ = *in++) {
        /* A directive follows white space, so "Lexer#skipSpace" is a name. */
        bool is_mark = *in == '#' && (in == name || previous == ' ' || previous == '\t');
        const char *word = is_mark ? in + 1 + strspn(in + 1, " \t") : "";
        previous = *in;
        if (is_directive(word, word > in + 1)) {
            outcome = OUTCOME_SKIP;
            break;
        }
        if (g_str_has_prefix(word, "time=")) {
            break;
        }
        in += in[0] == '\\' && (in[1] == '#' || in[1] == '\\');
    }
    *out = '\0';
    Point point = {{.outcome = outcome}, indent};
    point.result.name = g_string_chunk_insert(self->strings, *g_strstrip(name) ? name : number);
    g_array_append_val(self->points, point);
    self->counted += indent == 0;
}

/* The value of a key of the block: the rest of its line, or the next line after "|". */
static char *yaml_value(const char *yaml, const char *key) {
    const char *at = strstr(yaml, key);
    at = at ? at + strlen(key) : "";
    at += *at == '|' || *at == '>' ? strcspn(at, "\n") : 0;
    at += strspn(at, " \n");
    size_t length = strcspn(at, "\n");
    size_t quoted = length > 1 && strchr("'\"", *at) && at[length - 1] == *at;
    return g_strndup(at + quoted, length - 2 * quoted);
}

static void end_yaml(Reader *self) {
    TestResult *result = &g_array_index(self->points, Point, self->points->len - 1).result;
    g_autofree char *duration = yaml_value(self->yaml->str, "\nduration_ms: ");
    result->seconds = g_ascii_strtod(duration, NULL) / 1000;
    if (result->outcome == OUTCOME_FAIL) {
        g_autofree char *message =
            yaml_value(self->yaml->str, strstr(self->yaml->str, "\nerror: ") ? "\nerror: " : "\nmessage: ");
        const char *stack = strstr(self->yaml->str, "\nstack: ");
        result->message = g_string_chunk_insert(self->strings, message);
        result->stack = g_string_chunk_insert(self->strings, stack ? stack : self->yaml->str);
    }
    self->yaml_indent = 0;
}

static bool read_line(Reader *self, const Line *line, GError **error) {
    size_t indent = strspn(line->text, " ");
    char *text = g_strchomp(line->text + indent);
    if (self->yaml_indent && (indent >= self->yaml_indent || !*text)) {
        if (indent == self->yaml_indent && g_str_equal(text, "...")) {
            end_yaml(self);
        } else if (self->yaml->len < MAX_YAML) {
            g_string_append(g_string_append_c(self->yaml, '\n'), text);
        }
        return true;
    }
    self->yaml_indent = 0;
    bool failed = g_str_has_prefix(text, "not ");
    char *word = text + (failed ? 4 : 0);
    if (g_str_has_prefix(word, "ok") && strchr(" \t", word[2]) && indent % 4 == 0 && indent <= MAX_INDENT) {
        add_point(self, word + 2, indent, !failed);
    } else if (g_str_equal(text, "---") && indent && self->points->len) {
        self->yaml_indent = indent;
        g_string_truncate(self->yaml, 0);
    } else if (g_str_has_prefix(line->text, "1..")) {
        const char *at = text + 3;
        self->planned += digits_read(&at, '\0');
        self->has_plan = true;
    } else if (g_ascii_strncasecmp(text, "Bail out!", 9) == 0) {
        return fail_at(error, self->path, line->number, "the suite bailed out; mend that and run it again");
    }
    return true;
}

/* Walks backwards, so that each parent is named before its subtests. */
static void name_subtests(Reader *self) {
    g_autoptr(GPtrArray) parents = g_ptr_array_new();
    for (guint i = self->points->len; i-- > 0;) {
        Point *point = &g_array_index(self->points, Point, i);
        while (parents->len && ((const Point *)parents->pdata[parents->len - 1])->indent >= point->indent) {
            g_ptr_array_set_size(parents, (int)parents->len - 1);
        }
        if (parents->len) {
            const Point *parent = parents->pdata[parents->len - 1];
            g_autofree char *name = g_strdup_printf("%.1000s/%s", parent->result.name, point->result.name);
            point->result.name = g_string_chunk_insert(self->strings, name);
        }
        g_ptr_array_add(parents, point);
    }
}

bool tap_read(Results *results, const char *path, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    if (!input) {
        return false;
    }
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(Point));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    g_autoptr(GString) yaml = g_string_new(NULL);
    Reader self = {path, points, strings, yaml};
    GError *problem = NULL;
    Line line = {0};
    while (input_next_line(input, &line, &problem) && read_line(&self, &line, &problem)) {
    }
    if (problem) {
        g_propagate_error(error, problem);
        return false;
    }
    if (!self.has_plan) {
        return fail_at(error, path, line.number,
                       "there is no plan such as 1..5, so the output is truncated; run the tests again");
    }
    if (self.planned != self.counted) {
        return fail_at(error, path, line.number,
                       "%" G_GUINT64_FORMAT " tests are planned and %" G_GUINT64_FORMAT
                       " reported, so the output is truncated or damaged; run the tests again",
                       self.planned, self.counted);
    }
    name_subtests(&self);
    for (guint i = 0; i < points->len; i++) {
        results_add(results, g_array_index(points, Point, i).result);
    }
    return true;
}
