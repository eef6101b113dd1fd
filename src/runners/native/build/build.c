/* A stand-in is a script, named as the compiler is, that goes on to agents/c/compiler.sh. */
#include "runners/native/build/build.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/walk.h"
#include "store/store_folder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

EMBEDDED_DECLARE(native_probe);
EMBEDDED_DECLARE(native_server);
EMBEDDED_DECLARE(native_cases);
EMBEDDED_DECLARE(native_linker_script);
EMBEDDED_DECLARE(native_compiler_script);

typedef struct {
    const RunJob *job;
    char *agent;      /* the folder of the probe */
    GRegex *compiler; /* matches the names of this machine's compilers, not those for other targets */
    GChecksum *fingerprint;
    GHashTable *installed; /* names */
} Installer;

static void note(Installer *self, const char *text) {
    g_checksum_update(self->fingerprint, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool install_probe(Installer *self, GError **error) {
    const struct {
        const char *name, *bytes;
        size_t size;
    } files[] = {
        {"native/probe.o", EMBEDDED(native_probe), EMBEDDED_SIZE(native_probe)},
        {"native/server.o", EMBEDDED(native_server), EMBEDDED_SIZE(native_server)},
        {"native/cases.a", EMBEDDED(native_cases), EMBEDDED_SIZE(native_cases)},
        {"native/counters.ld", EMBEDDED(native_linker_script), EMBEDDED_SIZE(native_linker_script)},
        {"native/compiler.sh", EMBEDDED(native_compiler_script), EMBEDDED_SIZE(native_compiler_script)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path =
            runner_install(self->job, files[i].name, files[i].bytes, files[i].size, error);
        if (!path) {
            return false;
        }
        g_checksum_update(self->fingerprint, (const guchar *)files[i].bytes, (gssize)files[i].size);
    }
    return true;
}

/* Returns the name of the program that `path` leads to, or NULL unless it is a compiler. A cache such as
 * ccache poses as one, and would call the stand-in back. */
static char *true_compiler_name(const Installer *self, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    if (!g_regex_match(self->compiler, name, 0, NULL) || !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
        return NULL;
    }
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *true_name = target ? g_path_get_basename(target) : NULL;
    bool poses = !true_name || g_regex_match_simple("^(s?ccache|distcc|icecc)$", true_name, 0, 0);
    return poses ? NULL : g_steal_pointer(&true_name);
}

/* The first compiler of each name gets a stand-in. */
static bool install_stand_in(Installer *self, const char *compiler, GError **error) {
    const char *name = strrchr(compiler, '/') + 1;
    g_autofree char *true_name = true_compiler_name(self, compiler);
    if (!true_name || !g_hash_table_add(self->installed, g_strdup(name))) {
        return true;
    }
    if (g_str_equal(name, "cc") || g_str_equal(name, "c++")) {
        note(self, compiler);
    }
    g_autofree char *quoted_compiler = g_shell_quote(compiler);
    g_autofree char *quoted_agent = g_shell_quote(self->agent);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\ncompiler=%s family=%s agent=%s\n. \"$agent/compiler.sh\"\n",
                        quoted_compiler, strstr(true_name, "clang") ? "clang" : "gcc", quoted_agent);
    g_autofree char *place = g_strconcat("native/bin/", name, NULL);
    g_autofree char *path = runner_install(self->job, place, script, strlen(script), error);
    return path && (chmod(path, 0755) == 0 || fail_errno(error, path, "make executable"));
}

static bool install_stand_ins(Installer *self, const char *search_path, GError **error) {
    g_auto(GStrv) folders = g_strsplit(search_path, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) entries = g_path_is_absolute(*folder) ? g_dir_open(*folder, 0, NULL) : NULL;
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *compiler = g_build_filename(*folder, name, NULL);
            if (!install_stand_in(self, compiler, error)) {
                return false;
            }
        }
    }
    return true;
}

/* A stand-in that outlived its compiler would make a build system choose it. */
static bool remove_stale_stand_ins(const Installer *self, GError **error) {
    g_autoptr(GPtrArray) paths = files_matching(self->agent, "bin/*");
    bool ok = true;
    for (unsigned i = 0; i < paths->len && ok; i++) {
        const char *path = paths->pdata[i];
        ok = g_hash_table_contains(self->installed, strrchr(path, '/') + 1) || remove_tree(path, error);
    }
    return ok;
}

/* A compiler that is named by its path gets the stand-in of its name, and goes by that name. */
static bool set_compiler(Installer *self, Build *build, const char *variable, const char *usual,
                         GError **error) {
    const char *command = g_getenv(variable) ? g_getenv(variable) : usual;
    if (!command) {
        return true;
    }
    note(self, command);
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    for (char **word = words; *word; word++) {
        const char *slash = strrchr(*word, '/');
        if (slash && g_regex_match(self->compiler, slash + 1, 0, NULL)) {
            g_autofree char *compiler = g_canonicalize_filename(*word, self->job->options->root);
            if (!install_stand_in(self, compiler, error)) {
                return false;
            }
            memmove(*word, slash + 1, strlen(slash));
        }
    }
    g_autofree char *replaced = g_strjoinv(" ", words);
    build->environment = g_environ_setenv(build->environment, variable, replaced, TRUE);
    return true;
}

/* Tests often reach their data by a path such as ../tests/data. The build folder, `place`, therefore lies in
 * a `home` whose other entries are links to those of the root. */
static bool link_root(const char *root, const char *home, const char *place, GError **error) {
    g_autofree char *own = g_strndup(place, strcspn(place, "/"));
    g_autoptr(GDir) old = g_dir_open(home, 0, NULL);
    bool ok = make_folder(home, error);
    for (const char *name; ok && old && (name = g_dir_read_name(old));) {
        g_autofree char *path = g_build_filename(home, name, NULL);
        ok = (g_str_equal(name, own) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) ||
             remove_tree(path, error);
    }
    g_autoptr(GDir) entries = g_dir_open(root, 0, NULL);
    for (const char *name; ok && entries && (name = g_dir_read_name(entries));) {
        g_autofree char *goal = g_build_filename(root, name, NULL);
        g_autofree char *link = g_build_filename(home, name, NULL);
        ok = g_str_equal(name, own) || name[0] == '.' || symlink(goal, link) == 0 ||
             fail_errno(error, link, "write");
    }
    return ok;
}

static bool prepare_folder(const Installer *self, const Build *build, const char *home, GError **error) {
    g_autofree char *stamp = g_strconcat(home, ".settings", NULL);
    g_autofree char *before = NULL;
    const char *now = g_checksum_get_string(self->fingerprint);
    if (g_file_get_contents(stamp, &before, NULL, NULL) && g_str_equal(before, now)) {
        return make_folder(build->folder, error);
    }
    return build_empty(build, error) && g_file_set_contents(stamp, now, -1, error);
}

Build *build_open(const RunJob *job, const char *name, const char *place, const char *settings,
                  const char *c_compiler, const char *cxx_compiler, GError **error) {
    struct utsname machine;
    uname(&machine);
    g_autofree char *pattern = g_strdup_printf(
        "^(%s-(\\w+-)?linux(-\\w+)?-)?(g?cc|clang|(c|g|clang)\\+\\+)(-[0-9.]+)?$", machine.machine);
    g_autoptr(GRegex) compiler = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GChecksum) fingerprint = g_checksum_new(G_CHECKSUM_MD5);
    g_autofree char *agent = g_build_filename(job->workspace, "native", NULL);
    g_autoptr(GHashTable) installed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Installer installer = {job, agent, compiler, fingerprint, installed};
    note(&installer, agent);
    note(&installer, settings);
    for (const char *const *flags = (const char *[]){"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", NULL};
         *flags; flags++) {
        note(&installer, g_getenv(*flags) ? g_getenv(*flags) : "");
    }

    g_autoptr(Build) self = g_new0(Build, 1);
    self->job = job;
    g_autofree char *home = g_build_filename(job->workspace, name, NULL);
    self->folder = g_build_filename(home, place, NULL);
    self->is_copy = !place;
    const char *search_path = g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin";
    g_autofree char *longer_path = g_strdup_printf("%s/bin:%s", agent, search_path);
    self->environment = g_environ_setenv(g_get_environ(), "PATH", longer_path, TRUE);
    /* ccache would hand out plain objects here, and instrumented ones in the user's own builds. */
    self->environment = g_environ_setenv(self->environment, "CCACHE_DISABLE", "1", TRUE);

    bool ok = install_probe(&installer, error) && set_compiler(&installer, self, "CC", c_compiler, error) &&
              set_compiler(&installer, self, "CXX", cxx_compiler, error) &&
              install_stand_ins(&installer, search_path, error) &&
              remove_stale_stand_ins(&installer, error) &&
              (!place || link_root(job->options->root, home, place, error)) &&
              prepare_folder(&installer, self, home, error);
    return ok ? g_steal_pointer(&self) : NULL;
}

void build_free(Build *self) {
    g_free(self->folder);
    g_strfreev(self->environment);
    g_free(self);
}

bool build_step(const Build *self, const char *what, const char *const *argv, GError **error) {
    return runner_step(self->job, what, argv, (const char *const *)self->environment, error);
}

char *build_original_path(const Build *self, const char *path) {
    const char *copied = self->is_copy ? path_below(path, self->folder) : NULL;
    return copied ? g_build_filename(self->job->options->root, copied, NULL) : g_strdup(path);
}

char *build_source_path(const Build *self, const char *folder, const char *path) {
    g_autofree char *spelt = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    g_autofree char *real = realpath(spelt, NULL);
    g_autofree char *original = real ? build_original_path(self, real) : NULL;
    bool is_users = original && !path_below(original, self->job->workspace) && access(original, F_OK) == 0;
    return is_users ? g_steal_pointer(&original) : NULL;
}

const char *build_short_path(const Build *self, const char *path) {
    const char *below = path_below(path, self->job->options->root);
    return below ? below : path;
}

char *build_find_users(const char *root, const char *marker) {
    g_autofree char *pattern = g_strconcat("{.,*,build/*,out/build/*}/", marker, NULL);
    g_autoptr(GPtrArray) found = files_matching(root, pattern);
    const char *latest = NULL;
    time_t latest_time = 0;
    for (unsigned i = 0; i < found->len; i++) {
        struct stat file;
        if (stat(found->pdata[i], &file) == 0 && file.st_mtime >= latest_time) {
            latest = found->pdata[i];
            latest_time = file.st_mtime;
        }
    }
    return g_strdup(latest);
}

char *build_place(const char *root, const char *found, const char *marker) {
    size_t length = found ? strlen(path_below(found, root)) - strlen(marker) : 0;
    return length > 0 ? g_strndup(path_below(found, root), length - 1) : g_strdup("build");
}

bool build_empty(const Build *self, GError **error) {
    return remove_tree(self->folder, error) && make_folder(self->folder, error);
}

bool build_add_configure_words(const RunJob *job, GPtrArray *words, GError **error) {
    const char *line = job->options->configure;
    g_auto(GStrv) parsed = NULL;
    if (line && *line && !g_shell_parse_argv(line, NULL, &parsed, error)) {
        g_prefix_error(error, "--configure: ");
        return false;
    }
    for (char **word = parsed; word && *word; word++) {
        g_ptr_array_add(words, g_strdup(*word));
    }
    return true;
}

bool is_outside_sources(const char *folder) {
    const char *name = strrchr(folder, '/') + 1;
    return g_str_equal(name, ".git") || g_str_equal(name, STORE_NAME) ||
           folder_holds(folder, "meson-private") ||
           (folder_holds(folder, "CMakeCache.txt") && !folder_holds(folder, "CMakeLists.txt"));
}
