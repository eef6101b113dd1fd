/* A selection names cases, and the project's runner knows only tests. The roster joins the two. */
#include "runners/native/harness/round.h"

#include "runners/native/cases/commands.h"
#include "runners/native/cases/divide.h"
#include "runners/native/cases/output.h"
#include "runners/native/cases/records.h"
#include "runners/native/cases/titles.h"

#include <string.h>
#include <unistd.h>

enum { MOST_WARNINGS = 3, LEAST_PATIENCE = 5 };

void round_begin(Round *self) {
    self->named = g_hash_table_new(g_str_hash, g_str_equal);
    self->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&self->lock);
    for (unsigned i = 0; i < self->selection->names->len; i++) {
        g_hash_table_add(self->named, self->selection->names->pdata[i]);
    }
}

void round_clear(Round *self) {
    if (self->named) {
        g_hash_table_unref(self->named);
        g_hash_table_unref(self->reported);
        g_mutex_clear(&self->lock);
    }
}

static bool wants_case(const Round *self, const char *test, const char *name) {
    return g_hash_table_contains(self->named, name) == self->selection->only &&
           shard_holds(self->selection->shard, self->shards_tests ? test : name);
}

bool round_wants(Round *self, const char *test) {
    const GPtrArray *known = roster_cases_of(self->roster, test);
    bool is_ours = !self->shards_tests || shard_holds(self->selection->shard, test);
    bool is_wanted = is_ours && (self->selection->only || !known) &&
                     g_hash_table_contains(self->named, test) == self->selection->only;
    for (unsigned i = 0; known && is_ours && i < known->len; i++) {
        is_wanted |= g_hash_table_contains(self->named, known->pdata[i]) == self->selection->only;
    }
    for (unsigned i = 0; !is_wanted && i < (known ? known->len : 1); i++) {
        sink_omit(self->sink, known ? known->pdata[i] : test);
    }
    return is_wanted;
}

bool round_has_delivered(const Round *self, const char *name) {
    return g_hash_table_contains(self->reported, name);
}

bool round_may_stop(const Round *self) {
    return self->variant && self->variant->stops_at_failure && g_atomic_int_get(&self->has_failed);
}

static char **with_setting(char **environment, const char *setting) {
    g_autofree char *name = g_strndup(setting, strcspn(setting, "="));
    return g_environ_setenv(environment, name, setting + strlen(name) + (setting[strlen(name)] == '='), TRUE);
}

static bool splits(const Round *self) {
    return g_strcmp0(self->build->job->options->split, "none") != 0;
}

char **round_environment(const Round *self, char *const *base, const Trace *trace) {
    char **environment =
        with_setting(g_strdupv((char **)(base ? base : self->build->environment)), trace_setting(trace));
    for (const char *const *setting = self->variant ? self->variant->environment : NULL; setting && *setting;
         setting++) {
        environment = with_setting(environment, *setting);
    }
    environment = self->pick ? with_setting(environment, self->pick) : environment;
    return splits(self) ? environment : with_setting(environment, WHOLE_VARIABLE "=1");
}

bool round_run(Round *self, Supervisor *supervisor, const char *const *argv, const char *folder,
               char *const *environment, ProcessEnd *end, GError **error) {
    g_auto(GStrv) whole = round_environment(self, environment, self->trace);
    supervisor->trace = self->trace;
    supervisor->patience = self->timeout > 0          ? self->timeout
                           : supervisor->patience < 0 ? 0
                                                      : RUN_DEFAULT_TIMEOUT;
    /* The first hang of a recorded run decides between red and green, and so gets all its time. */
    if (self->timeout <= 0 && supervisor->patience > 0 && self->usual_seconds > 0) {
        supervisor->patience_after_hang = MIN(LEAST_PATIENCE + 2 * self->usual_seconds, RUN_DEFAULT_TIMEOUT);
        supervisor->patience = self->variant ? supervisor->patience_after_hang : supervisor->patience;
    }
    supervisor->deadline = self->build->deadline;
    /* A command that is repeated from what was observed may hold a secret. */
    supervisor->log =
        supervisor->is_one_test && self->variant ? 0 : runner_open_log(self->build->job, argv, error);
    bool ok =
        supervisor->log >= 0 &&
        supervisor_run(supervisor, &(ProcessSpec){argv, (const char *const *)whole, folder}, end, error);
    self->waited += supervisor->waited;
    if (supervisor->log > 0) {
        close(supervisor->log);
    }
    return ok;
}

static bool deliver(const Round *self, const Observer *observer, const Case *test, const Case *part,
                    GError **error) {
    g_autoptr(TestRecord) record = case_record(observer, test, part, self->variant == NULL);
    return self->sink->add(self->sink, record, error);
}

/* A failure may change how a test is divided. A case that is no longer found has the verdict of its test. */
static bool deliver_missing(Round *self, const Observer *observer, Case *test, const GPtrArray *cases,
                            GError **error) {
    g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cases->len; i++) {
        g_hash_table_add(found, ((Case *)cases->pdata[i])->name);
    }
    bool ok = true;
    for (unsigned i = 0; ok && !test->is_whole && i < self->selection->names->len; i++) {
        const char *name = self->selection->names->pdata[i];
        if (!g_hash_table_contains(found, name) && case_is_within(name, test->name)) {
            g_autoptr(Case) missing = case_copy(test);
            g_free(missing->name);
            missing->name = g_strdup(name);
            g_mutex_lock(&self->lock);
            bool is_new = g_hash_table_add(self->reported, g_strdup(name));
            g_mutex_unlock(&self->lock);
            ok = !is_new || deliver(self, observer, test, missing, error);
        }
    }
    return ok;
}

static bool is_first_report(Round *self, const Case *test) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    return g_hash_table_add(self->reported, g_strconcat("\n", test->name, NULL));
}

static void claim_name(Round *self, char **name) {
    g_autofree char *first = g_strdup(*name);
    for (unsigned number = 2; g_hash_table_contains(self->reported, *name); number++) {
        g_free(*name);
        *name = g_strdup_printf("%s #%u", first, number);
    }
    g_hash_table_add(self->reported, g_strdup(*name));
}

bool round_report(Round *self, const Observer *observer, Case *test, GError **error) {
    /* A runner may run a test twice in one round, as a fixture or beside those that were asked for. */
    if (self->selection->only && !test->is_whole && !is_first_report(self, test)) {
        return true;
    }
    g_atomic_int_or(&self->has_failed, verdict_is_failure(test->verdict));
    case_mark_test_code(observer, test);
    g_autoptr(GPtrArray) cases = splits(self) && !test->is_whole ? divide_test(observer, test) : cases_new();
    if (cases->len == 0) {
        g_ptr_array_add(cases, case_copy(test));
    }
    if (!self->variant) {
        cases_ask_for_parameters(self->build, cases);
    }
    g_mutex_lock(&self->lock);
    for (unsigned i = 0; i < cases->len; i++) {
        claim_name(self, &((Case *)cases->pdata[i])->name);
    }
    if (!self->pick) {
        roster_note(self->roster, test, cases, self->variant);
    }
    g_mutex_unlock(&self->lock);
    bool ok = true;
    for (unsigned i = 0; ok && i < cases->len; i++) {
        const Case *part = cases->pdata[i];
        if (part->is_overruled && !self->variant && g_atomic_int_add(&self->overruled, 1) < MOST_WARNINGS) {
            feedback_warn(
                self->build->job->feedback,
                "'%s' reports a failure, but the project's own command lets it pass; it counts as skipped",
                part->name);
        }
        wants_case(self, test->name, part->name) ? (void)(ok = deliver(self, observer, test, part, error))
                                                 : sink_omit(self->sink, part->name);
    }
    return ok && (!self->selection->only || deliver_missing(self, observer, test, cases, error));
}

bool round_report_command(Round *self, const char *name, const char *const *argv, const char *folder,
                          const ProcessEnd *end, const GString *output, GError **error) {
    bool is_unexplained = end->status != 0 && !self->has_failed;
    if (!is_unexplained && !(self->selection->only && g_hash_table_contains(self->named, name))) {
        return true;
    }
    g_autoptr(Case) test = case_new(name);
    test->verdict = end->timed_out ? VERDICT_TIMED_OUT : end->status != 0 ? VERDICT_FAILED : VERDICT_PASSED;
    test->seconds = end->seconds;
    test->command = command_in_folder(self->build, folder, NULL, (char *const *)argv);
    case_take_transcript(test, output->str, output->len);
    return round_report(self, self->observer, test, error);
}
