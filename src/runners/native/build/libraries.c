/* A module names its libraries, and the loader's own search finds them. The loader is asked once for each new
 * name. */
#include "runners/native/build/libraries.h"

#include "base/files.h"
#include "base/process.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/gcov/elf_file.h"

#include <stdlib.h>
#include <string.h>

/* Adds the names to `known`, and tells whether any was new. */
static bool needs_new_library(const char *path, GHashTable *known) {
    g_autoptr(Elf) file = elf_file_open(path);
    GElf_Shdr header;
    Elf_Data *entries = file ? elf_getdata(elf_file_section(file, ".dynamic", &header), NULL) : NULL;
    GElf_Dyn entry;
    bool is_new = false;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(file, header.sh_link, entry.d_un.d_val) : NULL;
        is_new |= name && g_hash_table_add(known, g_strdup(name));
    }
    return is_new;
}

/* The loader lists "NAME => PATH (ADDRESS)" in place of running the program. */
static void note_loaded(const Build *build, const char *program, GHashTable *noted) {
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(build->environment), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
    g_autoptr(GString) text = g_string_new(NULL);
    ProcessSpec spec = {(const char *[]){program, NULL}, (const char *const *)environment, build->folder};
    process_capture(&spec, 1, text, NULL, &(ProcessEnd){0}, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern_compiled("(\\S+) => (/.*) \\(0x"), text->str, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *path = g_match_info_fetch(match, 2);
        g_autofree char *real = realpath(path, NULL);
        if (real && !path_below(real, build->job->workspace) && g_hash_table_add(noted, g_strdup(path))) {
            catalog_add_dependency(build->job->catalog, (Dependency){name, strrchr(real, '/') + 1, path});
        }
    }
}

void libraries_note(const Build *build, Modules *modules) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) all = modules_list(modules);
    for (const GList *each = all; each; each = each->next) {
        if (!strstr(strrchr(module_path(each->data), '/') ?: "", ".so") &&
            needs_new_library(module_path(each->data), known)) {
            note_loaded(build, module_path(each->data), noted);
        }
    }
}
