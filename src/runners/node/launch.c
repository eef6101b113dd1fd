/* A launch is repeated without nyc or c8, whose reports a rerun would spoil. */
#include "runners/node/launch.h"

#include "base/files.h"
#include "base/json.h"
#include "base/shell.h"

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Each string of the array follows `option`, unless that is NULL. */
static void add_strings(GStrvBuilder *words, const char *option, const json_t *array) {
    for (size_t i = 0; json_is_string(json_array_get(array, i)); i++) {
        g_strv_builder_add_many(words, option, NULL);
        g_strv_builder_add(words, json_string_value(json_array_get(array, i)));
    }
}

static GStrv read_environment(json_t *variables) {
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    bool is_under_nyc = json_object_get(variables, "NYC_CONFIG");
    const char *name;
    json_t *value;
    json_object_foreach(variables, name, value) {
        bool is_dropped =
            g_regex_match_simple("^(NYC_|NODE_PRELOAD_|NODE_V8_COVERAGE$|NODE_TEST_CONTEXT$)", name, 0, 0);
        bool is_replaced = is_under_nyc && g_str_equal(name, "NODE_OPTIONS");
        g_autofree char *pair = g_strconcat(
            name, "=", is_replaced ? text_at(variables, "FAULTLINE_NODE_OPTION") : json_string_value(value),
            NULL);
        g_strv_builder_add_many(pairs, is_dropped ? NULL : pair, NULL);
    }
    return g_strv_builder_end(pairs);
}

Launch *launch_read(const char *path, const char *project) {
    g_autoptr(json_t) seen = json_load_file(path, 0, NULL);
    json_t *variables = json_object_get(seen, "environment");
    if (json_array_size(json_object_get(seen, "arguments")) == 0) {
        return NULL;
    }
    Launch *self = g_new(Launch, 1);
    *self = (Launch){g_strdup(text_at(seen, "framework")), g_strdup(text_at(seen, "folder")),
                     .environment = read_environment(variables), .project = g_strdup(project)};
    bool can_stay = g_str_equal(self->framework, "jest") || g_str_equal(self->framework, "mocha");
    self->server = can_stay ? probe_server_new() : NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, text_at(seen, "program"));
    add_strings(words, NULL, json_object_get(seen, "options"));
    g_autoptr(json_t) nyc = json_loads(text_at(variables, "NYC_CONFIG"), 0, NULL);
    add_strings(words, "--require", json_object_get(nyc, "require"));
    self->program = g_strv_builder_end(words);
    add_strings(words, NULL, json_object_get(seen, "arguments"));
    self->arguments = g_strv_builder_end(words);
    return self;
}

void launch_free(Launch *self) {
    g_clear_pointer(&self->server, probe_server_free);
    g_free(self->framework);
    g_free(self->folder);
    g_strfreev(self->program);
    g_strfreev(self->arguments);
    g_strfreev(self->environment);
    g_free(self->project);
    g_free(self);
}

/* Paths in the old project lead into the new one, but for those of the probe, which lies in the store. */
static void add_moved(GStrvBuilder *words, char *const *texts, const Launch *self, const char *project) {
    g_autofree char *old = g_regex_escape_string(self->project, -1);
    g_autofree char *pattern = g_strconcat(old, "(?![\\w.-]|/\\.faultline/)", NULL);
    g_autoptr(GRegex) path = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (; *texts; texts++) {
        g_autofree char *moved = g_regex_replace_literal(path, *texts, -1, 0, project, 0, NULL);
        g_strv_builder_add(words, moved);
    }
}

GStrv launch_words(const Launch *self, const char *project) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", "cd \"$0\" && exec \"$@\"", NULL);
    add_moved(words, (char *[]){self->folder, NULL}, self, project);
    add_moved(words, self->program, self, project);
    add_moved(words, self->arguments, self, project);
    return g_strv_builder_end(words);
}

GStrv launch_environment(const Launch *self, const char *project) {
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    add_moved(pairs, self->environment, self, project);
    return g_strv_builder_end(pairs);
}

/* Only the variables that the project's script itself sets are shown: others may hold secrets. */
static void append_variables(GString *line, const Launch *self) {
    const char *script = g_environ_getenv(self->environment, "npm_lifecycle_script");
    g_auto(GStrv) words = NULL;
    for (int i = 0; script && (words || g_shell_parse_argv(script, NULL, &words, NULL)) && words[i]; i++) {
        char *value = strchr(words[i], '=');
        g_autofree char *name = value ? g_strndup(words[i], value - words[i]) : NULL;
        const char *set = name ? g_environ_getenv(self->environment, name) : NULL;
        if (set && strstr(set, value + 1)) {
            g_autoptr(GString) word = g_string_new(NULL);
            shell_append(word, value + 1);
            g_string_append_printf(line, "%s%s=%s", line->len ? " " : "", name, word->str);
        }
    }
}

static void append_path(GString *line, const char *word, const char *folder) {
    const char *below = path_below(word, folder);
    shell_append(line, below ? below : word);
}

/* JavaScript's expressions allow a backslash only before these signs. */
static char *whole_title(const char *title) {
    GString *pattern = g_string_new("^");
    for (const char *at = title; *at; at++) {
        g_string_append(pattern, strchr("\\^$.*+?()[]{}|", *at) ? "\\" : "");
        g_string_append_len(pattern, *at == '\n' ? "\\n" : at, *at == '\n' ? 2 : 1);
    }
    return g_string_free(g_string_append(pattern, g_str_has_suffix(title, " ") ? "" : "$"), false);
}

char *launch_rerun_command(const Launch *self, const char *file, const char *title) {
    GString *line = g_string_new(NULL);
    if (!g_str_equal(self->folder, self->project)) {
        append_path(g_string_append(line, "cd"), self->folder, self->project);
        g_string_append(line, " &&");
    }
    append_variables(line, self);
    bool is_node = g_str_equal(self->framework, "node");
    bool is_mocha = g_str_equal(self->framework, "mocha");
    bool is_zipped = strstr(self->arguments[0], ".zip/"); /* by Yarn's Plug'n'Play */
    g_autofree char *link = g_build_filename("node_modules", ".bin", self->framework, NULL);
    bool is_linked = strstr(self->arguments[0], "/.bin/") ||
                     (strstr(self->arguments[0], "/.pnpm/") && folder_holds(self->folder, link));
    bool is_program = !is_node && !self->program[1] && (is_zipped || is_linked);
    g_autofree char *pattern = *title ? whole_title(title) : NULL;
    shell_append(line, !is_program ? "node" : is_zipped ? "yarn" : "npx");
    for (char **option = self->program + 1; *option; option++) {
        shell_append(line, *option);
    }
    if (is_node && pattern) {
        shell_append(g_string_append(line, " --test-name-pattern"), pattern);
    }
    append_path(line, is_program ? self->framework : self->arguments[0], self->folder);
    g_autofree char *path = g_build_filename(self->project, file, NULL);
    if (g_str_equal(self->framework, "jest")) {
        append_path(g_string_append(line, " --runTestsByPath"), path, self->folder);
    }
    for (char **word = self->arguments + 1; *word; word++) {
        if (is_node || !g_regex_match_simple("^--(watch(All)?|coverage)$", *word, 0, 0)) {
            shell_append(line, *word);
        }
    }
    if (g_str_equal(self->framework, "vitest")) {
        append_path(
            g_string_append(line, g_strv_contains((const char **)self->arguments, "run") ? "" : " --run"),
            path, self->folder);
    }
    if (!is_node && pattern) {
        shell_append(g_string_append(line, is_mocha ? " --grep" : " -t"), pattern);
    }
    return g_string_free(line, false);
}
