/* A block reaches from its address to the next block's, and has the rows of the line table in between. A call
 * does not end a block, so a panic in the callee leaves it half run; the return address says where. */
#include "runners/rust/program.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"

typedef struct {
    uint32_t address;
    uint32_t line;
    const char *path; /* NULL outside the project */
    bool is_end;      /* of a function's code */
} Row;

typedef struct {
    uint32_t address, end;
    uint32_t first_row; /* the row that holds at `address` */
} Block;

struct RustProgram {
    const char *project;
    int file;
    Dwarf *dwarf;
    GArray *rows; /* by address */
    Block *blocks;
    unsigned block_count;
    GArray *units;     /* Dwarf_Die: those of the project's crates */
    GHashTable *paths; /* libdw's name of a file to ours */
    const char *doc_symbol;
};

static const char *folder_of(Dwarf_Die *unit) {
    return dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
}

static const char *path_of(const RustProgram *self, Dwarf_Die *unit, const char *name) {
    void *known = NULL;
    if (name && !g_hash_table_lookup_extended(self->paths, name, NULL, &known)) {
        g_autofree char *path = g_canonicalize_filename(name, folder_of(unit));
        known = path_below(path, self->project) ? (char *)g_intern_string(path) : NULL;
        g_hash_table_insert(self->paths, (char *)name, known);
    }
    return known;
}

static int find_doc_symbol(Dwarf_Die *function, void *data) {
    const char *name = dwarf_diename(function);
    if (name && g_str_has_prefix(name, "_doctest_main_")) {
        ((RustProgram *)data)->doc_symbol = name;
    }
    return DWARF_CB_OK;
}

/* The linker leaves the rows of a function that it dropped at addresses near 0. */
static void read_unit(RustProgram *self, Dwarf_Die *unit, uint32_t lowest) {
    Dwarf_Lines *lines;
    size_t count = 0;
    const char *unit_name = dwarf_diename(unit);
    bool is_doc_test = unit_name && strstr(unit_name, "/@/rust_out.");
    dwarf_getsrclines(unit, &lines, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = 0;
        int number = 0;
        bool is_end = false;
        dwarf_lineaddr(line, &address);
        dwarf_lineno(line, &number);
        dwarf_lineendsequence(line, &is_end);
        Row row = {address, number,
                   number && !is_end ? path_of(self, unit, dwarf_linesrc(line, NULL, NULL)) : NULL, is_end};
        g_array_append_vals(self->rows, &row, address >= lowest && address <= UINT32_MAX);
    }
    g_array_append_val(self->units, *unit);
    if (is_doc_test) {
        dwarf_getfuncs(unit, find_doc_symbol, self, 0);
    }
}

/* Of the rows at one address the last holds; the end of one function comes before the start of the next. */
static int compare_rows(const void *first, const void *second) {
    const Row *a = first;
    const Row *b = second;
    return a->address != b->address ? (a->address > b->address) - (a->address < b->address)
                                    : b->is_end - a->is_end;
}

static int compare_blocks(const void *first, const void *second) {
    const Block *a = *(Block *const *)first;
    const Block *b = *(Block *const *)second;
    return (a->address > b->address) - (a->address < b->address);
}

static void place_blocks(RustProgram *self, const GArray *addresses) {
    self->block_count = addresses->len;
    self->blocks = g_new0(Block, addresses->len);
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(addresses->len);
    for (unsigned i = 0; i < addresses->len; i++) {
        self->blocks[i].address = g_array_index(addresses, uint32_t, i);
        g_ptr_array_add(sorted, &self->blocks[i]);
    }
    g_ptr_array_sort(sorted, compare_blocks);
    const Row *rows = (Row *)self->rows->data;
    for (unsigned i = 0, row = 0; i < sorted->len; i++) {
        Block *block = sorted->pdata[i];
        while (row + 1 < self->rows->len && rows[row + 1].address <= block->address) {
            row++;
        }
        block->first_row = row;
        block->end = !block->address       ? 0
                     : i + 1 < sorted->len ? ((Block *)sorted->pdata[i + 1])->address
                                           : UINT32_MAX;
    }
}

RustProgram *rust_program_open(const RustTrace *trace, const char *project) {
    RustProgram *self = g_new(RustProgram, 1);
    *self = (RustProgram){
        project, open(trace->program, O_RDONLY | O_CLOEXEC), .rows = g_array_new(false, false, sizeof(Row)),
        .units = g_array_new(false, false, sizeof(Dwarf_Die)), .paths = g_hash_table_new(NULL, NULL)};
    self->dwarf = self->file < 0 ? NULL : dwarf_begin(self->file, DWARF_C_READ);
    if (!self->dwarf) {
        rust_program_free(self);
        return NULL;
    }
    uint32_t lowest = UINT32_MAX;
    for (unsigned i = 0; i < trace->addresses->len; i++) {
        uint32_t address = g_array_index(trace->addresses, uint32_t, i);
        lowest = address ? MIN(lowest, address) : lowest;
    }
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf_get_units(self->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        /* A crate is compiled in the root of its workspace, which is the project's or above it. */
        const char *folder = folder_of(&unit);
        if (folder && (g_str_has_prefix(project, folder) || path_below(folder, project))) {
            read_unit(self, &unit, lowest);
        }
    }
    g_array_sort(self->rows, compare_rows);
    place_blocks(self, trace->addresses);
    return self;
}

void rust_program_free(RustProgram *self) {
    dwarf_end(self->dwarf);
    if (self->file >= 0) {
        close(self->file);
    }
    g_array_unref(self->rows);
    g_array_unref(self->units);
    g_hash_table_unref(self->paths);
    g_free(self->blocks);
    g_free(self);
}

void rust_program_add_lines(const RustProgram *self, const TracedThread *thread, bool was_stopped,
                            GArray *lines) {
    const Row *rows = (Row *)self->rows->data;
    for (unsigned i = 0; i < thread->blocks->len; i++) {
        BlockCount ran = g_array_index(thread->blocks, BlockCount, i);
        Block block = ran.block < self->block_count ? self->blocks[ran.block] : (Block){0};
        for (unsigned k = block.first_row;
             k < self->rows->len && rows[k].address < block.end && !rows[k].is_end; k++) {
            RustLine line = {rows[k].path, rows[k].line, ran.count};
            for (unsigned frame = 0; was_stopped && line.path && frame < thread->stack->len; frame++) {
                uint32_t stop = g_array_index(thread->stack, uint32_t, frame);
                line.count -= line.count && stop > block.address && stop <= rows[k].address;
            }
            g_array_append_vals(lines, &line, line.path && line.count);
        }
    }
}

static uint32_t number_of(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, attribute, &(Dwarf_Attribute){0}), &value);
    return value;
}

/* Appends the places from which the inlined functions around an address were called, innermost first. */
static void add_callers(const RustProgram *self, Dwarf_Die *unit, Dwarf_Die *scope, uint32_t address,
                        GArray *frames) {
    Dwarf_Die child;
    for (bool has = dwarf_child(scope, &child) == 0; has; has = dwarf_siblingof(&child, &child) == 0) {
        if (dwarf_tag(&child) == DW_TAG_namespace || dwarf_haspc(&child, address) == 1) {
            add_callers(self, unit, &child, address, frames);
        }
    }
    Dwarf_Files *files;
    if (dwarf_tag(scope) == DW_TAG_inlined_subroutine && dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        RustLine caller = {
            path_of(self, unit, dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL)),
            number_of(scope, DW_AT_call_line), 1};
        g_array_append_vals(frames, &caller, caller.path != NULL);
    }
}

void rust_program_add_frames(const RustProgram *self, const TracedThread *thread, GArray *frames) {
    for (unsigned i = 0; i < thread->stack->len; i++) {
        uint32_t call = g_array_index(thread->stack, uint32_t, i) - 1;
        for (unsigned k = 0; k < self->units->len; k++) {
            Dwarf_Die *unit = &g_array_index(self->units, Dwarf_Die, k);
            Dwarf_Line *line = dwarf_haspc(unit, call) == 1 ? dwarf_getsrc_die(unit, call) : NULL;
            int number = 0;
            if (line && dwarf_lineno(line, &number) == 0) {
                RustLine frame = {path_of(self, unit, dwarf_linesrc(line, NULL, NULL)), number, 1};
                g_array_append_vals(frames, &frame, frame.path && number);
                add_callers(self, unit, unit, call, frames);
                break;
            }
        }
    }
}

const char *rust_program_doc_symbol(const RustProgram *self) {
    return self->doc_symbol;
}
