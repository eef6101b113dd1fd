/* Reads DWARF line tables with libdw. */
#include "runners/native/gcov/debug_info.h"

#include "runners/native/gcov/increments.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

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

/* The compiler's name is followed by its options, of which the last -O counts. */
static bool is_optimised(Dwarf_Die *root) {
    const char *producer = dwarf_formstring(dwarf_attr(root, DW_AT_producer, &(Dwarf_Attribute){0}));
    const char *level = producer ? g_strrstr(producer, " -O") : NULL;
    return level && !g_str_has_prefix(level, " -O0");
}

static uint32_t number_in(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, attribute, &(Dwarf_Attribute){0}), &number);
    return (uint32_t)number;
}

/* Puts the calls that were inlined around the address after the first place, the innermost first. */
static void add_inlined_calls(Dwarf_Die *root, Dwarf_Die *scope, uint64_t address, GArray *places) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        bool holds = dwarf_haspc(&child, address) == 1;
        Dwarf_Files *files;
        if (holds && dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
            dwarf_getsrcfiles(root, &files, NULL) == 0) {
            CodePlace call = g_array_index(places, CodePlace, 0);
            call.file = dwarf_filesrc(files, number_in(&child, DW_AT_call_file), NULL, NULL);
            call.line = call.reached = number_in(&child, DW_AT_call_line);
            g_array_insert_vals(places, 1, &call, call.file != NULL);
        }
        if (holds || dwarf_tag(&child) == DW_TAG_namespace) {
            add_inlined_calls(root, &child, address, places);
        }
    }
}

/* Each unit is asked in turn, because clang writes no index of addresses. */
GArray *debug_info_places(DebugInfo *self, uint64_t address) {
    GArray *places = g_array_new(FALSE, FALSE, sizeof(CodePlace));
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; places->len == 0 && next_unit(self, &unit, &root);) {
        Dwarf_Line *row = dwarf_haspc(&root, address) == 1 ? dwarf_getsrc_die(&root, address) : NULL;
        const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
        if (file) {
            CodePlace place = {folder_of(&root), file, number_of(row), number_of(row), is_optimised(&root)};
            place.reached = place.is_optimised ? place.line : reach_of(&root, &place, row);
            g_array_append_val(places, place);
            add_inlined_calls(&root, &root, address, places);
        }
    }
    return places;
}

Elf *debug_info_file(const DebugInfo *self) {
    return self->file;
}

GPtrArray *debug_info_function(DebugInfo *self, uint64_t address, GArray **increments) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    GElf_Sym function = {0};
    for (ElfSymbols each = elf_file_symbols(self->file); elf_symbols_next(&each);) {
        if (GELF_ST_TYPE(each.symbol.st_info) == STT_FUNC &&
            address - each.symbol.st_value < each.symbol.st_size) {
            /* The optimiser's copies of a function have endings such as ".constprop.0". */
            g_ptr_array_add(names, g_strndup(each.name, strcspn(each.name, ".")));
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
