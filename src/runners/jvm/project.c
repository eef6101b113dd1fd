/* Maven takes the agent through a property of Surefire, Gradle through an init script, and any other command
 * through JAVA_TOOL_OPTIONS. Maven and Gradle are told to go on after failing tests, so their status tells
 * only of other failures; but where the project has a setting of its own for that, it is left to decide. */
#include "runners/jvm/project.h"

#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/files.h"
#include "base/shell.h"
#include "store/store_folder.h"

EMBEDDED_DECLARE(jvm_agent);
EMBEDDED_DECLARE(gradle_script);

/* Probes make methods longer, and HotSpot would only interpret those that pass 8,000 bytes. */
#define JIT_OPTION "-XX:-DontCompileHugeMethods"

typedef struct {
    JvmTool tool;
    const char *program;
    const char *wrapper;   /* the script that a project may keep in its root */
    const char *builds[5]; /* files that show a project of this tool */
} ToolRow;

static const ToolRow tools[] = {
    {JVM_MAVEN, "mvn", "mvnw", {"pom.xml"}},
    {JVM_GRADLE,
     "gradle",
     "gradlew",
     {"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}},
    {JVM_OTHER, "ant", "ant"},
    {JVM_OTHER, "java", "java"},
};

static const ToolRow *find_tool(const RunOptions *options) {
    g_autofree char *program = options->command ? g_path_get_basename(options->command[0]) : NULL;
    for (const ToolRow *tool = tools; tool < tools + G_N_ELEMENTS(tools); tool++) {
        if (program && (g_str_equal(program, tool->program) || g_str_equal(program, tool->wrapper))) {
            return tool;
        }
        for (const char *const *build = tool->builds; !program && *build; build++) {
            if (folder_holds(options->root, *build)) {
                return tool;
            }
        }
    }
    return NULL;
}

bool jvm_project_detect(const RunOptions *options) {
    return find_tool(options) != NULL;
}

bool jvm_project_mentions(const JvmProject *self, const char *pattern) {
    return g_regex_match_simple(pattern, self->settings, G_REGEX_RAW, 0);
}

static void set_variable(JvmProject *self, const char *name, const char *value) {
    self->environment = g_environ_setenv(self->environment, name, value, true);
}

/* Reaches every JVM under the command. The JVM announces the variable on standard error, where a test of a
 * child process could see it, so Maven and Gradle do without it. */
static void attach_to_all(JvmProject *self) {
    const char *own = g_environ_getenv(self->environment, "JAVA_TOOL_OPTIONS");
    g_autofree char *options =
        g_strdup_printf("%s \"-javaagent:%s\" " JIT_OPTION, own ? own : "", self->agent);
    set_variable(self, "JAVA_TOOL_OPTIONS", options);
}

/* The command, without the words that match `dropped`. */
static GString *command_without(const JvmProject *self, const char *dropped) {
    GString *line = g_string_new(NULL);
    for (unsigned i = 0; i < self->argv->len; i++) {
        if (!dropped || !g_regex_match_simple(dropped, self->argv->pdata[i], G_REGEX_RAW, 0)) {
            shell_append(line, self->argv->pdata[i]);
        }
    }
    return line;
}

/* Apache's builds fail on any file without a licence, and would take ours for the project's. */
static bool hide_from_rat(JvmProject *self, GError **error) {
    const char patterns[] = STORE_NAME "*\n" STORE_NAME "/**\n";
    g_autofree char *file = runner_install(self->job, "jvm/rat-excludes", patterns, strlen(patterns), error);
    if (file && !jvm_project_mentions(self, "rat\\.excludesFile")) {
        g_ptr_array_add(self->argv, g_strconcat("-Drat.excludesFile=", file, NULL));
    }
    return file != NULL;
}

/* Surefire and Failsafe append their `debug` property to the forked JVM's options, after any argLine. */
static bool attach_to_maven(JvmProject *self, GError **error) {
    static const struct {
        const char *name, *filter, *variable;
    } plugins[] = {{"surefire", "test", "FAULTLINE_RERUN"}, {"failsafe", "it.test", "FAULTLINE_RERUN_IT"}};
    g_autoptr(GString) plain = command_without(self, "^-D(it\\.)?test=");
    for (size_t i = 0; i < G_N_ELEMENTS(plugins); i++) {
        g_autofree char *lenient =
            g_strdup_printf(" -D%s.failIfNoSpecifiedTests=false -DfailIfNoTests=false", plugins[i].name);
        g_autofree char *rerun =
            g_strdup_printf("%s%s -D%s={#}", plain->str,
                            jvm_project_mentions(self, "<modules>") ? lenient : "", plugins[i].filter);
        set_variable(self, plugins[i].variable, rerun);
        g_ptr_array_add(self->argv, g_strdup_printf("-Dmaven.%s.debug=\"-javaagent:%s=%s\" " JIT_OPTION,
                                                    plugins[i].name, self->agent, plugins[i].variable));
    }
    g_ptr_array_add(self->argv, g_strdup("--batch-mode"));
    g_ptr_array_add(self->argv, g_strdup("--fail-at-end"));
    self->is_made_lenient = !jvm_project_mentions(self, "testFailureIgnore|maven\\.test\\.failure\\.ignore");
    if (self->is_made_lenient) {
        g_ptr_array_add(self->argv, g_strdup(JVM_LENIENT_OPTION));
    }
    if (jvm_project_mentions(self, "forkCount[>=]\\s*0\\b(?!\\.)|forkMode[>=]\\s*(never|none)")) {
        attach_to_all(self);
    }
    return hide_from_rat(self, error);
}

static bool attach_to_gradle(JvmProject *self, GError **error) {
    char *script = runner_install(self->job, "jvm/faultline.gradle", EMBEDDED(gradle_script),
                                  EMBEDDED_SIZE(gradle_script), error);
    if (!script) {
        return false;
    }
    /* A rerun names its own task, and keeps the program and the properties. */
    g_autoptr(GString) launcher = g_string_new(NULL);
    for (unsigned i = 0; i < self->argv->len; i++) {
        const char *word = self->argv->pdata[i];
        if (i == 0 || g_str_has_prefix(word, "-P") || g_str_has_prefix(word, "-D")) {
            shell_append(launcher, word);
        }
    }
    self->is_made_lenient = !jvm_project_mentions(self, "[iI]gnoreFailures");
    set_variable(self, "FAULTLINE_LENIENT", self->is_made_lenient ? "yes" : "");
    set_variable(self, "FAULTLINE_AGENT", self->agent);
    set_variable(self, "FAULTLINE_LAUNCHER", launcher->str);
    g_ptr_array_add(self->argv, g_strdup("--continue"));
    g_ptr_array_add(self->argv, g_strdup("--init-script"));
    g_ptr_array_add(self->argv, script);
    return true;
}

/* The project's wrapper pins the tool's version, so it comes first. */
static bool choose_command(JvmProject *self, const ToolRow *tool, GError **error) {
    const RunOptions *options = self->job->options;
    for (char **word = options->command; word && *word; word++) {
        g_ptr_array_add(self->argv, g_strdup(*word));
    }
    if (options->command) {
        return true;
    }
    if (!tool) {
        return fail(error, "there is no pom.xml or build.gradle here; give the test command after `--`");
    }
    g_autofree char *wrapper = g_build_filename(options->root, tool->wrapper, NULL);
    g_autofree char *installed = g_find_program_in_path(tool->program);
    bool wrapped = g_file_test(wrapper, G_FILE_TEST_IS_EXECUTABLE);
    if (!wrapped && !installed) {
        return fail(error, "`%s` is not on the PATH, and the project has no executable ./%s; install it",
                    tool->program, tool->wrapper);
    }
    g_ptr_array_add(self->argv, wrapped ? g_strconcat("./", tool->wrapper, NULL) : g_strdup(tool->program));
    g_ptr_array_add(self->argv, g_strdup("test"));
    return true;
}

static void read_settings(JvmProject *self) {
    self->shown = g_string_free(command_without(self, NULL), false);
    GString *settings = g_string_new(self->shown);
    const GPtrArray *scripts = jvm_sources_build_scripts(self->sources);
    for (unsigned i = 0; i < scripts->len; i++) {
        g_autofree char *path = g_build_filename(self->job->options->root, scripts->pdata[i], NULL);
        g_autofree char *text = NULL;
        g_file_get_contents(path, &text, NULL, NULL);
        g_string_append_printf(settings, "\n%s", text ? text : "");
        catalog_depend_on(self->job->catalog, path);
    }
    self->settings = g_string_free(settings, false);
}

static void describe_job(JvmProject *self) {
    const RunOptions *options = self->job->options;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(number, sizeof number, options->timeout > 0 ? options->timeout : RUN_DEFAULT_TIMEOUT);
    set_variable(self, "FAULTLINE_TIMEOUT", number);
    g_snprintf(number, sizeof number, "%d", getpid());
    set_variable(self, "FAULTLINE_PROCESS", number);
    set_variable(self, "FAULTLINE_ROOT", options->root);
    set_variable(self, "FAULTLINE_LAUNCHES", self->launches);
}

JvmProject *jvm_project_open(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    if (strpbrk(job->workspace, "=\":")) {
        fail_at(error, options->root, 0,
                "the JVM cannot load an agent from a path with = : or \" in it; "
                "run the tests in a copy of the project elsewhere");
        return NULL;
    }
    const ToolRow *tool = find_tool(options);
    g_autoptr(JvmProject) self = g_new(JvmProject, 1);
    *self = (JvmProject){.job = job,
                         .tool = tool ? tool->tool : JVM_OTHER,
                         .sources = jvm_sources_new(options->root),
                         .launches = g_build_filename(job->scratch, "launches", NULL),
                         .argv = g_ptr_array_new_null_terminated(16, g_free, true),
                         .environment = g_get_environ()};
    self->constants = jvm_constants_new(job, self->sources);
    self->agent =
        runner_install(job, "jvm/faultline-agent.jar", EMBEDDED(jvm_agent), EMBEDDED_SIZE(jvm_agent), error);
    if (!self->agent || !choose_command(self, tool, error) || !make_folder(self->launches, error)) {
        return NULL;
    }
    read_settings(self);
    describe_job(self);
    if (self->tool == JVM_OTHER) {
        attach_to_all(self);
    } else if (!(self->tool == JVM_MAVEN ? attach_to_maven : attach_to_gradle)(self, error)) {
        return NULL;
    }
    return g_steal_pointer(&self);
}

void jvm_project_free(JvmProject *self) {
    jvm_constants_free(self->constants);
    jvm_sources_free(self->sources);
    g_free(self->agent);
    g_free(self->launches);
    g_free(self->shown);
    g_free(self->settings);
    g_ptr_array_unref(self->argv);
    g_strfreev(self->environment);
    g_free(self);
}
