/* An entry of CMakeCache.txt is a line NAME:TYPE=VALUE. */
#include "runners/native/build/cmake_cache.h"

#include "base/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *type, *value;
} Entry;

struct CmakeCache {
    char **lines;
    GArray *entries;
};

CmakeCache *cmake_cache_read(const char *path, const char *root) {
    g_autofree char *text = NULL;
    bool read = path && g_file_get_contents(path, &text, NULL, NULL);
    CmakeCache *self = g_new(CmakeCache, 1);
    *self =
        (CmakeCache){g_strsplit_set(read ? text : "", "\n", -1), g_array_new(FALSE, FALSE, sizeof(Entry))};
    for (char **line = self->lines; *line; line++) {
        char *colon = strchr(*line, ':'), *equals = colon ? strchr(colon, '=') : NULL;
        if (equals && !strchr("/#\"", **line)) {
            *colon = *equals = '\0';
            g_array_append_val(self->entries, ((Entry){*line, colon + 1, equals + 1}));
        }
    }
    const char *home = cmake_cache_get(self, "CMAKE_HOME_DIRECTORY");
    g_autofree char *sources = home ? realpath(home, NULL) : NULL;
    if (g_strcmp0(sources, root) != 0) {
        g_array_set_size(self->entries, 0);
    }
    return self;
}

void cmake_cache_free(CmakeCache *self) {
    g_strfreev(self->lines);
    g_array_unref(self->entries);
    g_free(self);
}

const char *cmake_cache_get(const CmakeCache *self, const char *name) {
    for (unsigned i = 0; i < self->entries->len; i++) {
        if (g_str_equal(g_array_index(self->entries, Entry, i).name, name)) {
            return g_array_index(self->entries, Entry, i).value;
        }
    }
    return NULL;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* All but what CMake finds out by itself, and what names a place to write to. */
static bool is_choice(const Entry *entry) {
    if (matches("^(INTERNAL|STATIC)$", entry->type) || g_str_has_suffix(entry->value, "NOTFOUND")) {
        return false;
    }
    return !g_str_has_prefix(entry->name, "CMAKE_") || g_str_equal(entry->name, "CMAKE_TOOLCHAIN_FILE") ||
           (!g_str_equal(entry->type, "FILEPATH") &&
            !matches("_(COMPILER(_ARG1)?|LAUNCHER|OUTPUT_DIRECTORY\\w*)$", entry->name));
}

/* A project may write to a path that it is given. CMake's own settings and packages' folders are only read,
 * and package managers do put them in the build folder. */
static bool may_write_into(const Entry *entry, const char *folder) {
    const char *found = folder ? strstr(entry->value, folder) : NULL;
    if (!found || !strchr("/;", found[strlen(folder)]) || g_str_has_prefix(entry->name, "CMAKE_")) {
        return false;
    }
    g_autoptr(GPtrArray) packages = files_matching(entry->value, "*[cC]onfig.cmake");
    return packages->len == 0 || !matches("^(?!.*_(BINARY|OUTPUT|BUILD)_).*_DIR$", entry->name);
}

static void add_fetched_sources(const char *folder, GPtrArray *arguments) {
    g_autoptr(GPtrArray) sources = files_matching(folder, "*-src");
    for (unsigned i = 0; i < sources->len; i++) {
        const char *path = sources->pdata[i], *base = strrchr(path, '/') + 1;
        g_autofree char *name = g_ascii_strup(base, (gssize)(strlen(base) - strlen("-src")));
        g_ptr_array_add(arguments, g_strconcat("-DFETCHCONTENT_SOURCE_DIR_", name, "=", path, NULL));
    }
}

void cmake_cache_add_choices(const CmakeCache *self, GPtrArray *arguments) {
    const char *folder = cmake_cache_get(self, "CMAKE_CACHEFILE_DIR");
    const char *fetched = cmake_cache_get(self, "FETCHCONTENT_BASE_DIR");
    if (fetched) {
        add_fetched_sources(fetched, arguments);
    }
    for (unsigned i = 0; i < self->entries->len; i++) {
        const Entry *entry = &g_array_index(self->entries, Entry, i);
        bool is_typed = !g_str_equal(entry->type, "UNINITIALIZED");
        bool is_unset = !*entry->value && g_str_has_prefix(entry->name, "FETCHCONTENT_");
        if (is_choice(entry) && !is_unset && !may_write_into(entry, folder)) {
            g_ptr_array_add(arguments, g_strconcat("-D", entry->name, is_typed ? ":" : "",
                                                   is_typed ? entry->type : "", "=", entry->value, NULL));
        }
    }
}

bool is_test_switch(const char *name) {
    return matches(
               "(?i)(^|^[a-z0-9]+[_-]|(BUILD|ENABLE|WITH|USE)[_-]?([a-z0-9]+_)?)(UNIT[_-]?)?TEST(S|ING)?$",
               name) &&
           !matches("(?i)(^|[_-])(NO|SKIP|DISABLE|WITHOUT|INSTALL(ED)?|FUZZ|gtest|gmock|PERF|STRESS|SLOW|"
                    "LONG|NETWORK|COVERAGE)[_-]",
                    name);
}

GPtrArray *cmake_cache_test_switches(const CmakeCache *self) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < self->entries->len; i++) {
        const Entry *entry = &g_array_index(self->entries, Entry, i);
        if (g_str_equal(entry->type, "BOOL") && matches("(?i)^(OFF|NO|FALSE|0|)$", entry->value) &&
            is_test_switch(entry->name)) {
            g_ptr_array_add(names, g_strdup(entry->name));
        }
    }
    return names;
}
