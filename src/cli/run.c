/* faultline run: runs the tests with per-test coverage, stores the run, and prints the diagnosis. */
#include <stdlib.h>

#include "base/files.h"
#include "base/shell.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/diagnose.h"
#include "cli/warden.h"
#include "collect/run.h"
#include "store/store.h"
#include "store/store_folder.h"

enum { JOB_LIMIT = 4096, RERUN_LIMIT = 100 };

/* The options that decide which tests there are and how they are built, all of them text or lists of text.
 * They are stored with the run, recalled by --resume and --affected, and compared by merge. */
static GOptionEntry *suite_entries(RunOptions *options) {
    const GOptionEntry entries[] = {
        {"runner", 0, 0, G_OPTION_ARG_FILENAME, &options->runner, "Use this runner, not the one detected",
         "NAME"},
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &options->build, "Build with this shell command", "COMMAND"},
        {"configure", 0, 0, G_OPTION_ARG_FILENAME, &options->configure,
         "More arguments for cmake or meson setup", "WORDS"},
        {"split", 0, 0, G_OPTION_ARG_FILENAME, &options->split,
         "Run the programs of known C and C++ frameworks as single 'cases' (default), or 'none'", "MODE"},
        {"each", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs,
         "Run the command once for each of these files, as {} or on standard input", "GLOB"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &options->table,
         "Run the command once for each row of this CSV file, with {COLUMN} filled in", "FILE"},
        {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &options->standard_input,
         "Give the command this file as standard input, such as '{base}.in'", "FILE"},
        {"expect", 0, 0, G_OPTION_ARG_FILENAME, &options->expect,
         "Compare the command's output with this file, such as '{base}.out'", "FILE"},
        {"reference", 0, 0, G_OPTION_ARG_FILENAME, &options->reference,
         "Compare the command's output and status with this program's", "COMMAND"},
        {"include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->include,
         "Rank these files, though they look like tests or third-party code", "GLOB"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->exclude, "Do not rank these files", "GLOB"},
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

static void clear_values(const GOptionEntry *entries) {
    for (; entries->long_name; entries++) {
        if (entries->arg == G_OPTION_ARG_FILENAME_ARRAY) {
            g_clear_pointer((char ***)entries->arg_data, g_strfreev);
        } else {
            g_clear_pointer((char **)entries->arg_data, g_free);
        }
    }
}

static void run_options_clear(RunOptions *options) {
    g_autofree GOptionEntry *entries = suite_entries(options);
    clear_values(entries);
    g_strfreev(options->command);
    g_free(options->root);
    g_free(options->suite);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

static char *spell_suite(const GOptionEntry *entries, char *const *command) {
    GString *line = g_string_new(NULL);
    for (; entries->long_name; entries++) {
        bool is_list = entries->arg == G_OPTION_ARG_FILENAME_ARRAY;
        char *const *values = is_list ? *(char ***)entries->arg_data : entries->arg_data;
        for (size_t i = 0; values && (is_list || i == 0) && values[i]; i++) {
            g_autofree char *word = g_strconcat("--", entries->long_name, "=", values[i], NULL);
            shell_append(line, word);
        }
    }
    for (size_t i = 0; command && command[i]; i++) {
        if (i == 0) {
            shell_append(line, "--");
        }
        shell_append(line, command[i]);
    }
    return g_string_free(line, false);
}

static GStrv split_suite(const char *suite) {
    g_autofree char *line = g_strconcat("run ", suite, NULL);
    GStrv words = NULL;
    return g_shell_parse_argv(line, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

/* Given no other options, --resume and --affected take those of the run that they go on from. */
static bool recall_suite(Feedback *feedback, RunOptions *options, const GOptionEntry *entries,
                         GError **error) {
    g_autofree char *earlier = options->command ? NULL : collect_earlier_suite(options);
    if (!earlier || g_str_equal(earlier, options->suite)) {
        return true;
    }
    g_auto(GStrv) given = split_suite(options->suite);
    g_auto(GStrv) words = split_suite(earlier);
    for (char **word = given; *word; word++) {
        if (!g_strv_contains((const char **)words, *word)) {
            return true;
        }
    }
    feedback_remark(feedback, "As before: faultline run %s", earlier);
    g_free(options->suite);
    options->suite = g_steal_pointer(&earlier);
    clear_values(entries);
    options->command = split_trailing(words);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse_strv(context, &words, error);
}

static bool check_options(RunOptions *options, const char *shard, GError **error) {
    options->is_shard = shard != NULL;
    if (shard && !shard_parse(shard, &options->shard)) {
        return fail(error, "--shard takes I/N with I from 1 to N, such as 2/8, not '%s'", shard);
    }
    if (options->jobs < 1 || options->jobs > JOB_LIMIT) {
        return fail(error, "--jobs takes a number from 1 to %d, not %d", JOB_LIMIT, options->jobs);
    }
    if (options->reruns < 0 || options->reruns > RERUN_LIMIT) {
        return fail(error, "--reruns takes a number from 0 to %d, not %d", RERUN_LIMIT, options->reruns);
    }
    if (!(options->timeout >= 0)) {
        return fail(error, "--timeout takes a number of seconds above 0, not %g", options->timeout);
    }
    options->root = realpath(".", NULL);
    return options->root || fail_errno(error, ".", "open");
}

static bool conclude(Invocation *call, Diagnoser *diagnoser, const RunOptions *options,
                     const RunSummary *summary, GError **error) {
    const char *folder = path_below(summary->folder, options->root);
    if (options->affected && summary->carried) {
        feedback_remark(call->feedback, "Ran %u test%s; kept the earlier results of %u", summary->ran,
                        plural(summary->ran), summary->carried);
    }
    if (options->is_shard) {
        feedback_remark(call->feedback,
                        "Shard %u/%u: %u of %u test%s failed. It is in %s, for 'faultline merge'",
                        options->shard.index + 1, options->shard.count, summary->failed, summary->ran,
                        plural(summary->ran), folder);
        return true;
    }
    g_autoptr(Spectrum) spectrum = store_load(folder, error);
    return spectrum && diagnoser_conclude(diagnoser, call, spectrum, error);
}

static bool run(Invocation *call, GError **error) {
    g_auto(RunOptions) options = {.jobs = (int)g_get_num_processors(), .reruns = 1, .shard = {0, 1}};
    g_auto(Diagnoser) diagnoser = {0};
    g_autofree char *shard = NULL;
    g_autofree char *output = NULL;
    gboolean resume = false;
    gboolean affected = false;
    gboolean gate = false;
    g_autofree GOptionEntry *suite = suite_entries(&options);
    const GOptionEntry entries[] = {
        {"affected", 0, 0, G_OPTION_ARG_NONE, &affected,
         "Run only the tests that failed or ran a changed file"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &resume, "Go on with the run that was cut short"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs, "Run N native tests at once (default: all cores)",
         "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.timeout, "End a test that takes longer (default: 60)",
         "SECONDS"},
        {"reruns", 0, 0, G_OPTION_ARG_INT, &options.reruns,
         "Rerun a failure N times to see if it is flaky (default: 1)", "N"},
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Run only the I-th of N parts of the suite, for merge",
         "I/N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Also keep a copy of the run in this folder",
         "DIR"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &gate, "Exit with status 1 if a test fails"},
        {0},
    };
    invocation_add_options(call, entries);
    invocation_add_options(call, suite);
    diagnoser_add_options(&diagnoser, call);
    if (!invocation_parse(call, 0, 0, error) || !diagnoser_check(&diagnoser, error) ||
        !check_options(&options, shard, error)) {
        return false;
    }
    options.resume = resume;
    options.affected = affected;
    options.command = call->trailing && *call->trailing ? g_strdupv(call->trailing) : NULL;
    options.suite = spell_suite(suite, options.command);
    if ((resume || affected) && !recall_suite(call->feedback, &options, suite, error)) {
        return false;
    }

    if (output && !store_prepare_copy(output, error)) {
        return false;
    }

    warden_start();
    RunSummary summary;
    bool ok = collect_run(&options, call->feedback, &summary, error) &&
              (!output || store_copy_run(summary.folder, output, error)) &&
              conclude(call, &diagnoser, &options, &summary, error);
    call->gate_failed = gate && summary.failed > 0;
    g_free(summary.folder);
    return ok;
}

const Command run_command = {
    .name = "run",
    .operands = "[-- COMMAND...]",
    .summary = "Run the tests with per-test coverage, and tell where the bugs are",
    .examples = "faultline run\n"
                "faultline run -- pytest tests/unit -n 4\n"
                "faultline run --affected\n"
                "faultline run --shard 2/8",
    .formats = DIAGNOSIS_FORMATS,
    .run = run,
};
