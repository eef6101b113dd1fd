/* Runs the project's own test command with the agent of agents/jvm in each JVM that runs tests. Each build
 * tool has its way in, which leaves the project's own JVM options as they are. */
#include "runners/jvm/runner.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "runners/jvm/sources.h"
#include "runners/probe.h"

#include <signal.h>
#include <string.h>

EMBEDDED_DECLARE(jvm_agent);
EMBEDDED_DECLARE(gradle_script);

/* Probes make methods longer, and HotSpot would only interpret those that pass 8,000 bytes. */
#define JIT_OPTION "-XX:-DontCompileHugeMethods"

/* The agent stops a looping test itself, which saves a new JVM. It gets this much time to do so. */
#define GRACE_SECONDS 1.0

typedef struct {
    const RunJob *job;
    const struct Tool *tool;
    JvmSources *sources;
    char *agent;
    GPtrArray *argv;
    char **environment;
} JvmRun;

typedef struct Tool {
    const char *program;
    const char *wrapper;       /* the script that a project may keep in its root */
    const char *const *builds; /* files that show a project of this tool */
    bool fails_on_red;         /* whether failing tests give a non-zero status */
    bool (*attach)(JvmRun *run, GError **error);
} Tool;

static void set_variable(JvmRun *run, const char *name, const char *value) {
    run->environment = g_environ_setenv(run->environment, name, value, true);
}

static char *agent_options(const JvmRun *run) {
    return g_strdup_printf("\"-javaagent:%s\" " JIT_OPTION, run->agent);
}

/* Reaches every JVM under the command. The JVM announces the variable on standard error, where a test of a
 * child process could see it, so Maven and Gradle do without it. */
static bool attach_to_all(JvmRun *run, GError **error G_GNUC_UNUSED) {
    const char *own = g_environ_getenv(run->environment, "JAVA_TOOL_OPTIONS");
    g_autofree char *agent = agent_options(run);
    g_autofree char *options = g_strjoin(" ", own ? own : "", agent, NULL);
    set_variable(run, "JAVA_TOOL_OPTIONS", options);
    return true;
}

/* Tells whether the command, Maven's options or any pom.xml match `pattern`. */
static bool maven_mentions(const JvmRun *run, const char *pattern) {
    const char *options = g_getenv("MAVEN_OPTS");
    g_autofree char *command = g_strjoinv(" ", (char **)run->argv->pdata);
    if (g_regex_match_simple(pattern, command, G_REGEX_RAW, 0) ||
        g_regex_match_simple(pattern, options ? options : "", G_REGEX_RAW, 0)) {
        return true;
    }
    const GPtrArray *scripts = jvm_sources_build_scripts(run->sources);
    for (guint i = 0; i <= scripts->len; i++) {
        const char *script = i < scripts->len ? scripts->pdata[i] : ".mvn/maven.config";
        g_autofree char *path = g_build_filename(run->job->options->root, script, NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) &&
            g_regex_match_simple(pattern, text, G_REGEX_RAW, 0)) {
            return true;
        }
    }
    return false;
}

/* Surefire and Failsafe append their `debug` property to the forked JVM's options, after any argLine. */
static bool attach_to_maven(JvmRun *run, GError **error) {
    bool forks = !maven_mentions(run, "forkCount[>=]\\s*0\\b(?!\\.)|forkMode[>=]\\s*(never|none)");
    g_autofree char *agent = agent_options(run);
    g_autofree char *launcher = g_shell_quote(run->argv->pdata[0]);
    g_autofree char *rerun = g_strdup_printf(
        "%s test%s -Dtest={#}",
        strpbrk(run->argv->pdata[0], " '\"$&;()") ? launcher : (char *)run->argv->pdata[0],
        maven_mentions(run, "<modules>") ? " -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
                                         : "");
    set_variable(run, "FAULTLINE_RERUN", rerun);
    g_ptr_array_add(run->argv, g_strdup("--batch-mode"));
    g_ptr_array_add(run->argv, g_strdup("-Dmaven.test.failure.ignore=true"));
    const char *const plugins[] = {"surefire", "failsafe"};
    for (size_t i = 0; i < G_N_ELEMENTS(plugins); i++) {
        g_ptr_array_add(run->argv, g_strdup_printf("-Dmaven.%s.debug=%s", plugins[i], agent));
        g_ptr_array_add(run->argv, g_strdup_printf("-D%s.rerunFailingTestsCount=%d", plugins[i],
                                                   run->job->options->reruns));
    }
    return forks || attach_to_all(run, error);
}

static bool attach_to_gradle(JvmRun *run, GError **error) {
    char *script = runner_install(run->job, "jvm/faultline.gradle", EMBEDDED(gradle_script),
                                  EMBEDDED_SIZE(gradle_script), error);
    if (!script) {
        return false;
    }
    set_variable(run, "FAULTLINE_AGENT", run->agent);
    set_variable(run, "FAULTLINE_LAUNCHER", run->argv->pdata[0]);
    g_ptr_array_add(run->argv, g_strdup("--continue"));
    g_ptr_array_add(run->argv, g_strdup("--init-script"));
    g_ptr_array_add(run->argv, script);
    return true;
}

static const char *const maven_builds[] = {"pom.xml", NULL};
static const char *const gradle_builds[] = {"build.gradle", "build.gradle.kts", "settings.gradle",
                                            "settings.gradle.kts", NULL};
static const char *const no_builds[] = {NULL};

static const Tool tools[] = {
    {"mvn", "mvnw", maven_builds, false, attach_to_maven},
    {"gradle", "gradlew", gradle_builds, false, attach_to_gradle},
    {"ant", "ant", no_builds, true, attach_to_all},
    {"java", "java", no_builds, true, attach_to_all},
};
#define ANY_TOOL (&tools[G_N_ELEMENTS(tools) - 1])

static const Tool *find_tool(const RunOptions *options) {
    g_autofree char *program = options->command ? g_path_get_basename(options->command[0]) : NULL;
    for (const Tool *tool = tools; tool <= ANY_TOOL; tool++) {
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

static bool detect(const RunOptions *options) {
    return find_tool(options) != NULL;
}

/* The project's wrapper pins the tool's version, so it comes first. */
static bool choose_command(JvmRun *run, GError **error) {
    const RunOptions *options = run->job->options;
    for (char **word = options->command; word && *word; word++) {
        g_ptr_array_add(run->argv, g_strdup(*word));
    }
    if (options->command) {
        return true;
    }
    if (run->tool == ANY_TOOL) {
        return fail(error, "there is no pom.xml or build.gradle here; give the test command after `--`");
    }
    g_autofree char *wrapper = g_build_filename(options->root, run->tool->wrapper, NULL);
    g_autofree char *installed = g_find_program_in_path(run->tool->program);
    bool wrapped = g_file_test(wrapper, G_FILE_TEST_IS_EXECUTABLE);
    if (!wrapped && !installed) {
        return fail(error, "`%s` is not on the PATH, and the project has no executable ./%s; install it",
                    run->tool->program, run->tool->wrapper);
    }
    g_ptr_array_add(run->argv,
                    wrapped ? g_strconcat("./", run->tool->wrapper, NULL) : g_strdup(run->tool->program));
    g_ptr_array_add(run->argv, g_strdup("test"));
    return true;
}

static double timeout_of(const RunOptions *options) {
    return options->timeout > 0 ? options->timeout : RUN_DEFAULT_TIMEOUT;
}

static void jvm_run_free(JvmRun *run) {
    jvm_sources_free(run->sources);
    g_free(run->agent);
    g_ptr_array_unref(run->argv);
    g_strfreev(run->environment);
    g_free(run);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JvmRun, jvm_run_free)

static void *prepare(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    const Tool *tool = find_tool(options);
    g_autoptr(JvmRun) run = g_new(JvmRun, 1);
    *run = (JvmRun){.job = job,
                    .tool = tool ? tool : ANY_TOOL,
                    .sources = jvm_sources_new(options->root),
                    .argv = g_ptr_array_new_null_terminated(16, g_free, true),
                    .environment = g_get_environ()};
    if (strpbrk(job->workspace, "=\":")) {
        fail_at(error, options->root, 0,
                "the JVM cannot load an agent from a path with = : or \" in it; "
                "run the tests in a copy of the project elsewhere");
        return NULL;
    }
    const char *const build[] = {"sh", "-c", options->build, NULL};
    if (!choose_command(run, error) ||
        (options->build && !runner_step(job, "the build", build, NULL, error))) {
        return NULL;
    }
    run->agent =
        runner_install(job, "jvm/faultline-agent.jar", EMBEDDED(jvm_agent), EMBEDDED_SIZE(jvm_agent), error);
    if (!run->agent || !run->tool->attach(run, error)) {
        return NULL;
    }

    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    set_variable(run, "FAULTLINE_TIMEOUT", g_ascii_dtostr(seconds, sizeof seconds, timeout_of(options)));
    set_variable(run, "FAULTLINE_ROOT", options->root);
    const GPtrArray *scripts = jvm_sources_build_scripts(run->sources);
    for (guint i = 0; i < scripts->len; i++) {
        catalog_depend_on(job->catalog, scripts->pdata[i]);
    }
    return g_steal_pointer(&run);
}

static char *resolve(const char *origin, void *data) {
    const JvmRun *run = data;
    bool is_test = false;
    const char *path = jvm_sources_find(run->sources, origin, &is_test);
    if (path && is_test) {
        catalog_mark_test_code(run->job->catalog, path);
    }
    return g_strdup(path);
}

static void explain_death(const char *stem, TestRecord *record, void *data G_GNUC_UNUSED) {
    g_autofree char *note = g_strconcat(stem, ".death", NULL);
    char *cause = NULL;
    if (g_file_get_contents(note, &cause, NULL, NULL)) {
        g_free(record->message);
        record->message = cause;
    }
}

static bool test(void *state, const TestSelection *tests, const Variant *variant G_GNUC_UNUSED,
                 TestSink *sink, GError **error) {
    JvmRun *run = state;
    const RunJob *job = run->job;
    RunOptions options = *job->options;
    options.timeout = timeout_of(&options) + GRACE_SECONDS;
    RunJob patient = *job;
    patient.options = &options;
    ProbeCommand command = {.argv = (const char *const *)run->argv->pdata,
                            .environment = (const char *const *)run->environment,
                            .last_signal = SIGTERM,
                            .resolve = resolve,
                            .explain_death = explain_death,
                            .data = run};
    ProbeSummary summary;
    const char *program = command.argv[0];
    feedback_remark(job->feedback, "Running the tests with %s", program);
    if (!probe_run(&patient, &command, tests, sink, &summary, error)) {
        return false;
    }
    if (summary.tests == 0) {
        g_autofree char *problem = g_strdup_printf(summary.end.status ? "`%s` failed before any test ran"
                                                                      : "`%s` ran no JUnit or TestNG test",
                                                   program);
        return runner_fail_with_log(job, problem, error);
    }
    if (summary.end.status != 0 && !run->tool->fails_on_red) {
        feedback_warn(job->feedback, "`%s` failed, so some tests may not have run; see %s", program,
                      job->log);
    }
    return true;
}

const Runner jvm_runner = {"jvm", detect, prepare, test, (GDestroyNotify)jvm_run_free};
