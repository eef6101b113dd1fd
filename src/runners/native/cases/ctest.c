/* Reads `ctest --show-only=json-v1`. We run the commands ourselves, since ctest's time-out would lose a
 * test's stack, and it starts a test in several milliseconds. */
#include "runners/native/cases/ctest.h"

#include "base/shell.h"
#include "base/walk.h"
#include "runners/native/build/tool_json.h"
#include "runners/native/inputs/test_case.h"
#include "runners/native/suite.h"

#include <string.h>

/* In CMake's expressions a backslash only ever quotes, and not within brackets; braces are plain; `.` matches
 * a line feed; and `$` matches only at the very end. */
static char *to_pcre(const char *pattern) {
    GString *pcre = g_string_new("(?s)");
    const char *set = NULL; /* the first member of the open [set] */
    for (const char *at = pattern; *at; at++) {
        if (set) {
            g_string_append(pcre, *at == '\\' || *at == '[' ? "\\" : "");
            set = *at == ']' && at > set ? NULL : set;
        } else if (*at == '[') {
            set = at + 1 + (at[1] == '^');
        } else if (*at == '\\' && at[1]) {
            g_string_append(pcre, g_ascii_isalnum(*++at) ? "" : "\\");
        } else if (*at == '{') {
            g_string_append_c(pcre, '\\');
        } else if (*at == '$') {
            g_string_append(pcre, "\\z");
            continue;
        }
        g_string_append_c(pcre, *at);
    }
    return g_string_free(pcre, FALSE);
}

static void add_patterns(const Build *build, GPtrArray *patterns, json_t *value) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    tool_json_strings(value, texts);
    for (unsigned i = 0; i < texts->len; i++) {
        g_autofree char *pcre = to_pcre(texts->pdata[i]);
        if (!patterns_add(patterns, pcre)) {
            feedback_warn(build->job->feedback, "CTest's expression '%s' is not valid",
                          (char *)texts->pdata[i]);
        }
    }
}

static const char *current_value(const Build *build, const GPtrArray *changes, unsigned count,
                                 const char *name) {
    size_t length = strlen(name);
    while (count-- > 0) {
        const char *change = changes->pdata[count];
        if (strncmp(change, name, length) == 0 && (change[length] == '=' || !change[length])) {
            return change[length] ? change + length + 1 : NULL;
        }
    }
    return g_environ_getenv(build->environment, name);
}

/* A modification reads NAME=OPERATION:VALUE. `fixed` counts the changes that "reset" goes back to. */
static void modify_environment(const Build *build, GPtrArray *changes, unsigned fixed,
                               const char *modification) {
    g_auto(GStrv) parts = g_strsplit_set(modification, "=:", 3);
    if (g_strv_length(parts) < 3) {
        return;
    }
    const char *name = parts[0], *operation = parts[1], *value = parts[2];
    bool resets = g_str_equal(operation, "reset");
    const char *old = current_value(build, changes, resets ? fixed : changes->len, name);
    const char *joint = !old || !*old                               ? ""
                        : g_str_has_prefix(operation, "path_list")  ? ":"
                        : g_str_has_prefix(operation, "cmake_list") ? ";"
                                                                    : "";
    bool unsets = g_str_equal(operation, "unset") || (resets && !old);
    old = old ? old : "";
    g_ptr_array_add(changes, unsets ? g_strdup(name)
                             : g_str_has_suffix(operation, "append")
                                 ? g_strconcat(name, "=", old, joint, value, NULL)
                             : g_str_has_suffix(operation, "prepend")
                                 ? g_strconcat(name, "=", value, joint, old, NULL)
                                 : g_strconcat(name, "=", resets ? old : value, NULL));
}

static json_t *property(json_t *test, const char *name) {
    json_t *properties = json_object_get(test, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        json_t *entry = json_array_get(properties, i);
        if (g_strcmp0(json_string_value(json_object_get(entry, "name")), name) == 0) {
            return json_object_get(entry, "value");
        }
    }
    return NULL;
}

static char *rerun_command(const Build *build, const char *folder, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("^", escaped, "$", NULL);
    GString *line = g_string_new("ctest --output-on-failure --test-dir");
    shell_append(line, build_short_path(build, folder));
    shell_append(g_string_append(line, " -R"), pattern);
    return g_string_free(line, FALSE);
}

static TestSettings *read_settings(const Build *build, json_t *test, const char *name) {
    const char *folder = json_string_value(property(test, "WORKING_DIRECTORY"));
    TestSettings *self = test_settings_new(name, folder ? folder : build->folder);
    self->timeout = json_number_value(property(test, "TIMEOUT"));
    self->disabled = json_is_true(property(test, "DISABLED"));
    self->must_fail = json_is_true(property(test, "WILL_FAIL"));
    self->alone = json_is_true(property(test, "RUN_SERIAL")) ||
                  json_number_value(property(test, "PROCESSORS")) >= MAX(build->job->options->jobs, 2);
    if (property(test, "SKIP_RETURN_CODE")) {
        self->skip_status = (int)json_number_value(property(test, "SKIP_RETURN_CODE"));
    }
    add_patterns(build, self->pass_patterns, property(test, "PASS_REGULAR_EXPRESSION"));
    add_patterns(build, self->fail_patterns, property(test, "FAIL_REGULAR_EXPRESSION"));
    add_patterns(build, self->skip_patterns, property(test, "SKIP_REGULAR_EXPRESSION"));
    tool_json_strings(property(test, "REQUIRED_FILES"), self->required_files);
    tool_json_strings(property(test, "RESOURCE_LOCK"), self->locks);
    tool_json_strings(property(test, "DEPENDS"), self->after);
    tool_json_strings(property(test, "FIXTURES_REQUIRED"), self->fixtures_needed);
    tool_json_strings(property(test, "FIXTURES_SETUP"), self->fixtures_set_up);
    tool_json_strings(property(test, "FIXTURES_CLEANUP"), self->fixtures_cleaned);
    tool_json_strings(property(test, "ENVIRONMENT"), self->environment);
    g_autoptr(GPtrArray) modifications = g_ptr_array_new_with_free_func(g_free);
    tool_json_strings(property(test, "ENVIRONMENT_MODIFICATION"), modifications);
    for (unsigned i = 0, fixed = self->environment->len; i < modifications->len; i++) {
        modify_environment(build, self->environment, fixed, modifications->pdata[i]);
    }
    return self;
}

/* The topmost folder that has tests. Some projects enable them only in a subfolder. */
static char *find_test_folder(const Build *build) {
    g_autoptr(GPtrArray) found = files_matching(build->folder, "{.,*,*/*}/CTestTestfile.cmake");
    const char *top = NULL;
    for (unsigned i = 0; i < found->len; i++) {
        top = !top || strlen(found->pdata[i]) < strlen(top) ? found->pdata[i] : top;
    }
    return top ? g_path_get_dirname(top) : NULL;
}

/* The user's arguments, without those that lead to their own build folder. */
static char **listing_command(const RunOptions *options) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "ctest", "--show-only=json-v1", NULL);
    for (char *const *word = suite_tool_arguments(options, "ctest"); word && *word; word++) {
        if (!g_str_has_prefix(*word, "--test-dir") && !g_str_has_prefix(*word, "--preset")) {
            g_strv_builder_add(command, *word);
        } else if (!strchr(*word, '=') && word[1]) {
            word++;
        }
    }
    return g_strv_builder_end(command);
}

GPtrArray *ctest_list_tests(const Build *build, GError **error) {
    g_autofree char *folder = find_test_folder(build);
    if (!folder) {
        return test_cases_new();
    }
    g_auto(GStrv) command = listing_command(build->job->options);
    json_auto_t *listing = tool_json(build, folder, (const char *const *)command, error);
    GPtrArray *cases = listing ? test_cases_new() : NULL;
    json_t *tests = json_object_get(listing, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        json_t *test = json_array_get(tests, i);
        const char *name = json_string_value(json_object_get(test, "name"));
        g_autoptr(TestSettings) settings = read_settings(build, test, name ? name : "");
        settings->rerun = rerun_command(build, folder, settings->name);
        /* ctest leaves out the command of a test whose program it cannot find. */
        char **argv = tool_json_command(json_object_get(test, "command"));
        g_autofree char *absent = g_strconcat("the program of the test ", settings->name, NULL);
        argv = argv ? argv : g_strdupv((char *[]){absent, NULL});
        g_ptr_array_add(cases, test_case_new(settings->name, argv, settings));
    }
    return cases;
}
