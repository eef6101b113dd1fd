/* The CMake runner. It configures a build folder of its own with the options of the user's, so that the same
 * tests are built and fail. */
#include "base/files.h"
#include "collect/native/ctest.h"
#include "collect/native/inputs.h"
#include "collect/native/runners.h"
#include "collect/native/suite.h"

#include <string.h>

/* A line of CMakeCache.txt. */
typedef struct {
    const char *name, *type, *value;
} Entry;

typedef struct {
    char **lines;
    GArray *entries;
} Cache;

static Cache cache_read(const char *path) {
    g_autofree char *text = NULL;
    bool read = path && g_file_get_contents(path, &text, NULL, NULL);
    Cache cache = {g_strsplit_set(read ? text : "", "\n", -1), g_array_new(FALSE, FALSE, sizeof(Entry))};
    for (char **line = cache.lines; *line; line++) {
        char *colon = strchr(*line, ':'), *equals = colon ? strchr(colon, '=') : NULL;
        if (equals && !strchr("/#\"", **line)) {
            *colon = *equals = '\0';
            g_array_append_val(cache.entries, ((Entry){*line, colon + 1, equals + 1}));
        }
    }
    return cache;
}

static void cache_clear(Cache *self) {
    g_strfreev(self->lines);
    g_array_unref(self->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cache, cache_clear)

static const char *cache_get(const Cache *self, const char *name) {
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

/* Of CMake's own variables only those that a user sets. Nothing that leads into the user's build folder. */
static bool is_choice(const Entry *entry, const char *users_folder) {
    if (matches("^(INTERNAL|STATIC)$", entry->type) || g_str_has_suffix(entry->value, "NOTFOUND") ||
        (users_folder && strstr(entry->value, users_folder))) {
        return false;
    }
    return !g_str_has_prefix(entry->name, "CMAKE_") ||
           (*entry->value && matches("^CMAKE_(BUILD_TYPE|(PREFIX|MODULE)_PATH|TOOLCHAIN_FILE|POLICY_.*|"
                                     "(C|CXX)_(FLAGS|STANDARD)|(EXE|SHARED)_LINKER_FLAGS)$",
                                     entry->name));
}

static void add_definition(GPtrArray *arguments, const Entry *entry, const char *value) {
    bool is_typed = !g_str_equal(entry->type, "UNINITIALIZED");
    g_ptr_array_add(arguments, g_strconcat("-D", entry->name, is_typed ? ":" : "",
                                           is_typed ? entry->type : "", "=", value, NULL));
}

/* The user's cache, or an empty one. `folder` is set to where it is. */
static Cache users_cache(const RunJob *job, char **folder) {
    g_autofree char *path = build_find_users(job->options->root, "CMakeCache.txt");
    Cache cache = cache_read(path);
    const char *home = cache_get(&cache, "CMAKE_HOME_DIRECTORY");
    g_autofree char *source = home ? realpath(home, NULL) : NULL;
    if (g_strcmp0(source, job->options->root) == 0) {
        *folder = g_strdup(cache_get(&cache, "CMAKE_CACHEFILE_DIR"));
        recorder_status(job->recorder, "Using the options in %s", path_below(path, job->options->root));
    } else {
        g_array_set_size(cache.entries, 0);
    }
    return cache;
}

static bool configure(const Build *build, GPtrArray *arguments, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "cmake", "-S", build->job->options->root, "-B", build->folder, NULL);
    for (unsigned i = 0; i < arguments->len; i++) {
        g_strv_builder_add(words, arguments->pdata[i]);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    return build_step(build, "configuring with CMake", (const char *const *)command, error);
}

/* Many projects build their tests only on request. */
static bool switch_tests_on(const Build *build, GError **error) {
    g_autoptr(GPtrArray) tests = ctest_list_tests(build, error);
    if (!tests || tests->len > 0) {
        return tests != NULL;
    }
    g_autofree char *path = g_build_filename(build->folder, "CMakeCache.txt", NULL);
    g_auto(Cache) cache = cache_read(path);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < cache.entries->len; i++) {
        const Entry *entry = &g_array_index(cache.entries, Entry, i);
        if (g_str_equal(entry->type, "BOOL") && matches("(?i)^(OFF|NO|FALSE|0|)$", entry->value) &&
            matches("(?i)(^|^[a-z0-9]+_|(BUILD|ENABLE|WITH)_?)(UNIT_?)?TEST(S|ING)?$", entry->name) &&
            !matches("(?i)(^|_)(NO|SKIP|DISABLE|WITHOUT|INSTALL|FUZZ|gtest|gmock)_", entry->name)) {
            add_definition(arguments, entry, "ON");
            recorder_status(build->job->recorder, "Switching on %s", entry->name);
        }
    }
    return arguments->len == 0 || configure(build, arguments, error);
}

/* Later changes to the scripts are noticed by the build itself. */
static bool configure_once(const Build *build, GPtrArray *arguments, GError **error) {
    const RunOptions *options = build->job->options;
    g_autofree char *mark = g_build_filename(build->folder, "faultline-configured", NULL);
    if (g_file_test(mark, G_FILE_TEST_EXISTS)) {
        return true;
    }
    g_autofree char *ninja = g_find_program_in_path("ninja");
    if (ninja && !g_getenv("CMAKE_GENERATOR") &&
        !(options->configure && matches("(^| )-G", options->configure))) {
        g_ptr_array_add(arguments, g_strdup("-GNinja"));
    }
    bool has_own_tests = options->command && !suite_tool_arguments(options, "ctest");
    return build_empty(build, error) && configure(build, arguments, error) &&
           (has_own_tests || switch_tests_on(build, error)) && g_file_set_contents(mark, "", 0, error);
}

static bool detect(const RunOptions *options) {
    /* Where there are both, the user's own build folder tells which is in use. */
    g_autofree char *meson = build_find_users(options->root, "meson-private/cmd_line.txt");
    return suite_is_built_by(options, "CMakeLists.txt", "ctest") && !suite_tool_arguments(options, "meson") &&
           (!meson || suite_tool_arguments(options, "ctest"));
}

static void *prepare(const RunJob *job, GError **error) {
    g_autofree char *users_folder = NULL;
    g_auto(Cache) users = users_cache(job, &users_folder);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (unsigned i = 0; i < users.entries->len; i++) {
        const Entry *entry = &g_array_index(users.entries, Entry, i);
        if (is_choice(entry, users_folder)) {
            add_definition(arguments, entry, entry->value);
        }
    }
    if (!inputs_check_options(job->options, error) || !build_add_configure_words(job, arguments, error)) {
        return NULL;
    }
    g_autofree char *settings = g_strjoinv("\n", (char **)arguments->pdata);
    g_autoptr(Build) build = build_open(job, "cmake", settings, cache_get(&users, "CMAKE_C_COMPILER"),
                                        cache_get(&users, "CMAKE_CXX_COMPILER"), error);
    if (!build) {
        return NULL;
    }
    recorder_status(job->recorder, "Building with CMake in %s", build_short_path(build, build->folder));
    g_autofree char *jobs = g_strdup_printf("%d", job->options->jobs);
    const char *const command[] = {"cmake", "--build", build->folder, "--parallel", jobs, NULL};
    bool built = configure_once(build, arguments, error) && build_step(build, "the build", command, error);
    return built ? suite_new(g_steal_pointer(&build), ctest_list_tests, error) : NULL;
}

const Runner cmake_runner = {"cmake", detect, prepare, suite_test, suite_free};
