/* The texts that the C and C++ runners read: lists of cases, printed parameters, templates, linker names and
 * CMake's cache.
 */
#include "runners/native/build/cmake_cache.h"
#include "runners/native/cases/titles.h"
#include "runners/native/gcov/names.h"
#include "runners/native/inputs/template.h"
#include "support.h"

static const char *itself(const char *name, void *data G_GNUC_UNUSED) {
    return name[0] == '?' ? NULL : "it's {a} \"value\"";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_hash_table_unref(googletest_parse_listing(text));
    g_strfreev(template_fill_command((char *[]){"sh", "-c", text, text, NULL}, itself, NULL, NULL));
    g_free(bare_name(text));

    g_autoptr(CmakeCache) cache = cmake_cache_read(fuzz_file("CMakeCache.txt", data, size), NULL);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    cmake_cache_add_choices(cache, choices);
    g_ptr_array_unref(cmake_cache_test_switches(cache));
    return 0;
}
