/* A command can fail although each of its tests passes: a second step fails, a coverage threshold is missed,
 * or the process aborts at exit. The message is the last line of its output that tells of a failure. */
#include "runners/probe_status.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/shell.h"
#include "base/terminal_codes.h"

enum { OUTPUT_BYTES = 64 << 10 };

/* Words of failure, but not in a count of none, such as "0 failed" or "Errors: 0". */
#define COMPLAINT                                                                                            \
    "^(?!.*(\\b0 (errors?|fail)|(errors?|fail\\w*)[:= ]+0\\b))"                                              \
    ".*(error\\b|exception\\b|(?<!x)fail|fatal|abort|panic|not found|no such)"

static char *read_output(const char *log_path, off_t start) {
    char *text = g_malloc0(OUTPUT_BYTES + 1);
    int log = open(log_path, O_RDONLY | O_CLOEXEC);
    if (log >= 0) {
        off_t size = lseek(log, 0, SEEK_END);
        /* A log that grew too long has been emptied on the way. */
        ssize_t length = pread(log, text, OUTPUT_BYTES, MAX(start <= size ? start : 0, size - OUTPUT_BYTES));
        for (ssize_t i = 0; i < length; i++) {
            text[i] = text[i] ? text[i] : ' ';
        }
        close(log);
    }
    strip_terminal_codes(text);
    return text;
}

static char *last_complaint(const char *output) {
    g_autoptr(GRegex) complaint = g_regex_new(COMPLAINT, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (unsigned i = g_strv_length(lines); i-- > 0;) {
        /* Make only passes on the status of a recipe that has already spoken. */
        if (g_regex_match(complaint, lines[i], 0, NULL) && !strstr(lines[i], ": *** ")) {
            return g_strdup(g_strstrip(lines[i]));
        }
    }
    return NULL;
}

/* What the shell took from the environment may be a secret, so such a value is given by its variable. */
static void append_word(GString *line, const char *word, char *const *environment) {
    enum { SHORTEST_SECRET = 8 };
    const char *value = *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
    for (; strlen(value) >= SHORTEST_SECRET && line->len > 0 && *environment; environment++) {
        const char *equals = strchr(*environment, '=');
        if (equals && g_str_equal(equals + 1, value)) {
            g_string_append_printf(line, " %.*s\"$%.*s\"", (int)(value - word), word,
                                   (int)(equals - *environment), *environment);
            return;
        }
    }
    shell_append(line, word);
}

char *probe_shell_command(const char *const *argv) {
    GString *words = g_string_new(NULL);
    for (; *argv; argv++) {
        append_word(words, *argv, environ);
    }
    return g_string_free(words, false);
}

TestRecord *probe_command_record(const RunJob *job, const ProbeCommand *command, ProcessEnd end,
                                 off_t log_start) {
    TestRecord *record = test_record_new(PROBE_COMMAND_TEST);
    record->command = command->shown ? g_strdup(command->shown) : probe_shell_command(command->argv);
    record->is_settled = true;
    if (end.status == 0) {
        return record;
    }
    record->verdict = end.signal ? VERDICT_CRASHED : VERDICT_FAILED;
    record->output = read_output(job->log, log_start);
    g_autofree char *complaint = last_complaint(record->output);
    g_autofree char *ending =
        end.signal ? g_strdup_printf("no test failed, but the command died: %s", g_strsignal(end.signal))
                   : g_strdup_printf("no test failed, but the command ended with status %d", end.status);
    record->message = complaint ? g_strdup_printf("%s\n(%s)", complaint, ending) : g_steal_pointer(&ending);
    if (command->complete) {
        command->complete(record, command->data);
    }
    return record;
}

bool probe_try_plain_command(const RunJob *job, const char *const *argv, TestRecord **failure,
                             GError **error) {
    *failure = NULL;
    int log = runner_open_log(job, argv, error);
    if (log < 0) {
        return false;
    }
    off_t start = lseek(log, 0, SEEK_END);
    ProcessEnd end;
    bool ran = process_run(&(ProcessSpec){argv, .folder = job->options->root, .output = log, .errors = log},
                           0, &end, error);
    close(log);
    *failure = ran && end.status ? probe_command_record(job, &(ProbeCommand){argv}, end, start) : NULL;
    return ran;
}

bool probe_try_side_by_side(const RunJob *job, const TestSelection *tests, const char *own,
                            const char *complaint, TestSink *sink, GError **error) {
    if (tests->shard.count > 1) {
        return true; /* the command cannot be limited to a shard */
    }
    feedback_remark(job->feedback,
                    "The parallel tests took turns; running the command again with them side by side");
    g_autoptr(TestRecord) failure = NULL;
    bool ran = probe_try_plain_command(job, (const char *[]){"sh", "-c", own, NULL}, &failure, error);
    if (!failure) {
        return ran;
    }
    g_autoptr(GRegex) regex = g_regex_new(complaint, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *words = g_regex_match(regex, failure->output, 0, &match) ? g_match_info_fetch(match, 0)
                                                                              : g_strdup(failure->message);
    g_free(failure->message);
    failure->message = g_strconcat("the tests pass in turn, but fail side by side:\n", words, NULL);
    g_free(failure->command);
    failure->command = g_strdup(own);
    return sink->add(sink, failure, error);
}
