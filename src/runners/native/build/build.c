/* The copy lies in the workspace, in a folder that is named after its build system. */
#include "runners/native/build/build.h"

#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/build/siblings.h"
#include "runners/native/build/stand_ins.h"
#include "runners/native/cases/output.h"
#include "runners/native/cases/pattern.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUILD_SCRIPT                                                                                         \
    "(^|/"                                                                                                   \
    ")([Mm]akefile.*|GNUmakefile|CMakeLists\\.txt|meson\\.\\w+|meson_options\\.txt|configure.*|config\\."    \
    "status|libtool|"                                                                                        \
    "atconfig|CMake\\w*Presets\\.json)$|\\.(mk|mak|make|cmake|am|ac|ini)$"

/* A compiler that is killed leaves half a file, which Make would take to be up to date. */
static bool empty_unless_fit(const Build *self, const char *home, const char *fingerprint, GError **error) {
    g_autofree char *stamp = g_strconcat(home, ".settings", NULL);
    g_autofree char *before = NULL;
    if (g_file_get_contents(stamp, &before, NULL, NULL) && g_str_equal(before, fingerprint) &&
        build_is_marked(self, "settled")) {
        return true;
    }
    return remove_tree(stamp, error) && remove_tree(home, error) &&
           g_file_set_contents_full(stamp, fingerprint, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

Build *build_open(const RunJob *job, const BuildPlan *plan, GError **error) {
    g_autoptr(Build) self = g_new0(Build, 1);
    g_autofree char *home = g_build_filename(job->workspace, plan->name, NULL);
    self->job = job;
    self->catalog = job->catalog;
    self->siblings = siblings_find(job->options);
    g_autofree char *within = siblings_place_of_root(self->siblings, job->options->root);
    self->folder = g_build_filename(home, within, NULL);
    self->tree = g_canonicalize_filename(plan->place ? plan->place : ".", self->folder);
    self->own_tree = plan->own_tree ? g_strdup(plan->own_tree)
                                    : g_canonicalize_filename(plan->place ?: ".", job->options->root);
    self->own_steps = plan->own_steps;
    self->origins = origins_new(job->options->root, self->folder);

    g_autoptr(GChecksum) fingerprint = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(fingerprint, (const guchar *)plan->settings, -1);
    g_checksum_update(fingerprint, (const guchar *)self->tree, -1);
    if (!(self->environment =
              stand_ins_install(job, plan->c_compiler, plan->cxx_compiler, fingerprint, error))) {
        return NULL;
    }
    self->environment = g_environ_setenv(self->environment, "FAULTLINE_COPY", self->folder, TRUE);
    return empty_unless_fit(self, home, g_checksum_get_string(fingerprint), error) ? g_steal_pointer(&self)
                                                                                   : NULL;
}

void build_free(Build *self) {
    g_free(self->folder);
    g_free(self->tree);
    g_free(self->own_tree);
    g_strfreev(self->environment);
    g_strfreev(self->arguments);
    g_ptr_array_unref(self->siblings);
    origins_free(self->origins);
    g_free(self);
}

/* A compiler that is named by its path gets its stand-in only if it goes by its name. */
static gboolean shorten_compiler(const GMatchInfo *match, GString *result, void *data G_GNUC_UNUSED) {
    g_autofree char *path = g_match_info_fetch(match, 0);
    g_autofree char *usual = g_find_program_in_path(strrchr(path, '/') + 1);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *real_usual = usual ? realpath(usual, NULL) : NULL;
    g_string_append(result, real && g_strcmp0(real, real_usual) == 0 ? strrchr(path, '/') + 1 : path);
    return FALSE;
}

char *build_relocate(const Build *self, const char *original) {
    const GRegex *compiler = pattern_compiled(
        "(?<![\\w./)}-])(/usr(/local)?)?/bin/(g?cc|clang|(c|g|clang)\\+\\+)(-[0-9.]+)?(?![\\w.+-])");
    g_autofree char *text = g_regex_replace_eval(compiler, original, -1, 0, 0, shorten_compiler, NULL, NULL);
    g_autofree char *root = g_regex_escape_string(self->job->options->root, -1);
    g_autofree char *pattern =
        g_strdup_printf("(?<![\\w./-])(-[A-Za-z])?\\K%s(?![\\w.+-]|/\\.faultline)", root);
    g_autoptr(GRegex) regex =
        strstr(text, self->job->options->root) ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    return regex ? g_regex_replace_literal(regex, text, -1, 0, self->folder, 0, NULL) : g_strdup(text);
}

/* What `configure` wrote, or the user, may name the project's folder in full. The file keeps its time. */
static bool relocate_script(const Build *self, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    g_autofree char *text = NULL;
    size_t size;
    struct stat file;
    if (lstat(path, &file) != 0 || !S_ISREG(file.st_mode) || !g_file_get_contents(path, &text, &size, NULL) ||
        strlen(text) != size) {
        return true;
    }
    g_autofree char *moved = build_relocate(self, text);
    if (g_str_equal(moved, text)) {
        return true;
    }
    unlink(path);
    return g_file_set_contents_full(path, moved, -1, G_FILE_SET_CONTENTS_NONE, (int)file.st_mode & 0777,
                                    error) &&
           utimensat(AT_FDCWD, path, (struct timespec[]){file.st_atim, file.st_mtim}, 0) == 0;
}

static char *mark_path(const Build *self, const char *name) {
    return g_strconcat(self->folder, "/.faultline-", name, NULL);
}

bool build_is_marked(const Build *self, const char *name) {
    g_autofree char *path = mark_path(self, name);
    return access(path, F_OK) == 0;
}

void build_set_mark(const Build *self, const char *name, bool on) {
    g_autofree char *path = mark_path(self, name);
    on ? close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) : unlink(path);
}

bool build_refresh(Build *self, const Variant *variant, Changes *changes, GError **error) {
    *changes = (Changes){g_ptr_array_new_with_free_func(g_free)};
    MirrorChanges done = {changes->written};
    /* A run that was cut short may have copied files that were never built, or left half an object. */
    changes->is_unknown = !build_is_marked(self, "settled");
    build_set_mark(self, "settled", false);
    bool ok =
        mirror_update_noting(self->job->options->root, self->folder, variant, &done, error) &&
        siblings_copy(self->siblings, self->job->options->root, self->folder, &changes->is_unknown, error) &&
        make_folder(self->tree, error);
    for (unsigned i = 0; ok && i < changes->written->len; i++) {
        const char *name = changes->written->pdata[i];
        bool is_script = pattern_matches(BUILD_SCRIPT, name);
        changes->has_scripts |= is_script;
        ok = !(is_script || pattern_matches("\\.(sh|bash|la|pc|env|cfg|conf)$", name)) ||
             relocate_script(self, name, error);
    }
    changes->has_added = done.has_added;
    changes->has_removed = done.has_removed;
    return ok;
}

void changes_clear(Changes *self) {
    g_clear_pointer(&self->written, g_ptr_array_unref);
}

bool build_take_note(const Build *self, const char *name, char **text) {
    g_autofree char *path = g_build_filename(self->job->workspace, "native", name, NULL);
    if (text) {
        g_file_get_contents(path, text, NULL, NULL);
    }
    return unlink(path) == 0;
}

bool build_fail(const Build *self, const char *what, const char *output, GError **error) {
    g_autofree char *plain = output_plain(output, strlen(output));
    g_autofree char *cause = pattern_find("(?m)^(.*(: (fatal )?error: |undefined reference to).*)", plain);
    g_autofree char *problem = g_strdup_printf("%s failed; fix this and run again:%s%s", what,
                                               cause ? "\n  " : "", cause ? cause : "");
    runner_fail_red(self->job, problem, error);
    if (error) {
        g_autofree char *message = (*error)->message;
        (*error)->message = build_shorten_paths(self, message);
    }
    return false;
}

bool build_step(const Build *self, const char *what, const char *const *argv, GError **error) {
    int log = runner_open_log(self->job, argv, error);
    if (log < 0) {
        return false;
    }
    ProcessSpec spec = {argv, (const char *const *)self->environment, self->folder};
    g_autoptr(GString) output = g_string_new(NULL);
    double limit =
        self->deadline ? MAX((double)(self->deadline - g_get_monotonic_time()) / G_USEC_PER_SEC, 0.001) : 0;
    ProcessEnd end;
    bool ran = process_capture(&spec, limit, output, output, &end, error);
    bool logged G_GNUC_UNUSED = write(log, output->str, output->len) >= 0;
    close(log);
    if (ran && end.timed_out) {
        return fail(error, "the time for this experiment ran out");
    }
    return ran && (end.status == 0 || build_fail(self, what, output->str, error));
}

char *build_original_path(const Build *self, const char *path) {
    const char *copied = path_below(path, self->folder);
    return copied ? g_build_filename(self->job->options->root, copied, NULL) : g_strdup(path);
}

char *build_shorten_paths(const Build *self, const char *text) {
    GString *spelt = g_string_new(text);
    const char *const folders[] = {self->folder, self->job->options->root};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *prefix = g_strconcat(folders[i], "/", NULL);
        g_string_replace(spelt, prefix, "", 0);
    }
    return g_string_free(spelt, FALSE);
}

const char *build_short_path(const Build *self, const char *path) {
    const char *below = path_below(path, self->job->options->root);
    return below ? below : path;
}

char *build_find_users(const char *root, const char *marker) {
    g_autofree char *pattern = g_strconcat("{.,*,build/*,out/*,out/build/*}/", marker, NULL);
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
    return latest ? g_strndup(latest, strlen(latest) - strlen(marker) - 1) : NULL;
}

char *build_place(const char *root, const char *users) {
    const char *below = users ? path_below(users, root) : NULL;
    if (below && !g_str_equal(below, ".")) {
        return g_strdup(below);
    }
    g_autofree char *usual = g_build_filename(root, "build", NULL);
    g_autoptr(GPtrArray) scripts = files_matching(usual, "{CMakeLists.txt,meson.build,Makefile}");
    return g_strdup(scripts->len > 0 || g_file_test(usual, G_FILE_TEST_IS_REGULAR) ? "faultline-build"
                                                                                   : "build");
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

char *const *command_arguments(const RunOptions *options, const char *tool) {
    g_autofree char *name = options->command ? g_path_get_basename(options->command[0]) : NULL;
    return g_strcmp0(name, tool) == 0 ? options->command + 1 : NULL;
}

const char *command_option(char *const *words, const char *name) {
    const char *value = NULL;
    for (size_t length = strlen(name); words && *words; words++) {
        if (g_str_equal(*words, name)) {
            value = words[1];
        } else if (g_str_has_prefix(*words, name) && ((*words)[length] == '=' || length == 2)) {
            value = *words + length + ((*words)[length] == '=');
        }
    }
    return value;
}
