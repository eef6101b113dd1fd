/* The probe enters through PYTHONPATH, as sitecustomize, so nothing is installed into the user's environment.
 */
#include "runners/python/runner.h"

#include <signal.h>
#include <stdlib.h>

#include "base/embedded.h"
#include "base/files.h"
#include "base/words.h"
#include "runners/probe.h"
#include "runners/python/constants.h"

/* The agent's files, each as a line with its name, its text and a form feed (cmake/PythonAgent.cmake). */
EMBEDDED_DECLARE(python_agent);

static const char *const settings_files[] = {"pyproject.toml", "pytest.ini",  ".pytest.ini",
                                             "pytest.toml",    "setup.cfg",   "setup.py",
                                             "tox.ini",        "conftest.py", NULL};

typedef struct {
    const RunJob *job;
    GStrv argv;
    GStrv environment;
    PythonConstants *constants;
} Python;

static bool has_word(char *const *words, const char *pattern) {
    for (; words && *words; words++) {
        g_autofree char *name = g_path_get_basename(*words);
        if (g_regex_match_simple(pattern, name, 0, 0)) {
            return true;
        }
    }
    return false;
}

static bool names_pytest(char *const *command) {
    return has_word(command, "^(-m)?py\\.?test(-[0-9.]+)?$");
}

static bool holds_tests(const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *file; folder && (file = g_dir_read_name(folder));) {
        if (g_pattern_match_simple("test*.py", file) || g_str_has_suffix(file, "_test.py")) {
            return true;
        }
    }
    return false;
}

static bool detect(const RunOptions *options) {
    if (options->command) {
        return !options->build &&
               (names_pytest(options->command) ||
                has_word((char *[]){options->command[0], NULL}, "^python[0-9.]*$|\\.py$") ||
                has_word(options->command, "^unittest$"));
    }
    bool found = holds_tests(options->root, ".") || holds_tests(options->root, "tests") ||
                 holds_tests(options->root, "test");
    for (const char *const *name = settings_files; *name; name++) {
        found = found || folder_holds(options->root, *name);
    }
    return found && !options->build;
}

/* The active environment's, else the project's own, else the one in PATH. */
static char *find_interpreter(const RunOptions *options) {
    const char *const environments[] = {g_getenv("VIRTUAL_ENV"), ".venv", "venv", "env"};
    for (size_t i = 0; i < G_N_ELEMENTS(environments); i++) {
        if (environments[i] && *environments[i]) {
            g_autofree char *relative = g_build_filename(environments[i], "bin/python", NULL);
            g_autofree char *path = g_canonicalize_filename(relative, options->root);
            if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
                return g_steal_pointer(&path);
            }
        }
    }
    return g_strdup("python3");
}

/* Returns the folder for PYTHONPATH. Under another name, Hypothesis would draw values from its source. */
static char *install_agent_in(const RunJob *job, const char *home, GError **error) {
    g_autofree char *folder = g_build_filename(home, "site-packages", NULL);
    if (strchr(folder, ':')) {
        fail_at(error, folder, 0, "PYTHONPATH cannot hold a path with a colon; set XDG_CACHE_HOME");
        return NULL;
    }
    g_auto(GStrv) files = g_strsplit(EMBEDDED(python_agent), "\f", -1);
    for (char **file = files; file[1]; file++) {
        char *text = *file;
        g_autofree char *name = g_build_filename(folder, strsep(&text, "\n"), NULL);
        g_autofree char *path = runner_install(job, name, text, strlen(text), error);
        if (!path) {
            return NULL;
        }
    }
    return g_steal_pointer(&folder);
}

/* The probe stays out of the project, where `pytest --cov` would measure it, unless there is no home. */
static char *install_agent(const RunJob *job, GError **error) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, EMBEDDED(python_agent), -1);
    g_autofree char *cache = g_strdup_printf("%s/faultline/python-%.12s", g_get_user_cache_dir(), hash);
    char *folder = g_path_is_absolute(cache) ? install_agent_in(job, cache, NULL) : NULL;
    return folder ? folder : install_agent_in(job, job->workspace, error);
}

static GStrv prepend(GStrv environment, const char *name, const char *item, const char *separator) {
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *value = g_strjoin(separator, item, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, value, true);
}

static GStrv make_environment(const RunJob *job, const char *agent) {
    const RunOptions *options = job->options;
    GStrv environment = prepend(g_get_environ(), "PYTHONPATH", agent, ":");
    environment = prepend(environment, "PYTEST_PLUGINS", "faultline_probe.pytest_hooks", ",");
    environment = g_environ_setenv(environment, "FAULTLINE_ROOT", options->root, true);
    environment = g_environ_setenv(environment, "FAULTLINE_WORKSPACE", job->workspace, true);
    g_autofree char *reruns = g_strdup_printf("%d", options->reruns);
    environment = g_environ_setenv(environment, "FAULTLINE_RERUNS", reruns, true);
    bool may_use_unittest = options->command && !names_pytest(options->command);
    environment = g_environ_setenv(environment, "FAULTLINE_UNITTEST", may_use_unittest ? "1" : "", true);
    return g_environ_unsetenv(environment, "FAULTLINE_PARENT");
}

static void *prepare(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    g_autofree char *agent = install_agent(job, error);
    if (!agent ||
        (options->build &&
         !runner_step(job, "the build", (const char *[]){"sh", "-c", options->build, NULL}, NULL, error))) {
        return NULL;
    }
    for (const char *const *name = settings_files; *name; name++) {
        catalog_depend_on(job->catalog, *name);
    }
    g_autofree char *interpreter = find_interpreter(options);
    Python *self = g_new(Python, 1);
    self->job = job;
    self->argv = g_strdupv(options->command ? options->command
                                            : (char *[]){interpreter, "-m", "faultline_probe", NULL});
    self->environment = make_environment(job, agent);
    self->constants = python_constants_new(job);
    return self;
}

/* Reads the stack that faulthandler wrote, innermost first, and the signal that it names. */
static void explain_death(const char *stem, TestRecord *record, void *data G_GNUC_UNUSED) {
    g_autofree char *path = g_strconcat(stem, ".trace", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) {
        return;
    }
    g_autoptr(GRegex) frame = g_regex_new("^  File \"(.*)\", line (\\d+) in (.*)$", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_regex_split(frame, *line, 0);
        if (g_strv_length(parts) > 3) {
            test_record_add_frame(record, parts[1], strtoul(parts[2], NULL, 10), parts[3]);
        } else if (g_str_has_prefix(*line, "Fatal Python error") && !record->message) {
            record->message = g_strdup(*line);
        }
    }
}

static void credit_constants(TestRecord *record, void *constants) {
    python_constants_credit(constants, record);
}

static bool run(void *state, const TestSelection *tests, const Variant *variant G_GNUC_UNUSED, TestSink *sink,
                GError **error) {
    const Python *self = state;
    const RunJob *job = self->job;
    ProbeCommand command = {(const char **)self->argv,      (const char **)self->environment,
                            .last_signal = SIGUSR2,         .expects_all = true,
                            .explain_death = explain_death, .complete = credit_constants,
                            .data = self->constants};
    ProbeSummary summary;
    if (!probe_run(job, &command, tests, sink, &summary, error)) {
        return false;
    }
    if (summary.processes == 0) {
        return runner_fail_with_log(job,
                                    "the command started no Python 3.9 or later that heeds PYTHONPATH; "
                                    "name one, as in 'faultline run -- python3 -m pytest'",
                                    error);
    }
    /* pytest and unittest end with 5 where they find no test, which the caller reports. */
    if (summary.tests == 0 && summary.end.status != 0 && summary.end.status != 5) {
        return runner_fail_red(job, "the tests did not start; fix this and run again:", error);
    }
    g_autofree char *problem =
        g_strdup_printf("the command ended with %u test%s still to run; 'faultline run --resume' goes on:",
                        summary.unfinished, plural(summary.unfinished));
    return summary.unfinished == 0 || runner_fail_with_log(job, problem, error);
}

static void free_python(void *state) {
    Python *self = state;
    g_strfreev(self->argv);
    g_strfreev(self->environment);
    python_constants_free(self->constants);
    g_free(self);
}

const Runner python_runner = {"python", detect, prepare, run, free_python};
