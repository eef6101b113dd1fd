/* Builds with Meson. The copy's build folder gets the options and machine files of the user's own. */
#include "base/files.h"
#include "base/shell.h"
#include "runners/native/build/cmake_cache.h"
#include "runners/native/build/goals.h"
#include "runners/native/build/own_build.h"
#include "runners/native/build/systems.h"
#include "runners/native/cases/pattern.h"

#include <jansson.h>
#include <string.h>

#define OPTIONS_FILE "meson-private/cmd_line.txt"

static bool is_present(const RunOptions *options) {
    return folder_holds(options->root, "meson.build");
}

/* The files are written as a Python list. */
static void add_machine_files(GKeyFile *file, const char *key, const char *option, GPtrArray *arguments) {
    g_autofree char *list = g_key_file_get_value(file, "properties", key, NULL);
    g_auto(GStrv) parts = g_strsplit(list ? list : "", "'", -1);
    for (unsigned i = 1; i < g_strv_length(parts); i += 2) {
        g_ptr_array_add(arguments, g_strconcat(option, parts[i], NULL));
    }
}

static void add_users_options(const RunJob *job, const char *folder, GPtrArray *arguments) {
    g_autofree char *path = g_build_filename(folder, OPTIONS_FILE, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_file(file, path, 0, NULL);
    g_auto(GStrv) names = g_key_file_get_keys(file, "options", NULL, NULL);
    for (char **name = names; name && *name; name++) {
        g_autofree char *value = g_key_file_get_value(file, "options", *name, NULL);
        if (!g_str_equal(*name, "backend")) {
            g_ptr_array_add(arguments, g_strconcat("-D", *name, "=", value, NULL));
        }
    }
    add_machine_files(file, "native_file", "--native-file=", arguments);
    add_machine_files(file, "cross_file", "--cross-file=", arguments);
    if (arguments->len > 0) {
        const char *below = path_below(path, job->options->root);
        feedback_remark(job->feedback, "Using the options in %s", below ? below : path);
    }
}

static void add_own_steps(const Build *build, const GPtrArray *programs G_GNUC_UNUSED, GString *line) {
    const char *tree = own_build_spell(build, build->own_tree);
    g_autofree char *missing = own_build_missing_options(build);
    bool is_set_up = folder_holds(build->own_tree, "build.ninja");
    if (*missing || !is_set_up) {
        shell_append(g_string_append(line, is_set_up ? "meson configure" : "meson setup"), tree);
        g_string_append_printf(line, "%s && ", missing);
    }
    shell_append(g_string_append(line, "ninja -C"), tree);
    g_string_append(line, " all meson-test-prereq && ");
}

static Build *open_build(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    const char *named = command_option(command_arguments(options, "meson"), "-C");
    named = named ? named : command_option(command_arguments(options, "ninja"), "-C");
    g_autofree char *folder =
        named ? g_canonicalize_filename(named, options->root) : build_find_users(options->root, OPTIONS_FILE);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    if (folder) {
        add_users_options(job, folder, arguments);
    }
    if (!build_add_configure_words(job, arguments, error)) {
        return NULL;
    }
    g_autofree char *settings = g_strjoinv("\n", (char **)arguments->pdata);
    g_autofree char *place = build_place(options->root, folder);
    /* Named compilers keep Meson from putting a cache in front of them. */
    Build *build =
        build_open(job, &(BuildPlan){"meson", place, settings, add_own_steps, folder, "cc", "c++"}, error);
    if (build) {
        build->arguments = (char **)g_ptr_array_free(g_steal_pointer(&arguments), FALSE);
        feedback_remark(job->feedback, "Building with Meson in %s", build_short_path(build, build->tree));
    }
    return build;
}

static json_t *describe(const Build *build, const char *part) {
    g_autofree char *path = g_strdup_printf("%s/meson-info/intro-%s.json", build->tree, part);
    return json_load_file(path, 0, NULL);
}

/* Many projects build their tests only on request. */
static bool switch_tests_on(const Build *build, GError **error) {
    json_auto_t *tests = describe(build, "tests");
    json_auto_t *options = json_array_size(tests) > 0 ? NULL : describe(build, "buildoptions");
    own_build_note_switch(build, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(options); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(options, i), "name"));
        json_t *value = json_object_get(json_array_get(options, i), "value");
        if (name && is_test_switch(name) &&
            (json_is_false(value) || g_strcmp0(json_string_value(value), "disabled") == 0)) {
            g_autofree char *setting =
                g_strconcat("-D", name, json_is_false(value) ? "=true" : "=enabled", NULL);
            feedback_remark(build->is_experiment ? NULL : build->job->feedback, "Switching on %s", name);
            own_build_note_switch(build, setting);
            ok = build_step(build, "setting up with Meson",
                            (const char *[]){"meson", "setup", "--reconfigure", setting, build->tree, NULL},
                            error);
        }
    }
    return ok;
}

/* Meson reads the defaults of options, and machine files, only into a new build folder. */
static bool configure(Build *build, const Changes *changes, GError **error) {
    if (build_is_marked(build, "configured") && !changes->has_scripts &&
        folder_holds(build->tree, "build.ninja")) {
        return true;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "meson", "setup", build->tree, NULL);
    for (char **word = build->arguments; *word; word++) {
        g_autofree char *moved = build_relocate(build, *word);
        g_strv_builder_add(words, moved);
    }
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autofree char *state = g_build_filename(build->tree, "meson-private", NULL);
    build_set_mark(build, "configured", false);
    bool ok = remove_tree(state, error) &&
              build_step(build, "setting up with Meson", (const char *const *)command, error) &&
              switch_tests_on(build, error);
    build_set_mark(build, "configured", ok);
    return ok;
}

static bool build_all(Build *build, const Changes *changes G_GNUC_UNUSED, GError **error) {
    g_autofree char *jobs = g_strdup_printf("-j%d", build->job->options->jobs);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "ninja", "-C", build->tree, jobs, NULL);
    goals_add(build, "all", words);
    goals_add(build, "meson-test-prereq", words);
    g_auto(GStrv) command = g_strv_builder_end(words);
    return build_step(build, "the build", (const char *const *)command, error);
}

static char **build_command(const Build *build) {
    char *tree = (char *)path_below(build->tree, build->folder);
    return g_strdupv((char *[]){"ninja", "-C", tree, "-j1", "-k0", "all", "meson-test-prereq", NULL});
}

static Harness *find_harness(Build *build, GError **error) {
    char **command = build->job->options->command;
    g_autofree char *spelt = command ? g_strjoinv(" ", command) : NULL;
    bool is_meant = !spelt || pattern_matches("^(\\S*/)?meson test\\b|^ninja( -C ?\\S+)? test$", spelt);
    return is_meant ? meson_harness_new(build, error) : NULL;
}

const BuildSystem meson_system = {is_present,   open_build, configure,    build_all,
                                  find_harness, NULL,       build_command};
