/* The probe lies in a folder called node_modules, which test frameworks and coverage tools pass over. */
#include "runners/node/agent.h"

#include <sys/stat.h>

#include "base/embedded.h"

#define FOLDER "node_modules/faultline-probe"
#define MODULES(X)                                                                                           \
    X(probe)                                                                                                 \
    X(stream)                                                                                                \
    X(selection)                                                                                             \
    X(counters) X(tests) X(serving) X(launch) X(watcher) X(mocha) X(jest) X(vitest) X(node_test) X(warm)
#define DECLARE(name) EMBEDDED_DECLARE(node_##name);
#define ROW(name) {FOLDER "/" #name ".js", EMBEDDED(node_##name)},

MODULES(DECLARE)
EMBEDDED_DECLARE(node_node);

static GStrv prepend(GStrv environment, const char *name, const char *item, const char *separator) {
    g_autofree char *value = g_strjoin(separator, item, g_environ_getenv(environment, name), NULL);
    return g_environ_setenv(environment, name, value, true);
}

GStrv node_agent_install(const RunJob *job, GError **error) {
    static const struct {
        const char *name, *text;
    } files[] = {MODULES(ROW){FOLDER "/bin/node", EMBEDDED(node_node)}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path =
            runner_install(job, files[i].name, files[i].text, strlen(files[i].text), error);
        if (!path) {
            return NULL;
        }
        chmod(path, 0755);
    }
    g_autoptr(GString) option = g_string_new(job->workspace);
    g_string_replace(option, "\\", "\\\\", 0);
    g_string_replace(option, "\"", "\\\"", 0);
    g_string_append(g_string_prepend(option, "--require \""), "/" FOLDER "/probe.js\"");
    g_autofree char *programs = g_build_filename(job->workspace, FOLDER, "bin", NULL);
    GStrv environment = prepend(g_get_environ(), "NODE_OPTIONS", option->str, " ");
    environment = prepend(environment, "PATH", programs, ":");
    environment = g_environ_unsetenv(environment, "FAULTLINE_TEST");
    environment = g_environ_unsetenv(environment, "FAULTLINE_FRAMEWORK");
    environment = g_environ_unsetenv(environment, "FAULTLINE_LAUNCH");
    return g_environ_setenv(environment, "FAULTLINE_NODE_OPTION", option->str, true);
}
