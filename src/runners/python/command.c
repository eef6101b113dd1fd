/* A bare run chooses an environment first: an existing one, or one that the project's own manager makes. In
 * it runs pytest if the project has settings for it, else the project's own script, else pytest or unittest.
 * Where no environment can run the tests, tox or nox is asked to. */
#include "runners/python/command.h"

#include "base/files.h"
#include "base/process.h"
#include "base/walk.h"
#include "runners/mirror.h"

const char *const python_settings_files[] = {
    "pyproject.toml", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "setup.cfg", "setup.py",
    "tox.ini",        "tox.toml",   "noxfile.py",  "conftest.py", "manage.py",    NULL};

#define PYTEST "(-m)?py\\.?test(-[0-9.]+)?"
#define PYTHON "python[0-9.]*|.*\\.py|django-admin|coverage|nose2|" PYTEST
#define LAUNCHERS "tox|nox|uvx?|poetry|pdm|hatch|pipenv|rye"

static bool is_named(const char *word, const char *pattern) {
    g_autofree char *name = g_path_get_basename(word);
    g_autofree char *whole = g_strconcat("^(", pattern, ")$", NULL);
    return g_regex_match_simple(whole, name, G_REGEX_RAW, 0);
}

static bool has_word(char *const *words, const char *pattern) {
    while (*words && !is_named(*words, pattern)) {
        words++;
    }
    return *words != NULL;
}

bool python_command_is_pytest(char *const *argv) {
    return has_word(argv, PYTEST);
}

bool python_command_names_framework(char *const *argv) {
    return has_word(argv, PYTEST "|(-m)?unittest|test");
}

bool python_command_is_direct(char *const *argv) {
    bool starts_launcher = argv[1] && g_str_equal(argv[1], "-m") && argv[2] && is_named(argv[2], LAUNCHERS);
    return is_named(argv[0], PYTHON) && !starts_launcher;
}

bool python_command_can_wait(char *const *argv) {
    bool starts_pytest = is_named(argv[0], PYTEST);
    for (char *const *word = argv; word[1]; word++) {
        starts_pytest |= g_str_equal(word[0], "-m") && is_named(word[1], PYTEST);
    }
    return python_command_is_direct(argv) && (starts_pytest || !python_command_is_pytest(argv));
}

/* Returns the first path that matches one of the patterns, which are separated by spaces, from the root. */
static char *find_file(const char *root, const char *patterns) {
    g_auto(GStrv) each = g_strsplit(patterns, " ", -1);
    for (char **pattern = each; *pattern; pattern++) {
        g_autoptr(GPtrArray) paths = files_matching(root, *pattern);
        if (paths->len > 0) {
            const char *relative = path_below(paths->pdata[0], root);
            return g_strdup(relative ? relative : paths->pdata[0]);
        }
    }
    return NULL;
}

static bool has_file(const char *root, const char *patterns) {
    g_autofree char *path = find_file(root, patterns);
    return path != NULL;
}

/* Tells whether any of the files, which are separated by spaces, has a match of `pattern`. */
static bool mentions(const char *root, const char *names, const char *pattern) {
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++) {
        g_autofree char *path = g_build_filename(root, *name, NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) &&
            g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0)) {
            return true;
        }
    }
    return false;
}

#define TEST_SCRIPTS "runtests.py run_tests.py tests/runtests.py"
#define SCRIPTED_FILES "tox.ini tox.toml noxfile.py Makefile makefile pyproject.toml setup.cfg setup.py"

bool python_detect(const RunOptions *options) {
    if (options->build) {
        return false;
    }
    if (options->command && (is_named(options->command[0], PYTHON "|" LAUNCHERS) ||
                             has_word(options->command, PYTEST "|unittest"))) {
        return true;
    }
    /* Any other command, such as a script, is ours only in a project that is all Python.
     */
    if (options->command &&
        has_file(options->root, "CMakeLists.txt meson.build configure* {.,src,lib}/*.{c,cc,cpp}")) {
        return false;
    }
    for (const char *const *name = python_settings_files; *name; name++) {
        if (folder_holds(options->root, *name)) {
            return true;
        }
    }
    return has_file(options->root,
                    "{.,test,tests}/{test*,*_test}.py {.,*}/tests/{.,*}/test_*.py " TEST_SCRIPTS);
}

static bool is_in_path(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

/* The interpreter of the active environment, else of the project's own; or NULL. */
static char *find_environment(const char *root) {
    const char *const environments[] = {g_getenv("VIRTUAL_ENV"), ".venv", "venv", "env", ".env"};
    for (size_t i = 0; i < G_N_ELEMENTS(environments); i++) {
        if (environments[i] && *environments[i]) {
            g_autofree char *relative = g_build_filename(environments[i], "bin/python", NULL);
            g_autofree char *path = g_canonicalize_filename(relative, root);
            if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
                return g_strdup(path_below(path, root) ? path_below(path, root) : path);
            }
        }
    }
    return NULL;
}

/* uv installs a project's development group by itself, but not the extra that has pytest in its place. */
static char *uv_extra(const char *root) {
    static const char *const extras[] = {"test", "tests", "testing", "dev"};
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        g_autofree char *pattern = g_strdup_printf(
            "^\\[project\\.optional-dependencies\\](\\n(?!\\[).*)*?\\n%s *= *\\[(\\[[^]]*\\]|[^]])*pytest",
            extras[i]);
        if (mentions(root, "pyproject.toml", pattern)) {
            return g_strconcat(" --extra ", extras[i], NULL);
        }
    }
    return g_strdup("");
}

/* The words that start Python in the environment of the project's package manager; or NULL. */
static GStrv find_manager(const char *root) {
    static const struct {
        const char *lock, *program, *command;
    } managers[] = {
        {"uv.lock", "uv", "uv run --frozen"},
        {"poetry.lock", "poetry", "poetry run"},
        {"pdm.lock", "pdm", "pdm run"},
        {"Pipfile.lock", "pipenv", "pipenv run"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(managers); i++) {
        if (folder_holds(root, managers[i].lock) && is_in_path(managers[i].program)) {
            g_autofree char *extra = g_str_equal(managers[i].program, "uv") ? uv_extra(root) : g_strdup("");
            g_autofree char *command = g_strconcat(managers[i].command, extra, " python", NULL);
            return g_strsplit(command, " ", -1);
        }
    }
    return NULL;
}

static GStrv followed_by(char *const *python, const char *words) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) more = g_strsplit(words, " ", -1);
    g_strv_builder_addv(builder, (const char **)python);
    g_strv_builder_addv(builder, (const char **)more);
    return g_strv_builder_end(builder);
}

static bool has_pytest(const char *root, char *const *python) {
    g_autofree char *folder = g_path_get_dirname(python[0]);
    g_autofree char *absolute = g_canonicalize_filename(folder, root);
    if (strchr(python[0], '/') && folder_holds(absolute, "pytest")) {
        return true; /* which spares the start of a process */
    }
    g_auto(GStrv) question =
        followed_by(python, "-c exit(not(__import__('importlib.util').util.find_spec('pytest')))");
    ProcessEnd end;
    return process_run(&(ProcessSpec){(const char **)question, .folder = root}, 0, &end, NULL) &&
           end.status == 0;
}

/* What follows the interpreter where the project has a script of its own, or is a Django app; or NULL. */
static char *find_script(const char *root) {
    g_autofree char *script = find_file(root, TEST_SCRIPTS);
    g_autofree char *manager = find_file(root, "manage.py {src,app,backend,tests}/manage.py");
    if (script) {
        return g_steal_pointer(&script);
    }
    if (manager && mentions(root, manager, "django")) {
        g_autofree char *folder = g_path_get_dirname(manager);
        return g_strconcat(manager, " test", g_str_equal(folder, ".") ? NULL : " ", folder, NULL);
    }
    g_autoptr(GPtrArray) candidates =
        files_matching(root, "{test_settings,{.,*}/{test,tests}/*settings*}.py");
    for (unsigned i = 0; i < candidates->len; i++) {
        char *settings = (char *)path_below(candidates->pdata[i], root);
        if (settings && mentions(root, settings, "^INSTALLED_APPS")) {
            *strrchr(settings, '.') = '\0';
            return g_strconcat("-m django test --settings=", g_strdelimit(settings, "/", '.'), NULL);
        }
    }
    return NULL;
}

/* One environment is enough, and the others of a project's list seldom exist. */
static GStrv find_tox_or_nox(const char *root) {
    if ((folder_holds(root, "tox.toml") ||
         mentions(root, "tox.ini pyproject.toml setup.cfg", "^\\[(testenv|tool\\.tox)\\b")) &&
        is_in_path("tox")) {
        return g_strsplit("tox -e py", " ", -1);
    }
    if (folder_holds(root, "noxfile.py") && is_in_path("nox")) {
        return g_strsplit(mentions(root, "noxfile.py", "^def tests\\(")  ? "nox -s tests"
                          : mentions(root, "noxfile.py", "^def test\\(") ? "nox -s test"
                                                                         : "nox",
                          " ", -1);
    }
    return NULL;
}

/* Discovery from the root enters packages only. */
static const char *unittest_words(const char *root) {
    return has_file(root, "tests/*.py") && !folder_holds(root, "tests/__init__.py")
               ? "-m unittest discover -s tests"
           : has_file(root, "test/*.py") && !folder_holds(root, "test/__init__.py")
               ? "-m unittest discover -s test"
               : "-m unittest discover";
}

static WalkStep stop_at_pytest_module(const char *path, const struct stat *file, void *data G_GNUC_UNUSED) {
    const char *name = strrchr(path, '/') + 1;
    if (S_ISDIR(file->st_mode)) {
        return *name == '.' || is_outside_sources(path) ? WALK_PAST : WALK_ON;
    }
    return g_pattern_match_simple("test_*.py", name) || g_pattern_match_simple("*_test.py", name) ? WALK_STOP
                                                                                                  : WALK_ON;
}

/* Many small projects keep all their tests in a `tests.py`, which pytest would not find by itself. */
static char *pytest_words(const char *root, bool has_settings) {
    g_autofree char *lone =
        has_settings ? NULL : find_file(root, "{test,tests}.py */{test,tests}.py */tests/tests.py");
    bool is_needed = lone && !strchr(lone, ' ') && walk_tree(root, stop_at_pytest_module, NULL);
    return g_strconcat("-m pytest", is_needed ? " " : NULL, lone, NULL);
}

static GStrv one_word(char *word) {
    return g_memdup2((char *[]){word, NULL}, 2 * sizeof(char *));
}

/* Tells whether the tests need more than the system's Python has: settings from tox, or an installation. */
static bool needs_preparation(const char *root) {
    return mentions(root, "tox.ini tox.toml", "^(set_?env|change_?dir) *=") ||
           has_file(root, "src/*/__init__.py");
}

/* unittest would pass over tests that are plain functions, and call the suite green. */
static bool has_plain_tests(const char *root) {
    g_autofree char *first = find_file(root, "{tests,test,.}/{test_*,*_test}.py");
    return first && !mentions(root, first, "unittest|TestCase|^class ");
}

GStrv python_find_command(const RunOptions *options, GError **error) {
    const char *root = options->root;
    if (options->command) {
        return g_strdupv(options->command);
    }
    char *environment = find_environment(root);
    g_auto(GStrv) own = environment ? one_word(environment) : find_manager(root);
    char *const *python = own ? own : (char *[]){"python3", NULL};
    bool needs_pytest = has_file(root, "{,.}pytest.{ini,toml} {.,test,tests}/conftest.py") ||
                        mentions(root, "pyproject.toml tox.ini setup.cfg", "^\\[(tool[.:])?pytest\\b");
    bool names_pytest = needs_pytest || mentions(root, SCRIPTED_FILES, "py\\.?test");
    g_autofree char *script = needs_pytest ? NULL : find_script(root);
    bool wants_unittest = !names_pytest && mentions(root, SCRIPTED_FILES, "-m unittest");
    g_auto(GStrv) launcher = !own || (names_pytest && !script) ? find_tox_or_nox(root) : NULL;
    bool prefers_launcher = launcher && !own && needs_preparation(root);
    if (!script && !wants_unittest && !prefers_launcher && has_pytest(root, python)) {
        g_autofree char *words = pytest_words(root, needs_pytest);
        return followed_by(python, words);
    }
    if (launcher) {
        return g_steal_pointer(&launcher);
    }
    char *made = names_pytest && !script ? find_file(root, ".{tox,nox}/*/bin/pytest") : NULL;
    if (made) {
        return one_word(made);
    }
    if (needs_pytest || (names_pytest && !script && has_plain_tests(root))) {
        g_autofree char *shown = g_strjoinv(" ", (char **)python);
        fail(error,
             "this project's tests need pytest, which `%s` cannot import; install it there, activate the "
             "project's environment, or give the test command after '--'%s",
             shown, python_command_hint(options));
        return NULL;
    }
    return followed_by(python, script ? script : unittest_words(root));
}

const char *python_command_hint(const RunOptions *options) {
    return options->command                              ? ""
           : has_file(options->root, "tox.ini tox.toml") ? ", such as `tox -e py`"
           : has_file(options->root, "noxfile.py")       ? ", such as `nox`"
                                                         : "";
}
