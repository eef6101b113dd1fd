/* A stand-in is a script, named as the compiler is, that goes on to agents/c/compiler.sh. */
#include "runners/native/build/stand_ins.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/walk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

EMBEDDED_DECLARE(native_probe);
EMBEDDED_DECLARE(native_program);
EMBEDDED_DECLARE(native_printing);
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
        {"native/program.o", EMBEDDED(native_program), EMBEDDED_SIZE(native_program)},
        {"native/printing.o", EMBEDDED(native_printing), EMBEDDED_SIZE(native_printing)},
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
static char *true_compiler_name(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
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
    g_autofree char *true_name = true_compiler_name(compiler);
    if (!true_name || !g_hash_table_add(self->installed, g_strdup(name))) {
        return true;
    }
    if (g_str_equal(name, "cc") || g_str_equal(name, "c++")) {
        struct stat file = {0};
        stat(compiler, &file);
        g_autofree char *version = g_strdup_printf("%s %jd", compiler, (intmax_t)file.st_mtime);
        note(self, version);
        catalog_add_dependency(self->job->catalog, (Dependency){name, true_name, compiler});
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
            bool is_compiler = strpbrk(name, "c+") && g_regex_match(self->compiler, name, 0, NULL);
            g_autofree char *compiler = is_compiler ? g_build_filename(*folder, name, NULL) : NULL;
            if (compiler && !install_stand_in(self, compiler, error)) {
                return false;
            }
        }
    }
    return true;
}

/* The copy lies within the user's repository, so a script that asks git for the top of the project would be
 * led to the user's own files. */
static bool install_git(Installer *self, GError **error) {
    g_autofree char *git =
        folder_holds(self->job->options->root, ".git") ? g_find_program_in_path("git") : NULL;
    if (!git) {
        return true;
    }
    g_hash_table_add(self->installed, g_strdup("git"));
    g_autofree char *quoted_git = g_shell_quote(git);
    g_autofree char *quoted_root = g_shell_quote(self->job->options->root);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\ngit=%s root=%s\n"
                        "case \"$*\" in *--show-toplevel) ;; *) exec \"$git\" \"$@\" ;; esac\n"
                        "top=$(\"$git\" \"$@\") || exit\n"
                        "[ \"$top\" != \"$root\" ] || top=${FAULTLINE_COPY:-$top}\n"
                        "printf '%%s\\n' \"$top\"\n",
                        quoted_git, quoted_root);
    g_autofree char *path = runner_install(self->job, "native/bin/git", script, strlen(script), error);
    return path && (chmod(path, 0755) == 0 || fail_errno(error, path, "make executable"));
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
static bool set_compiler(Installer *self, char ***environment, const char *variable, const char *usual,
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
    *environment = g_environ_setenv(*environment, variable, replaced, TRUE);
    return true;
}

char **stand_ins_install(const RunJob *job, const char *c_compiler, const char *cxx_compiler,
                         GChecksum *fingerprint, GError **error) {
    struct utsname machine;
    uname(&machine);
    g_autofree char *pattern = g_strdup_printf(
        "^(%s-(\\w+-)?linux(-\\w+)?-)?(g?cc|clang|(c|g|clang)\\+\\+)(-[0-9.]+)?$", machine.machine);
    g_autoptr(GRegex) compiler = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *agent = g_build_filename(job->workspace, "native", NULL);
    g_autoptr(GHashTable) installed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Installer installer = {job, agent, compiler, fingerprint, installed};
    note(&installer, agent);
    for (const char *const *flags = (const char *[]){"CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", NULL};
         *flags; flags++) {
        note(&installer, g_getenv(*flags) ? g_getenv(*flags) : "");
    }

    const char *search_path = g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin";
    g_autofree char *longer_path = g_strdup_printf("%s/bin:%s", agent, search_path);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", longer_path, TRUE);
    /* ccache would hand out plain objects here, and instrumented ones in the user's own builds. */
    environment = g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);

    bool ok = install_probe(&installer, error) &&
              set_compiler(&installer, &environment, "CC", c_compiler, error) &&
              set_compiler(&installer, &environment, "CXX", cxx_compiler, error) &&
              install_stand_ins(&installer, search_path, error) && install_git(&installer, error) &&
              remove_stale_stand_ins(&installer, error);
    return ok ? g_steal_pointer(&environment) : NULL;
}
