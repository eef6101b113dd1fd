/* Reads DWARF line tables with libdw. */
#include "collect/native/debug_info.h"

#include "collect/native/increments.h"

#include <dlfcn.h>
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

typedef char *Demangler(const char *name, char *buffer, size_t *size, int *status);

/* Whoever builds C++ has its library; nobody else should pay for loading it. */
static void *load_demangler(void *unused G_GNUC_UNUSED) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    return library ? dlsym(library, "__cxa_demangle") : NULL;
}

/* Drops template arguments, parameters and the return type, so that all instances of a template read alike.
 */
static char *bare_name(const char *signature) {
    GString *name = g_string_new(NULL);
    int depth = 0;
    for (const char *at = signature; *at; at++) {
        if (depth == 0 && g_str_has_prefix(at, "operator") && !g_ascii_isalnum(at[8]) && at[8] != '_') {
            size_t length = at[8] ? 9 + strcspn(at + 9, "(") : 8;
            const char *arguments = g_strstr_len(at + 8, (gssize)length - 8, at[8] == '<' ? " <" : "<");
            g_string_append_len(name, at, arguments ? arguments - at : (gssize)length);
            break;
        }
        if (strchr("<([{", *at)) {
            depth++;
        } else if (strchr(">)]}", *at)) {
            depth = MAX(depth - 1, 0);
            if (depth == 0 && *at == ')' && at[1] != ':' && name->len > 0) {
                break;
            }
        } else if (depth == 0 && *at == ' ') {
            g_string_truncate(name, 0);
        } else if (depth == 0 && (*at != ':' || (name->len > 0 && !g_str_has_suffix(name->str, "::")))) {
            g_string_append_c(name, *at);
        }
    }
    return g_string_free(name, FALSE);
}

char *readable_name(const char *linker_name) {
    static GOnce once = G_ONCE_INIT;
    Demangler *demangle = g_str_has_prefix(linker_name, "_Z") ? g_once(&once, load_demangler, NULL) : NULL;
    g_autofree char *signature = demangle ? demangle(linker_name, NULL, NULL, &(int){0}) : NULL;
    return signature ? bare_name(signature) : g_strdup(linker_name);
}
