/* A line is a program's own if the probe saw that program print it. */
#include "runners/native/cases/script_output.h"

#include "runners/native/cases/divide.h"

#include <string.h>

Start *script_start(const ScriptOutput *self, unsigned index) {
    return self->whole->starts->pdata[index];
}

size_t script_position(const ScriptOutput *self, unsigned index) {
    size_t position = index < self->whole->starts->len ? script_start(self, index)->position : SIZE_MAX;
    return MIN(position - MIN(position, self->whole->offset), self->length);
}

static void clear_line(void *data) {
    g_free(((ScriptLine *)data)->said.name);
}

static void note_inner_lines(ScriptOutput *self, const Start *start) {
    g_autofree char *text = start_text(start, 0, start->pieces->len);
    for (const char *at = text, *end; *at; at = end + (*end != '\0')) {
        end = strchrnul(at, '\n');
        g_hash_table_add(self->inner, g_strndup(at, end - at));
    }
}

char *script_own_text(const ScriptOutput *self, size_t first, size_t end) {
    GString *text = g_string_new(NULL);
    for (const char *at = self->whole->output + first, *stop; at < self->whole->output + end; at = stop + 1) {
        stop = MIN(strchrnul(at, '\n'), self->whole->output + end);
        g_autofree char *line = g_strndup(at, stop - at);
        if (!g_hash_table_contains(self->inner, line)) {
            g_string_append_c(g_string_append(text, line), '\n');
        }
    }
    return g_string_free(text, FALSE);
}

/* Of several styles, the one that most often follows a start is kept. */
static void read_lines(ScriptOutput *self) {
    unsigned closings[STYLE_COUNT] = {0}, next[STYLE_COUNT] = {0};
    VerdictStyle best = STYLE_NONE;
    for (const char *at = self->whole->output, *stop; *at; at = stop + (*stop != '\0')) {
        stop = strchrnul(at, '\n');
        g_autofree char *text = g_strndup(at, stop - at);
        ScriptLine line = {g_hash_table_contains(self->inner, text) ? (VerdictLine){0} : output_verdict(text),
                           (size_t)(stop - self->whole->output) + (*stop != '\0')};
        VerdictStyle style = line.said.style;
        if (style < STYLE_TAP) {
            clear_line(&line);
            continue;
        }
        unsigned before = next[style];
        while (self->has_positions && next[style] < self->whole->starts->len &&
               script_position(self, next[style]) < line.end) {
            next[style]++;
        }
        closings[style] += next[style] > before || !self->has_positions;
        best = closings[style] > closings[best] ? style : best;
        g_array_append_val(self->lines, line);
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < self->lines->len; i++) {
        ScriptLine line = g_array_index(self->lines, ScriptLine, i);
        g_array_index(self->lines, ScriptLine, i).said.name = NULL;
        /* A failure is often worded differently from a pass. */
        bool is_kin =
            best >= STYLE_LEADING && line.said.style >= STYLE_LEADING && line.said.verdict == VERDICT_FAILED;
        line.said.style == best || is_kin ? (void)(g_array_index(self->lines, ScriptLine, kept++) = line)
                                          : clear_line(&line);
    }
    g_array_set_size(self->lines, kept);
    /* Verdicts that came all at once were held back by a buffer. */
    self->has_positions &= kept == 0 || 4 * closings[best] >= MIN(kept, self->whole->starts->len);
}

bool start_is_named_by(const char *name, const Start *start) {
    g_autofree char *base = g_path_get_basename(name);
    base[*base ? 1 + strcspn(base + 1, ".") : 0] = '\0';
    for (unsigned i = 0; i < start->command.arguments->len; i++) {
        g_autofree char *word = g_path_get_basename(start->command.arguments->pdata[i]);
        const char *stem = g_str_has_prefix(word, "lt-") ? word + strlen("lt-") : word;
        if (*base && g_str_has_prefix(stem, base) && strchr(".", stem[strlen(base)])) {
            return true;
        }
    }
    return false;
}

bool script_is_out_of_order(const ScriptOutput *self) {
    enum { NEAR = 16 };
    unsigned count = self->whole->starts->len;
    bool is_mixed = false;
    for (unsigned i = 0; i < count && self->lines->len == count && !is_mixed; i++) {
        const ScriptLine *line = &g_array_index(self->lines, ScriptLine, i);
        bool has_neighbour = false;
        for (unsigned k = i - MIN(i, NEAR); k < MIN(i + NEAR, count); k++) {
            has_neighbour |= k != i && start_is_named_by(line->said.name, script_start(self, k));
        }
        is_mixed = start_is_named_by(line->said.name, script_start(self, i))
                       ? !has_neighbour && script_position(self, i + 1) < line->end
                       : has_neighbour;
    }
    return is_mixed;
}

ScriptOutput script_read(const Observer *observer, const Case *whole) {
    ScriptOutput self = {observer,
                         whole,
                         strlen(whole->output),
                         true,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_array_new(FALSE, FALSE, sizeof(ScriptLine))};
    g_array_set_clear_func(self.lines, clear_line);
    for (unsigned i = 0; i < whole->starts->len; i++) {
        self.has_positions &= script_start(&self, i)->position != NO_POSITION;
        note_inner_lines(&self, script_start(&self, i));
    }
    read_lines(&self);
    return self;
}

void script_clear(ScriptOutput *self) {
    g_hash_table_unref(self->inner);
    g_array_unref(self->lines);
}
