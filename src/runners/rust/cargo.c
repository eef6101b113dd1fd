#include "runners/rust/cargo.h"

#include <unistd.h>

#include "base/files.h"
#include "base/shell.h"
#include "base/walk.h"
#include "runners/mirror.h"

static bool matches(const char *text, const char *pattern) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static bool file_matches(const char *folder, const char *name, const char *pattern) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && matches(text, pattern);
}

static bool is_cargo(char *const *command) {
    return matches(command[0], "(^|/)cargo(-nextest)?$");
}

/* An extension of Python or Node is tested from there. */
bool cargo_detect(const RunOptions *options) {
    bool is_here = folder_holds(options->root, "Cargo.toml") && !options->inputs && !options->table;
    if (options->command) {
        return is_cargo(options->command) ||
               (is_here && !matches(options->command[0],
                                    "(^|/)(python[\\d.]*|pytest|tox|uv|ctest|meson|go|mvn|gradlew?)$"));
    }
    g_autoptr(GPtrArray) python_tests = files_matching(options->root, "{test,tests,python/tests}/test*.py");
    return is_here &&
           !(python_tests->len && file_matches(options->root, "pyproject.toml", "maturin|setuptools.rust"));
}

static GStrv own_command(const char *root) {
    g_autofree char *nextest =
        folder_holds(root, ".config/nextest.toml") ? g_find_program_in_path("cargo-nextest") : NULL;
    bool is_workspace = file_matches(root, "Cargo.toml", "^\\s*\\[workspace[].]") &&
                        !file_matches(root, "Cargo.toml", "^\\s*default-members");
    char *all = is_workspace ? "--workspace" : NULL;
    return g_strdupv(nextest ? (char *[]){"cargo", "nextest", "run", all, NULL}
                             : (char *[]){"cargo", "test", all, NULL});
}

/* The number of words before any `--`. */
static unsigned count_own_words(char *const *command) {
    unsigned count = 0;
    while (command[count] && !g_str_equal(command[count], "--")) {
        count++;
    }
    return count;
}

static bool has_word(char *const *command, const char *pattern) {
    bool found = false;
    for (unsigned i = 1; i < count_own_words(command); i++) {
        found = found || matches(command[i], pattern);
    }
    return found;
}

static bool runs_tests(char *const *command) {
    return is_cargo(command) && has_word(command, "^(t|test|nextest)$");
}

GStrv cargo_command(const RunOptions *options) {
    g_auto(GStrv) given = options->command ? g_strdupv(options->command) : own_command(options->root);
    if (!runs_tests(given)) {
        return g_steal_pointer(&given);
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    unsigned count = count_own_words(given);
    for (unsigned i = 0; i < count; i++) {
        g_strv_builder_add_many(words, g_str_has_prefix(given[i], "--target-dir") ? NULL : given[i], NULL);
        i += g_str_equal(given[i], "--target-dir");
    }
    g_strv_builder_add_many(
        words, has_word(given, "^--(no-fail-fast|fail-fast|max-fail)") ? NULL : "--no-fail-fast", NULL);
    g_strv_builder_addv(words, (const char **)given + count);
    return g_strv_builder_end(words);
}

GStrv cargo_narrow(char *const *command, GHashTable *selectors) {
    if (!runs_tests(command) ||
        has_word(command, "^--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=|$)") ||
        (g_hash_table_contains(selectors, "--doc") && g_hash_table_size(selectors) > 1)) {
        return NULL;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    unsigned count = count_own_words(command);
    for (unsigned i = 0; i < count; i++) {
        g_strv_builder_add(words, command[i]);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, selectors);
    for (void *selector; g_hash_table_iter_next(&each, &selector, NULL);) {
        g_auto(GStrv) parts = g_strsplit(selector, " ", 2);
        g_strv_builder_addv(words, (const char **)parts);
    }
    g_strv_builder_addv(words, (const char **)command + count);
    return g_strv_builder_end(words);
}

char *cargo_rerun_start(char *const *command) {
    GString *line = g_string_new("cargo");
    if (is_cargo(command) && matches(command[1], "^\\+")) {
        shell_append(line, command[1]);
    }
    g_string_append(line, " test");
    for (unsigned i = 1; is_cargo(command) && i < count_own_words(command); i++) {
        const char *with_value = has_word(command, "^nextest$") ? "^(-F|--(features|manifest-path))$"
                                                                : "^(-F|--(features|manifest-path|profile))$";
        if (matches(command[i], "^(-F|-r$|--(release|all-features|no-default-features|features=))") ||
            matches(command[i], with_value) || matches(command[i - 1], with_value)) {
            shell_append(line, command[i]);
        }
    }
    return g_string_free(line, false);
}

/* Cargo writes the lock file itself, always in one layout. The workspace's own packages have no source. */
void cargo_note_dependencies(const RunJob *job) {
    g_autofree char *text = NULL;
    for (g_autofree char *folder = g_strdup(job->options->root); !text && *folder;
         *strrchr(folder, '/') = '\0') {
        g_autofree char *path = g_build_filename(folder, "Cargo.lock", NULL);
        g_file_get_contents(path, &text, NULL, NULL);
    }
    g_autoptr(GRegex) package =
        g_regex_new("name = \"(.+)\"\\s+version = \"(.+)\"\\s+source = ", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(package, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        catalog_add_dependency(job->catalog, (Dependency){parts[1], parts[2]});
    }
    g_autofree char *note = g_build_filename(job->workspace, "target/.rustc_info.json", NULL);
    g_autofree char *compiler = NULL;
    g_auto(GStrv) parts = g_file_get_contents(note, &compiler, NULL, NULL)
                              ? g_regex_split_simple("\"rustc (\\d[^ \"]*)", compiler, G_REGEX_RAW, 0)
                              : NULL;
    if (parts && parts[0] && parts[1]) {
        catalog_add_dependency(job->catalog, (Dependency){"rustc", parts[1]});
    }
}

/* Cargo finds the project's .cargo from the copy too, since that lies below it. */
static bool is_left_out(const char *path) {
    return g_str_has_suffix(path, "/.cargo") || g_str_has_suffix(path, "/node_modules") ||
           (g_str_has_suffix(path, "/target") &&
            (folder_holds(path, "CACHEDIR.TAG") || folder_holds(path, "debug")));
}

/* A member of a workspace needs that around it, and a path such as "../core" needs the folders beside it. */
static bool needs_surroundings(const char *root, const char *above) {
    const char *below = path_below(root, above);
    return folder_holds(above, "Cargo.toml") ||
           (!strchr(below, '/') && file_matches(root, "Cargo.toml", "\"\\.\\./"));
}

char *cargo_update_copy(const RunJob *job, const Variant *variant, GError **error) {
    const char *root = job->options->root;
    g_autofree char *home = g_build_filename(job->workspace, "rust-copy", NULL);
    g_autofree char *copy = g_build_filename(home, root, NULL);
    if (!mirror_update_without(root, copy, variant, is_left_out, error)) {
        return NULL;
    }
    mirror_link_surroundings(root, home, needs_surroundings);
    return g_steal_pointer(&copy);
}
