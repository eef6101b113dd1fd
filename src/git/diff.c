/* This is patience diff. Lines that occur once on each side are anchors; the longest chain of anchors in one
 * order is kept, and the gaps between them are compared in the same way. It seldom pairs a stray brace or a
 * blank line with another, so an edit tends to be something that can be undone by itself. */
#include "git/diff.h"

#include <string.h>

enum {
    DEEPEST_GAP = 32, /* a gap within so many others is one edit, which bounds the time */
    LOOKAHEAD = 12,   /* how many lines on a reworded line is looked for */
};

Lines *lines_new(GBytes *bytes) {
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    GArray *starts = g_array_new(false, false, sizeof(size_t));
    for (size_t at = 0; at < size;) {
        g_array_append_val(starts, at);
        const char *end = memchr(text + at, '\n', size - at);
        at = end ? (size_t)(end - text) + 1 : size;
    }
    uint32_t count = starts->len;
    g_array_append_val(starts, size);
    Lines lines = {bytes ? g_bytes_ref(bytes) : NULL, text ? text : "", count,
                   (size_t *)g_array_free(starts, false)};
    return g_memdup2(&lines, sizeof lines);
}

void lines_free(Lines *self) {
    g_bytes_unref(self->bytes);
    g_free(self->starts);
    g_free(self);
}

const char *lines_text(const Lines *self, Span span, size_t *length) {
    g_assert(span_end(span) <= self->count);
    *length = self->starts[span_end(span)] - self->starts[span.first];
    return self->text + self->starts[span.first];
}

void lines_append(const Lines *self, Span span, GString *to) {
    size_t length;
    const char *text = lines_text(self, span, &length);
    g_string_append_len(to, text, (gssize)length);
}

static const char *trim_end(const Lines *self, uint32_t line, size_t *length) {
    const char *text = lines_text(self, (Span){line, 1}, length);
    while (*length && g_ascii_isspace(text[*length - 1])) {
        --*length;
    }
    return text;
}

/* Gives equal lines equal numbers. */
static uint32_t *number_lines(const Lines *lines, bool trims, GHashTable *numbers) {
    uint32_t *result = g_new(uint32_t, lines->count + 1);
    for (uint32_t i = 0; i < lines->count; i++) {
        size_t length;
        const char *text = trims ? trim_end(lines, i, &length) : lines_text(lines, (Span){i, 1}, &length);
        g_autoptr(GBytes) key = g_bytes_new_static(text, length);
        void *known;
        if (!g_hash_table_lookup_extended(numbers, key, NULL, &known)) {
            known = GUINT_TO_POINTER(g_hash_table_size(numbers));
            g_hash_table_insert(numbers, g_steal_pointer(&key), known);
        }
        result[i] = GPOINTER_TO_UINT(known);
    }
    return result;
}

typedef struct {
    uint32_t before_count, after_count, after_line;
} Occurrences;

typedef struct {
    const uint32_t *before, *after; /* the number of each line */
    Occurrences *occurrences;       /* by number; all zero between uses */
    GArray *edits;
} Comparison;

typedef struct {
    uint32_t before, after;
    uint32_t previous; /* the anchor before it in the best chain that it ends, or UINT32_MAX */
} Anchor;

static GArray *find_anchors(const Comparison *self, Edit gap) {
    GArray *anchors = g_array_new(false, false, sizeof(Anchor));
    for (uint32_t i = gap.before.first; i < span_end(gap.before); i++) {
        self->occurrences[self->before[i]].before_count++;
    }
    for (uint32_t i = gap.after.first; i < span_end(gap.after); i++) {
        self->occurrences[self->after[i]].after_count++;
        self->occurrences[self->after[i]].after_line = i;
    }
    for (uint32_t i = gap.before.first; i < span_end(gap.before); i++) {
        Occurrences *seen = &self->occurrences[self->before[i]];
        if (seen->before_count == 1 && seen->after_count == 1) {
            g_array_append_vals(anchors, &(Anchor){i, seen->after_line}, 1);
        }
        *seen = (Occurrences){0};
    }
    for (uint32_t i = gap.after.first; i < span_end(gap.after); i++) {
        self->occurrences[self->after[i]] = (Occurrences){0};
    }
    return anchors;
}

/* Writes the indices of the longest chain of anchors that ascends on both sides, and returns its length. */
static uint32_t longest_chain(Anchor *anchors, uint32_t count, uint32_t *chain) {
    uint32_t length = 0; /* chain[k] is at first the lowest end of any chain of k + 1 anchors */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t low = 0;
        for (uint32_t high = length; low < high;) {
            uint32_t middle = (low + high) / 2;
            if (anchors[chain[middle]].after < anchors[i].after) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        anchors[i].previous = low ? chain[low - 1] : UINT32_MAX;
        chain[low] = i;
        length = MAX(length, low + 1);
    }
    for (uint32_t k = length; k > 1; k--) {
        chain[k - 2] = anchors[chain[k - 1]].previous;
    }
    return length;
}

static Edit edit_between(uint32_t before, uint32_t before_end, uint32_t after, uint32_t after_end) {
    return (Edit){{before, before_end - before}, {after, after_end - after}};
}

static void compare(const Comparison *self, Edit gap, unsigned depth) {
    uint32_t before = gap.before.first, before_end = span_end(gap.before);
    uint32_t after = gap.after.first, after_end = span_end(gap.after);
    while (before < before_end && after < after_end && self->before[before] == self->after[after]) {
        before++;
        after++;
    }
    while (before < before_end && after < after_end &&
           self->before[before_end - 1] == self->after[after_end - 1]) {
        before_end--;
        after_end--;
    }
    if (before == before_end && after == after_end) {
        return;
    }
    gap = edit_between(before, before_end, after, after_end);
    g_autoptr(GArray) anchors = find_anchors(self, gap);
    if (anchors->len == 0 || depth == DEEPEST_GAP) {
        g_array_append_val(self->edits, gap);
        return;
    }
    g_autofree uint32_t *chain = g_new0(uint32_t, anchors->len);
    uint32_t length = longest_chain((Anchor *)anchors->data, anchors->len, chain);
    for (uint32_t k = 0; k < length; k++) {
        const Anchor *anchor = &g_array_index(anchors, Anchor, chain[k]);
        compare(self, edit_between(before, anchor->before, after, anchor->after), depth + 1);
        before = anchor->before + 1;
        after = anchor->after + 1;
    }
    compare(self, edit_between(before, before_end, after, after_end), depth + 1);
}

GArray *diff_lines(const Lines *before, const Lines *after, bool ignores_line_ends) {
    g_autoptr(GHashTable) numbers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree uint32_t *old_numbers = number_lines(before, ignores_line_ends, numbers);
    g_autofree uint32_t *new_numbers = number_lines(after, ignores_line_ends, numbers);
    g_autofree Occurrences *occurrences = g_new0(Occurrences, g_hash_table_size(numbers) + 1);
    Comparison comparison = {old_numbers, new_numbers, occurrences, g_array_new(false, false, sizeof(Edit))};
    compare(&comparison, edit_between(0, before->count, 0, after->count), 0);
    return comparison.edits;
}

static const char *trim(const Lines *self, uint32_t line, size_t *length) {
    const char *text = trim_end(self, line, length);
    for (; *length && g_ascii_isspace(*text); --*length) {
        text++;
    }
    return text;
}

/* From 0 to 1: how much of two lines is a common start or a common end. */
static double likeness(const Lines *before, uint32_t old_line, const Lines *after, uint32_t new_line) {
    size_t old_length, new_length;
    const char *old = trim(before, old_line, &old_length);
    const char *new = trim(after, new_line, &new_length);
    size_t shorter = MIN(old_length, new_length), start = 0, end = 0;
    while (start < shorter && old[start] == new[start]) {
        start++;
    }
    while (start + end < shorter && old[old_length - 1 - end] == new[new_length - 1 - end]) {
        end++;
    }
    /* A line that only gained or lost its end, such as a comment, is the same line however long that is. */
    double share = shorter ? 2.0 * (double)(start + end) / (double)(old_length + new_length) : 0;
    return shorter && start == shorter ? (1 + share) / 2 : share;
}

static void add_piece(GArray *pieces, Edit piece) {
    if (piece.before.count || piece.after.count) {
        g_array_append_val(pieces, piece);
    }
}

GArray *diff_split(const Lines *before, const Lines *after, Edit edit) {
    GArray *pieces = g_array_new(false, false, sizeof(Edit));
    uint32_t old_done = edit.before.first, new_done = edit.after.first;
    for (uint32_t line = new_done; line < span_end(edit.after); line++) {
        double best = 0.5;
        uint32_t match = UINT32_MAX;
        for (uint32_t old = old_done; old < MIN(span_end(edit.before), old_done + LOOKAHEAD); old++) {
            /* Of lines that are about as alike, the nearest is meant. */
            double score = likeness(before, old, after, line) -
                           0.03 * ABS((int)(old - old_done) - (int)(line - new_done));
            if (score > best) {
                best = score;
                match = old;
            }
        }
        if (match != UINT32_MAX) {
            add_piece(pieces, edit_between(old_done, match, new_done, line));
            add_piece(pieces, (Edit){{match, 1}, {line, 1}});
            old_done = match + 1;
            new_done = line + 1;
        }
    }
    add_piece(pieces, edit_between(old_done, span_end(edit.before), new_done, span_end(edit.after)));
    return pieces;
}
