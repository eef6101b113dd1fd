/* Runs `meson test`, with the user's arguments, and reads its log of results.
 *
 * Meson logs each test's command, and when it began and ended. A start belongs to a test that was running at
 * the time; of several, to the one whose command Meson's own child still shows. */
#include "base/input.h"
#include "base/walk.h"
#include "runners/native/build/tool_json.h"
#include "runners/native/cases/commands.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/harness/harness.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define LOG_NAME "faultline"

enum { USUAL_SECONDS = 30 }; /* Meson's time limit */

typedef struct {
    Harness harness;
    const Build *build;
    json_t *listing;
    char **options; /* the user's */
    char **chosen;  /* the tests that the user named */
} Meson;

static const char *text_of(json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void free_meson(Harness *harness) {
    Meson *self = (Meson *)harness;
    g_ptr_array_unref(harness->tests);
    json_decref(self->listing);
    g_strfreev(self->options);
    g_strfreev(self->chosen);
    g_free(self);
}

/* Meson's own choice of what malloc fills memory with is random, which would make runs differ. */
static char **environment_of(const Meson *self) {
    return g_environ_setenv(g_strdupv(self->build->environment), "MALLOC_PERTURB_", "165", FALSE);
}

static char **command_for(const Meson *self, const GPtrArray *names, const char *const *more) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "meson", "test", "--no-rebuild", NULL);
    g_strv_builder_addv(words, (const char **)more);
    g_strv_builder_addv(words, (const char **)self->options);
    /* A name is read as PROJECT:NAME, and as a pattern. */
    bool is_plain = names != NULL;
    for (unsigned i = 0; is_plain && i < names->len; i++) {
        is_plain = !pattern_matches("[:*?[]|^-| #\\d+$", names->pdata[i]);
    }
    for (unsigned i = 0; is_plain && i < names->len; i++) {
        g_strv_builder_add(words, names->pdata[i]);
    }
    g_strv_builder_addv(words, is_plain ? (const char *[]){NULL} : (const char **)self->chosen);
    return g_strv_builder_end(words);
}

/* The log's name for a test may begin with its project and suites. The longest name that fits is meant. */
static unsigned find_test(const Meson *self, json_t *entry, const bool *taken) {
    const char *logged = text_of(entry, "name");
    g_autofree char *command = json_dumps(json_object_get(entry, "command"), JSON_ENCODE_ANY);
    unsigned best = G_MAXUINT;
    size_t best_score = 0;
    for (unsigned i = 0; i < json_array_size(self->listing); i++) {
        json_t *test = json_array_get(self->listing, i);
        const char *name = text_of(test, "name");
        size_t before = strlen(logged) - strlen(name);
        if (taken[i] || !g_str_has_suffix(logged, name) ||
            (before > 0 && !strchr(" :", logged[before - 1]))) {
            continue;
        }
        g_autofree char *own = json_dumps(json_object_get(test, "cmd"), JSON_ENCODE_ANY);
        size_t score = 1 + 2 * strlen(name) + (g_strcmp0(own, command) == 0);
        best = score > best_score ? i : best;
        best_score = MAX(best_score, score);
    }
    return best;
}

/* An interpreter's name may stand before the command, and libtool or a shell may have replaced it. */
static bool shows_command(const Command *child, json_t *command) {
    size_t count = json_array_size(command);
    bool same = count > 0 && count <= child->arguments->len;
    for (size_t i = 0; same && i < count; i++) {
        same = g_strcmp0(json_string_value(json_array_get(command, i)),
                         child->arguments->pdata[child->arguments->len - count + i]) == 0;
    }
    return same;
}

static bool has_settings(const Start *start, json_t *settings) {
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value) {
        if (g_strcmp0(start_setting(start, name), json_string_value(value)) != 0) {
            return false;
        }
    }
    return true;
}

static double distance(const Start *start, json_t *entry, bool is_taken) {
    enum { OTHER_COMMAND = 1000, OTHER_SETTINGS = 100, TAKEN = 10, OTHER_TIME = 1000000 };
    const double slack = 0.05; /* for the seconds that Meson rounds */
    unsigned count = start->ancestors->len;
    const Command *child = count > 1 ? &g_array_index(start->ancestors, Command, count - 2) : &start->command;
    double since =
        (double)start->time / G_USEC_PER_SEC - json_number_value(json_object_get(entry, "starttime"));
    bool is_within = since > -slack && since < json_number_value(json_object_get(entry, "duration")) + slack;
    return (is_within ? 0 : OTHER_TIME) +
           (shows_command(child, json_object_get(entry, "command")) ? 0 : OTHER_COMMAND) +
           (is_within && has_settings(start, json_object_get(entry, "env")) ? 0 : OTHER_SETTINGS) +
           (is_taken && child == &start->command ? TAKEN : 0) + MIN(fabs(since), 1);
}

static Case *read_result(const Meson *self, json_t *entry, bool *taken) {
    unsigned index = find_test(self, entry, taken);
    Case *result = case_new(index == G_MAXUINT ? text_of(entry, "name") : self->harness.tests->pdata[index]);
    if (index != G_MAXUINT) {
        taken[index] = true;
    }
    const char *word = text_of(entry, "result");
    result->verdict = g_str_equal(word, "OK")                                  ? VERDICT_PASSED
                      : pattern_matches("^(SKIP|EXPECTEDFAIL|IGNORED)$", word) ? VERDICT_SKIPPED
                      : g_str_equal(word, "TIMEOUT")                           ? VERDICT_TIMED_OUT
                                                                               : VERDICT_FAILED;
    result->reason =
        g_str_equal(word, "UNEXPECTEDPASS") ? g_strdup("it should have failed")
        : g_str_equal(word, "ERROR") && json_integer_value(json_object_get(entry, "returncode")) == 0
            ? g_strdup("its output breaks the protocol, as by ending before its plan does")
            : NULL;
    result->seconds = json_number_value(json_object_get(entry, "duration"));
    g_autofree char *output = g_strconcat(text_of(entry, "stdout"), text_of(entry, "stderr"), NULL);
    case_take_transcript(result, output, strlen(output));
    result->is_direct = index != G_MAXUINT &&
                        g_str_equal(text_of(json_array_get(self->listing, index), "protocol"), "exitcode");
    if (verdict_is_failure(result->verdict)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        g_ptr_array_add(names, result->name);
        g_auto(GStrv) argv = command_for(self, names, (const char *[]){"--verbose", NULL});
        result->command = command_in_folder(self->build, self->build->tree, NULL, argv);
    }
    return result;
}

static void share_out_starts(const Round *round, json_t *entries, GPtrArray *results) {
    const GPtrArray *starts = trace_starts(round->trace);
    for (unsigned i = 0; i < starts->len && results->len > 0; i++) {
        Start *start = starts->pdata[i];
        unsigned best = 0;
        double least = INFINITY;
        for (unsigned k = 0; k < results->len; k++) {
            double far =
                distance(start, json_array_get(entries, k), ((Case *)results->pdata[k])->starts->len > 0);
            best = far < least ? k : best;
            least = MIN(least, far);
        }
        trace_finish_start(round->trace, start);
        start->position = NO_POSITION;
        case_add_start(results->pdata[best], start);
    }
}

/* The log's name may end in that of a set-up or a wrapper. A test that an interruption cut short is left out.
 */
static bool report_results(const Meson *self, Round *round, GError **error) {
    g_autoptr(GPtrArray) logs = files_matching(self->build->tree, "meson-logs/" LOG_NAME "*.json");
    g_autoptr(Input) log = logs->len > 0 ? input_open(logs->pdata[0], NULL) : NULL;
    json_auto_t *entries = json_array();
    g_autoptr(GPtrArray) results = cases_new();
    g_autofree bool *taken = g_new0(bool, json_array_size(self->listing));
    for (Line line; log && input_next_line(log, &line, NULL);) {
        json_t *entry = json_loads(line.text, JSON_ALLOW_NUL, NULL);
        if (json_array_append_new(entries, entry) == 0) {
            g_ptr_array_add(results, read_result(self, entry, taken));
        }
    }
    share_out_starts(round, entries, results);
    bool ok = true;
    for (unsigned i = 0; ok && i < results->len; i++) {
        Case *result = results->pdata[i];
        json_t *entry = json_array_get(entries, i);
        const Start *only = result->starts->len == 1 ? result->starts->pdata[0] : NULL;
        bool is_itself = only && only->ancestors->len == 1 &&
                         shows_command(&only->command, json_object_get(entry, "command"));
        result->is_direct &= is_itself && !result->reason;
        if (is_itself) {
            g_autofree char *printed = json_dumps(json_object_get(entry, "command"), JSON_ENCODE_ANY);
            case_describe_start(self->build, result, printed);
        }
        bool is_cut_short = g_str_equal(text_of(entry, "result"), "INTERRUPT") ||
                            (process_interrupted(NULL) && verdict_is_failure(result->verdict));
        ok = is_cut_short || round_report(round, round->observer, result, error);
    }
    return ok;
}

static bool run(Harness *harness, Round *round, const GPtrArray *names, GError **error) {
    Meson *self = (Meson *)harness;
    g_autoptr(GPtrArray) old = files_matching(self->build->tree, "meson-logs/" LOG_NAME "*");
    for (unsigned i = 0; i < old->len; i++) {
        unlink(old->pdata[i]);
    }
    g_autofree char *jobs = g_strdup_printf("--num-processes=%d", round->jobs);
    g_autofree char *factor = round->timeout > USUAL_SECONDS
                                  ? g_strdup_printf("-t%d", 1 + (int)round->timeout / USUAL_SECONDS)
                                  : NULL;
    g_auto(GStrv) argv =
        command_for(self, names, (const char *[]){"--logbase=" LOG_NAME, jobs, factor, NULL});
    g_auto(GStrv) environment = environment_of(self);
    g_autoptr(GString) console = g_string_new(NULL);
    Supervisor supervisor = {.console = console, .patience = -1, .may_be_silent = true};
    ProcessEnd end;
    if (!round_run(round, &supervisor, (const char *const *)argv, self->build->tree, environment, &end,
                   error)) {
        /* What had finished is kept for --resume. */
        return process_interrupted(NULL) && report_results(self, round, NULL) && false;
    }
    return report_results(self, round, error) &&
           round_report_command(round, "meson test", (const char *const *)argv, self->build->tree, &end,
                                console, error);
}

static void read_arguments(Meson *self) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autoptr(GStrvBuilder) chosen = g_strv_builder_new();
    char *const *given = command_arguments(self->build->job->options, "meson");
    for (char *const *word = given ? given + 1 : NULL; word && *word; word++) {
        bool has_value =
            word[1] &&
            pattern_matches(
                "^(-[Ctj]|--(logbase|maxfail|repeat|wrapper|suite|no-suite|num-processes|timeout-multiplier|"
                "setup|test-args|max-lines|slice|gdb-path|exclude))$",
                *word);
        if (!pattern_matches("^(-C|--logbase)", *word)) {
            g_strv_builder_add_many(**word == '-' ? options : chosen, *word, has_value ? word[1] : NULL,
                                    NULL);
        }
        word += has_value;
    }
    self->options = g_strv_builder_end(options);
    self->chosen = g_strv_builder_end(chosen);
}

Harness *meson_harness_new(const Build *build, GError **error) {
    g_autofree char *path = g_build_filename(build->tree, "meson-info/intro-tests.json", NULL);
    json_error_t problem;
    json_auto_t *listing = json_load_file(path, 0, &problem);
    if (!listing) {
        fail_at(error, path, 0, "%s; run `faultline clean` and try again", problem.text);
    }
    if (json_array_size(listing) == 0) {
        return NULL;
    }
    Meson *self = g_new(Meson, 1);
    *self = (Meson){
        {g_ptr_array_new_with_free_func(g_free), false, run, free_meson}, build, g_steal_pointer(&listing)};
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(self->listing); i++) {
        char *name = g_strdup(text_of(json_array_get(self->listing, i), "name"));
        name_make_unique(uses, &name);
        g_ptr_array_add(self->harness.tests, name);
    }
    read_arguments(self);
    /* The list does not say which tests the user's arguments leave. */
    self->harness.is_narrowed = *self->chosen || command_option(self->options, "--suite") ||
                                command_option(self->options, "--no-suite");
    return &self->harness;
}
