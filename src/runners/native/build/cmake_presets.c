/* CMake itself applies the presets. Files may include others, and a preset may inherit from several. */
#include "runners/native/build/cmake_presets.h"

#include "runners/native/build/tool_json.h"

enum { DEEPEST = 16 }; /* ends a cycle */

static void load(const char *folder, const char *name, json_t *files, int depth) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    g_autofree char *home = g_path_get_dirname(path);
    json_t *file = depth < DEEPEST ? json_load_file(path, 0, NULL) : NULL;
    json_array_append_new(files, file);
    g_autoptr(GPtrArray) includes = g_ptr_array_new_with_free_func(g_free);
    tool_json_strings(json_object_get(file, "include"), includes);
    for (unsigned i = 0; i < includes->len; i++) {
        load(home, includes->pdata[i], files, depth + 1);
    }
}

static const char *look_up(json_t *files, const char *kind, const char *name, const char *key, int depth) {
    json_t *preset = NULL;
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *presets = json_object_get(json_array_get(files, i), kind);
        for (size_t k = 0; k < json_array_size(presets); k++) {
            json_t *each = json_array_get(presets, k);
            preset = g_strcmp0(json_string_value(json_object_get(each, "name")), name) == 0 ? each : preset;
        }
    }
    const char *value = json_string_value(json_object_get(preset, key));
    g_autoptr(GPtrArray) parents = g_ptr_array_new_with_free_func(g_free);
    tool_json_strings(json_object_get(preset, "inherits"), parents);
    for (unsigned i = 0; i < parents->len && !value && depth < DEEPEST; i++) {
        value = look_up(files, kind, parents->pdata[i], key, depth + 1);
    }
    return value;
}

char *cmake_presets_find(const char *root, const char *test_preset, char **folder) {
    json_auto_t *files = json_array();
    load(root, "CMakePresets.json", files, 0);
    load(root, "CMakeUserPresets.json", files, 0);
    const char *name = look_up(files, "testPresets", test_preset, "configurePreset", 0);
    const char *spelt = name ? look_up(files, "configurePresets", name, "binaryDir", 0) : NULL;
    g_autoptr(GString) path = g_string_new(spelt);
    g_autofree char *base = g_path_get_basename(root);
    g_string_replace(path, "${sourceDir}", root, 0);
    g_string_replace(path, "${sourceParentDir}", "..", 0);
    g_string_replace(path, "${sourceDirName}", base, 0);
    g_string_replace(path, "${hostSystemName}", "Linux", 0);
    g_string_replace(path, "${presetName}", name ? name : "", 0);
    *folder = spelt ? g_canonicalize_filename(path->str, root) : NULL;
    return g_strdup(name);
}
