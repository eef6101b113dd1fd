/* The CMake runner. It configures a build folder of its own with the options of the user's, so that the same
 * tests are built and fail. */
#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/build/cmake_cache.h"
#include "runners/native/cases/ctest.h"
#include "runners/native/inputs/inputs.h"
#include "runners/native/runners.h"
#include "runners/native/suite.h"

#include <jansson.h>
#include <string.h>

/* The folders of one configuration. */
typedef struct {
    const Build *build;
    const char *sources, *binaries;
} Tree;

static bool configure(const Tree *tree, GPtrArray *arguments, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "cmake", "-S", tree->sources, "-B", tree->binaries, NULL);
    for (unsigned i = 0; i < arguments->len; i++) {
        g_strv_builder_add(words, arguments->pdata[i]);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    return build_step(tree->build, "configuring with CMake", (const char *const *)command, error);
}

/* Many projects build their tests only on request. */
static bool switch_tests_on(const Tree *tree, GError **error) {
    const Build *build = tree->build;
    g_autoptr(GPtrArray) tests = ctest_list_tests(build, error);
    if (!tests || tests->len > 0) {
        return tests != NULL;
    }
    g_autofree char *path = g_build_filename(tree->binaries, "CMakeCache.txt", NULL);
    g_autoptr(CmakeCache) cache = cmake_cache_read(path, tree->sources);
    g_autoptr(GPtrArray) names = cmake_cache_test_switches(cache);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < names->len; i++) {
        g_ptr_array_add(arguments, g_strconcat("-D", names->pdata[i], "=ON", NULL));
        feedback_remark(build->job->feedback, "Switching on %s", (char *)names->pdata[i]);
    }
    return arguments->len == 0 || configure(tree, arguments, error);
}

/* Has CMake describe each target in `reply` beside this folder. */
static bool ask_for_targets(const Tree *tree, GError **error) {
    g_autofree char *query = g_build_filename(tree->binaries, ".cmake/api/v1/query", NULL);
    g_autofree char *path = g_build_filename(query, "codemodel-v2", NULL);
    return make_folder(query, error) && g_file_set_contents(path, "", 0, error);
}

/* As where a project sends its programs to bin/ among the sources. Only such paths are given in full. */
static bool has_products_outside(const Tree *tree) {
    g_autoptr(GPtrArray) replies = files_matching(tree->binaries, ".cmake/api/v1/reply/target-*.json");
    bool found = false;
    for (unsigned i = 0; i < replies->len && !found; i++) {
        json_auto_t *target = json_load_file(replies->pdata[i], 0, NULL);
        json_t *product = json_array_get(json_object_get(target, "artifacts"), 0);
        const char *path = json_string_value(json_object_get(product, "path"));
        found = path && g_path_is_absolute(path);
    }
    return found;
}

/* Takes in changes to the scripts now, as the targets are looked at before anything is built. */
static bool regenerate(const Tree *tree, GError **error) {
    const char *target =
        folder_holds(tree->binaries, "build.ninja") ? "build.ninja" : "cmake_check_build_system";
    return build_step(tree->build, "configuring with CMake",
                      (const char *[]){"cmake", "--build", tree->binaries, "--target", target, NULL}, error);
}

static bool bring_up_to_date(const Tree *tree, GPtrArray *arguments, GError **error) {
    const Build *build = tree->build;
    const RunOptions *options = build->job->options;
    g_autofree char *mark = g_build_filename(tree->binaries, "faultline-configured", NULL);
    bool is_new = !g_file_test(mark, G_FILE_TEST_EXISTS);
    if ((is_new && !build_empty(build, error)) ||
        (build->is_copy && !mirror_update(options->root, build->folder, NULL, error))) {
        return false;
    }
    if (!is_new) {
        return regenerate(tree, error);
    }
    bool has_own_tests = options->command && !suite_tool_arguments(options, "ctest");
    return ask_for_targets(tree, error) && configure(tree, arguments, error) &&
           (has_own_tests || switch_tests_on(tree, error)) && g_file_set_contents(mark, "", 0, error);
}

static void add_generator(const RunOptions *options, GPtrArray *arguments) {
    g_autofree char *ninja = g_find_program_in_path("ninja");
    if (ninja && !g_getenv("CMAKE_GENERATOR") &&
        !(options->configure && g_regex_match_simple("(^| )-G", options->configure, G_REGEX_RAW, 0))) {
        g_ptr_array_add(arguments, g_strdup("-GNinja"));
    }
}

/* Gathers the names of the programs that CTest's scripts run. */
static WalkStep find_test_programs(const char *path, const struct stat *file G_GNUC_UNUSED, void *names) {
    g_autofree char *text = NULL;
    if ((g_str_has_suffix(path, "/CTestTestfile.cmake") || g_str_has_suffix(path, "_include.cmake")) &&
        g_file_get_contents(path, &text, NULL, NULL)) {
        g_autoptr(GRegex) call = g_regex_new(
            "add_test\\((?|(\\S+?)_NOT_BUILT|[^\"\\n]*\"/[^\"]*/([^\"/]+)\")", G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(call, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_hash_table_add(names, g_match_info_fetch(match, 1));
        }
    }
    return g_str_has_suffix(path, "/CMakeFiles") ? WALK_PAST : WALK_ON;
}

/* Test programs are often left out of `all`. The list of targets has lines such as "NAME: phony" or "...
 * NAME". */
static bool build_all_and_tests(const Tree *tree, GError **error) {
    const Build *build = tree->build;
    g_autoptr(GHashTable) programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk_tree(tree->binaries, find_test_programs, programs);
    ProcessSpec help = {(const char *[]){"cmake", "--build", tree->binaries, "--target", "help", NULL},
                        (const char *const *)build->environment};
    g_autoptr(GString) targets = g_string_new(NULL);
    if (g_hash_table_size(programs) > 0 &&
        !process_capture(&help, 0, targets, NULL, &(ProcessEnd){0}, error)) {
        return false;
    }
    g_autofree char *jobs = g_strdup_printf("%d", build->job->options->jobs);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "cmake", "--build", tree->binaries, "--parallel", jobs, "--target", "all",
                            NULL);
    g_auto(GStrv) lines = g_strsplit_set(targets->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *name = g_str_has_prefix(*line, "... ") ? *line + strlen("... ") : *line;
        name[strcspn(name, ":")] = '\0';
        if (g_hash_table_remove(programs, name)) {
            g_strv_builder_add(words, name);
        }
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    return build_step(build, "the build", (const char *const *)command, error);
}

static bool detect(const RunOptions *options) {
    /* Where there are both, the user's own build folder tells which is in use. */
    g_autofree char *meson = build_find_users(options->root, "meson-private/cmd_line.txt");
    return suite_is_built_by(options, "CMakeLists.txt", "ctest") && !suite_tool_arguments(options, "meson") &&
           (!meson || suite_tool_arguments(options, "ctest"));
}

static void *prepare(const RunJob *job, GError **error) {
    g_autofree char *path = build_find_users(job->options->root, "CMakeCache.txt");
    g_autoptr(CmakeCache) users = cmake_cache_read(path, job->options->root);
    if (cmake_cache_get(users, "CMAKE_HOME_DIRECTORY")) {
        feedback_remark(job->feedback, "Using the options in %s", path_below(path, job->options->root));
    }
    if (!path && !job->options->runner && folder_holds(job->options->root, "meson.build")) {
        feedback_remark(job->feedback, "There is a meson.build too; --runner meson would use that");
    }
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    cmake_cache_add_choices(users, arguments);
    if (!inputs_check_options(job->options, error) || !build_add_configure_words(job, arguments, error)) {
        return NULL;
    }
    g_autofree char *settings = g_strjoinv("\n", (char **)arguments->pdata);
    add_generator(job->options, arguments);
    g_autofree char *place = build_place(job->options->root, path, "CMakeCache.txt");
    const char *c = cmake_cache_get(users, "CMAKE_C_COMPILER"),
               *cxx = cmake_cache_get(users, "CMAKE_CXX_COMPILER");
    g_autoptr(Build) build = build_open(job, "cmake", place, settings, c, cxx, error);
    if (!build) {
        return NULL;
    }
    feedback_remark(job->feedback, "Building with CMake in %s", build_short_path(build, build->folder));
    Tree tree = {build, job->options->root, build->folder};
    if (!bring_up_to_date(&tree, arguments, error)) {
        return NULL;
    }

    g_autofree char *in_copy = NULL;
    if (has_products_outside(&tree)) {
        build_free(build);
        if (!(build = build_open(job, "cmake-copy", NULL, settings, c, cxx, error))) {
            return NULL;
        }
        feedback_remark(job->feedback, "That would write among the sources; building a copy in %s",
                        build_short_path(build, build->folder));
        in_copy = g_build_filename(build->folder, "faultline-build", NULL);
        tree = (Tree){build, build->folder, in_copy};
        if (!bring_up_to_date(&tree, arguments, error)) {
            return NULL;
        }
    }
    return build_all_and_tests(&tree, error) ? suite_new(g_steal_pointer(&build), ctest_list_tests, error)
                                             : NULL;
}

const Runner cmake_runner = {"cmake", detect, prepare, suite_test, suite_free};
