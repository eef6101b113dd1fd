/* The JVM's main class is the agent's Direct.java. A warm JVM has only the libraries on its class path, and
 * is told the project's own entries apart. */
#include "runners/jvm/direct.h"

#include <string.h>

#include "runners/jvm/copy.h"
#include "runners/jvm/results.h"

struct JvmDirect {
    JvmProject *project;
    const JvmLaunch *launch;
    const char *folder;
    char *tests_file;
    ProbeServer *server;
};

JvmDirect *jvm_direct_new(JvmProject *project, const JvmLaunch *launch, const char *folder) {
    JvmDirect *self = g_new(JvmDirect, 1);
    *self =
        (JvmDirect){project, launch, folder,
                    g_strdup_printf("%s/tests-%p", project->job->scratch, (void *)self), probe_server_new()};
    g_file_set_contents_full(self->tests_file, launch->tests->str, (gssize)launch->tests->len,
                             G_FILE_SET_CONTENTS_NONE, 0666, NULL);
    return self;
}

void jvm_direct_free(JvmDirect *self) {
    probe_server_free(self->server);
    g_free(self->tests_file);
    g_free(self);
}

static char *in_copy(const JvmDirect *self, const char *text) {
    return jvm_move_paths(text, self->project->job->options->root, self->folder);
}

/* These runs are short, so the quick compiler is the better one. The project's own options come later, and
 * win. */
static char **command_line(const JvmDirect *self, bool is_warm) {
    const char *root = self->project->job->options->root;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *agent = g_strconcat("-javaagent:", self->project->agent, NULL);
    g_strv_builder_add_many(words, self->launch->java, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", agent,
                            NULL);
    for (unsigned i = 0; i < self->launch->options->len; i++) {
        g_autofree char *option = in_copy(self, self->launch->options->pdata[i]);
        g_strv_builder_add(words, option);
    }
    g_autoptr(GPtrArray) entries = jvm_outputs_class_path(self->launch, root);
    g_autoptr(GPtrArray) own = g_ptr_array_new_null_terminated(8, g_free, true);
    g_autoptr(GString) shared = g_string_new(self->project->agent);
    for (unsigned i = 0; i < entries->len; i++) {
        g_autofree char *entry = in_copy(self, entries->pdata[i]);
        bool is_library =
            g_str_equal(entry, entries->pdata[i]) ||
            g_regex_match_simple("(?<!/build)/libs?/.*\\.jar$", entry + strlen(self->folder), G_REGEX_RAW, 0);
        if (is_warm && !is_library) {
            g_ptr_array_add(own, g_steal_pointer(&entry));
        } else {
            g_string_append_printf(shared, ":%s", entry);
        }
    }
    if (is_warm) {
        g_strv_builder_add_many(words, JVM_SERVER_OPTIONS, NULL);
    }
    g_strv_builder_add_many(words, "-cp", shared->str, "faultline.agent.Direct", self->tests_file, NULL);
    g_strv_builder_addv(words, (const char **)own->pdata);
    return g_strv_builder_end(words);
}

/* The options of JAVA_TOOL_OPTIONS are among the launch's. */
static char **environment_of(const JvmDirect *self) {
    char **environment = g_strdupv(self->project->environment);
    for (unsigned i = 0; i < self->launch->variables->len; i++) {
        g_autofree char *setting = in_copy(self, self->launch->variables->pdata[i]);
        g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
        environment =
            parts[0] && parts[1] ? g_environ_setenv(environment, parts[0], parts[1], true) : environment;
    }
    return g_environ_setenv(g_environ_unsetenv(environment, "JAVA_TOOL_OPTIONS"), "FAULTLINE_ROOT",
                            self->folder, true);
}

bool jvm_direct_run(JvmDirect *self, const TestSelection *tests, const Variant *variant, bool is_warm,
                    TestSink *sink, GError **error) {
    g_auto(GStrv) argv = command_line(self, is_warm);
    g_auto(GStrv) environment = environment_of(self);
    g_autofree char *working_folder = in_copy(self, self->launch->folder);
    Variant patient = *variant;
    if (variant->timeout > 0 && !(is_warm && probe_server_is_running(self->server))) {
        patient.timeout += JVM_START_SECONDS;
    }
    ProbeCommand command = jvm_probe_command(self->project, &patient);
    command.argv = (const char **)argv;
    command.environment = (const char **)environment;
    command.folder = self->folder;
    command.working_folder = working_folder;
    command.server = is_warm ? self->server : NULL;
    return probe_run(self->project->job, &command, tests, sink, &(ProbeSummary){0}, error);
}
