/* The JVM's main class is the agent's Direct.java. A warm JVM has only the libraries on its class path, and
 * is told the project's own entries apart. */
#include "runners/jvm/direct.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "runners/jvm/copy.h"
#include "runners/jvm/results.h"
#include "runners/jvm/server.h"
#include "runners/probe_orders.h"

/* The command that probe_run follows for a warm JVM: it passes the spool on, and ends with the reply. */
#define CLIENT "printf '%s%s\\n' \"$FAULTLINE_SPOOL\" \"$2\" >\"$0\" && read -r reply <\"$1\""

struct JvmDirect {
    JvmProject *project;
    const JvmLaunch *launch;
    const char *folder;
    char *tests_file;
    JvmServer *server; /* or NULL */
};

JvmDirect *jvm_direct_new(JvmProject *project, const JvmLaunch *launch, const char *folder) {
    JvmDirect *self = g_new(JvmDirect, 1);
    *self = (JvmDirect){project, launch, folder,
                        g_strdup_printf("%s/tests-%p", project->job->scratch, (void *)self)};
    g_file_set_contents_full(self->tests_file, launch->tests->str, (gssize)launch->tests->len,
                             G_FILE_SET_CONTENTS_NONE, 0666, NULL);
    return self;
}

void jvm_direct_free(JvmDirect *self) {
    g_clear_pointer(&self->server, jvm_server_stop);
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
    g_strv_builder_add_many(words, "-cp", shared->str, "faultline.agent.Direct", self->tests_file, NULL);
    if (is_warm) {
        g_strv_builder_add(words, JVM_SERVER_REPLIES);
        g_strv_builder_addv(words, (const char **)own->pdata);
    }
    return g_strv_builder_end(words);
}

static char **with_setting(char **environment, const char *setting) {
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    return parts[0] && parts[1] ? g_environ_setenv(environment, parts[0], parts[1], true) : environment;
}

/* The options of JAVA_TOOL_OPTIONS are among the launch's. */
static char **environment_of(const JvmDirect *self) {
    char **environment = g_strdupv(self->project->environment);
    for (unsigned i = 0; i < self->launch->variables->len; i++) {
        g_autofree char *setting = in_copy(self, self->launch->variables->pdata[i]);
        environment = with_setting(environment, setting);
    }
    return g_environ_setenv(g_environ_unsetenv(environment, "JAVA_TOOL_OPTIONS"), "FAULTLINE_ROOT",
                            self->folder, true);
}

static bool run_cold(const JvmDirect *self, const TestSelection *tests, const Variant *variant,
                     TestSink *sink, GError **error) {
    g_auto(GStrv) java = command_line(self, false);
    g_autofree char *folder = in_copy(self, self->launch->folder);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "env", "-C", folder, NULL);
    g_strv_builder_addv(words, (const char **)java);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_auto(GStrv) environment = environment_of(self);
    for (const char *const *setting = variant->environment; setting && *setting; setting++) {
        environment = with_setting(environment, *setting);
    }
    Variant patient = *variant;
    patient.timeout += variant->timeout > 0 ? JVM_START_SECONDS : 0;
    ProbeCommand command = jvm_probe_command(self->project, &patient);
    command.argv = (const char **)argv;
    command.environment = (const char **)environment;
    command.folder = self->folder;
    return probe_run(self->project->job, &command, tests, sink, &(ProbeSummary){0}, error);
}

/* The agent needs a spool to start with, and an empty one for a variant will do. */
static bool start_server(JvmDirect *self, GError **error) {
    const RunJob *job = self->project->job;
    g_autofree char *spool = g_build_filename(job->scratch, "idle", NULL);
    ProbeCommand idle = {.variant = &(Variant){0}};
    g_autoptr(TestSelection) none = selection_only(NULL);
    g_auto(GStrv) argv = command_line(self, true);
    g_auto(GStrv) environment = g_environ_setenv(environment_of(self), "FAULTLINE_SPOOL", spool, true);
    g_autofree char *folder = in_copy(self, self->launch->folder);
    return make_folder(spool, error) && probe_write_orders(spool, self->folder, &idle, none, error) &&
           (self->server =
                jvm_server_start(job, (const char **)argv, (const char **)environment, folder, error));
}

/* Takes each test out of the selection as it is reported. */
typedef struct {
    TestSink sink;
    TestSink *next;
    TestSelection *remaining;
} Counter;

static bool count(TestSink *sink, TestRecord *record, GError **error) {
    const Counter *self = (Counter *)sink;
    selection_remove(self->remaining, record->name);
    return self->next->add(self->next, record, error);
}

static bool ask_server(JvmDirect *self, const Variant *variant, Counter *counter, bool *has_died,
                       GError **error) {
    Variant patient = *variant;
    patient.timeout += variant->timeout > 0 && !self->server ? JVM_START_SECONDS : 0;
    if (!self->server && !start_server(self, error)) {
        return false;
    }
    g_autofree char *requests = g_strdup_printf("/proc/%d/fd/%d", getpid(), self->server->requests);
    g_autofree char *replies = g_strdup_printf("/proc/%d/fd/%d", getpid(), self->server->replies);
    g_autoptr(GString) settings = g_string_new(NULL);
    for (const char *const *setting = variant->environment; setting && *setting; setting++) {
        g_string_append_printf(settings, "\t%s", *setting);
    }
    ProbeCommand command = jvm_probe_command(self->project, &patient);
    command.argv = (const char *const[]){"sh", "-c", CLIENT, requests, replies, settings->str, NULL};
    command.folder = self->folder;
    g_autoptr(TestSelection) tests = selection_copy(counter->remaining);
    ProbeSummary summary = {0};
    bool ok = probe_run(self->project->job, &command, tests, &counter->sink, &summary, error);
    *has_died = summary.end.status != 0 || process_wait(&self->server->process, 0);
    if (!ok || *has_died) {
        g_clear_pointer(&self->server, jvm_server_stop);
    }
    return ok;
}

bool jvm_direct_run(JvmDirect *self, const TestSelection *tests, const Variant *variant, bool is_warm,
                    TestSink *sink, GError **error) {
    if (!is_warm) {
        return run_cold(self, tests, variant, sink, error);
    }
    g_autoptr(TestSelection) remaining = selection_copy(tests);
    Counter counter = {{count}, sink, remaining};
    for (bool again = true; again;) {
        unsigned before = remaining->names->len;
        bool has_died = false;
        if (!ask_server(self, variant, &counter, &has_died, error)) {
            return false;
        }
        again = has_died && remaining->names->len > 0 && remaining->names->len < before &&
                !variant->stops_at_failure;
    }
    return true;
}
