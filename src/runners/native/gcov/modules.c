/* Joins a module's layout (agents/c/exchange.h) with the notes of its units and with its debug information.
 */
#include "runners/native/gcov/modules.h"

#include "base/files.h"
#include "base/input.h"
#include "runners/native/gcov/debug_info.h"
#include "runners/native/gcov/increments.h"
#include "runners/native/gcov/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct Module {
    char *path, *kept_path; /* the second outlasts a deletion, but may be absent */
    GArray *residents;
    DebugInfo *debug_info; /* NULL until it is needed */
    GPtrArray *folders;    /* likewise */
    GHashTable *sites;     /* by address; a Site or NULL */
    GHashTable *entries;   /* by address; NULL until they are needed */
    const Function *main;
};

struct Modules {
    const Build *build;
    const char *folder;
    GMutex lock;
    GHashTable *by_key;
    GHashTable *units; /* by "STAMP PATH"; a static library's units are in many modules */
};

static void free_site(void *data) {
    Site *self = data;
    if (self) {
        g_free(self->path);
        g_free(self->function);
        g_free((void *)self->stop.passed);
        g_ptr_array_unref(self->residents);
        free_site(self->caller);
        g_free(self);
    }
}

static void module_free(Module *self) {
    g_free(self->path);
    g_free(self->kept_path);
    g_array_unref(self->residents);
    g_hash_table_unref(self->sites);
    g_clear_pointer(&self->entries, g_hash_table_unref);
    g_clear_pointer(&self->folders, g_ptr_array_unref);
    g_clear_pointer(&self->debug_info, debug_info_free);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_free)

Modules *modules_new(const Build *build, const char *folder) {
    Modules *self = g_new(Modules, 1);
    *self =
        (Modules){.build = build,
                  .folder = folder,
                  .by_key = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)module_free),
                  .units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)unit_free)};
    g_mutex_init(&self->lock);
    return self;
}

void modules_free(Modules *self) {
    g_hash_table_unref(self->by_key);
    g_hash_table_unref(self->units);
    g_mutex_clear(&self->lock);
    g_free(self);
}

static DebugInfo *debug_info_of(Module *self) {
    if (!self->debug_info) {
        self->debug_info = debug_info_open(access(self->kept_path, R_OK) == 0 ? self->kept_path : self->path);
    }
    return self->debug_info;
}

/* Of the folders in which the module was compiled, the nearest above the notes is the likeliest. */
static GPtrArray *compiler_folders(Module *module, const GcovNotes *notes, const char *notes_path) {
    GPtrArray *folders = g_ptr_array_new();
    if (notes->folder) {
        g_ptr_array_add(folders, (void *)notes->folder);
        return folders;
    }
    module->folders = module->folders ? module->folders : debug_info_folders(debug_info_of(module));
    size_t nearest = 0;
    for (unsigned i = 0; i < module->folders->len; i++) {
        char *folder = module->folders->pdata[i];
        bool nearer = strlen(folder) > nearest && path_below(notes_path, folder);
        nearest = nearer ? strlen(folder) : nearest;
        g_ptr_array_insert(folders, nearer ? 0 : -1, folder);
    }
    return folders;
}

/* `entry` is "STAMP PATH.gcda". */
static const Unit *load_unit(Modules *self, Module *module, const char *entry, GError **error) {
    Unit *unit = g_hash_table_lookup(self->units, entry);
    if (unit) {
        return unit;
    }
    char *counters_path;
    uint64_t stamp = g_ascii_strtoull(entry, &counters_path, 10);
    counters_path += strspn(counters_path, " ");
    g_autofree char *path = g_strdup_printf("%.*sno", MAX((int)strlen(counters_path) - 2, 0), counters_path);
    g_autoptr(GcovNotes) notes = gcov_notes_read(path, error);
    if (!notes) {
        return NULL;
    }
    if (notes->stamp != stamp) {
        fail_at(error, path, 0,
                "compiled again after %s was linked; give each variant of an object file a name of its own",
                build_short_path(self->build, module->path));
        return NULL;
    }
    g_autoptr(GPtrArray) folders = compiler_folders(module, notes, path);
    unit = unit_new(g_steal_pointer(&notes), folders, self->build);
    g_hash_table_insert(self->units, g_strdup(entry), unit);
    return unit;
}

static int compare_offsets(const void *a, const void *b) {
    size_t first = ((const Resident *)a)->offset, second = ((const Resident *)b)->offset;
    return (first > second) - (first < second);
}

static Module *load_module(Modules *self, uint64_t key) {
    g_autofree char *layout_path = g_strdup_printf("%s/%" PRIx64 ".layout", self->folder, key);
    g_autoptr(Input) layout = input_open(layout_path, NULL);
    g_autoptr(Module) module = g_new0(Module, 1);
    module->kept_path = g_strdup_printf("%s/%" PRIx64 ".elf", self->folder, key);
    module->residents = g_array_new(FALSE, FALSE, sizeof(Resident));
    module->sites = g_hash_table_new_full(NULL, NULL, NULL, free_site);
    const Unit *unit = NULL;
    for (Line line; layout && input_next_line(layout, &line, NULL);) {
        if (!module->path) {
            module->path = g_strdup(line.text);
        } else if (g_str_has_prefix(line.text, "unit ")) {
            g_autoptr(GError) problem = NULL;
            if (!(unit = load_unit(self, module, line.text + strlen("unit "), &problem))) {
                feedback_warn(self->build->job->feedback, "some lines cannot be ranked: %s",
                              problem->message);
            }
        } else if (unit) {
            char *rest;
            Resident resident = {unit_function(unit, (uint32_t)g_ascii_strtoull(line.text, &rest, 10))};
            resident.offset = g_ascii_strtoull(rest, &rest, 10);
            if (resident.function && resident.offset % sizeof(uint64_t) == 0 &&
                resident.function->graph->counter_count == g_ascii_strtoull(rest, NULL, 10)) {
                g_array_append_val(module->residents, resident);
                module->main =
                    g_str_equal(resident.function->graph->name, "main") ? resident.function : module->main;
            }
        }
    }
    g_array_sort(module->residents, compare_offsets);
    return module->path ? g_steal_pointer(&module) : NULL;
}

Module *modules_get(Modules *self, uint64_t key) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    Module *module = g_hash_table_lookup(self->by_key, GSIZE_TO_POINTER(key));
    if (!module && (module = load_module(self, key))) {
        g_hash_table_insert(self->by_key, GSIZE_TO_POINTER(key), module);
    }
    return module;
}

GList *modules_list(Modules *self) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    return g_hash_table_get_values(self->by_key);
}

const char *module_path(const Module *self) {
    return self->path;
}

const Function *module_main(const Module *self) {
    return self->main;
}

static GHashTable *find_entries(Module *module) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < module->residents->len; i++) {
        const Function *function = g_array_index(module->residents, Resident, i).function;
        bool is_shared = g_hash_table_contains(by_name, function->graph->name);
        g_hash_table_insert(by_name, (char *)function->graph->name, is_shared ? NULL : (void *)function);
    }
    GHashTable *entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (ElfSymbols each = elf_file_symbols(debug_info_file(debug_info_of(module)));
         elf_symbols_next(&each);) {
        const Function *function;
        if (GELF_ST_TYPE(each.symbol.st_info) == STT_FUNC &&
            g_hash_table_lookup_extended(by_name, each.name, NULL, (void **)&function)) {
            Entry entry = {each.name, function ? function->path : NULL, function ? function->line : 0};
            g_hash_table_insert(entries, GSIZE_TO_POINTER(each.symbol.st_value),
                                g_memdup2(&entry, sizeof entry));
        }
    }
    return entries;
}

/* Static functions of several files may share a name, and only the debug information tells them apart. */
const Entry *modules_entry(Modules *self, Module *module, uint64_t address) {
    g_mutex_lock(&self->lock);
    module->entries = module->entries ? module->entries : find_entries(module);
    Entry *entry = g_hash_table_lookup(module->entries, GSIZE_TO_POINTER(address));
    g_mutex_unlock(&self->lock);
    const Site *site = entry && !entry->path ? modules_site(self, module, address) : NULL;
    if (site) {
        g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
        *entry = (Entry){entry->symbol, site->path, site->stop.line};
    }
    return entry;
}

const GArray *module_residents(const Module *self) {
    return self->residents;
}

/* Static functions of different files may share a name, so those that also have the line are preferred. With
 * no names, as for a function that was inlined, the line alone decides. */
static GPtrArray *residents_at(const Module *module, GPtrArray *names, const GcovStop *stop) {
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_autoptr(GPtrArray) on_line = g_ptr_array_new();
    for (unsigned i = 0; i < module->residents->len; i++) {
        Resident *resident = &g_array_index(module->residents, Resident, i);
        const GcovFunction *graph = resident->function->graph;
        if (g_ptr_array_find_with_equal_func(names, graph->name, g_str_equal, NULL)) {
            g_ptr_array_add(gcov_function_has(graph, stop) ? on_line : named, resident);
        } else if (names->len == 0 && gcov_function_has(graph, stop)) {
            g_ptr_array_add(on_line, resident);
        }
    }
    return on_line->len > 0 ? g_steal_pointer(&on_line) : g_steal_pointer(&named);
}

/* The counters that the code bumps tell which copy of a function it is, and how far into it the address lies.
 */
static void narrow_down(Site *site, const GArray *increments, uint64_t address) {
    for (unsigned i = 0; i < site->residents->len && !site->stop.passed; i++) {
        Resident *resident = site->residents->pdata[i];
        uint32_t count = resident->function->graph->counter_count;
        g_autofree bool *passed = g_new0(bool, count);
        bool found = false;
        for (unsigned k = 0; k < increments->len; k++) {
            const Increment *increment = &g_array_index(increments, Increment, k);
            uint64_t counter = (increment->counter - resident->offset) / sizeof(uint64_t);
            if (counter < count) {
                found = true;
                passed[counter] = increment->address < address;
            }
        }
        if (found) {
            site->stop.passed = g_steal_pointer(&passed);
            site->residents->pdata[0] = resident;
            g_ptr_array_set_size(site->residents, 1);
        }
    }
}

static Site *load_site(const Modules *self, Module *module, uint64_t address) {
    g_autoptr(GArray) places = debug_info_places(debug_info_of(module), address);
    g_autoptr(GArray) increments = NULL;
    g_autoptr(GPtrArray) names = debug_info_function(module->debug_info, address, &increments);
    Site *site = NULL;
    for (unsigned i = places->len; i-- > 0; g_ptr_array_set_size(names, 0)) {
        const CodePlace *place = &g_array_index(places, CodePlace, i);
        Site *caller = site;
        site = g_new(Site, 1);
        *site = (Site){.path = origins_find(self->build->origins, place->folder, place->file),
                       .stop = {.file = place->file, .line = place->line, .reached = place->reached},
                       .caller = caller};
        site->residents = residents_at(module, names, &site->stop);
        narrow_down(site, increments, address);
        if (place->is_optimised) {
            g_free(
                (void *)g_steal_pointer(&site->stop.passed)); /* the code is not in the order of its blocks */
        }
        if (site->residents->len > 0) {
            site->function = readable_name(((Resident *)site->residents->pdata[0])->function->graph->name);
        }
    }
    return site;
}

const Site *modules_site(Modules *self, Module *module, uint64_t address) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    void *site = NULL;
    if (!g_hash_table_lookup_extended(module->sites, GSIZE_TO_POINTER(address), NULL, &site)) {
        site = load_site(self, module, address);
        g_hash_table_insert(module->sites, GSIZE_TO_POINTER(address), site);
    }
    return site;
}
