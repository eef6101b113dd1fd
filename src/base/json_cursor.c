/* A pull parser for JSON. The caller asks for the members that it wants, and the rest is passed over without
 * being built. */
#include "base/json_cursor.h"

#include <jansson.h>
#include <string.h>

#include "base/input.h"
#include "base/strings.h"

enum { MAX_DEPTH = 200 };

/* Strings are cut out of `text` in place. */
struct JsonCursor {
    const char *path;
    char *text, *at, *end;
    size_t line;
    GError *error;
};

JsonCursor *json_cursor_open(const char *path, GError **error) {
    size_t length = 0;
    char *text = input_read_all(path, &length, error);
    if (!text) {
        return NULL;
    }
    JsonCursor *self = g_new(JsonCursor, 1);
    *self = (JsonCursor){path, text, text + bom_length(text, length), text + length, 1};
    return self;
}

void json_cursor_fail(JsonCursor *self, const char *cause) {
    if (!self->error) {
        fail_at(&self->error, self->path, self->line, "%s", cause);
    }
    self->at = self->end;
}

static void expected(JsonCursor *self, const char *what) {
    g_autofree char *cause =
        self->at == self->end ? g_strdup("the JSON is truncated; write the file again")
                              : g_strdup_printf("the JSON is damaged or of another kind: %s should stand at "
                                                "byte %td; write the file again",
                                                what, self->at - self->text + 1);
    json_cursor_fail(self, cause);
}

static inline char peek(JsonCursor *self) {
    for (char c; (c = *self->at) == ' ' || c == '\n' || c == '\r' || c == '\t'; self->at++) {
        self->line += c == '\n';
    }
    return *self->at;
}

static inline bool accept(JsonCursor *self, char c) {
    bool found = peek(self) == c;
    self->at += found;
    return found;
}

static inline bool require(JsonCursor *self, char c, const char *what) {
    if (accept(self, c)) {
        return true;
    }
    expected(self, what);
    return false;
}

bool json_cursor_has_more(JsonCursor *self) {
    peek(self);
    return self->at != self->end;
}

bool json_cursor_finish(JsonCursor *self, GError **error) {
    if (json_cursor_has_more(self)) {
        expected(self, "the end");
    }
    bool sound = !self->error;
    if (!sound) {
        g_propagate_error(error, self->error);
    }
    g_free(self->text);
    g_free(self);
    return sound;
}

/* Escapes never take fewer bytes than what they stand for, so the result fits where the string stood. */
static const char *unescape(JsonCursor *self, char *quote) {
    json_t *value = json_loadb(quote, (size_t)(self->at - quote), JSON_DECODE_ANY, NULL);
    if (!value) {
        self->at = quote;
        expected(self, "a valid string");
        return "";
    }
    memcpy(quote, json_string_value(value), json_string_length(value) + 1);
    json_decref(value);
    return quote;
}

const char *json_cursor_string(JsonCursor *self) {
    if (!require(self, '"', "a string")) {
        return "";
    }
    char *start = self->at;
    char *end = start + strcspn(start, "\"\\");
    bool has_escapes = *end == '\\';
    while (*end == '\\') {
        end += end[1] ? 2 : 1;
        end += strcspn(end, "\"\\");
    }
    self->at = end;
    if (!require(self, '"', "a quote")) {
        return "";
    }
    if (has_escapes) {
        return unescape(self, start - 1);
    }
    *end = '\0';
    return start;
}

static uint64_t read_unusual_count(JsonCursor *self) {
    static const char *const words[] = {"false", "true", "null"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strncmp(self->at, words[i], strlen(words[i])) == 0) {
            self->at += strlen(words[i]);
            return i == 1;
        }
    }
    char *start = self->at;
    double value = g_ascii_strtod(start, &self->at);
    if (self->at == start) {
        expected(self, "a number");
    }
    return value > 0 ? (uint64_t)MIN(value, 1e19) : 0;
}

uint64_t json_cursor_count(JsonCursor *self) {
    peek(self);
    char *at = self->at;
    uint64_t count = 0;
    for (; (unsigned)(*at - '0') < 10; at++) {
        count = count * 10 + (uint64_t)(*at - '0');
    }
    if (at == self->at || at - self->at > 19 || *at == '.' || (*at | ' ') == 'e') {
        return read_unusual_count(self);
    }
    self->at = at;
    return count;
}

bool json_cursor_item(JsonCursor *self, bool first) {
    return first ? require(self, '[', "a list") && !accept(self, ']')
                 : !accept(self, ']') && require(self, ',', "a comma");
}

const char *json_cursor_key(JsonCursor *self, bool first) {
    bool more = first ? require(self, '{', "an object") && !accept(self, '}')
                      : !accept(self, '}') && require(self, ',', "a comma");
    const char *key = more ? json_cursor_string(self) : NULL;
    return key && require(self, ':', "a colon") ? key : NULL;
}

void json_cursor_counts(JsonCursor *self, uint64_t *counts, size_t size) {
    memset(counts, 0, size * sizeof *counts);
    size_t index = 0;
    JSON_EACH_ITEM (self) {
        if (index < size) {
            counts[index++] = json_cursor_count(self);
        } else {
            json_cursor_skip(self);
        }
    }
}

static void skip(JsonCursor *self, unsigned depth) {
    char first = peek(self);
    if (depth > MAX_DEPTH) {
        json_cursor_fail(self, "the JSON is nested more deeply than any coverage tool's");
    } else if (first == '{') {
        JSON_EACH_MEMBER (self, key) {
            skip(self, depth + 1);
        }
    } else if (first == '[') {
        JSON_EACH_ITEM (self) {
            skip(self, depth + 1);
        }
    } else if (first == '"') {
        json_cursor_string(self);
    } else {
        json_cursor_count(self);
    }
}

void json_cursor_skip(JsonCursor *self) {
    skip(self, 0);
}
