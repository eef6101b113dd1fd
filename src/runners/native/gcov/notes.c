/* The .gcno format: a header, then tagged records of 32-bit words. gcc 8 changed the function and block
 * records, gcc 9 added the working folder, and gcc 12 measures lengths in bytes instead of words. */
#include "runners/native/gcov/notes.h"

#include "base/input.h"

#include <string.h>

enum {
    MAGIC = 0x67636e6f,
    TAG_FUNCTION = 0x01000000,
    TAG_BLOCKS = 0x01410000,
    TAG_ARCS = 0x01430000,
    TAG_LINES = 0x01450000,
    ARC_ON_TREE = 1,
    ARC_FAKE = 2,
};

typedef struct {
    const uint8_t *at, *end;
    bool damaged;
    int version; /* of the gcc whose layout this is */
    size_t unclaimed_blocks;
    GcovNotes *notes;
    GcovFunction function; /* being read, unless it has no name */
    GArray *arcs, *lines;
} Reader;

static const uint8_t *take(Reader *self, size_t size) {
    if (size > (size_t)(self->end - self->at)) {
        self->damaged = true;
        self->at = self->end;
        return NULL;
    }
    self->at += size;
    return self->at - size;
}

static uint32_t read_word(Reader *self) {
    uint32_t word = 0;
    const uint8_t *bytes = take(self, sizeof word);
    if (bytes) {
        memcpy(&word, bytes, sizeof word);
    }
    return word;
}

static size_t read_length(Reader *self) {
    return (size_t)read_word(self) * (self->version < 12 ? 4 : 1);
}

static const char *read_string(Reader *self) {
    size_t size = read_length(self);
    const char *text = (const char *)take(self, size);
    if (text && size > 0 && text[size - 1] != '\0') {
        self->damaged = true;
    }
    return self->damaged || size == 0 ? "" : g_string_chunk_insert_const(self->notes->strings, text);
}

static uint32_t read_block(Reader *self) {
    uint32_t block = read_word(self);
    self->damaged |= block >= self->function.block_count;
    return block;
}

/* The arcs without counters form a tree around the entry and the exit. Walk it outwards; solve it inwards. */
static void plan_steps(GcovFunction *function) {
    /* Lists of each block's arc ends. An end is 2 * arc, plus 1 for the arc's target; lists hold end + 1. */
    g_autofree uint32_t *first = g_new0(uint32_t, function->block_count);
    g_autofree uint32_t *next = g_new(uint32_t, 2 * (size_t)function->arc_count);
    for (uint32_t end = 0; end < 2 * function->arc_count; end++) {
        const GcovArc *arc = &function->arcs[end / 2];
        if (arc->counter == GCOV_NONE) {
            uint32_t block = end % 2 ? arc->to : arc->from;
            next[end] = first[block];
            first[block] = end + 1;
        }
    }
    g_autofree bool *seen = g_new0(bool, function->block_count);
    seen[GCOV_ENTRY_BLOCK] = seen[GCOV_EXIT_BLOCK] = true;
    GcovStep *steps = g_new(GcovStep, function->block_count), *limit = steps + function->block_count;
    GcovStep *found = limit, *visited = limit;
    for (uint32_t root = 0; root < function->block_count; root++) {
        if (seen[root] && root > GCOV_EXIT_BLOCK) {
            continue;
        }
        seen[root] = true;
        for (uint32_t block = root;; block = (--visited)->block) {
            for (uint32_t link = first[block]; link; link = next[link - 1]) {
                const GcovArc *arc = &function->arcs[(link - 1) / 2];
                uint32_t other = arc->from == block ? arc->to : arc->from;
                if (!seen[other]) {
                    seen[other] = true;
                    *--found = (GcovStep){(link - 1) / 2, other};
                }
            }
            if (visited == found) {
                break;
            }
        }
    }
    function->step_count = (uint32_t)(limit - found);
    function->steps = memmove(steps, found, function->step_count * sizeof *steps);
}

/* In a file that calls fork or exec, clang counts every arc, but loses those that it had to split with a new
 * block. Such a block has no way in, and follows the block that led to it. */
static void restore_lost_arcs(Reader *self) {
    g_autofree bool *entered = g_new0(bool, self->function.block_count);
    const GcovArc *arcs = (const GcovArc *)self->arcs->data;
    entered[GCOV_ENTRY_BLOCK] = true;
    for (unsigned i = 0; i < self->arcs->len; i++) {
        entered[arcs[i].to] = true;
    }
    for (unsigned i = 0; i < self->arcs->len; i++) {
        if (arcs[i].counter == GCOV_NONE && entered[arcs[i].from]) {
            return;
        }
    }
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GcovArc));
    for (unsigned i = 0; i < self->arcs->len; i++) {
        g_array_append_val(all, arcs[i]);
        for (unsigned next = i + 1;
             entered[arcs[i].from] && next < self->arcs->len && arcs[next].counter == GCOV_NONE; next++) {
            g_array_append_val(all, ((GcovArc){arcs[i].from, arcs[next].from, GCOV_NONE}));
        }
    }
    g_array_append_vals(g_array_set_size(self->arcs, 0), all->data, all->len);
}

/* Never NULL, so that the end of an empty list can be computed. */
static void *copy_items(GArray *items) {
    return items->len ? g_memdup2(items->data, items->len * g_array_get_element_size(items)) : g_malloc(1);
}

static void finish_function(Reader *self) {
    GcovFunction *function = &self->function;
    if (function->name && function->block_count > GCOV_EXIT_BLOCK && !self->damaged) {
        if (function->counts_early) {
            restore_lost_arcs(self);
        }
        function->arc_count = self->arcs->len;
        function->line_count = self->lines->len;
        function->arcs = copy_items(self->arcs);
        function->lines = copy_items(self->lines);
        plan_steps(function);
        g_array_append_val(self->notes->functions, *function);
    }
    *function = (GcovFunction){.counts_early = !self->notes->folder && self->version != 8};
    g_array_set_size(self->arcs, 0);
    g_array_set_size(self->lines, 0);
}

static void read_function(Reader *self) {
    finish_function(self);
    self->function.ident = read_word(self);
    take(self, 2 * sizeof(uint32_t)); /* checksums */
    self->function.name = read_string(self);
    self->function.artificial = self->version >= 8 && read_word(self) != 0;
}

static void read_blocks(Reader *self) {
    size_t count = self->version >= 8 ? read_word(self) : (size_t)(self->end - self->at) / 4;
    if (self->function.block_count != 0 || count > self->unclaimed_blocks) {
        self->damaged = true;
        return;
    }
    self->unclaimed_blocks -= count;
    self->function.block_count = (uint32_t)count;
}

static void read_arcs(Reader *self) {
    uint32_t from = read_block(self);
    while (self->at < self->end) {
        uint32_t to = read_block(self), flags = read_word(self);
        GcovArc arc = {from, to, flags & ARC_ON_TREE ? GCOV_NONE : self->function.counter_count++,
                       (flags & ARC_FAKE) != 0};
        g_array_append_val(self->arcs, arc);
    }
}

/* A line number of 0 is followed by the file of the next lines. */
static void read_lines(Reader *self) {
    GcovLine entry = {.file = "", .block = read_block(self)};
    while (self->at < self->end) {
        entry.line = read_word(self);
        if (entry.line == 0) {
            entry.file = read_string(self);
        } else if (entry.file[0]) {
            g_array_append_val(self->lines, entry);
        }
    }
}

static void read_records(Reader *self) {
    const uint8_t *end_of_file = self->end;
    while (self->at < end_of_file && !self->damaged) {
        uint32_t tag = read_word(self);
        const uint8_t *record = tag ? take(self, read_length(self)) : NULL;
        if (!record) {
            break;
        }
        self->end = self->at;
        self->at = record;
        if (tag == TAG_FUNCTION) {
            read_function(self);
        } else if (tag == TAG_BLOCKS) {
            read_blocks(self);
        } else if (tag == TAG_ARCS) {
            read_arcs(self);
        } else if (tag == TAG_LINES) {
            read_lines(self);
        }
        self->at = self->end;
        self->end = end_of_file;
    }
    finish_function(self);
}

/* "408*" is 4.8, "A85*" is 8.5 and "B22*" is 12.2. */
static int major_version(uint32_t word) {
    int first = (int)(word >> 24), second = (int)(word >> 16 & 0xff);
    return first >= 'A' ? (first - 'A') * 10 + second - '0' : first - '0';
}

static void read_header(Reader *self) {
    self->notes->stamp = read_word(self);
    if (self->version >= 12) {
        read_word(self); /* a checksum */
    }
    if (self->version >= 9) {
        const char *folder = read_string(self);
        self->notes->folder = g_path_is_absolute(folder) ? folder : NULL;
    }
    if (self->version >= 8) {
        read_word(self); /* whether unexecuted blocks are marked */
    }
}

static void clear_function(gpointer data) {
    GcovFunction *function = data;
    g_free(function->arcs);
    g_free(function->lines);
    g_free(function->steps);
}

GcovNotes *gcov_notes_parse(const void *bytes, size_t size, const char *path, GError **error) {
    g_autoptr(GcovNotes) notes = g_new0(GcovNotes, 1);
    notes->strings = g_string_chunk_new(1024);
    notes->functions = g_array_new(FALSE, FALSE, sizeof(GcovFunction));
    g_array_set_clear_func(notes->functions, clear_function);
    g_autoptr(GArray) arcs = g_array_new(FALSE, FALSE, sizeof(GcovArc));
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(GcovLine));
    Reader reader = {.at = bytes,
                     .end = (const uint8_t *)bytes + size,
                     .unclaimed_blocks = size,
                     .notes = notes,
                     .arcs = arcs,
                     .lines = lines};
    if (read_word(&reader) != MAGIC) {
        fail_at(error, path, 0, "not a coverage notes file; run `faultline clean` and try again");
        return NULL;
    }
    reader.version = major_version(read_word(&reader));
    read_header(&reader);
    read_records(&reader);
    if (reader.damaged) {
        fail_at(error, path, 0, "the coverage notes are damaged; run `faultline clean` and try again");
        return NULL;
    }
    return g_steal_pointer(&notes);
}

GcovNotes *gcov_notes_read(const char *path, GError **error) {
    size_t size;
    g_autofree char *bytes = input_read_all(path, &size, error);
    return bytes ? gcov_notes_parse(bytes, size, path, error) : NULL;
}

void gcov_notes_free(GcovNotes *self) {
    g_array_unref(self->functions);
    g_string_chunk_free(self->strings);
    g_free(self);
}
