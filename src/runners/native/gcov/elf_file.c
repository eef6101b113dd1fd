/* The little of libelf that we use. */
#include "runners/native/gcov/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

Elf *elf_file_open(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    elf_version(EV_CURRENT);
    g_autoptr(Elf) file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool usable = elf_kind(file) == ELF_K_ELF && elf_cntl(file, ELF_C_FDREAD) == 0;
    close(descriptor);
    return usable ? g_steal_pointer(&file) : NULL;
}

Elf_Scn *elf_file_section(Elf *self, const char *name, GElf_Shdr *header) {
    size_t names = 0;
    elf_getshdrstrndx(self, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(self, section));) {
        if (gelf_getshdr(section, header) && g_strcmp0(elf_strptr(self, names, header->sh_name), name) == 0) {
            return section;
        }
    }
    return NULL;
}

ElfSymbols elf_file_symbols(Elf *self) {
    GElf_Shdr header = {0};
    Elf_Scn *section = elf_file_section(self, ".symtab", &header);
    return (ElfSymbols){.file = self, .table = elf_getdata(section, NULL), .names = header.sh_link};
}

bool elf_symbols_next(ElfSymbols *self) {
    return gelf_getsym(self->table, self->next++, &self->symbol) &&
           (self->name = elf_strptr(self->file, self->names, self->symbol.st_name));
}
