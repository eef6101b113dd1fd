/* Walks folders for source files. Knows where Maven and Gradle keep tests and build output, and visits no
 * file or folder twice, whatever links lead to it. */
#include "source/discover.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/files.h"
#include "base/strings.h"
#include "source/language.h"
#include "source/roles.h"

typedef struct {
    SourceProject *project;
    SourceOptions options;
    GHashTable *visited; /* "device:inode" */
    size_t root_length;  /* of the part of each path that the user gave */
    GQueue links;        /* followed last, so that a file goes by its own path where it has one */
} Walk;

static bool holds_any(const char *folder, const char *const *names) {
    for (; *names; names++) {
        if (folder_holds(folder, *names)) {
            return true;
        }
    }
    return false;
}

/* A module such as `core-tests` has source sets of its own, which say what is a test. */
static bool is_module(const char *parent, const char *name) {
    g_autofree char *main_set = g_build_filename(name, "src", "main", NULL);
    return folder_holds(parent, main_set);
}

/* A package can be called `test` or `build` too, so a name counts only in its usual place. */
static SourceRole folder_role(const char *parent, const char *name) {
    static const char *const build_files[] = {
        "pom.xml", "build.gradle", "build.gradle.kts", "build.xml", "setup.py", "pyproject.toml", NULL};
    static const char *const outputs[] = {"target", "build", "out", "generated", NULL};
    if ((g_strv_contains(outputs, name) || role_of_folder(name) == ROLE_THIRD_PARTY) &&
        holds_any(parent, build_files)) {
        return SOURCE_ROLE_GENERATED;
    }
    if (role_of_folder(name) == ROLE_TEST && holds_any(parent, build_files) && !is_module(parent, name)) {
        return SOURCE_ROLE_TEST;
    }
    if (role_of_source_set(name) == ROLE_TEST) {
        g_autofree char *whole = g_canonicalize_filename(parent, NULL);
        if (g_str_has_suffix(whole, "/src") && folder_holds(parent, "main")) {
            return SOURCE_ROLE_TEST;
        }
    }
    return g_str_has_prefix(name, "generated-") ? SOURCE_ROLE_GENERATED : SOURCE_ROLE_PRODUCT;
}

static bool is_first_visit(Walk *self, const struct stat *status) {
    return g_hash_table_add(self->visited,
                            g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

typedef struct {
    char *path;
    SourceRole role;
    size_t root_length;
} Link;

static void visit(Walk *self, const char *path, SourceRole role, bool follow);

static void visit_folder(Walk *self, const char *folder, SourceRole role) {
    if (strlen(folder) > MAX(self->root_length, 1) && folder_holds(folder, "pyvenv.cfg")) {
        return; /* a virtual environment */
    }
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing) {
        source_project_add(self->project, folder)->problem = g_strerror(errno);
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (name[0] != '.') {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    g_clear_pointer(&listing, g_dir_close);
    sort_strings(names);
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path =
            g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
        bool may_have_role = role == SOURCE_ROLE_PRODUCT && !strchr(name, '.');
        visit(self, path, may_have_role ? folder_role(folder, name) : role, false);
    }
}

static const Language *wanted_language(const Walk *self, const char *path) {
    const Language *language = language_of(path);
    return self->options.only_java && language != &java_language ? NULL : language;
}

/* Python has no fixed layout, so the names of a file and its folders tell what it is. */
static SourceRole python_role(const Walk *self, const char *path) {
    const char *below = path + MIN(self->root_length, strlen(path));
    FileRole role = scope_role(below + strspn(below, "/"), NULL, NULL);
    return role == ROLE_SOURCE ? SOURCE_ROLE_PRODUCT
           : role == ROLE_TEST ? SOURCE_ROLE_TEST
                               : SOURCE_ROLE_GENERATED;
}

static void visit_file(Walk *self, const char *path, SourceRole role, const struct stat *status) {
    const Language *language = wanted_language(self, path);
    const char *extension = strrchr(path, '.');
    if (!language) {
        self->project->n_foreign +=
            role == SOURCE_ROLE_PRODUCT && extension && words_hold(".kt .scala .groovy", extension);
    } else if (is_first_visit(self, status)) {
        role = role == SOURCE_ROLE_PRODUCT && language == &python_language ? python_role(self, path) : role;
        if (source_options_include(self->options, role)) {
            source_project_add(self->project, path)->role = role;
        } else {
            self->project->n_left_out++;
        }
    }
}

static void visit(Walk *self, const char *path, SourceRole role, bool follow) {
    struct stat status;
    if ((follow ? stat(path, &status) : lstat(path, &status)) != 0) {
        const char *problem = g_strerror(errno);
        if (wanted_language(self, path) && source_options_include(self->options, role)) {
            source_project_add(self->project, path)->problem = problem;
        }
        return;
    }
    if (S_ISLNK(status.st_mode)) {
        g_queue_push_tail(&self->links,
                          g_memdup2(&(Link){g_strdup(path), role, self->root_length}, sizeof(Link)));
    } else if (S_ISDIR(status.st_mode) && is_first_visit(self, &status)) {
        visit_folder(self, path, role);
    } else if (S_ISREG(status.st_mode)) {
        visit_file(self, path, role, &status);
    }
}

static bool visit_named(Walk *self, const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return fail_errno(error, path, "read");
    }
    if (S_ISDIR(status.st_mode)) {
        self->root_length = g_str_equal(path, ".") ? 0 : strlen(path);
        visit(self, path, SOURCE_ROLE_PRODUCT, true);
    } else if (!S_ISREG(status.st_mode) || !wanted_language(self, path)) {
        return fail_at(error, path, 0, "not a source file; give %s files, or folders that hold them",
                       self->options.only_java ? ".java" : ".java or .py");
    } else if (is_first_visit(self, &status)) {
        source_project_add(self->project, path)->is_named = true;
    }
    return true;
}

bool source_discover(SourceProject *project, const char *const *paths, SourceOptions options,
                     GError **error) {
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk self = {project, options, visited, 0, G_QUEUE_INIT};
    bool ok = true;
    for (; ok && *paths; paths++) {
        ok = visit_named(&self, *paths, error);
    }
    for (Link *link; (link = g_queue_pop_head(&self.links)); g_free(link)) {
        self.root_length = link->root_length;
        visit(&self, link->path, link->role, true);
        g_free(link->path);
    }
    return ok;
}
