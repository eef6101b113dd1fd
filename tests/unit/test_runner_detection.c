/* Which runner a project in several languages goes to. */
#include "base/files.h"
#include "runners/runner.h"
#include "unit.h"

#define TESTED "package.json={\"scripts\":{\"test\":\"jest\"}}"

/* Each file is a name, or a name, `=` and its text. `command` may be NULL. */
static void check(const char *runner, const char *command, const char *files) {
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    g_auto(GStrv) list = g_strsplit(files, " ", -1);
    for (char **file = list; *file; file++) {
        char *text = *file;
        g_autofree char *path = g_build_filename(root, strsep(&text, "="), NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        assert_true(make_folder(folder, NULL) && g_file_set_contents(path, text ? text : "", -1, NULL));
    }
    g_auto(GStrv) words = command ? g_strsplit(command, " ", -1) : NULL;
    const Runner *found = runner_find(NULL, &(RunOptions){.root = root, .command = words}, NULL);
    remove_tree(root, NULL);
    assert_non_null(found);
    assert_string_equal(found->name, runner);
}

static void a_package_json_does_not_claim_another_language(void **state G_GNUC_UNUSED) {
    check("python", NULL, TESTED " pyproject.toml src/shop/tests/test_cart.py web/cart.js");
    check("python", NULL, "package.json={} setup.py");
    check("python", "pytest", TESTED " index.js");
    check("cmake", NULL, TESTED " CMakeLists.txt src/cart.c");
    check("cargo", NULL, TESTED " Cargo.toml");
}

static void a_makefile_does_not_hide_the_language(void **state G_GNUC_UNUSED) {
    check("cargo", NULL, "Cargo.toml Makefile src/lib.rs src/shim.c");
    check("cargo", "make test", "Cargo.toml Makefile");
    check("go", NULL, "go.mod Makefile cart_test.go");
    check("node", NULL, TESTED " Makefile index.js src/addon.cc");
    check("node", "npm test", TESTED " pyproject.toml tests/test_cart.py");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_package_json_does_not_claim_another_language),
                                       cmocka_unit_test(a_makefile_does_not_hide_the_language)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
