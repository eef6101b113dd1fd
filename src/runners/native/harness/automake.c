/* A test is named by the path of its program or script. */
#include "runners/native/harness/automake.h"

#include "base/files.h"
#include "base/input.h"
#include "base/walk.h"
#include "runners/native/cases/commands.h"
#include "runners/native/cases/pattern.h"

#include <signal.h>
#include <string.h>
#include <time.h>

typedef struct {
    pid_t driver; /* or 0 */
    GPtrArray *starts;
    bool is_direct, is_read;
    Case *held; /* a failure that waits for the command's own verdict */
} Test;

struct Automake {
    Round *round;
    struct timespec began;
    GHashTable *tests; /* by the path of the .trs file without its ending */
    GPtrArray *order;  /* those paths */
    unsigned seen;     /* of the trace's starts */
    unsigned first_unread;
};

static void free_test(void *data) {
    Test *self = data;
    g_ptr_array_unref(self->starts);
    g_clear_pointer(&self->held, case_free);
    g_free(self);
}

Automake *automake_new(Round *round) {
    Automake *self = g_new(Automake, 1);
    *self = (Automake){round, .tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_test),
                       .order = g_ptr_array_new()};
    clock_gettime(CLOCK_REALTIME_COARSE, &self->began);
    return self;
}

void automake_free(Automake *self) {
    g_hash_table_unref(self->tests);
    g_ptr_array_unref(self->order);
    g_free(self);
}

unsigned automake_count(const Automake *self) {
    return self->order->len;
}

static Test *test_at(Automake *self, const char *trs) {
    g_autofree char *base = g_strndup(trs, strlen(trs) - strlen(".trs"));
    Test *test = g_hash_table_lookup(self->tests, base);
    if (!test) {
        test = g_new0(Test, 1);
        test->starts = g_ptr_array_new();
        g_ptr_array_add(self->order, base);
        g_hash_table_insert(self->tests, g_steal_pointer(&base), test);
    }
    return test;
}

/* A driver's subshells have its arguments too, and a test may run a suite of its own: the outermost counts.
 */
static void find_owner(Automake *self, Start *start) {
    for (unsigned i = start->ancestors->len; i-- > 0;) {
        const Command *driver = &g_array_index(start->ancestors, Command, i);
        char **words = (char **)driver->arguments->pdata;
        const char *trs = command_option(words, "--trs-file");
        if (trs && g_str_has_suffix(trs, ".trs") && g_path_is_absolute(driver->folder)) {
            g_autofree char *path = g_canonicalize_filename(trs, driver->folder);
            Test *test = test_at(self, path);
            const char *last = driver->arguments->pdata[driver->arguments->len - 1];
            test->driver = driver->pid;
            test->is_direct = i == 0 && g_strcmp0(command_option(words, "--expect-failure"), "yes") != 0 &&
                              start->command.arguments->len == 1 && !strchr(strrchr(last, '/') ?: last, '.');
            g_ptr_array_add(test->starts, start);
            return;
        }
    }
}

/* The name in TESTS may have had an extension that the files lack. */
static char *name_of(const Build *build, const char *base) {
    const char *below = path_below(base, build->tree) ?: base;
    g_autofree char *source = g_canonicalize_filename(below, build->folder);
    for (const char *const *ending = (const char *[]){"", ".test", ".sh", ".pl", ".py", ".tap", ".t", NULL};
         *ending; ending++) {
        g_autofree char *built = g_strconcat(base, *ending, NULL);
        g_autofree char *written = g_strconcat(source, *ending, NULL);
        if (g_file_test(built, G_FILE_TEST_IS_REGULAR) || g_file_test(written, G_FILE_TEST_IS_REGULAR)) {
            return g_strconcat(below, *ending, NULL);
        }
    }
    return g_strdup(below);
}

char **automake_command(const Build *build, const char *test, char **folder) {
    g_autofree char *path = g_canonicalize_filename(test, build->tree);
    g_autofree char *stem = pattern_replace("\\.\\w+$", path, ".trs");
    g_autofree char *whole = g_strconcat(path, ".trs", NULL);
    g_autofree char *written = g_canonicalize_filename(test, build->folder);
    if ((!g_file_test(whole, G_FILE_TEST_EXISTS) &&
         !(g_str_has_suffix(stem, ".trs") && g_file_test(stem, G_FILE_TEST_EXISTS))) ||
        (!g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(written, G_FILE_TEST_EXISTS))) {
        return NULL;
    }
    for (*folder = g_path_get_dirname(path);
         path_below(*folder, build->tree) && !folder_holds(*folder, "test-suite.log");) {
        *strrchr(*folder, '/') = '\0';
    }
    g_autofree char *setting = g_strconcat("TESTS=", path_below(path, *folder), NULL);
    return g_strdupv((char *[]){"make", "check-am", setting, "VERBOSE=1", NULL});
}

static Verdict read_verdict(const char *base) {
    g_autofree char *path = g_strconcat(base, ".trs", NULL);
    g_autofree char *text = NULL;
    return !g_file_get_contents(path, &text, NULL, NULL) ||
                   pattern_matches("(?m)^:test-result: *(FAIL|XPASS|ERROR)", text)
               ? VERDICT_FAILED
           : pattern_matches("(?m)^:test-result: *PASS", text) ? VERDICT_PASSED
                                                               : VERDICT_SKIPPED;
}

/* A test that loops may have filled its log. */
static void read_log(Case *result, const char *base) {
    enum { LONGEST_LOG = 8 << 20 };
    g_autofree char *path = g_strconcat(base, ".log", NULL);
    g_autoptr(GMappedFile) log = g_mapped_file_new(path, FALSE, NULL);
    struct stat file = {0};
    stat(path, &file);
    for (unsigned i = 0; i < result->starts->len; i++) {
        Start *start = result->starts->pdata[i];
        start->position = NO_POSITION;
        for (unsigned k = 0; k < start->outputs->len; k++) {
            const OutputPlace *place = &g_array_index(start->outputs, OutputPlace, k);
            start->position = place->inode == file.st_ino ? place->size : start->position;
        }
    }
    size_t length = log ? MIN(g_mapped_file_get_length(log), LONGEST_LOG) : 0;
    case_take_transcript(result, length ? g_mapped_file_get_contents(log) : "", length);
}

static bool read_test(Automake *self, const char *base, Test *test, GError **error) {
    const Build *build = self->round->build;
    g_autofree char *name = name_of(build, base);
    g_autoptr(Case) result = case_new(name);
    test->is_read = true;
    for (unsigned i = 0; i < test->starts->len; i++) {
        trace_finish_start(self->round->trace, test->starts->pdata[i]);
        case_add_start(result, test->starts->pdata[i]);
    }
    result->verdict = read_verdict(base);
    result->is_direct = test->is_direct && test->starts->len == 1;
    g_autofree char *script = g_canonicalize_filename(name, build->job->options->root);
    result->file =
        !result->is_direct && g_file_test(script, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&script) : NULL;
    read_log(result, base);
    if (!verdict_is_failure(result->verdict)) {
        return round_report(self->round, self->round->observer, result, error);
    }
    result->reason =
        pattern_matches("(?m)^XPASS ", result->output) ? g_strdup("it should have failed") : NULL;
    test->held = g_steal_pointer(&result);
    return true;
}

static bool read_tests(Automake *self, bool is_over, GError **error) {
    const GPtrArray *starts = trace_starts(self->round->trace);
    for (; self->seen < starts->len; self->seen++) {
        find_owner(self, starts->pdata[self->seen]);
    }
    bool ok = true;
    for (unsigned i = self->first_unread; ok && i < self->order->len; i++) {
        Test *test = g_hash_table_lookup(self->tests, self->order->pdata[i]);
        /* Its last starts may have come since the trace was read. */
        if (!test->is_read && (is_over || (kill(test->driver, 0) != 0 && !trace_read(self->round->trace) &&
                                           self->seen == starts->len))) {
            ok = read_test(self, self->order->pdata[i], test, error);
        }
        self->first_unread += i == self->first_unread && test->is_read;
    }
    return ok;
}

bool automake_report_passes(Automake *self, GError **error) {
    return read_tests(self, false, error);
}

/* A test that started no instrumented program is known only by its files. */
static WalkStep find_results(const char *path, const struct stat *file, void *data) {
    Automake *self = data;
    bool is_new = file->st_mtim.tv_sec != self->began.tv_sec ? file->st_mtim.tv_sec > self->began.tv_sec
                                                             : file->st_mtim.tv_nsec >= self->began.tv_nsec;
    if (is_new && g_str_has_suffix(path, ".trs")) {
        test_at(self, path);
    }
    return g_str_has_suffix(path, "/.deps") || g_str_has_suffix(path, "/.libs") ? WALK_PAST : WALK_ON;
}

bool automake_finish(Automake *self, bool has_passed, GError **error) {
    const Build *build = self->round->build;
    if (folder_holds(build->tree, "config.status") || self->order->len > 0) {
        walk_tree(build->tree, find_results, self);
    }
    bool ok = read_tests(self, true, error);
    for (unsigned i = 0; ok && i < self->order->len; i++) {
        Case *held = ((Test *)g_hash_table_lookup(self->tests, self->order->pdata[i]))->held;
        g_autofree char *folder = NULL;
        g_auto(GStrv) argv = held ? automake_command(build, held->name, &folder) : NULL;
        if (held) {
            held->command = argv ? command_in_folder(build, folder, NULL, argv) : NULL;
            held->is_built_by_command = true;
            held->verdict = has_passed ? VERDICT_SKIPPED : held->verdict;
            ok = round_report(self->round, self->round->observer, held, error);
        }
    }
    return ok;
}
