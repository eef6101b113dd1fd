/* Follows one probe's file as it grows, and looks after the tests that are open: those that have had their
 * `start` and not yet their `end`. */
#include "runners/probe_stream.h"

#include <fcntl.h>
#include <unistd.h>

#include "runners/probe_records.h"

enum { CHUNK = 1 << 16 };

static void free_test(void *data) {
    OpenTest *test = data;
    test_record_free(test->record);
    g_free(test->whole);
    if (test->output) {
        g_string_free(test->output, true);
    }
    g_free(test);
}

ProbeStream *probe_stream_new(const char *stem, ProbeTarget *target) {
    ProbeStream *self = g_new(ProbeStream, 1);
    *self = (ProbeStream){
        .stem = g_strdup(stem),
        .path = g_strconcat(stem, ".probe", NULL),
        .target = target,
        .unread = g_string_new(NULL),
        .meanings = g_array_new(false, true, sizeof(Meaning)),
        .open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_test),
    };
    return self;
}

void probe_stream_free(ProbeStream *self) {
    g_free(self->stem);
    g_free(self->path);
    g_string_free(self->unread, true);
    g_array_unref(self->meanings);
    g_hash_table_unref(self->open);
    g_free(self);
}

static double age_of(const OpenTest *test) {
    return (double)(g_get_monotonic_time() - test->started) / G_USEC_PER_SEC;
}

static bool read_records(ProbeStream *self, size_t searched, GError **error) {
    char *line = self->unread->str;
    char *limit = line + self->unread->len;
    bool ok = true;
    for (char *end = line + searched; ok && (end = memchr(end, '\n', limit - end)); line = ++end) {
        *end = '\0';
        self->line_number++;
        ok = probe_read_record(self, line, error);
    }
    g_string_erase(self->unread, 0, line - self->unread->str);
    return ok;
}

bool probe_stream_read(ProbeStream *self, GError **error) {
    int file = open(self->path, O_RDONLY | O_CLOEXEC);
    bool ok = file >= 0 || fail_errno(error, self->path, "open");
    char bytes[CHUNK];
    for (ssize_t length; ok && (length = pread(file, bytes, sizeof bytes, self->offset)) > 0;) {
        size_t searched = self->unread->len;
        self->offset += length;
        g_string_append_len(self->unread, bytes, length);
        ok = read_records(self, searched, error);
    }
    if (file >= 0) {
        close(file);
    }
    return ok;
}

pid_t probe_stream_busy_process(const ProbeStream *self) {
    return g_hash_table_size(self->open) ? self->process : 0;
}

pid_t probe_stream_waiter(const ProbeStream *self) {
    return self->waiter;
}

bool probe_stream_find_hung(ProbeStream *self) {
    const ProbeCommand *command = self->target->command;
    double timeout = command->variant && command->variant->timeout > 0 ? command->variant->timeout
                                                                       : self->target->job->options->timeout;
    bool found = false;
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, self->open); g_hash_table_iter_next(&each, NULL, &value);) {
        OpenTest *test = value;
        test->record->seconds = age_of(test);
        test->hung = test->hung || test->record->seconds >
                                       (timeout > 0 ? timeout : test->limit) + command->grace + test->grace;
        found = found || test->hung;
    }
    return found;
}

static void add_marks(const ProbeStream *self, TestRecord *record) {
    g_autofree char *path = g_strconcat(self->stem, ".hits", NULL);
    g_autoptr(GMappedFile) marks = g_mapped_file_new(path, false, NULL);
    size_t count = marks ? MIN(g_mapped_file_get_length(marks), self->meanings->len) : 0;
    for (size_t id = 0; id < count; id++) {
        probe_add_hit(self, record, id, g_mapped_file_get_contents(marks)[id] != 0);
    }
}

bool probe_stream_record_death(ProbeStream *self, bool *died, GError **error) {
    g_autoptr(GList) tests = g_hash_table_get_values(self->open);
    bool any_hung = false;
    for (GList *item = tests; item; item = item->next) {
        any_hung = any_hung || ((OpenTest *)item->data)->hung;
    }
    bool ok = true;
    for (GList *item = tests; ok && item; item = item->next) {
        OpenTest *test = item->data;
        if (test->hung == any_hung) {
            test->record->verdict = VERDICT_CRASHED;
            add_marks(self, test->record);
            if (self->target->command->explain_death) {
                self->target->command->explain_death(self->stem, test->record, self->target->command->data);
            }
            if (!test->record->message) {
                test->record->message = g_strdup("the process ended in the middle of the test");
            }
            ok = probe_save_test(self, test, error);
        }
    }
    *died = tests != NULL;
    g_hash_table_remove_all(self->open);
    return ok;
}
