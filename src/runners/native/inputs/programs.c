/* A program is known by the end of its path, or by its name. */
#include "runners/native/inputs/programs.h"

#include "base/files.h"
#include "runners/native/build/products.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/inputs/test_case.h"
#include "source/roles.h"

#include <string.h>
#include <unistd.h>

/* The instrumented program that the user means by `word`, which may name the one in their own build folder.
 */
static const char *find_program(const Build *build, GPtrArray *products, const char *word) {
    const char *best = NULL;
    size_t best_length = 0;
    g_autofree char *spelt = g_canonicalize_filename(word, build->job->options->root);
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        for (const char *tail = product->path + strlen(build->folder); tail; tail = strchr(tail + 1, '/')) {
            if (product->is_program && strlen(tail) > best_length && g_str_has_suffix(spelt, tail)) {
                best = product->path;
                best_length = strlen(tail);
            }
        }
    }
    return best;
}

char **inputs_locate_command(const Build *build, GError **error) {
    const char *folder = build->folder;
    g_autoptr(GPtrArray) products = NULL;
    const RunOptions *options = build->job->options;
    g_auto(GStrv) command = g_strdupv(options->command);
    for (char **word = command; *word; word++) {
        g_autofree char *given = *word;
        *word = build_relocate(build, given);
        g_autofree char *local = g_canonicalize_filename(*word, folder);
        bool is_path = strchr(*word, '/') && !strchr(*word, '{');
        bool holds_good =
            path_below(local, folder) && access(local, X_OK) == 0 && !g_file_test(local, G_FILE_TEST_IS_DIR);
        bool is_sought =
            !holds_good && (word == command ? !pattern_matches("^(g?make|ninja|cmake|(ba)?sh)$", *word)
                                            : is_path && access(local, F_OK) != 0);
        products = is_sought && !products ? products_find(folder) : products;
        const char *program = is_sought ? find_program(build, products, given) : NULL;
        if (program || (word == command && (is_path || holds_good))) {
            g_free(*word);
            *word = g_strdup(program ? program : local);
        }
    }
    g_autofree char *found = strchr(command[0], '{') ? g_strdup("") : g_find_program_in_path(command[0]);
    if (!found) {
        fail(error, "the build made no program '%s'; check the command after '--'", options->command[0]);
        return NULL;
    }
    return g_steal_pointer(&command);
}

/* The folder of the nearest Makefile above a program, from which Make builds and runs it; else the program's
 * own. */
static char *makefile_folder(const Build *build, const char *program) {
    g_autofree char *folder = g_strdup(program);
    while (path_below(folder, build->folder)) {
        *strrchr(folder, '/') = '\0';
        if (folder_holds(folder, "Makefile")) {
            return g_steal_pointer(&folder);
        }
    }
    return g_path_get_dirname(program);
}

GPtrArray *inputs_list_programs(const Build *build) {
    GPtrArray *tests = test_cases_new();
    g_autoptr(GPtrArray) products = products_find(build->tree);
    for (unsigned i = 0; i < products->len; i++) {
        const Product *product = products->pdata[i];
        /* libtool keeps the real programs in .libs, and scripts that can start them above it. */
        g_autofree char *path = pattern_replace("/\\.libs/", product->path, "/");
        const char *name = path_below(path, build->tree);
        g_autofree char *as_source = g_strconcat(name, ".c", NULL);
        if (product->is_program && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
            (product->has_cases || scope_role(as_source, NULL, NULL) == ROLE_TEST)) {
            g_autofree char *folder = makefile_folder(build, path);
            TestCase *test = test_case_new(name, g_strdupv((char *[]){path, NULL}), folder);
            test->is_program = true;
            g_ptr_array_add(tests, test);
        }
    }
    return tests;
}
