/* Source files by name, and the choice among namesakes: the one nearest to where the class was compiled. */
#include "runners/jvm/sources.h"

#include <string.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/strings.h"
#include "base/walk.h"
#include "source/java/package.h"
#include "source/roles.h"

struct JvmSources {
    char *root;
    GHashTable *by_name; /* file name -> GPtrArray of paths from the root */
    GHashTable *trees;   /* path -> SyntaxTree */
    GHashTable *origins; /* -> path or NULL */
    GPtrArray *java, *build_scripts;
    struct timespec last_change;
};

static bool is_source(const char *name) {
    return g_str_has_suffix(name, ".java") || g_str_has_suffix(name, ".kt") ||
           g_str_has_suffix(name, ".scala") || g_str_has_suffix(name, ".groovy");
}

bool jvm_is_build_script(const char *path) {
    const char *const names[] = {"pom.xml", ".mvn/maven.config", ".mvn/jvm.config", "gradle.properties",
                                 "build.xml"};
    bool is_named = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        is_named = is_named || path_ends_with(path, names[i]);
    }
    return is_named || g_str_has_suffix(path, ".gradle") || g_str_has_suffix(path, ".gradle.kts") ||
           g_str_has_suffix(path, ".versions.toml");
}

/* A package may be called "build" or "target" too, but only inside a source folder. */
static bool is_passed_over(const char *path, const char *name) {
    bool in_sources = g_str_has_prefix(path, "src/") || strstr(path, "/src/");
    return (name[0] == '.' && !g_str_equal(name, ".mvn")) || g_str_equal(name, "node_modules") ||
           (!in_sources && (g_str_equal(name, "target") || g_str_equal(name, "build")));
}

static bool is_later(struct timespec one, struct timespec other) {
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

static WalkStep add_file(const char *absolute, const struct stat *file, void *data) {
    JvmSources *self = data;
    const char *path = path_below(absolute, self->root), *name = strrchr(absolute, '/') + 1;
    if (S_ISDIR(file->st_mode)) {
        return is_passed_over(path, name) ? WALK_PAST : WALK_ON;
    }
    if (is_source(name)) {
        if (!g_hash_table_contains(self->by_name, name)) {
            g_hash_table_insert(self->by_name, g_strdup(name), g_ptr_array_new_with_free_func(g_free));
        }
        char *kept = g_strdup(path);
        g_ptr_array_add(g_hash_table_lookup(self->by_name, name), kept);
        if (g_str_has_suffix(name, ".java")) {
            g_ptr_array_add(self->java, kept);
        }
    } else if (jvm_is_build_script(path)) {
        g_ptr_array_add(self->build_scripts, g_strdup(path));
    } else if (!strstr(path, "/resources/")) {
        return WALK_ON;
    }
    self->last_change = is_later(file->st_ctim, self->last_change) ? file->st_ctim : self->last_change;
    return WALK_ON;
}

static void free_tree(void *tree) {
    g_clear_pointer((SyntaxTree **)&tree, syntax_tree_free);
}

JvmSources *jvm_sources_new(const char *root) {
    JvmSources *self = g_new(JvmSources, 1);
    *self = (JvmSources){
        g_strdup(root),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tree),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_ptr_array_new(),
        g_ptr_array_new_with_free_func(g_free)};
    walk_tree(root, add_file, self);
    sort_strings(self->java);
    return self;
}

void jvm_sources_free(JvmSources *self) {
    g_free(self->root);
    g_hash_table_unref(self->by_name);
    g_hash_table_unref(self->trees);
    g_hash_table_unref(self->origins);
    g_ptr_array_unref(self->java);
    g_ptr_array_unref(self->build_scripts);
    g_free(self);
}

const GPtrArray *jvm_sources_build_scripts(const JvmSources *self) {
    return self->build_scripts;
}

const GPtrArray *jvm_sources_of_java(const JvmSources *self) {
    return self->java;
}

bool jvm_sources_changed_since(const JvmSources *self, struct timespec time) {
    return is_later(self->last_change, time);
}

const SyntaxTree *jvm_sources_tree(JvmSources *self, const char *path) {
    if (g_str_has_suffix(path, ".java") && !g_hash_table_contains(self->trees, path)) {
        g_autofree char *absolute = g_canonicalize_filename(path, self->root);
        g_hash_table_insert(self->trees, g_strdup(path), syntax_parse_file(absolute));
    }
    return g_hash_table_lookup(self->trees, path);
}

/* Kotlin and Scala, and javac too, let a file lie outside its package's folder. */
static bool is_in_package(const JvmSources *self, const char *path, const char *packaged_name) {
    bool has_package = strchr(packaged_name, '/');
    if (has_package && path_ends_with(path, packaged_name)) {
        return true;
    }
    g_autofree char *absolute = g_build_filename(self->root, path, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(absolute, &text, NULL, NULL)) {
        return false;
    }
    g_autofree char *declared = package_declared_in(text);
    g_autofree char *package = g_strdelimit(g_path_get_dirname(packaged_name), "/", '.');
    return g_strcmp0(declared, has_package ? package : NULL) == 0;
}

static int shared_folders(const char *left, const char *right) {
    int count = 0;
    for (; *left && *left == *right; left++, right++) {
        count += *left == '/';
    }
    return count;
}

const char *jvm_sources_nearest(const JvmSources *self, const char *name, const char *path) {
    const GPtrArray *namesakes = g_hash_table_lookup(self->by_name, name);
    const char *best = NULL;
    for (unsigned i = 0; namesakes && i < namesakes->len; i++) {
        const char *other = namesakes->pdata[i];
        int gain = best ? shared_folders(path, other) - shared_folders(path, best) : 1;
        best = gain > 0 || (gain == 0 && strcmp(other, best) < 0) ? other : best;
    }
    return best;
}

/* In order of weight: the same module; tests for tests; the source set that the output is named after;
 * and the usual layout. */
static int score_of(const char *path, const char *output, bool is_test) {
    g_autofree char *last = g_path_get_basename(output);
    const char *set = g_str_equal(last, "classes")        ? "main"
                      : g_str_equal(last, "test-classes") ? "test"
                                                          : last;
    g_autofree char *usual = g_strdup_printf("src/%s/", set);
    g_autofree char *plain = g_strdup_printf("src/%s/java/", set);
    return 16 * shared_folders(output, path) + 8 * ((scope_role(path, NULL, NULL) == ROLE_TEST) == is_test) +
           4 * (strstr(path, usual) != NULL) + 2 * (strstr(path, plain) != NULL) +
           g_str_has_prefix(path, "src/");
}

static const char *choose(const JvmSources *self, const char *output, const char *packaged_name,
                          bool is_test) {
    g_autofree char *name = g_path_get_basename(packaged_name);
    const GPtrArray *namesakes = g_hash_table_lookup(self->by_name, name);
    const char *best = NULL;
    int best_score = -1;
    for (unsigned i = 0; namesakes && i < namesakes->len; i++) {
        const char *path = namesakes->pdata[i];
        int score = is_in_package(self, path, packaged_name) ? score_of(path, output, is_test) : -1;
        if (score > best_score || (best && score == best_score && strcmp(path, best) < 0)) {
            best = path;
            best_score = score;
        }
    }
    return best;
}

const char *jvm_sources_find(JvmSources *self, const char *origin, bool *is_test) {
    const char *mark = strrchr(origin, '!');
    if (!mark || !g_str_has_prefix(origin, "./")) {
        return NULL;
    }
    g_autofree char *output = g_strndup(origin + 2, (size_t)(mark - origin) - 2);
    g_autofree char *last = g_path_get_basename(output);

    /* Maven's test-classes; Gradle's test, integrationTest and testFixtures; their jars. */
    *is_test = mark[-1] != '!' &&
               (g_str_equal(last, "test") || g_str_equal(last, "test-classes") ||
                g_str_has_suffix(last, "Test") || g_str_equal(last, "testFixtures") ||
                g_str_has_suffix(last, "-tests.jar") || g_str_has_suffix(last, "-test-fixtures.jar"));
    if (!g_hash_table_contains(self->origins, origin)) {
        g_hash_table_insert(self->origins, g_strdup(origin),
                            (char *)choose(self, output, mark + 1, *is_test));
    }
    return g_hash_table_lookup(self->origins, origin);
}
