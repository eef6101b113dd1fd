/* Many projects in other languages have a package.json for their web pages or their tools. One is taken as a
 * Node project only if it has tests of its own, and the other language's project is not the main one. */
#include "runners/node/project.h"

#include <fnmatch.h>

#include "base/files.h"
#include "base/json.h"
#include "base/strings.h"
#include "base/walk.h"

static json_t *read_package(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "package.json", NULL);
    g_autofree char *text = NULL;
    size_t length = 0;
    size_t mark = g_file_get_contents(path, &text, &length, NULL) ? bom_length(text, length) : 0;
    return text ? json_loadb(text + mark, length - mark, 0, NULL) : NULL;
}

/* `npm init` writes a script that only says that there are no tests. */
static const char *test_script(const json_t *package) {
    const char *script = json_string_value(json_object_get(json_object_get(package, "scripts"), "test"));
    return script && *script && !strstr(script, "no test specified") ? script : NULL;
}

static const char *installed_framework(const json_t *package) {
    static const char *const frameworks[] = {"vitest", "jest", "mocha", NULL};
    const char *const *name = frameworks;
    while (*name && !json_object_get(json_object_get(package, "devDependencies"), *name)) {
        name++;
    }
    return *name;
}

static bool is_workspace(const json_t *package, const char *root) {
    return json_object_get(package, "workspaces") || folder_holds(root, "pnpm-workspace.yaml");
}

static bool holds(const char *root, const char *pattern) {
    g_autoptr(GPtrArray) files = files_matching(root, pattern);
    return files->len > 0;
}

static bool has_other_tests(const char *root) {
    bool is_python = holds(root, "{pyproject.toml,setup.py,setup.cfg}");
    return holds(root,
                 "{Cargo.toml,go.mod,pom.xml,build.gradle*,conftest.py,pytest.ini,tox.ini,manage.py}") ||
           holds(root, is_python ? "{.,*,*/*,src/*/*}/{test*.py,*_test.py}"
                                 : "{.,test,tests}/{test*.py,*_test.py}") ||
           holds(root, "{test,tests}/*.{c,cc,cpp,cxx}");
}

static bool starts_other_tests(const char *command) {
    return g_regex_match_simple(
        "^(\\S+=\\S* )*(\\S*/)?(python\\S*|pytest|tox|uv|poetry|cargo|go|ctest|cmake|meson|mvnw?|gradlew?)( "
        "|$)",
        command, 0, 0);
}

bool node_project_detect(const RunOptions *options) {
    const char *program = options->command ? options->command[0] : "";
    if (options->inputs || options->table || starts_other_tests(program)) {
        return false;
    }
    if (g_regex_match_simple(
            "(^|/"
            ")(node(js)?|np[mx]|pnp[mx]|yarn(pkg)?|corepack|jest|vitest|_?mocha|tsx|ts-node)$|\\.[cm]?[jt]s$",
            program, 0, 0)) {
        return true;
    }
    g_autoptr(json_t) package = read_package(options->root);
    const char *script = test_script(package);
    bool is_tested = script ? !starts_other_tests(script)
                            : installed_framework(package) || is_workspace(package, options->root);
    bool is_native = !holds(options->root, "{*,{src,lib,test,tests}/*}.{js,cjs,mjs,ts}") &&
                     holds(options->root, "{.,src,lib}/*.{c,cc,cpp,cxx}");
    return is_tested && !is_native && !has_other_tests(options->root);
}

/* The manager that the project names or has a lock file of, here or in a workspace above, if it is installed.
 */
static const char *package_manager(const char *root) {
    for (g_autofree char *folder = g_strdup(root); *folder; *strrchr(folder, '/') = '\0') {
        g_autoptr(json_t) package = read_package(folder);
        const char *named = json_string_value(json_object_get(package, "packageManager"));
        const char *manager = named                                       ? named
                              : folder_holds(folder, "package-lock.json") ? "npm"
                              : folder_holds(folder, "pnpm-lock.yaml")    ? "pnpm"
                              : folder_holds(folder, "yarn.lock")         ? "yarn"
                                                                          : NULL;
        if (manager) {
            manager = g_str_has_prefix(manager, "pnpm")   ? "pnpm"
                      : g_str_has_prefix(manager, "yarn") ? "yarn"
                                                          : "npm";
            g_autofree char *program = g_find_program_in_path(manager);
            return program ? manager : "npm";
        }
    }
    return "npm";
}

GStrv node_project_command(const char *root) {
    g_autoptr(json_t) package = read_package(root);
    char *manager = (char *)package_manager(root);
    if (test_script(package)) {
        return g_strdupv((char *[]){manager, "test", NULL});
    }
    if (installed_framework(package)) {
        return g_strdupv((char *[]){"npx", "--no", "--", (char *)installed_framework(package), NULL});
    }
    if (folder_holds(root, "pnpm-workspace.yaml")) {
        return g_strdupv((char *[]){"pnpm", "--recursive", "--no-bail", "test", NULL});
    }
    return g_strdupv(is_workspace(package, root)
                         ? (char *[]){"npm", "test", "--workspaces", "--if-present", NULL}
                         : (char *[]){"node", "--test", NULL});
}

/* Node looks for a package in each folder above. */
static void note_package(const RunJob *job, const char *from, const char *name) {
    for (g_autofree char *folder = g_strdup(from); *folder; *strrchr(folder, '/') = '\0') {
        g_autofree char *home = g_build_filename(folder, "node_modules", name, NULL);
        g_autoptr(json_t) package = read_package(home);
        const char *version = json_string_value(json_object_get(package, "version"));
        if (version) {
            g_autofree char *path = g_build_filename(home, "package.json", NULL);
            catalog_add_dependency(job->catalog, (Dependency){name, version, path});
            return;
        }
    }
}

static void note_packages_of(const RunJob *job, const char *folder) {
    g_autoptr(json_t) package = read_package(folder);
    static const char *const lists[] = {"dependencies", "devDependencies", "optionalDependencies"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *name;
        json_t *range;
        json_object_foreach(json_object_get(package, lists[i]), name, range) {
            note_package(job, folder, name);
        }
    }
}

static WalkStep note_file(const char *path, const struct stat *file, void *data) {
    const RunJob *job = data;
    const char *name = strrchr(path, '/') + 1;
    if (S_ISDIR(file->st_mode)) {
        return name[0] == '.' || g_str_equal(name, "node_modules") ? WALK_PAST : WALK_ON;
    }
    static const char *const settings[] = {"package*.json",  "pnpm-*.yaml", "yarn.lock",
                                           "tsconfig*.json", "*.config.*",  ".babelrc*",
                                           ".mocharc*",      ".swcrc",      NULL};
    for (const char *const *pattern = settings; *pattern; pattern++) {
        if (fnmatch(*pattern, name, 0) == 0) {
            catalog_depend_on(job->catalog, path);
        }
    }
    if (g_str_equal(name, "package.json")) {
        g_autofree char *folder = g_path_get_dirname(path);
        note_packages_of(job, folder);
    }
    return WALK_ON;
}

void node_project_note_dependencies(const RunJob *job) {
    walk_tree(job->options->root, note_file, (void *)job);
}
