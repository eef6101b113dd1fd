/* Builds with Make, after `configure` if there is one; or with the user's --build command. */
#include "base/files.h"
#include "base/shell.h"
#include "base/walk.h"
#include "runners/native/build/make_targets.h"
#include "runners/native/build/own_build.h"
#include "runners/native/build/stale.h"
#include "runners/native/build/systems.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/trace/supervisor.h"

#include <string.h>
#include <unistd.h>

#define SCRIPTS "{" MAKEFILES ",configure,configure.ac,configure.in,configure.sh}"
#define HOMES "{src,test,tests}/" MAKEFILES

/* $1 is the tree, and the rest is --configure. What Autoconf wrote for a folder that has since moved is
 * written anew. A folder in which the user has run `configure` keeps their options. */
static const char configure_script[] =
    "cd \"$1\" && shift || exit\n"
    "if [ $# = 0 ] && [ ! -e .faultline-ran-configure ]; then\n"
    "    if grep -qs ^ac_pwd= config.status; then\n"
    "        grep -qxF \"ac_pwd='$PWD'\" config.status || { ./config.status --recheck && ./config.status; }\n"
    "        exit\n"
    "    fi\n"
    "    [ -f configure.ac ] || [ ! -f Makefile ] || { [ ! -f config.mk ] && [ ! -f config.h ] && [ ! -f "
    "configure.log ]; } || exit 0\n"
    "fi\n"
    "cd \"$FAULTLINE_COPY\"\n"
    "if [ ! -f configure ] && { [ -f configure.ac ] || [ -f configure.in ]; }; then\n"
    "    autoreconf --install || { [ -f autogen.sh ] && NOCONFIGURE=1 sh autogen.sh; } || exit\n"
    "fi\n"
    "for script in configure configure.sh; do\n"
    "    [ -f $script ] || continue\n"
    "    : > .faultline-ran-configure\n"
    "    if [ -x $script ]; then exec ./$script \"$@\"; else exec sh $script \"$@\"; fi\n"
    "done\n";

static bool any_file_matches(const char *folder, const char *pattern) {
    g_autoptr(GPtrArray) found = files_matching(folder, pattern);
    return found->len > 0;
}

static bool is_present(const RunOptions *options) {
    return any_file_matches(options->root, "{" SCRIPTS "," HOMES "}");
}

/* Autoconf may have been run in a folder of its own. A project may have its only Makefile below the root. */
static char *find_place(const RunOptions *options) {
    if (options->build || options->configure || any_file_matches(options->root, MAKEFILES)) {
        return NULL;
    }
    g_autofree char *users = build_find_users(options->root, "config.status");
    g_autoptr(GPtrArray) homes = files_matching(options->root, HOMES);
    if (!users && homes->len > 0 && !any_file_matches(options->root, SCRIPTS)) {
        users = g_path_get_dirname(homes->pdata[0]);
    }
    return users ? g_strdup(path_below(users, options->root)) : NULL;
}

/* Variables and Makefiles that the user gives to `make check` hold for the build too. */
static void add_users_words(const RunOptions *options, GString *line) {
    for (char *const *word = command_arguments(options, "make"); word && *word; word++) {
        if (pattern_matches("^\\w+[:+]?=", *word) || (word[1] && g_str_equal(*word, "-f")) ||
            g_str_equal(word[-1], "-f")) {
            shell_append(line, *word);
        }
    }
}

static void add_own_configure(const Build *build, GString *line) {
    const char *root = build->job->options->root;
    g_autofree char *missing = own_build_missing_options(build);
    if (!build_is_marked(build, "ran-configure") || (!*missing && folder_holds(root, "config.status"))) {
        return;
    }
    const char *name = folder_holds(build->folder, "configure") ? "configure" : "configure.sh";
    g_autofree char *script = g_build_filename(build->folder, name, NULL);
    g_string_append_printf(line, "%s%s%s%s && ", folder_holds(root, name) ? "" : "autoreconf --install && ",
                           g_file_test(script, G_FILE_TEST_IS_EXECUTABLE) ? "./" : "sh ", name, missing);
}

/* Where the default target has failed and the tests could be run all the same, it must not stop them. */
static void add_own_steps(const Build *build, const GPtrArray *programs G_GNUC_UNUSED, GString *line) {
    const RunOptions *options = build->job->options;
    if (options->build) {
        bool is_simple = !pattern_matches("[;|\\n]|\\bcd\\b", options->build);
        g_string_append_printf(line, is_simple ? "%s && " : "(%s) && ", options->build);
    } else if (is_present(options)) {
        add_own_configure(build, line);
        g_string_append(line, "make");
        if (!g_str_equal(build->own_tree, options->root)) {
            shell_append(g_string_append(line, " -C"), own_build_spell(build, build->own_tree));
        }
        add_users_words(options, line);
        g_string_append(line, build_is_marked(build, "built") ? " && " : " -k; ");
    }
}

static Build *open_build(const RunJob *job, GError **error) {
    const RunOptions *options = job->options;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    if (!options->build && !is_present(options) && (!options->command || options->inputs || options->table)) {
        fail(error, "say how the program is built, as in --build 'cc -o program *.c'");
        return NULL;
    }
    if (folder_holds(options->root, "CMakeCache.txt")) {
        fail(error, "CMake has been run in the sources, so a build of a copy would write into them; use "
                    "--runner cmake");
        return NULL;
    }
    if (!build_add_configure_words(job, arguments, error)) {
        return NULL;
    }
    g_autofree char *place = find_place(options);
    g_autofree char *settings =
        g_strconcat(options->build ? options->build : "", "\n", options->configure, NULL);
    Build *build = build_open(job, &(BuildPlan){"copy", place, settings, add_own_steps}, error);
    if (build) {
        build->arguments = (char **)g_ptr_array_free(g_steal_pointer(&arguments), FALSE);
        feedback_remark(job->feedback, "Building a copy in %s", build_short_path(build, build->folder));
    }
    return build;
}

/* Automake's Makefiles configure themselves anew when they must. */
static bool configure(Build *build, const Changes *changes, GError **error) {
    bool is_current = build_is_marked(build, "configured") && (!changes->has_scripts || is_automake(build));
    if (is_current || build->job->options->build) {
        return true;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", configure_script, "sh", build->tree, NULL);
    g_strv_builder_addv(words, (const char **)build->arguments);
    g_auto(GStrv) command = g_strv_builder_end(words);
    bool ok = build_step(build, "configuring", (const char *const *)command, error);
    build_set_mark(build, "configured", ok);
    return ok;
}

/* A build may run the tests too, and one of them may hang. Sets `output` to what it printed if it fails. */
static bool run_watched(const Build *build, const char *script, char **output, GError **error) {
    const RunJob *job = build->job;
    const char *const argv[] = {"sh", "-c", script, NULL};
    g_autofree char *path = g_build_filename(job->scratch, "build", NULL);
    g_autoptr(Trace) trace = trace_open(path, error);
    int log = trace ? runner_open_log(job, argv, error) : -1;
    if (log < 0) {
        return false;
    }
    g_autoptr(GString) console = g_string_new(NULL);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(build->environment), COUNTERS_VARIABLE, path, TRUE);
    environment = g_environ_setenv(environment, WHOLE_VARIABLE, "1", TRUE);
    double patience = job->options->timeout > 0 ? job->options->timeout : RUN_DEFAULT_TIMEOUT;
    Supervisor supervisor = {trace, console, log, patience, build->deadline, .may_be_silent = true};
    ProcessEnd end;
    bool ran = supervisor_run(
        &supervisor, &(ProcessSpec){argv, (const char *const *)environment, build->tree}, &end, error);
    close(log);
    *output = ran && end.status != 0 ? g_string_free(g_steal_pointer(&console), FALSE) : NULL;
    return ran;
}

/* Many a Makefile fails when it is run in parallel. */
static char *make_command(const RunOptions *options) {
    g_autoptr(GString) words = g_string_new("make");
    add_users_words(options, words);
    return options->jobs > 1 ? g_strdup_printf("%s -j%d || %s", words->str, options->jobs, words->str)
                             : g_strdup(words->str);
}

/* Where nothing failed to compile, what failed may be a test, or a step that the tests do not need. */
static bool build_all(Build *build, const Changes *changes, GError **error) {
    const RunOptions *options = build->job->options;
    bool has_inputs = options->inputs || options->table;
    if (!changes_any(changes) && build_is_marked(build, "built") && !options->build && !has_inputs) {
        return true;
    }
    if (!options->build && !is_present(options)) {
        stale_products_forget(build, changes, false);
        return true;
    }
    build_set_mark(build, "built", false);
    stale_products_forget(build, changes, is_automake(build));
    g_autofree char *script = options->build ? build_relocate(build, options->build) : make_command(options);
    g_autofree char *output = NULL;
    build_take_note(build, "failed", NULL);
    if (!run_watched(build, script, &output, error)) {
        return false;
    }
    bool has_no_tests = options->build || has_inputs;
    if (output && (has_no_tests ||
                   (build_take_note(build, "failed", NULL) && pattern_matches("error|undefined", output)))) {
        return build_fail(build, "the build", output, error);
    }
    build_set_mark(build, "built", !output);
    return true;
}

static Harness *find_harness(Build *build, GError **error) {
    const RunOptions *options = build->job->options;
    if (command_arguments(options, "ctest") || (options->build && !options->command)) {
        Harness *harness = ctest_harness_new(build, NULL, error);
        if (harness || *error) {
            return harness;
        }
    }
    g_autoptr(GPtrArray) commands = options->command ? NULL : make_test_commands(build);
    return commands && commands->len > 0 ? script_harness_of_guesses(build, commands) : NULL;
}

const BuildSystem make_system = {is_present, open_build, configure, build_all, find_harness};
