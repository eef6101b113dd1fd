/* Reads DWARF line tables with libdw. */
#include "runners/native/gcov/debug_info.h"

#include "runners/native/gcov/increments.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct DebugInfo {
    Elf *file;
    Dwarf *dwarf;
};

DebugInfo *debug_info_open(const char *path) {
    DebugInfo *self = g_new0(DebugInfo, 1);
    self->file = elf_file_open(path);
    self->dwarf = self->file ? dwarf_begin_elf(self->file, DWARF_C_READ, NULL) : NULL;
    return self;
}

void debug_info_free(DebugInfo *self) {
    dwarf_end(self->dwarf);
    elf_end(self->file);
    g_free(self);
}

static bool next_unit(const DebugInfo *self, Dwarf_CU **unit, Dwarf_Die *root) {
    return self->dwarf && dwarf_get_units(self->dwarf, *unit, unit, NULL, NULL, root, NULL) == 0;
}

static const char *folder_of(Dwarf_Die *root) {
    const char *folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &(Dwarf_Attribute){0}));
    return folder ? folder : "/";
}

static uint32_t number_of(Dwarf_Line *row) {
    int number = 0;
    dwarf_lineno(row, &number);
    return (uint32_t)number;
}

static uint32_t reach_of(Dwarf_Die *root, const CodePlace *place, Dwarf_Line *row) {
    Dwarf_Lines *rows;
    size_t count = 0, index = 0;
    dwarf_getsrclines(root, &rows, &count);
    while (index < count && dwarf_onesrcline(rows, index) != row) {
        index++;
    }
    uint32_t reached = place->line, greatest = place->line;
    for (bool ends = false; index-- > 0 && (row = dwarf_onesrcline(rows, index));) {
        dwarf_lineendsequence(row, &ends);
        if (ends || number_of(row) < place->line ||
            g_strcmp0(dwarf_linesrc(row, NULL, NULL), place->file) != 0) {
            break;
        }
        greatest = MAX(greatest, number_of(row));
        reached = number_of(row) == place->line ? greatest : reached;
    }
    return reached;
}

/* Each unit is asked in turn, because clang writes no index of addresses. */
bool debug_info_place(DebugInfo *self, uint64_t address, CodePlace *place) {
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; next_unit(self, &unit, &root);) {
        Dwarf_Line *row = dwarf_haspc(&root, address) == 1 ? dwarf_getsrc_die(&root, address) : NULL;
        const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
        if (file) {
            *place = (CodePlace){folder_of(&root), file, number_of(row)};
            place->reached = reach_of(&root, place, row);
            return true;
        }
    }
    return false;
}

GPtrArray *debug_info_function(DebugInfo *self, uint64_t address, GArray **increments) {
    GPtrArray *names = g_ptr_array_new();
    GElf_Sym function = {0};
    for (ElfSymbols each = elf_file_symbols(self->file); elf_symbols_next(&each);) {
        if (GELF_ST_TYPE(each.symbol.st_info) == STT_FUNC &&
            address - each.symbol.st_value < each.symbol.st_size) {
            g_ptr_array_add(names, (void *)each.name);
            function = each.symbol;
        }
    }
    *increments = increments_find(self->file, function.st_value, function.st_value + function.st_size);
    return names;
}

GPtrArray *debug_info_folders(DebugInfo *self) {
    GPtrArray *folders = g_ptr_array_new();
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; next_unit(self, &unit, &root);) {
        if (!g_ptr_array_find_with_equal_func(folders, folder_of(&root), g_str_equal, NULL)) {
            g_ptr_array_add(folders, (void *)folder_of(&root));
        }
    }
    return folders;
}
