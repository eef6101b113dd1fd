/* The Meson runner. It sets up a build folder of its own with the options of the user's, and runs the tests
 * that Meson describes as `meson test` would. */
#include "base/files.h"
#include "base/input.h"
#include "base/shell.h"
#include "runners/native/build/tool_json.h"
#include "runners/native/inputs/inputs.h"
#include "runners/native/inputs/test_case.h"
#include "runners/native/runners.h"
#include "runners/native/suite.h"

#include <string.h>

static const char *text_of(json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Meson's own default is random, which would make runs differ. */
#define MALLOC_SETTING "MALLOC_PERTURB_=165"

static void read_environment(const Build *build, json_t *test, GPtrArray *changes) {
    if (!g_getenv("MALLOC_PERTURB_")) {
        g_ptr_array_add(changes, g_strdup(MALLOC_SETTING));
    }
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(test, "env"), name, value) {
        /* The description does not tell a search path that is extended from one that is set. */
        const char *rest = g_str_has_suffix(name, "PATH") ? g_environ_getenv(build->environment, name) : NULL;
        g_ptr_array_add(changes, g_strconcat(name, "=", json_is_string(value) ? json_string_value(value) : "",
                                             rest ? ":" : "", rest, NULL));
    }
}

static TestCase *read_test(const Build *build, json_t *test, char **argv) {
    const char *name = text_of(test, "name"), *folder = text_of(test, "workdir");
    g_autoptr(TestSettings) settings = test_settings_new(name, *folder ? folder : build->folder);
    double timeout = json_number_value(json_object_get(test, "timeout"));
    settings->timeout = timeout > 0 ? timeout : -1;
    settings->alone = json_is_false(json_object_get(test, "is_parallel"));
    settings->skip_status = AUTOMAKE_SKIP_STATUS;
    if (g_str_equal(text_of(test, "protocol"), "tap")) {
        patterns_add(settings->fail_patterns, "(?m)^(not ok(?!.*# *(?i:todo))|ok.*# *(?i:todo)|Bail out!)");
        patterns_add(settings->skip_patterns, "(?m)^1\\.\\.0\\b");
    }
    read_environment(build, test, settings->environment);
    GString *rerun = g_string_new("meson test --verbose -C");
    shell_append(rerun, build_short_path(build, build->folder));
    shell_append(rerun, name);
    settings->rerun = g_string_free(rerun, FALSE);
    return test_case_new(name, argv, settings);
}

static bool scripts_expect_failures(const Build *build) {
    g_autofree char *path = g_build_filename(build->folder, "meson-info/intro-buildsystem_files.json", NULL);
    json_auto_t *scripts = json_load_file(path, 0, NULL);
    bool found = false;
    for (size_t i = 0; i < json_array_size(scripts) && !found; i++) {
        const char *script = json_string_value(json_array_get(scripts, i));
        g_autofree char *text = script ? input_read_all(script, NULL, NULL) : NULL;
        found = text && (strstr(text, "should_fail") || strstr(text, "expected_fail"));
    }
    return found;
}

/* Meson does not describe `should_fail`, nor say which tests its arguments select. A rehearsal in which every
 * command is a trivial success shows both. Returns each rehearsed test's result by its name and command. */
static GHashTable *rehearse(const Build *build, char *const *selection, GError **error) {
    g_autofree char *log = g_build_filename(build->job->scratch, "rehearsal", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", "\"$@\" || :", "sh", "meson", "test", NULL);
    g_strv_builder_addv(words, (const char **)selection);
    g_strv_builder_add_many(words, "-C", build->folder, "--no-rebuild", "--wrapper=true", "--logbase", log,
                            NULL);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autofree char *path = g_strconcat(log, "-true.json", NULL);
    if (!build_step(build, "listing the tests", (const char *const *)command, error)) {
        return NULL;
    }
    GHashTable *results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(Input) input = input_open(path, NULL);
    for (Line line; input && input_next_line(input, &line, NULL);) {
        json_auto_t *entry = json_loads(line.text, 0, NULL);
        g_auto(GStrv) argv = tool_json_command(json_object_get(entry, "command"));
        g_autofree char *joined = argv ? g_strjoinv(" ", argv + 1) : NULL;
        /* The name may follow its suites and " / ", or its project and a colon. */
        for (const char *name = text_of(entry, "name"); joined && *name; name++) {
            if (name == text_of(entry, "name") || name[-1] == ' ' || name[-1] == ':') {
                g_hash_table_insert(results, g_strconcat(name, "\n", joined, NULL),
                                    g_strdup(text_of(entry, "result")));
            }
        }
    }
    return results;
}

static const char *rehearsed_result(GHashTable *results, const TestCase *test) {
    g_autofree char *joined = g_strjoinv(" ", test->argv);
    g_autofree char *key = g_strconcat(test->name, "\n", joined, NULL);
    return g_hash_table_lookup(results, key);
}

static GPtrArray *list_tests(const Build *build, GError **error) {
    char *const *given = suite_tool_arguments(build->job->options, "meson");
    char *const *selection = given && *given ? given + 1 : (char *[]){NULL};
    g_autoptr(GHashTable) results = NULL;
    if ((*selection || scripts_expect_failures(build)) && !(results = rehearse(build, selection, error))) {
        return NULL;
    }
    g_autofree char *path = g_build_filename(build->folder, "meson-info/intro-tests.json", NULL);
    json_error_t problem;
    json_auto_t *tests = json_load_file(path, 0, &problem);
    if (!tests) {
        fail_at(error, path, 0, "%s; run `faultline clean` and try again", problem.text);
        return NULL;
    }
    GPtrArray *cases = test_cases_new();
    for (size_t i = 0; i < json_array_size(tests); i++) {
        char **argv = tool_json_command(json_object_get(json_array_get(tests, i), "cmd"));
        TestCase *test = argv ? read_test(build, json_array_get(tests, i), argv) : NULL;
        const char *result = test && results ? rehearsed_result(results, test) : NULL;
        if (test && (result || !*selection)) {
            test->settings->must_fail = test->settings->known_bug = g_strcmp0(result, "UNEXPECTEDPASS") == 0;
            g_ptr_array_add(cases, test);
        } else {
            test_case_free(test);
        }
    }
    return cases;
}

static void add_users_options(const RunJob *job, const char *path, GPtrArray *arguments) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_auto(GStrv) names = path && g_key_file_load_from_file(file, path, 0, NULL)
                              ? g_key_file_get_keys(file, "options", NULL, NULL)
                              : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *value = g_key_file_get_value(file, "options", *name, NULL);
        if (!g_str_equal(*name, "backend")) {
            g_ptr_array_add(arguments, g_strconcat("-D", *name, "=", value, NULL));
        }
    }
    if (arguments->len > 0) {
        feedback_remark(job->feedback, "Using the options in %s", path_below(path, job->options->root));
    }
}

static bool set_up_once(const Build *build, GPtrArray *arguments, GError **error) {
    g_autofree char *script = g_build_filename(build->folder, "build.ninja", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "meson", "setup", build->folder, NULL);
    g_strv_builder_addv(words, (const char **)arguments->pdata);
    g_auto(GStrv) command = g_strv_builder_end(words);
    return g_file_test(script, G_FILE_TEST_EXISTS) ||
           (build_empty(build, error) &&
            build_step(build, "setting up with Meson", (const char *const *)command, error));
}

static bool detect(const RunOptions *options) {
    return suite_is_built_by(options, "meson.build", "meson");
}

static void *prepare(const RunJob *job, GError **error) {
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const char *marker = "meson-private/cmd_line.txt";
    g_autofree char *path = build_find_users(job->options->root, marker);
    g_autofree char *place = build_place(job->options->root, path, marker);
    add_users_options(job, path, arguments);
    if (!inputs_check_options(job->options, error) || !build_add_configure_words(job, arguments, error)) {
        return NULL;
    }
    g_autofree char *settings = g_strjoinv("\n", (char **)arguments->pdata);
    /* Named compilers keep Meson from putting a cache in front of them. */
    g_autoptr(Build) build = build_open(job, "meson", place, settings, "cc", "c++", error);
    if (!build) {
        return NULL;
    }
    feedback_remark(job->feedback, "Building with Meson in %s", build_short_path(build, build->folder));
    g_autofree char *jobs = g_strdup_printf("-j%d", job->options->jobs);
    const char *const command[] = {"ninja", "-C", build->folder, jobs, "all", "meson-test-prereq", NULL};
    bool built = set_up_once(build, arguments, error) && build_step(build, "the build", command, error);
    return built ? suite_new(g_steal_pointer(&build), list_tests, error) : NULL;
}

const Runner meson_runner = {"meson", detect, prepare, suite_test, suite_free};
