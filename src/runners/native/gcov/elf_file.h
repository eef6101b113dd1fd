/* A program or shared library, opened with libelf. */
#pragma once

#include "base/error.h"

#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* NULL if the file cannot be read or is not ELF. No descriptor stays open. */
Elf *elf_file_open(const char *path);

/* Returns the section called `name`, filling in its header, or NULL. */
Elf_Scn *elf_file_section(Elf *self, const char *name, GElf_Shdr *header);

typedef struct {
    Elf *file;
    Elf_Data *table;
    size_t names;
    int next;
    GElf_Sym symbol;  /* the current one */
    const char *name; /* likewise; an imported one may end in "@VERSION" */
} ElfSymbols;

/* for (ElfSymbols each = elf_file_symbols(file); elf_symbols_next(&each);) */
ElfSymbols elf_file_symbols(Elf *self);
bool elf_symbols_next(ElfSymbols *self);
