/* A record is split into fields, and a table gives the function that reads each kind. */
#include "runners/probe_records.h"

#include "base/files.h"
#include "base/terminal_codes.h"
#include "runners/probe_fields.h"

enum { ID_LIMIT = 1 << 26, MAX_FIELDS = 7 };

/* Reads one item of a list, up to `most` numbers joined by colons. Returns how many, or 0 at the end. */
static int take_item(char **list, uint64_t *numbers, int most) {
    char *at = *list + strspn(*list, " ");
    int count = 0;
    while (count < most && g_ascii_isdigit(*at)) {
        for (numbers[count] = 0; g_ascii_isdigit(*at); at++) {
            numbers[count] = MIN(numbers[count] * 10 + (uint64_t)(*at - '0'), UINT32_MAX);
        }
        count++;
        at += *at == ':';
    }
    *list = at;
    return count;
}

static uint32_t number_in(char *field) {
    uint64_t number = 0;
    take_item(&field, &number, 1);
    return number;
}

static pid_t process_in(char *field) {
    uint32_t process = number_in(field);
    return process > 1 && process <= INT32_MAX ? (pid_t)process : 0;
}

static Meaning meaning_of(const ProbeStream *self, uint64_t id) {
    return id < self->meanings->len ? g_array_index(self->meanings, Meaning, id) : (Meaning){0};
}

static void define(ProbeStream *self, uint64_t id, Meaning meaning) {
    if (id < ID_LIMIT) {
        g_array_set_size(self->meanings, MAX(self->meanings->len, id + 1));
        g_array_index(self->meanings, Meaning, id) = meaning;
    }
}

void probe_add_hit(const ProbeStream *self, TestRecord *record, uint64_t id, uint64_t count) {
    Meaning meaning = meaning_of(self, id);
    test_record_add_line(record, meaning.line - 1, count);
    test_record_add_branch(record, meaning.branch - 1, count);
}

static char *resolve(const ProbeStream *self, const char *path) {
    const ProbeCommand *command = self->target->command;
    const char *in_copy = command->folder && *path == '/' ? path_below(path, command->folder) : NULL;
    g_autofree char *own =
        in_copy ? g_build_filename(self->target->job->options->root, in_copy, NULL) : g_strdup(path);
    return command->resolve ? command->resolve(own, command->data) : g_steal_pointer(&own);
}

/* The lines of a variant's files are not the project's. */
static char *resolve_for_catalog(const ProbeStream *self, const char *path) {
    const Variant *variant = self->target->command->variant;
    return variant && variant->file_count ? NULL : resolve(self, path);
}

/* Each takes the fields after the record's name, and the open test where the first of them is a key. */

static void read_process(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    self->process = process_in(fields[0]);
    self->waiter = process_in(fields[1]);
}

static void read_base(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    self->base = number_in(fields[0]);
}

static void read_lines(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    g_autofree char *path = resolve_for_catalog(self, fields[0]);
    for (uint64_t item[2]; path && take_item(&fields[2], item, 2) == 2;) {
        define(self, self->base + item[0],
               (Meaning){catalog_line(self->target->job->catalog, path, item[1], fields[1]) + 1});
    }
}

static void read_branches(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    for (uint64_t item[3]; take_item(&fields[0], item, 3) == 3;) {
        item[0] += self->base;
        item[1] += self->base;
        uint32_t branch =
            catalog_branch(self->target->job->catalog, meaning_of(self, item[1]).line - 1, item[2]);
        define(self, item[0], (Meaning){meaning_of(self, item[0]).line, branch + 1});
    }
}

static void read_testcode(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    g_autofree char *path = resolve_for_catalog(self, fields[0]);
    if (path) {
        catalog_mark_test_code(self->target->job->catalog, path);
    }
}

static void read_depend(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    g_autofree char *path = resolve_for_catalog(self, fields[0]);
    if (path) {
        catalog_depend_on(self->target->job->catalog, path);
    }
}

static void read_package(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    if (!self->target->command->variant && *fields[0] &&
        g_hash_table_add(self->target->packages, g_strjoin("\t", fields[0], fields[1], NULL))) {
        catalog_add_dependency(self->target->job->catalog, (Dependency){fields[0], fields[1], fields[2]});
    }
}

static void read_expect(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    self->target->expected += number_in(fields[0]);
    sink_expect(self->target->sink,
                self->target->expected - MIN(self->target->ended, self->target->expected));
}

static void read_complete(ProbeStream *self, char **fields G_GNUC_UNUSED, OpenTest *test G_GNUC_UNUSED) {
    self->target->expected = 0;
}

static void read_omit(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    self->target->omitted++;
    sink_omit(self->target->sink, fields[0]);
}

static void read_warn(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    feedback_warn(self->target->job->feedback, "%s", fields[0]);
}

static void read_start(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    OpenTest opened = {test_record_new(fields[1]), g_get_monotonic_time(), RUN_DEFAULT_TIMEOUT,
                       .whole = *fields[2] ? g_strdup(fields[2]) : NULL};
    g_hash_table_insert(self->open, g_strdup(fields[0]), g_memdup2(&opened, sizeof opened));
}

static void read_cancel(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    g_hash_table_remove(self->open, fields[0]);
}

static void read_divided(ProbeStream *self, char **fields, OpenTest *test) {
    self->target->ended++;
    g_ptr_array_add(self->target->reported, g_strdup(test->record->name));
    g_hash_table_remove(self->open, fields[0]);
}

static void read_outside(ProbeStream *self, char **fields, OpenTest *test G_GNUC_UNUSED) {
    const ProbeCommand *command = self->target->command;
    g_autoptr(TestRecord) ran = test_record_new("");
    for (uint64_t id; take_item(&fields[0], &id, 1);) {
        probe_add_hit(self, ran, id, 1);
    }
    if (command->note_outside) {
        command->note_outside(ran->lines, command->data);
    }
}

static void read_place(ProbeStream *self, char **fields, OpenTest *test) {
    g_free(test->record->file);
    test->record->file = resolve(self, fields[1]);
    test->record->line = number_in(fields[2]);
}

static void read_output(ProbeStream *self G_GNUC_UNUSED, char **fields, OpenTest *test) {
    test->output = g_string_append(test->output ? test->output : g_string_new(NULL), fields[1]);
}

static void read_observed(ProbeStream *self G_GNUC_UNUSED, char **fields, OpenTest *test) {
    test_record_add_observed(test->record, fields[1], -1);
}

static void read_param(ProbeStream *self G_GNUC_UNUSED, char **fields, OpenTest *test) {
    test_record_add_parameter(test->record, fields[1], fields[2]);
}

static void read_command(ProbeStream *self G_GNUC_UNUSED, char **fields, OpenTest *test) {
    g_free(test->record->command);
    test->record->command = g_strdup(fields[1]);
}

static void read_settled(ProbeStream *self G_GNUC_UNUSED, char **fields G_GNUC_UNUSED, OpenTest *test) {
    test->record->is_settled = true;
}

static void read_limit(ProbeStream *self G_GNUC_UNUSED, char **fields, OpenTest *test) {
    test->limit = g_ascii_strtod(fields[1], NULL);
    test->grace = g_ascii_strtod(fields[2], NULL);
}

static void read_hits(ProbeStream *self, char **fields, OpenTest *test) {
    uint64_t item[2];
    for (int count; (count = take_item(&fields[1], item, 2));) {
        probe_add_hit(self, test->record, item[0], count == 2 ? item[1] : 1);
    }
}

static void read_frame(ProbeStream *self, char **fields, OpenTest *test) {
    g_autofree char *path = resolve(self, fields[1]);
    if (path) {
        test_record_add_frame(test->record, path, number_in(fields[2]), fields[3]);
    }
}

static void read_end(ProbeStream *self G_GNUC_UNUSED, char **fields, OpenTest *test) {
    static const char *const verdicts[] = {"passed", "failed", "crashed", "timeout", "skipped", "flaky"};
    test->record->verdict = VERDICT_FAILED;
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        test->record->verdict = g_str_equal(fields[1], verdicts[i]) ? i : test->record->verdict;
    }
    test->record->message = *fields[2] ? g_strdup(fields[2]) : NULL;
    test->record->seconds = g_ascii_strtod(fields[3], NULL);
}

static void read_own(ProbeStream *self, char **fields, OpenTest *test) {
    const ProbeCommand *command = self->target->command;
    test = g_hash_table_lookup(self->open, fields[0]);
    if (command->read_own) {
        command->read_own(fields + 1, test ? test->record : NULL, command->data);
    }
}

static const struct {
    const char *name;
    void (*read)(ProbeStream *self, char **fields, OpenTest *test);
    bool has_key;
} kinds[] = {
    {"hits", read_hits, true},
    {"start", read_start},
    {"command", read_command, true},
    {"end", read_end, true},
    {"place", read_place, true},
    {"param", read_param, true},
    {"frame", read_frame, true},
    {"lines", read_lines},
    {"branches", read_branches},
    {"omit", read_omit},
    {"process", read_process},
    {"expect", read_expect},
    {"testcode", read_testcode},
    {"warn", read_warn},
    {"complete", read_complete},
    {"limit", read_limit, true},
    {"settled", read_settled, true},
    {"output", read_output, true},
    {"observed", read_observed, true},
    {"depend", read_depend},
    {"package", read_package},
    {"divided", read_divided, true},
    {"outside", read_outside},
    {"cancel", read_cancel},
    {"own", read_own},
    {"base", read_base},
};

/* A case belongs to the shard of its test, and is left out only with it. The command belongs to all. */
static bool is_selected(const TestSelection *tests, const OpenTest *test) {
    if (!tests->only && g_str_equal(test->record->name, PROBE_COMMAND_TEST)) {
        return true;
    }
    return selection_holds(tests, test->whole && !tests->only ? test->whole : test->record->name);
}

bool probe_save_test(ProbeStream *self, OpenTest *test, GError **error) {
    if (test->hung) {
        test->record->verdict = VERDICT_TIMED_OUT;
        g_clear_pointer(&test->record->message, g_free);
    }
    if (test->output) {
        test->record->output = g_string_free(g_steal_pointer(&test->output), false);
    }
    strip_terminal_codes(test->record->message);
    strip_terminal_codes(test->record->output);
    if (self->target->command->complete) {
        self->target->command->complete(test->record, self->target->command->data);
    }
    self->target->ended += !test->whole;
    self->target->failures += verdict_is_failure(test->record->verdict);
    if (!is_selected(self->target->tests, test)) {
        sink_omit(self->target->sink, test->record->name);
        return true;
    }
    g_ptr_array_add(self->target->reported, g_strdup(test->record->name));
    return self->target->sink->add(self->target->sink, test->record, error);
}

bool probe_read_record(ProbeStream *self, char *line, GError **error) {
    char *fields[MAX_FIELDS];
    char *none = line + strlen(line);
    for (int i = 0; i < MAX_FIELDS; i++) {
        fields[i] = line ? strsep(&line, "\t") : none;
        probe_unescape(fields[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!g_str_equal(fields[0], kinds[i].name)) {
            continue;
        }
        OpenTest *test = kinds[i].has_key ? g_hash_table_lookup(self->open, fields[1]) : NULL;
        if (test || !kinds[i].has_key) {
            kinds[i].read(self, fields + 1, test);
        }
        if (test && kinds[i].read == read_end) {
            bool saved = probe_save_test(self, test, error);
            g_hash_table_remove(self->open, fields[1]);
            return saved;
        }
        return true;
    }
    return fail_at(error, self->path, self->line_number, "the probe's record is damaged; is the disk full?");
}
