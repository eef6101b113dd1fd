/* The probe enters through PYTHONPATH, as sitecustomize, so nothing is installed into the user's environment.
 * agents/python/faultline_probe/__init__.py lists the variables that steer it. */
#include "runners/python/launch.h"

#include <unistd.h>

#include "base/embedded.h"
#include "base/files.h"
#include "base/walk.h"
#include "runners/python/command.h"
#include "runners/python/sources.h"

/* The agent's files, each as a line with its name, its text and a form feed (cmake/PythonAgent.cmake). */
EMBEDDED_DECLARE(python_agent);

void python_launch_free(PythonLaunch *self) {
    g_strfreev(self->argv);
    g_strfreev(self->environment);
    g_free(self->folder);
    g_free(self);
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

/* A NULL value removes the variable. */
static void set(PythonLaunch *self, const char *name, const char *value) {
    self->environment = value ? g_environ_setenv(self->environment, name, value, true)
                              : g_environ_unsetenv(self->environment, name);
}

static void prepend(PythonLaunch *self, const char *name, const char *item, const char *separator) {
    const char *old = g_environ_getenv(self->environment, name);
    g_autofree char *value = g_strjoin(separator, item, old && *old ? old : NULL, NULL);
    set(self, name, value);
}

/* Tests that start the project's own programs by name expect its environment to be active. */
static void activate_environment(PythonLaunch *self) {
    g_autofree char *program = g_canonicalize_filename(self->argv[0], self->folder);
    g_autofree char *programs = g_path_get_dirname(program);
    g_autofree char *environment = g_path_get_dirname(programs);
    if (strchr(self->argv[0], '/') && !strchr(programs, ':') && folder_holds(environment, "pyvenv.cfg")) {
        prepend(self, "PATH", programs, ":");
        set(self, "VIRTUAL_ENV", environment);
    }
}

static void choose_hooks(PythonLaunch *self) {
    bool is_pytest = python_command_is_pytest(self->argv) && python_command_is_direct(self->argv);
    set(self, "FAULTLINE_UNITTEST", is_pytest ? NULL : "1");
}

PythonLaunch *python_launch_new(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    g_autoptr(PythonLaunch) self = g_new(PythonLaunch, 1);
    *self = (PythonLaunch){python_find_command(options, error), g_get_environ(), g_strdup(options->root)};
    g_autofree char *agent = self->argv ? install_agent(job, error) : NULL;
    g_autofree char *list_path = g_build_filename(job->scratch, "sources", NULL);
    g_autofree char *launches = g_build_filename(job->scratch, "launches", NULL);
    g_autoptr(GString) list = python_list_sources(options->root);
    if (!agent || !make_folder(launches, error) ||
        !g_file_set_contents_full(list_path, list->str, (gssize)list->len, G_FILE_SET_CONTENTS_NONE, 0666,
                                  error)) {
        return NULL;
    }
    /* These come from an outer run, where faultline is itself under test. */
    const char *const inherited[] = {"FAULTLINE_PARENT", "FAULTLINE_VARIANT", "FAULTLINE_COPY",
                                     "FAULTLINE_AS_IS"};
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++) {
        set(self, inherited[i], NULL);
    }
    if (!options->command) {
        activate_environment(self);
    }
    prepend(self, "PYTHONPATH", agent, ":");
    prepend(self, "PYTEST_PLUGINS", "faultline_probe.pytest_hooks", ",");
    set(self, "FAULTLINE_ROOT", options->root);
    set(self, "FAULTLINE_WORKSPACE", job->workspace);
    set(self, "FAULTLINE_SOURCES", list_path);
    set(self, "FAULTLINE_LAUNCHES", python_command_is_direct(self->argv) ? NULL : launches);
    choose_hooks(self);
    return g_steal_pointer(&self);
}

/* Takes the strings up to an empty one, or to `end`. */
static GStrv take_strings(const char **at, const char *end, bool stops_at_empty) {
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (; *at < end && (**at || !stops_at_empty); *at += strlen(*at) + 1) {
        g_strv_builder_add(strings, *at);
    }
    *at += *at < end;
    return g_strv_builder_end(strings);
}

/* A report holds the folder, the environment, an empty string and the arguments, each ending in NUL. */
PythonLaunch *python_launch_take_reported(const RunJob *job, const PythonLaunch *command) {
    const char *folder = g_environ_getenv(command->environment, "FAULTLINE_LAUNCHES");
    if (!folder) {
        return NULL;
    }
    g_autoptr(GPtrArray) reports = files_matching(folder, "*");
    g_autofree char *text = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < reports->len; i++) {
        if (reports->len == 1) {
            g_file_get_contents(reports->pdata[i], &text, &size, NULL);
        }
        unlink(reports->pdata[i]); /* the environment may hold secrets */
    }
    if (!text || (!g_str_equal(text, job->options->root) && !path_below(text, job->options->root))) {
        return NULL;
    }
    const char *at = text + strlen(text) + 1;
    g_autoptr(PythonLaunch) self = g_new0(PythonLaunch, 1);
    self->folder = g_strdup(text);
    self->environment = take_strings(&at, text + size, true);
    self->argv = take_strings(&at, text + size, false);
    if (!self->argv[0]) {
        return NULL;
    }
    set(self, "FAULTLINE_LAUNCHES", NULL);
    choose_hooks(self);
    return g_steal_pointer(&self);
}

/* Returns the path in the copy for one in the root that the copy has, and otherwise the path in the root. */
static char *path_for_copy(const char *path, const char *root, const char *copy) {
    const char *relative = g_str_equal(path, root) ? "" : path_below(path, root);
    return relative && folder_holds(copy, relative) ? g_build_filename(copy, relative, NULL) : g_strdup(path);
}

static void move_to_copy(PythonLaunch *self, const char *root, const char *copy) {
    for (char **word = self->argv; *word; word++) {
        bool is_path = **word == '/' || (word == self->argv && strchr(*word, '/'));
        if (is_path) {
            g_autofree char *path = g_canonicalize_filename(*word, self->folder);
            g_free(*word);
            *word = path_for_copy(path, root, copy);
        }
    }
    g_autofree char *folder = self->folder;
    self->folder = path_for_copy(folder, root, copy);
    set(self, "FAULTLINE_COPY", copy);
}

static GStrv without_workers(char *const *argv) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char *const *word = argv; *word; word++) {
        if (!g_str_equal(*word, "--parallel") && !g_str_has_prefix(*word, "--parallel=")) {
            g_strv_builder_add(words, *word);
        } else if (!strchr(*word, '=') && word[1] &&
                   (g_ascii_isdigit(*word[1]) || g_str_equal(word[1], "auto"))) {
            word++;
        }
    }
    return g_strv_builder_end(words);
}

PythonLaunch *python_launch_for_variant(const PythonLaunch *self, const char *root, const char *copy,
                                        const char *temporary, bool is_serial) {
    PythonLaunch *launch = g_new(PythonLaunch, 1);
    *launch = (PythonLaunch){is_serial ? without_workers(self->argv) : g_strdupv(self->argv),
                             g_strdupv(self->environment), g_strdup(self->folder)};
    g_autofree char *coverage = g_build_filename(temporary, "coverage", NULL);
    set(launch, "FAULTLINE_VARIANT", temporary);
    set(launch, "COVERAGE_FILE", coverage);
    set(launch, "DJANGO_TEST_PROCESSES", is_serial ? "1" : g_getenv("DJANGO_TEST_PROCESSES"));
    if (copy) {
        move_to_copy(launch, root, copy);
    }
    return launch;
}
