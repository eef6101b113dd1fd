/* Builds with CMake. The copy's build folder gets the options of the user's own, or of the preset that they
 * name, so that the same tests are built and fail. */
#include "base/files.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/walk.h"
#include "runners/native/build/cmake_cache.h"
#include "runners/native/build/cmake_presets.h"
#include "runners/native/build/goals.h"
#include "runners/native/build/own_build.h"
#include "runners/native/build/systems.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/harness/ctest_command.h"

#include <string.h>

static bool is_present(const RunOptions *options) {
    return folder_holds(options->root, "CMakeLists.txt");
}

/* The build folder that the user's command names, which may be one above the folder that it names. */
static char *named_folder(const RunOptions *options) {
    const char *named = command_option(command_arguments(options, "ctest"), "--test-dir");
    named = named ? named : command_option(command_arguments(options, "cmake"), "--build");
    named = named ? named : command_option(command_arguments(options, "ninja"), "-C");
    named = named ? named : command_option(command_arguments(options, "make"), "-C");
    g_autofree char *folder = named ? g_canonicalize_filename(named, options->root) : NULL;
    for (g_autofree char *above = g_strdup(folder); above && strrchr(above, '/') > above;
         *strrchr(above, '/') = '\0') {
        if (folder_holds(above, "CMakeCache.txt")) {
            return g_strdup(above);
        }
    }
    return g_steal_pointer(&folder);
}

static void add_generator(const RunOptions *options, const CmakeCache *users, GPtrArray *arguments) {
    const char *generator = cmake_cache_get(users, "CMAKE_GENERATOR");
    g_autofree char *ninja = g_find_program_in_path("ninja");
    if (options->configure && pattern_matches("(^| )(-G|--preset)", options->configure)) {
        return;
    }
    if (generator ||
        (ninja && !g_getenv("CMAKE_GENERATOR") &&
         (!options->command || command_arguments(options, "ctest") || command_arguments(options, "ninja")))) {
        g_ptr_array_add(arguments, g_strconcat("-G", generator ? generator : "Ninja", NULL));
    }
}

static CmakeCache *read_cache(const Build *build) {
    g_autofree char *path = g_build_filename(build->tree, "CMakeCache.txt", NULL);
    return cmake_cache_read(path, build->folder);
}

/* A path into the user's build folder, as to the packages that a package manager put there, stays. */
static bool run_cmake(const Build *build, char *const *arguments, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "cmake", "-S", build->folder, "-B", build->tree, NULL);
    g_autofree char *users_tree = build_original_path(build, build->tree);
    for (; *arguments; arguments++) {
        g_autofree char *moved =
            strstr(*arguments, users_tree) ? g_strdup(*arguments) : build_relocate(build, *arguments);
        g_strv_builder_add(words, moved);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    return build_step(build, "configuring with CMake", (const char *const *)command, error);
}

/* Gathers the names of the programs that CTest's scripts run, and one letter for a test of another kind. */
static WalkStep find_test_programs(const char *path, const struct stat *file G_GNUC_UNUSED, void *names) {
    g_autofree char *text = NULL;
    if ((g_str_has_suffix(path, "/CTestTestfile.cmake") || g_str_has_suffix(path, "_include.cmake")) &&
        g_file_get_contents(path, &text, NULL, NULL)) {
        g_autoptr(GMatchInfo) match = NULL;
        const GRegex *call =
            pattern_compiled("add_test\\((?|(\\S+?)_NOT_BUILT|[^\"\\n]*\"/[^\"]*/([^\"/]+)\"|(.))");
        for (g_regex_match(call, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_hash_table_add(names, g_match_info_fetch(match, 1));
        }
    }
    return g_str_has_suffix(path, "/CMakeFiles") ? WALK_PAST : WALK_ON;
}

static GHashTable *test_programs(const Build *build) {
    GHashTable *programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    walk_tree(build->tree, find_test_programs, programs);
    return programs;
}

/* A script may ask about a variable that it never declares as an option. */
static void add_undeclared_switches(const char *path, const CmakeCache *cache, GPtrArray *names) {
    g_autofree char *text = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_regex_match(pattern_compiled("(?i)\\bif\\s*\\(\\s*(\\w*TEST\\w*)\\s*\\)"), text ? text : "", 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (is_test_switch(name) && !cmake_cache_get(cache, name) &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
}

/* Switches on either the plain ones among `names`, such as BUILD_TESTING, or the others. */
static bool switch_on(const Build *build, const GPtrArray *names, bool plain, GError **error) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (pattern_matches("(?i)(^|BUILD|ENABLE|WITH)_?(UNIT_?)?TEST(S|ING)?$", name) == plain) {
            g_ptr_array_add(arguments, g_strconcat("-D", name, "=ON", NULL));
            own_build_note_switch(build, arguments->pdata[arguments->len - 1]);
            feedback_remark(build->is_experiment ? NULL : build->job->feedback, "Switching on %s", name);
        }
    }
    return arguments->len == 0 || run_cmake(build, (char **)arguments->pdata, error);
}

/* Many projects build their tests only on request. A switch such as BUILD_INSTALL_TESTS may add tests that
 * its authors do not expect to pass here, so those come only if the plain ones give none. */
static bool switch_tests_on(const Build *build, GError **error) {
    const RunOptions *options = build->job->options;
    own_build_note_switch(build, NULL);
    g_autoptr(GHashTable) programs = test_programs(build);
    if (g_hash_table_size(programs) > 0 || (options->command && !command_arguments(options, "ctest"))) {
        return true;
    }
    g_autoptr(CmakeCache) cache = read_cache(build);
    g_autoptr(GPtrArray) names = cmake_cache_test_switches(cache);
    g_autoptr(GPtrArray) scripts = files_matching(build->folder, "{.,test,tests}/CMakeLists.txt");
    for (unsigned i = 0; i < scripts->len; i++) {
        add_undeclared_switches(scripts->pdata[i], cache, names);
    }
    if (!switch_on(build, names, true, error)) {
        return false;
    }
    g_autoptr(GHashTable) found = test_programs(build);
    return g_hash_table_size(found) > 0 || switch_on(build, names, false, error);
}

/* A script may list the files of a folder. An option's default is read only into an empty cache. */
static bool configure(Build *build, const Changes *changes, GError **error) {
    bool is_afresh = !build_is_marked(build, "configured") || changes->has_scripts ||
                     !folder_holds(build->tree, "CMakeCache.txt");
    if (!is_afresh && !changes->has_added && !changes->has_removed && !changes->is_unknown) {
        return true;
    }
    build_set_mark(build, "configured", false);
    g_autofree char *cache = g_build_filename(build->tree, "CMakeCache.txt", NULL);
    g_autofree char *list = g_build_filename(build->tree, "faultline-targets", NULL);
    g_autofree char *tests = g_build_filename(build->tree, "CTestTestfile.cmake", NULL);
    bool ok = remove_tree(list, error) &&
              (!is_afresh || (remove_tree(cache, error) && remove_tree(tests, error))) &&
              run_cmake(build, build->arguments, error) && (!is_afresh || switch_tests_on(build, error));
    build_set_mark(build, "configured", ok);
    return ok;
}

/* The list of targets has lines such as "NAME: phony" or "... NAME". Keeps "all", the test programs, which
 * are often left out of that, and after a "-" the target that may run the tests. */
static char **find_targets(const Build *build, GError **error) {
    g_autofree char *path = g_build_filename(build->tree, "faultline-targets", NULL);
    g_autofree char *known = NULL;
    if (g_file_get_contents(path, &known, NULL, NULL)) {
        return g_strsplit(known, "\n", -1);
    }
    ProcessSpec help = {(const char *[]){"cmake", "--build", build->tree, "--target", "help", NULL},
                        (const char *const *)build->environment};
    g_autoptr(GString) text = g_string_new(NULL);
    if (!process_capture(&help, 0, text, NULL, &(ProcessEnd){0}, error)) {
        return NULL;
    }
    g_autoptr(GHashTable) programs = test_programs(build);
    g_autoptr(GString) kept = g_string_new("all");
    g_auto(GStrv) lines = g_strsplit_set(text->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *whole = *line;
        *line = pattern_replace("^\\.\\.\\. |[: ].*", whole, "");
        if (**line && g_hash_table_remove(programs, *line)) {
            g_string_append_printf(kept, "\n%s", *line);
        }
    }
    g_string_append(kept, "\n-");
    for (const char *const *target = (const char *[]){TEST_TARGETS, NULL}; *target; target++) {
        bool is_ctests = g_str_equal(*target, "test") && folder_holds(build->tree, "CTestTestfile.cmake");
        if (g_strv_contains((const char *const *)lines, *target) && !is_ctests) {
            g_string_append_printf(kept, "\n%s", *target);
        }
    }
    return g_file_set_contents_full(path, kept->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, error)
               ? g_strsplit(kept->str, "\n", -1)
               : NULL;
}

/* Where one build folder holds several configurations, the user's choice or else the first is built. */
static char *configuration(const Build *build) {
    g_autoptr(CmakeCache) cache = read_cache(build);
    char *const *given = command_arguments(build->job->options, "ctest");
    const char *chosen =
        command_option(given, "-C") ? command_option(given, "-C") : command_option(given, "--build-config");
    const char *types = cmake_cache_get(cache, "CMAKE_CONFIGURATION_TYPES");
    const char *generator = cmake_cache_get(cache, "CMAKE_GENERATOR");
    return chosen                                             ? g_strdup(chosen)
           : types && generator && strstr(generator, "Multi") ? g_strndup(types, strcspn(types, ";"))
                                                              : NULL;
}

static bool build_all(Build *build, const Changes *changes G_GNUC_UNUSED, GError **error) {
    g_auto(GStrv) targets = find_targets(build, error);
    g_autofree char *jobs = g_strdup_printf("%d", build->job->options->jobs);
    g_autofree char *chosen = configuration(build);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(CmakeCache) cache = read_cache(build);
    const char *tool = cmake_cache_get(cache, "CMAKE_MAKE_PROGRAM");
    /* CMake takes three times as long to start as Ninja takes to find nothing to do. */
    if (tool && g_strcmp0(cmake_cache_get(cache, "CMAKE_GENERATOR"), "Ninja") == 0) {
        g_strv_builder_add_many(words, tool, "-C", build->tree, "-j", jobs, NULL);
    } else {
        g_strv_builder_add_many(words, "cmake", "--build", build->tree, "--parallel", jobs, NULL);
        g_strv_builder_add_many(words, chosen ? "--config" : NULL, chosen, NULL);
        g_strv_builder_add(words, "--target");
    }
    for (char **target = targets; target && *target && !g_str_equal(*target, "-"); target++) {
        goals_add(build, *target, words);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    return targets && build_step(build, "the build", (const char *const *)command, error);
}

static const char *why_no_tests(const Build *build) {
    g_autofree char *folder = ctest_folder(build);
    g_auto(GStrv) targets = folder ? NULL : find_targets(build, NULL);
    if (!targets || !g_str_equal(targets[g_strv_length(targets) - 1], "-")) {
        return NULL;
    }
    g_autofree char *path = g_build_filename(build->folder, "CMakeLists.txt", NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
                   !pattern_matches("(?im)^\\s*(enable_testing\\s*\\(|include\\s*\\(\\s*CTest)", text)
               ? "CMakeLists.txt never calls enable_testing(), so CTest has none"
               : "this configuration does not call enable_testing(), so CTest has none";
}

/* Make is told to go on by the environment. */
static char **build_command(const Build *build) {
    g_autofree char *chosen = configuration(build);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "cmake", "--build", path_below(build->tree, build->folder), "-j1", NULL);
    g_strv_builder_add_many(words, chosen ? "--config" : NULL, chosen, NULL);
    g_strv_builder_add_many(words, folder_holds(build->tree, "build.ninja") ? "--" : NULL, "-k0", NULL);
    return g_strv_builder_end(words);
}

static void add_own_steps(const Build *build, const GPtrArray *programs, GString *line) {
    const char *tree = own_build_spell(build, build->own_tree), *first = build->arguments[0];
    g_autofree char *missing = own_build_missing_options(build);
    if (*missing || !folder_holds(build->own_tree, "CMakeCache.txt")) {
        shell_append(g_string_append(line, "cmake -B"), tree);
        if (first && g_str_has_prefix(first, "--preset=")) {
            shell_append(line, first);
        }
        g_string_append_printf(line, "%s && ", missing);
    }
    shell_append(g_string_append(line, "cmake --build"), tree);
    g_autofree char *chosen = configuration(build);
    if (chosen) {
        shell_append(g_string_append(line, " --config"), chosen);
    }
    g_auto(GStrv) targets = find_targets(build, NULL);
    const char *opening = " --target all";
    for (unsigned i = 0; targets && i < programs->len; i++) {
        g_autofree char *name = g_path_get_basename(programs->pdata[i]);
        if (g_strv_contains((const char *const *)targets, name)) {
            shell_append(g_string_append(line, opening), name);
            opening = "";
        }
    }
    g_string_append(line, " && ");
}

static Build *open_build(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    const char *test_preset = command_option(command_arguments(options, "ctest"), "--preset");
    g_autofree char *preset_folder = NULL;
    g_autofree char *preset =
        test_preset ? cmake_presets_find(options->root, test_preset, &preset_folder) : NULL;
    g_autofree char *folder = preset ? g_strdup(preset_folder) : named_folder(options);
    if (!preset && !(folder && folder_holds(folder, "CMakeCache.txt"))) {
        g_autofree char *named = g_steal_pointer(&folder);
        folder = build_find_users(options->root, "CMakeCache.txt");
        folder = folder ? folder : g_steal_pointer(&named);
    }
    g_autofree char *path = folder ? g_build_filename(folder, "CMakeCache.txt", NULL) : NULL;
    g_autoptr(CmakeCache) users = cmake_cache_read(path, options->root);
    if (cmake_cache_get(users, "CMAKE_HOME_DIRECTORY")) {
        feedback_remark(job->feedback, "Using the options in %s",
                        path_below(path, options->root) ? path_below(path, options->root) : path);
    }
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    if (preset) {
        g_ptr_array_add(arguments, g_strconcat("--preset=", preset, NULL));
    } else {
        add_generator(options, users, arguments);
    }
    cmake_cache_add_choices(users, arguments);
    if (!build_add_configure_words(job, arguments, error)) {
        return NULL;
    }
    g_autofree char *joined = g_strjoinv("\n", (char **)arguments->pdata);
    g_autofree char *settings = g_strconcat(joined, g_getenv("CMAKE_GENERATOR"), NULL);
    g_autofree char *place = build_place(options->root, folder);
    BuildPlan plan = {"cmake",
                      place,
                      settings,
                      add_own_steps,
                      folder,
                      cmake_cache_get(users, "CMAKE_C_COMPILER"),
                      cmake_cache_get(users, "CMAKE_CXX_COMPILER")};
    Build *build = build_open(job, &plan, error);
    if (build) {
        build->arguments = (char **)g_ptr_array_free(g_steal_pointer(&arguments), FALSE);
        feedback_remark(job->feedback, "Building with CMake in %s", build_short_path(build, build->tree));
    }
    return build;
}

/* `make test` and the like are CTest by another name. */
static bool means_ctest(const RunOptions *options) {
    g_autofree char *command = options->command ? g_strjoinv(" ", options->command) : NULL;
    return !command || command_arguments(options, "ctest") ||
           pattern_matches("^((make|ninja)( -C ?\\S+| -j ?\\d*)*|cmake --build \\S+ (--target|-t)) test$",
                           command);
}

static Harness *find_harness(Build *build, GError **error) {
    const RunOptions *options = build->job->options;
    g_autofree char *chosen = configuration(build);
    Harness *harness = means_ctest(options) ? ctest_harness_new(build, chosen, error) : NULL;
    g_auto(GStrv) targets = harness || *error ? NULL : find_targets(build, error);
    char *const *made = command_arguments(options, "make");
    const char *target =
        made && made[0] && !made[1] && !folder_holds(build->folder, "Makefile") ? made[0] : NULL;
    for (char **each = targets; each && *each && !target && !options->command; each++) {
        target = g_str_equal(*each, "-") ? each[1] : NULL;
    }
    if (!targets || !target) {
        return harness;
    }
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(commands,
                    g_strdupv((char *[]){"cmake", "--build", ".", "--target", (char *)target, NULL}));
    return script_harness_of_guesses(build, commands);
}

const BuildSystem cmake_system = {is_present,   open_build,   configure,    build_all,
                                  find_harness, why_no_tests, build_command};
