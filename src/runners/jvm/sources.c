/* Source files by name, and the choice among namesakes: the one nearest to where the class was compiled. */
#include "runners/jvm/sources.h"

#include <string.h>

struct JvmSources {
    char *root;
    GHashTable *by_name; /* file name -> GPtrArray of paths from the root */
    GPtrArray *build_scripts;
};

static bool is_source(const char *name) {
    return g_str_has_suffix(name, ".java") || g_str_has_suffix(name, ".kt") ||
           g_str_has_suffix(name, ".scala") || g_str_has_suffix(name, ".groovy");
}

static bool is_build_script(const char *name) {
    return g_str_equal(name, "pom.xml") || g_str_has_suffix(name, ".gradle") ||
           g_str_has_suffix(name, ".gradle.kts");
}

/* A package may be called "build" or "target" too, but only inside a source folder. */
static bool is_output(const char *folder, const char *name) {
    bool in_sources = g_str_has_prefix(folder, "src/") || strstr(folder, "/src/");
    return g_str_equal(name, "node_modules") ||
           (!in_sources && (g_str_equal(name, "target") || g_str_equal(name, "build")));
}

/* `folder` is empty or ends in a slash. */
static void list_folder(JvmSources *self, const char *folder) {
    g_autofree char *absolute = g_build_filename(self->root, folder, NULL);
    g_autoptr(GDir) entries = g_dir_open(absolute, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (is_source(name)) {
            if (!g_hash_table_contains(self->by_name, name)) {
                g_hash_table_insert(self->by_name, g_strdup(name), g_ptr_array_new_with_free_func(g_free));
            }
            g_ptr_array_add(g_hash_table_lookup(self->by_name, name), g_strconcat(folder, name, NULL));
        } else if (name[0] != '.' && is_build_script(name)) {
            g_ptr_array_add(self->build_scripts, g_strconcat(folder, name, NULL));
        } else if (name[0] != '.' && !is_output(folder, name)) {
            g_autofree char *entry = g_build_filename(absolute, name, NULL);
            g_autofree char *inner = g_strconcat(folder, name, "/", NULL);
            if (!g_file_test(entry, G_FILE_TEST_IS_SYMLINK)) {
                list_folder(self, inner);
            }
        }
    }
}

JvmSources *jvm_sources_new(const char *root) {
    JvmSources *self = g_new(JvmSources, 1);
    self->root = g_strdup(root);
    self->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    self->build_scripts = g_ptr_array_new_with_free_func(g_free);
    list_folder(self, "");
    return self;
}

void jvm_sources_free(JvmSources *self) {
    g_free(self->root);
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->build_scripts);
    g_free(self);
}

const GPtrArray *jvm_sources_build_scripts(const JvmSources *self) {
    return self->build_scripts;
}

/* Kotlin and Scala, and javac too, let a file lie outside its package's folder. */
static bool is_in_package(const JvmSources *self, const char *path, const char *packaged_name) {
    g_autofree char *absolute = g_build_filename(self->root, path, NULL);
    g_autofree char *ending = g_strconcat("/", packaged_name, NULL);
    bool has_package = strchr(packaged_name, '/');
    if (has_package && g_str_has_suffix(absolute, ending)) {
        return true;
    }
    g_autofree char *text = NULL;
    if (!g_file_get_contents(absolute, &text, NULL, NULL)) {
        return false;
    }
    g_autofree char *package = g_strdelimit(g_path_get_dirname(packaged_name), "/", '.');
    g_autofree char *escaped = g_regex_escape_string(package, -1);
    g_autofree char *pattern = g_strdup_printf("^\\W*package\\s+%s[;\\s]", has_package ? escaped : "[\\w.]+");
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0) == has_package;
}

static int shared_folders(const char *left, const char *right) {
    int count = 0;
    for (; *left && *left == *right; left++, right++) {
        count += *left == '/';
    }
    return count;
}

const char *jvm_sources_find(const JvmSources *self, const char *origin, bool *is_test) {
    const char *mark = strrchr(origin, '!');
    if (!mark || !g_str_has_prefix(origin, "./")) {
        return NULL;
    }
    g_autofree char *output = g_strndup(origin + 2, (size_t)(mark - origin) - 2);
    g_autofree char *name = g_path_get_basename(mark + 1);

    /* Maven's test-classes; Gradle's test, integrationTest and testFixtures; their jars. */
    *is_test = g_regex_match_simple(
        "(^|/)(test(-classes|[A-Z]\\w*)?|\\w+Test|[^/]*-test(s|-fixtures)\\.jar)/$", output, G_REGEX_RAW, 0);
    const GPtrArray *namesakes = g_hash_table_lookup(self->by_name, name);
    const char *best = NULL;
    int best_score = -1;
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const char *path = namesakes->pdata[i];
        if (!is_in_package(self, path, mark + 1)) {
            continue;
        }
        bool among_tests = g_regex_match_simple("(^|/)src/\\w*[Tt]est|^tests?/", path, G_REGEX_RAW, 0);
        int score =
            4 * shared_folders(output, path) + 2 * (among_tests == *is_test) + g_str_has_prefix(path, "src/");
        if (score > best_score || (score == best_score && strcmp(path, best) < 0)) {
            best = path;
            best_score = score;
        }
    }
    return best;
}
