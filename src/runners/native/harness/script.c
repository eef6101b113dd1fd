/* Runs any command: a Make target, Autotest, or a script.
 *
 * The tests that Automake's drivers run are read from their files. Whatever else the command starts is
 * divided by what it prints (cases/by_starts.c). The command's exit status decides between red and green. */
#include "base/files.h"
#include "base/walk.h"
#include "runners/mirror.h"
#include "runners/native/build/make_targets.h"
#include "runners/native/build/stale.h"
#include "runners/native/build/tuning.h"
#include "runners/native/cases/commands.h"
#include "runners/native/cases/divide.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/cases/records.h"
#include "runners/native/harness/automake.h"
#include "runners/native/harness/harness.h"

#include <string.h>

typedef struct {
    Harness harness;
    const Build *build;
    GPtrArray *commands; /* those that are left to try */
    bool is_guessed;
    bool is_build; /* so the steps of the user's own build are all that a rerun needs */
} Script;

static void free_script(Harness *harness) {
    g_ptr_array_unref(((Script *)harness)->commands);
    g_free(harness);
}

static bool is_build_tool(char *const *argv) {
    return pattern_matches("(^|/)(g?make|ninja|cmake|meson)$", argv[0]);
}

static bool on_tick(Supervisor *supervisor, GError **error) {
    return automake_report_passes(supervisor->data, error);
}

/* Autotest keeps what a failing group printed in its folder. */
static void add_autotest_log(Case *part) {
    const Start *start = part->starts->len ? part->starts->pdata[0] : NULL;
    g_autofree char *folder = start ? pattern_find("^(.*\\.dir/\\d+)", start->command.folder) : NULL;
    g_autoptr(GPtrArray) logs = folder ? files_matching(folder, "test*.log") : NULL;
    g_autofree char *text = NULL;
    if (logs && logs->len > 0 && g_file_get_contents(logs->pdata[0], &text, NULL, NULL)) {
        case_set_output(part, g_strconcat(part->output, text, NULL));
    }
}

/* What the drivers of Automake have not accounted for. */
static Case *rest_of(const Script *self, const Round *round, char *const *argv, const char *folder,
                     const GString *console, bool has_drivers) {
    const RunOptions *options = self->build->job->options;
    g_autofree char *spelt =
        g_strjoinv(" ", options->command && !self->is_build ? options->command : self->commands->pdata[0]);
    g_autofree char *name = build_shorten_paths(self->build, spelt);
    Case *rest = case_new(name);
    const GPtrArray *starts = trace_starts(round->trace);
    for (unsigned i = 0; i < starts->len; i++) {
        Start *start = starts->pdata[i];
        if (!start->is_closed) {
            trace_finish_start(round->trace, start);
            case_add_start(rest, start);
        }
    }
    case_take_transcript(rest, console->str, console->len);
    for (char *line = rest->output; has_drivers && *line;
         line += strcspn(line, "\n"), line += *line != '\0') {
        if (pattern_matches("^(X?PASS|X?FAIL|SKIP|ERROR): ", line)) {
            memset(line, ' ', strcspn(line, "\n"));
        }
    }
    const Start *only = rest->starts->len == 1 ? rest->starts->pdata[0] : NULL;
    rest->is_direct = only && only->ancestors->len == 0;
    rest->command = self->is_build ? g_strdup("") : command_in_folder(self->build, folder, NULL, argv);
    rest->is_built_by_command = self->harness.builds_tests;
    return rest;
}

/* Beside Automake's tests, a tool that ran and did not fail was only a step of the build. */
static bool report_rest(Round *round, Case *rest, bool is_suite, bool has_drivers, GError **error) {
    for (unsigned i = 0; i < rest->starts->len; i++) {
        g_autoptr(Case) one = case_new("");
        case_add_start(one, rest->starts->pdata[i]);
        case_mark_test_code(round->observer, one);
    }
    g_autoptr(GPtrArray) parts = is_suite ? divide_by_starts(round->observer, rest, true) : NULL;
    if (!parts) {
        return (has_drivers && !verdict_is_failure(rest->verdict)) ||
               round_report(round, round->observer, rest, error);
    }
    cases_make_names_unique(parts);
    bool ok = true;
    for (unsigned i = 0; ok && i < parts->len; i++) {
        Case *part = parts->pdata[i];
        part->command = g_strdup(rest->command);
        part->is_built_by_command = rest->is_built_by_command;
        if (verdict_is_failure(part->verdict)) {
            add_autotest_log(part);
        }
        bool is_step = has_drivers && part->ground == GROUND_NONE && !part->is_direct;
        ok = is_step || round_report(round, round->observer, part, error);
    }
    return ok;
}

/* A selected test that a passing command no longer shows, as one that only a failure gave a name, has passed.
 */
static bool report_unseen(Round *round, GError **error) {
    bool ok = true;
    for (unsigned i = 0; ok && round->selection->only && i < round->selection->names->len; i++) {
        const char *name = round->selection->names->pdata[i];
        g_autoptr(TestRecord) record = round_has_delivered(round, name) ? NULL : test_record_new(name);
        ok = !record || round->sink->add(round->sink, record, error);
    }
    return ok;
}

/* Sets `is_idle`, and reports nothing, if a guessed command passes without having run a test. */
static bool run_command(Script *self, Round *round, char *const *argv, const char *folder, bool is_whole,
                        bool *is_idle, GError **error) {
    const Build *build = self->build;
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(build->environment), "GNUMAKEFLAGS", "-k", TRUE);
    environment = tuning_add_setting(environment);
    g_autoptr(GPtrArray) drivers = files_matching(build->folder, "{.,*}/{test-driver,tap-driver.sh}");
    if (drivers->len > 0 && round->jobs > 1 && is_build_tool(argv)) {
        g_autofree char *flags = g_strdup_printf("-k -j%d", round->jobs);
        environment = g_environ_setenv(environment, "GNUMAKEFLAGS", flags, TRUE);
        self->harness.has_added_jobs = true;
    }
    g_autoptr(Automake) automake = automake_new(round);
    g_autoptr(GString) console = g_string_new(NULL);
    Supervisor supervisor = {.console = console,
                             .is_one_test = is_built_file(argv[0]) && path_below(argv[0], build->folder),
                             .on_tick = on_tick,
                             .data = automake};
    ProcessEnd end;
    build_take_note(build, "failed", NULL);
    if (!round_run(round, &supervisor, (const char *const *)argv, folder, environment, &end, error)) {
        return false;
    }
    bool has_run = trace_starts(round->trace)->len > 0;
    bool is_broken = end.status != 0 && build_take_note(build, "failed", NULL) &&
                     pattern_matches("error|undefined", console->str);
    if (is_broken && (!has_run || (round->variant && round->variant->file_count > 0))) {
        return build_fail(build, "the build of the tests", console->str, error);
    }
    if (!automake_finish(automake, end.status == 0, error)) {
        return false;
    }
    bool has_drivers = automake_count(automake) > 0;
    *is_idle = self->is_guessed && end.status == 0 && !has_run && !has_drivers && !is_automake(build);
    if (!has_run && !has_drivers && end.status == 0 && !*is_idle && !round->variant) {
        feedback_warn(build->job->feedback,
                      "the test command started no program of the project; it may hold no tests");
    }
    if (!has_run && !has_drivers && end.status != 0 && is_build_tool(argv) && !end.timed_out) {
        g_autofree char *spelt = g_strjoinv(" ", (char **)argv);
        g_autofree char *what = g_strdup_printf("'%s' started no program of the project, and", spelt);
        return build_fail(build, what, console->str, error);
    }
    g_autoptr(Case) rest = rest_of(self, round, argv, folder, console, has_drivers);
    rest->seconds = end.seconds;
    rest->verdict = end.timed_out                                            ? VERDICT_TIMED_OUT
                    : end.status != 0 && !(has_drivers && round->has_failed) ? VERDICT_FAILED
                                                                             : VERDICT_PASSED;
    return *is_idle || (report_rest(round, rest, is_build_tool(argv), has_drivers, error) &&
                        (end.status != 0 || !is_whole || report_unseen(round, error)));
}

/* Automake can be asked for one test. Returns false with `error` unset if it does not know them all. */
static bool run_named(Script *self, Round *round, const GPtrArray *names, GError **error) {
    enum { MOST_NAMES = 8 }; /* beyond which one run of all is quicker */
    bool ok = names && names->len <= MOST_NAMES && self->is_guessed && is_automake(self->build);
    for (int is_real = 0; is_real < 2; is_real++) {
        for (unsigned i = 0; ok && i < names->len && !round_may_stop(round); i++) {
            g_autofree char *folder = NULL;
            g_auto(GStrv) argv = automake_command(self->build, names->pdata[i], &folder);
            ok = argv && (!is_real || run_command(self, round, argv, folder, false, &(bool){false}, error));
        }
    }
    return ok;
}

static bool run(Harness *harness, Round *round, const GPtrArray *names, GError **error) {
    Script *self = (Script *)harness;
    if (run_named(self, round, names, error) || *error) {
        return !*error;
    }
    if (!is_automake(self->build) && !self->is_build && is_build_tool(self->commands->pdata[0])) {
        stale_programs_renew(self->build);
    }
    for (bool is_idle = false;; g_ptr_array_remove_index(self->commands, 0)) {
        g_autofree char *spelt = g_strjoinv(" ", self->commands->pdata[0]);
        if (!round->variant && self->is_guessed) {
            feedback_remark(self->build->job->feedback, "Running '%s'", spelt);
        }
        if (!run_command(self, round, self->commands->pdata[0],
                         self->is_guessed ? self->build->tree : self->build->folder, true, &is_idle, error)) {
            return false;
        }
        if (!is_idle || self->commands->len == 1) {
            round->found_nothing = is_idle;
            return true;
        }
    }
}

Harness *script_harness_of_guesses(const Build *build, GPtrArray *commands) {
    Script *self = g_new(Script, 1);
    *self = (Script){
        {NULL, is_build_tool(commands->pdata[0]), run, free_script}, build, g_ptr_array_ref(commands), true};
    return &self->harness;
}

Harness *script_harness_new(const Build *build, const char *const *command) {
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(commands, g_strdupv((char **)command));
    Script *self = (Script *)script_harness_of_guesses(build, commands);
    self->is_guessed = false;
    self->harness.builds_tests = !path_below(command[0], build->folder) || !is_built_file(command[0]);
    return &self->harness;
}

Harness *script_harness_of_build(const Build *build, const char *const *command) {
    Script *self = (Script *)script_harness_new(build, command);
    self->is_build = true;
    return &self->harness;
}
