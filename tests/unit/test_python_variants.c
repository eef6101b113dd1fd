/* Experiments on a Python project: each must give the verdicts of a fresh run with the variant's files,
 * whether a warm process serves it or not. The project notes each import of its package outside itself. */
#include "unit.h"

#include <stdlib.h>

#include "base/files.h"
#include "collect/session.h"

#define PRICES(rate, body)                                                                                   \
    "import os\n"                                                                                            \
    "RATE = " rate "\n"                                                                                      \
    "def base():\n"                                                                                          \
    "    return 1\n"                                                                                         \
    "BASE = base()\n"                                                                                        \
    "class Till:\n"                                                                                          \
    "    def gross(self, n):\n"                                                                              \
    "        " body "\n"                                                                                     \
    "def unit():\n"                                                                                          \
    "    with open(os.path.dirname(__file__) + '/unit.txt') as file:\n"                                      \
    "        return file.read()\n"
#define RIGHT PRICES("2", "return n * RATE * BASE")

static const char package[] = "import os\nwith open(os.environ['IMPORTS'], 'a') as f: f.write('i')\n";
static const char tests_text[] = "import unittest\n"
                                 "from shop import prices\n"
                                 "seen = []\n"
                                 "class T(unittest.TestCase):\n"
                                 "    def test_gross(self): self.assertEqual(prices.Till().gross(3), 6)\n"
                                 "    def test_unit(self): self.assertEqual(prices.unit(), 'kg')\n"
                                 "    def test_clean(self): self.assertEqual(seen, [])\n"
                                 "    def test_dirty(self): seen.append(1)\n";

typedef struct {
    char *top, *imports;
    const char *prefix; /* of the tests' names */
    RunOptions options;
    Session *session;
} Project;

static void write_file(const Project *self, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(self->top, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    assert_true(make_folder(folder, NULL) && g_file_set_contents(path, text, -1, NULL));
}

static void write_package(const Project *self, const char *folder) {
    const char *const files[][2] = {{"__init__.py", package}, {"prices.py", RIGHT}, {"unit.txt", "kg"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *name = g_build_filename(folder, "shop", files[i][0], NULL);
        write_file(self, name, files[i][1]);
    }
}

/* Python imports the package from `importable`, which is the source or an installed copy. */
static Project *project_open(const char *command, const char *prefix, const char *importable) {
    Project *self = g_new0(Project, 1);
    self->top = g_dir_make_tmp("variants-XXXXXX", NULL);
    self->imports = g_build_filename(self->top, "imports", NULL);
    self->prefix = prefix;
    write_package(self, "p/code/py");
    write_package(self, importable);
    write_file(self, "p/test_shop.py", tests_text);
    g_autofree char *path = g_build_filename(self->top, importable, NULL);
    g_setenv("PYTHONPATH", path, true);
    g_setenv("IMPORTS", self->imports, true);
    g_setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1", true);
    g_unsetenv("PYTHONDONTWRITEBYTECODE");
    self->options = (RunOptions){g_build_filename(self->top, "p", NULL), .jobs = 1, .shard = {0, 1}};
    assert_true(g_shell_parse_argv(command, NULL, &self->options.command, NULL));
    self->options.runner = "python";
    self->session = session_open(&self->options, NULL, NULL);
    assert_non_null(self->session);
    return self;
}

static void project_close(Project *self) {
    session_close(self->session);
    g_autofree char *source = g_build_filename(self->options.root, "code/py/shop/prices.py", NULL);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(source, &text, NULL, NULL));
    assert_string_equal(text, RIGHT);
    remove_tree(self->top, NULL);
    g_strfreev(self->options.command);
    g_free(self->options.root);
    g_free(self->imports);
    g_free(self->top);
    g_free(self);
}

/* Runs the tests, named by words between spaces. Expects a letter for each verdict, from "PFCT", or "-" for
 * none, and then an "i" if the package is imported anew. */
static void check(Project *self, Variant variant, const char *words, const char *expected) {
    g_auto(GStrv) titles = g_strsplit(words, " ", -1);
    g_autoptr(TestSelection) tests = selection_only(NULL);
    for (char **title = titles; *title; title++) {
        g_autofree char *name = g_strconcat(self->prefix, *title, NULL);
        selection_add(tests, name);
    }
    remove_tree(self->imports, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) records = session_try(self->session, tests, &variant, &error);
    assert_string_equal(error ? error->message : "", "");
    g_autoptr(GString) got = g_string_new(NULL);
    for (unsigned i = 0; i < tests->names->len; i++) {
        const TestRecord *record = g_hash_table_lookup(records, tests->names->pdata[i]);
        g_string_append_c(got, record ? "PFCTS"[record->verdict] : '-');
    }
    g_string_append(got, g_file_test(self->imports, G_FILE_TEST_EXISTS) ? "i" : "");
    assert_string_equal(got->str, expected);
}

static void check_file(Project *self, const char *name, const char *text, const char *expected) {
    g_autofree char *path = g_strconcat("code/py/shop/", name, NULL);
    g_autoptr(GBytes) contents = text ? g_bytes_new(text, strlen(text)) : NULL;
    bool loops = text && strstr(text, "while");
    check(self, (Variant){&(VariantFile){path, contents}, 1, .timeout = loops ? 0.2 : 0},
          loops ? "gross" : "gross unit", expected);
}

static void check_files(Project *self) {
    check_file(self, "prices.py", PRICES("2", "return n + RATE * BASE"), "FPi");
    check_file(self, "prices.py", PRICES("2", "return RATE * n * BASE"), "PP");
    check_file(self, "prices.py", PRICES("2", "n += 1\n        return n * RATE"), "FP");
    check_file(self, "prices.py", PRICES("2", "os._exit(1)"), "CP");
    check_file(self, "prices.py", PRICES("2", "while True: pass"), "T");
    /* These have run at import. The first is of the same size as the file before it. */
    check_file(self, "prices.py", PRICES("3", "return n * RATE * BASE"), "FPi");
    check_file(self, "prices.py", PRICES("2", "return n * RATE * BASE\nRATE = 1"), "FPi");
    g_autoptr(GString) other_base = g_string_new(RIGHT);
    g_string_replace(other_base, "return 1", "return 0", 1);
    check_file(self, "prices.py", other_base->str, "FPi");
    check_file(self, "prices.py", RIGHT, "PP");
    check_file(self, "unit.txt", "g", "PFi");
    check_file(self, "prices.py", NULL, "--i");
}

static void check_orders(Project *self) {
    check(self, (Variant){.is_ordered = true}, "dirty clean", "PFi");
    check(self, (Variant){.is_ordered = true}, "clean dirty", "PP");
    check(self, (Variant){.is_ordered = true, .stops_at_failure = true}, "dirty clean unit", "PF-");
    check(self, (Variant){.is_ordered = true, .is_cold = true}, "dirty clean", "PFi");
}

TEST(pytest_with_the_source_on_the_path) {
    Project *project = project_open("python3 -m pytest", "test_shop.py::T::test_", "p/code/py");
    check_files(project);
    check_orders(project);
    project_close(project);
}

TEST(unittest_with_an_installed_package) {
    Project *project = project_open("python3 -m unittest", "test_shop.T.test_", "env/site-packages");
    check_files(project);
    check_orders(project);
    project_close(project);
}

TEST(a_command_that_starts_the_tests_runs_once) {
    Project *project =
        project_open("sh -c 'mkdir ../once && python3 -m unittest'", "test_shop.T.test_", "p/code/py");
    check_file(project, "prices.py", PRICES("2", "return n"), "FPi");
    check_file(project, "prices.py", RIGHT, "PP");
    project_close(project);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pytest_with_the_source_on_the_path),
        cmocka_unit_test(unittest_with_an_installed_package),
        cmocka_unit_test(a_command_that_starts_the_tests_runs_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
