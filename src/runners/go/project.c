/* A bare run tests what `go test ./...` does in a module, each module of a workspace, or else each module
 * that lies below the root. */
#include "runners/go/project.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/strings.h"
#include "base/walk.h"

/* The flags of `go test` that take no value. Any other takes the next word, unless it has an equals sign. */
#define SWITCH                                                                                               \
    "^--?(test\\.)?([acnvx]|race|[am]san|short|cover|json|failfast|trimpath|benchmem|fullpath|work|"         \
    "modcacherw|buildvcs|linkshared|artifacts)$|="

/* The probe uses parts of the package `testing` that came with this minor version. */
enum { OLDEST_GO = 18 };

enum { SETTING_ROOT, SETTING_VERSION, SETTING_WORK, SETTING_CACHE, SETTING_FLAGS, SETTING_COUNT };

typedef struct {
    const char *folder, *ending;
    GPtrArray *paths;
} Listing;

static WalkStep list_file(const char *path, const struct stat *file, void *data) {
    const Listing *listing = data;
    const char *name = strrchr(path, '/') + 1;
    if (name[0] == '.' || name[0] == '_' || g_str_equal(name, "testdata") || g_str_equal(name, "vendor") ||
        g_str_equal(name, "node_modules")) {
        return WALK_PAST;
    }
    if (!S_ISDIR(file->st_mode) && g_str_has_suffix(name, listing->ending)) {
        g_ptr_array_add(listing->paths, g_strdup(path_below(path, listing->folder)));
    }
    return WALK_ON;
}

GPtrArray *go_list_files(const char *folder, const char *ending) {
    Listing listing = {folder, ending, g_ptr_array_new_with_free_func(g_free)};
    walk_tree(folder, list_file, &listing);
    sort_strings(listing.paths);
    return listing.paths;
}

static bool is_go_root(const char *root) {
    return folder_holds(root, "go.mod") || folder_holds(root, "go.work");
}

/* Modules further down make a Go project only of a root that shows no other kind. */
static bool holds_only_modules(const char *root) {
    const char *const others[] = {"CMakeLists.txt", "meson.build",  "configure*", "*.[ch]",         "*.cpp",
                                  "src/*.[ch]*",    "pom.xml",      "*.gradle*",  "pyproject.toml", "*.py",
                                  "test*/*.py",     "package.json", "Cargo.toml"};
    g_autoptr(GPtrArray) near = files_matching(root, "*/go.mod"), far = files_matching(root, "*/*/go.mod");
    bool is_go = near->len + far->len > 0;
    for (size_t i = 0; is_go && i < G_N_ELEMENTS(others); i++) {
        g_autoptr(GPtrArray) found = files_matching(root, others[i]);
        is_go = found->len == 0;
    }
    return is_go;
}

bool go_project_detect(const RunOptions *options) {
    if (!options->command) {
        g_autoptr(GPtrArray) tests = files_matching(options->root, "*_test.go");
        return is_go_root(options->root) || tests->len > 0 || holds_only_modules(options->root);
    }
    g_autofree char *program = g_path_get_basename(options->command[0]);
    return g_str_equal(program, "go") || g_str_equal(program, "gotestsum") ||
           (is_go_root(options->root) &&
            g_regex_match_simple("^(make|just|task|mage|(.*\\.|ba)?sh)$", program, 0, 0));
}

static char **ask_go(const GoProject *self, const char *const *argv, GError **error) {
    g_autoptr(GString) output = g_string_new(NULL), errors = g_string_new(NULL);
    ProcessEnd end;
    if (!process_capture(&(ProcessSpec){argv, NULL, self->job->options->root}, 0, output, errors, &end,
                         error)) {
        return NULL;
    }
    if (end.status != 0) {
        fail(error, "`go %s` failed: %s", argv[1], g_strchomp(errors->str));
        return NULL;
    }
    return g_strsplit(output->str, "\n", -1);
}

/* `go` refuses an overlay on its module cache, where it keeps the toolchains that it has downloaded. Such a
 * one is therefore reached through a link. */
static bool link_toolchain(GoProject *self, GError **error) {
    char *link = g_build_filename(self->job->workspace, "go-toolchain", NULL);
    unlink(link);
    bool ok = symlink(self->goroot, link) == 0 || fail_errno(error, link, "write");
    g_free(self->goroot);
    g_free(self->program);
    self->goroot = link;
    self->program = g_build_filename(link, "bin", "go", NULL);
    self->environment = g_environ_setenv(self->environment, "GOROOT", link, true);
    return ok;
}

static bool is_go_test(char *const *command) {
    return (g_str_equal(command[0], "go") || g_str_has_suffix(command[0], "/go")) &&
           g_strcmp0(command[1], "test") == 0;
}

static char **find_toolchain(GoProject *self, GError **error) {
    char **command = self->job->options->command;
    self->program = g_find_program_in_path(command && is_go_test(command) ? command[0] : "go");
    if (!self->program) {
        fail(error, "`go` is not on the PATH; install Go");
        return NULL;
    }
    const char *const argv[] = {self->program, "env",        "GOROOT",  "GOVERSION",
                                "GOWORK",      "GOMODCACHE", "GOFLAGS", NULL};
    g_auto(GStrv) settings = ask_go(self, argv, error);
    if (!settings) {
        return NULL;
    }
    const char *minor =
        g_strv_length(settings) >= SETTING_COUNT ? strstr(settings[SETTING_VERSION], "go1.") : NULL;
    if (!minor || g_ascii_strtoll(minor + strlen("go1."), NULL, 10) < OLDEST_GO) {
        fail_at(error, self->program, 0, "Go 1.%d or later is needed; install a newer one", OLDEST_GO);
        return NULL;
    }
    self->goroot = g_strdup(settings[SETTING_ROOT]);
    g_autofree char *version_file = g_build_filename(self->goroot, "VERSION", NULL);
    catalog_add_dependency(self->job->catalog, (Dependency){"go", settings[SETTING_VERSION], version_file});
    return !path_below(self->goroot, settings[SETTING_CACHE]) || link_toolchain(self, error)
               ? g_steal_pointer(&settings)
               : NULL;
}

static void add_words(GPtrArray *list, const char *const *words) {
    for (; *words; words++) {
        g_ptr_array_add(list, g_strdup(*words));
    }
}

static bool add_workspace(GoProject *self, GError **error) {
    const char *root = self->job->options->root;
    g_auto(GStrv) modules =
        ask_go(self, (const char *const[]){self->program, "list", "-m", "-f", "{{.Dir}}", NULL}, error);
    for (char **module = modules; module && *module; module++) {
        if (g_str_equal(*module, root) || path_below(*module, root)) {
            g_ptr_array_add(self->argv, g_strconcat(".", *module + strlen(root), "/...", NULL));
        }
    }
    return modules != NULL;
}

static bool choose_command(GoProject *self, const char *work_file, GError **error) {
    const RunOptions *options = self->job->options;
    if (options->command) {
        add_words(self->argv, (const char **)options->command);
        return true;
    }
    bool is_workspace = folder_holds(options->root, "go.work") && g_path_is_absolute(work_file);
    g_autoptr(GPtrArray) modules = is_go_root(options->root) ? NULL : go_list_files(options->root, "go.mod");
    if (!modules || modules->len == 0) {
        add_words(self->argv, (const char *const[]){"go", "test", is_workspace ? NULL : "./...", NULL});
        return !is_workspace || add_workspace(self, error);
    }
    add_words(self->argv, (const char *const[]){
                              "sh", "-c", "s=0; for m; do (cd \"$m\" && go test ./...) || s=1; done; exit $s",
                              "sh", NULL});
    for (unsigned i = 0; i < modules->len; i++) {
        g_ptr_array_add(self->argv, g_path_get_dirname(modules->pdata[i]));
    }
    return true;
}

/* What is neither a flag nor its value is a package. A flag that names tests or writes a file suits no other
 * call. */
static void find_flags(GoProject *self) {
    char **command = self->job->options->command;
    if (command && !is_go_test(command)) {
        return;
    }
    self->flags = g_ptr_array_new_with_free_func(g_free);
    for (char **word = command ? command + 2 : NULL; word && *word; word++) {
        if (g_str_equal(*word, "-args")) {
            add_words(self->flags, (const char **)word);
            break;
        }
        if (**word != '-') {
            continue;
        }
        const char *flag = *word;
        const char *value = word[1] && !g_regex_match_simple(SWITCH, flag, G_REGEX_RAW, 0) ? *++word : NULL;
        if (!g_regex_match_simple("^--?(run|cover\\w*|\\w+profile|trace|o)(=|$)", flag, G_REGEX_RAW, 0)) {
            add_words(self->flags, (const char *const[]){flag, value, NULL});
        }
    }
}

/* Tells whether a file of the root matches the pattern. */
static bool mentions(const GoProject *self, const char *name, const char *pattern) {
    g_autofree char *path = g_build_filename(self->job->options->root, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

GoProject *go_project_open(const RunJob *job, GError **error) {
    g_autoptr(GoProject) self = g_new(GoProject, 1);
    *self = (GoProject){job, .environment = g_get_environ(),
                        .argv = g_ptr_array_new_null_terminated(8, g_free, true)};
    g_auto(GStrv) settings = find_toolchain(self, error);
    if (!settings || !choose_command(self, settings[SETTING_WORK], error)) {
        return NULL;
    }
    find_flags(self);
    GString *shown = g_string_new(NULL);
    for (unsigned i = 0; i < self->argv->len; i++) {
        shell_append(shown, self->argv->pdata[i]);
    }
    self->shown = g_string_free(shown, false);
    self->has_race_detector =
        !self->flags || strstr(self->shown, "-race") || strstr(settings[SETTING_FLAGS], "-race");
    const char *work_file = settings[SETTING_WORK];
    self->reaches_outside = (g_path_is_absolute(work_file) && !path_below(work_file, job->options->root)) ||
                            mentions(self, "go.mod", "=>\\s*\\.\\./") ||
                            mentions(self, "go.work", "\\s\\.\\./") ||
                            (!is_go_root(job->options->root) && !holds_only_modules(job->options->root));
    return g_steal_pointer(&self);
}

void go_project_free(GoProject *self) {
    g_free(self->program);
    g_free(self->goroot);
    g_strfreev(self->environment);
    g_ptr_array_unref(self->argv);
    g_free(self->shown);
    g_clear_pointer(&self->flags, g_ptr_array_unref);
    g_free(self);
}

char *go_project_package_command(const GoProject *self, const char *package, const char *pattern) {
    const char *root = self->job->options->root;
    GString *line = g_string_new(NULL);
    bool is_in_reach = is_go_root(root) || g_str_equal(package, ".");
    if (!is_in_reach) {
        g_string_append(line, "(cd");
        shell_append(line, package);
        g_string_append(line, " &&");
    }
    g_autofree char *target =
        is_in_reach && !g_str_equal(package, ".") ? g_strconcat("./", package, NULL) : g_strdup(".");
    for (const char *const *word =
             (const char *const[]){"go", "test", target, pattern ? "-run" : NULL, pattern, NULL};
         *word; word++) {
        shell_append(line, *word);
    }
    for (unsigned i = 0; self->flags && i < self->flags->len; i++) {
        shell_append(line, self->flags->pdata[i]);
    }
    return g_string_free(g_string_append(line, is_in_reach ? "" : ")"), false);
}
