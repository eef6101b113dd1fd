/* Reads GZoltar's list of elements, and its list of tests with their outcomes and stack traces. */
#include "formats/gzoltar/lists.h"

#include <string.h>

#include "formats/loose_rows.h"

/* Some old versions write "org.x.Class#12,0.5". */
static void drop_score(char *name) {
    char *comma = strrchr(name, ',');
    char *end = NULL;
    if (comma && g_ascii_isdigit(comma[-1]) && strchr(name, '#') &&
        (g_ascii_strtod(comma + 1, &end), !*end)) {
        *comma = '\0';
    }
}

GArray *gzoltar_read_elements(Spectrum *spectrum, const char *path, GError **error) {
    g_autofree char *text = NULL;
    g_autoptr(GArray) rows = loose_rows_read(path, "name", &text, error);
    if (!rows || rows->len == 0) {
        if (rows) {
            fail_at(error, path, 1, "no element is listed; check what GZoltar was told to instrument");
        }
        return NULL;
    }
    GArray *columns = g_array_sized_new(false, false, sizeof(uint32_t), rows->len);
    for (guint i = 0; i < rows->len; i++) {
        char *name = loose_cell(g_array_index(rows, Line, i).text);
        if (*name != ',') {
            drop_score(name);
        }
        uint32_t element = spectrum_add_element(spectrum, (Element){.name = name});
        g_array_append_val(columns, element);
    }
    return columns;
}

/* Cuts "name,PASS,nanoseconds,trace" at its outcome. Returns what follows that, or NULL where there is none.
 */
static char *split_test(char *row, Test *test) {
    for (char *cut = strpbrk(row, LOOSE_SEPARATORS); cut; cut = strpbrk(cut + 1, LOOSE_SEPARATORS)) {
        char *word = cut + 1 + strspn(cut + 1, " \"");
        bool failed = g_ascii_strncasecmp(word, "FAIL", 4) == 0;
        if (failed || g_ascii_strncasecmp(word, "PASS", 4) == 0) {
            char *after = word + 4 + strspn(word + 4, " \"");
            if (!*after || *after == *cut) {
                *cut = '\0';
                *test = (Test){loose_cell(row), failed ? OUTCOME_FAIL : OUTCOME_PASS};
                return after + (*after != '\0');
            }
        }
    }
    return NULL;
}

/* The element of the frame "org.x.Class.method(Class.java:12)", or NO_INDEX. */
static uint32_t find_frame(GHashTable *places, const char *frame) {
    size_t method_length = strcspn(frame, "( ");
    g_autofree char *package = g_strndup(frame, method_length);
    for (int part = 0; part < 2; part++) {
        char *dot = strrchr(package, '.');
        *(dot ? dot : package) = '\0';
    }
    const char *position = frame + method_length + (frame[method_length] == '(');
    g_autofree char *place = g_strdup_printf("%s%s%.*s", g_strdelimit(package, ".", '/'), *package ? "/" : "",
                                             (int)strcspn(position, ") "), position);
    return GPOINTER_TO_UINT(g_hash_table_lookup(places, place)) - 1;
}

/* GZoltar puts a whole Java stack trace on one line. */
static void read_trace(GzoltarTests *self, GHashTable *places, char *trace, Test *test) {
    GArray *frames = g_array_new(false, false, sizeof(uint32_t));
    char *message_end = NULL;
    for (char *at = trace; (at = strstr(at, " at ")); at += 3) {
        if (at[4 + strcspn(at + 4, "( ")] == '(') {
            message_end = message_end ? message_end : at;
            uint32_t element = find_frame(places, at + 4);
            if (element != NO_INDEX) {
                g_array_append_val(frames, element);
            }
        }
    }
    if (message_end) {
        *message_end = '\0';
    }
    test->message = trace;
    test->frame_count = frames->len;
    test->frames = (uint32_t *)g_array_free(frames, false);
    g_ptr_array_add(self->owned, test->frames);
}

GzoltarTests *gzoltar_read_tests(const Spectrum *spectrum, const char *path, GError **error) {
    g_autoptr(GzoltarTests) self = g_new(GzoltarTests, 1);
    *self =
        (GzoltarTests){path, g_array_new(false, false, sizeof(Test)), g_ptr_array_new_with_free_func(g_free)};
    char *text = NULL;
    g_autoptr(GArray) rows = loose_rows_read(path, "name", &text, error);
    g_ptr_array_add(self->owned, text);
    g_autoptr(GHashTable) places = NULL;
    for (guint i = 0; rows && i < rows->len; i++) {
        const Line *row = &g_array_index(rows, Line, i);
        Test test;
        char *rest = split_test(row->text, &test);
        if (!rest) {
            fail_at(error, path, row->number,
                    "the row has no outcome; it should read NAME,PASS or NAME,FAIL");
            return NULL;
        }
        test.seconds = (double)g_ascii_strtoull(rest + (*rest == '"'), NULL, 10) * 1e-9;
        char *trace = loose_cell(rest + strcspn(rest, LOOSE_SEPARATORS));
        if (test.outcome == OUTCOME_FAIL && *trace) {
            places = places ? places : spectrum_index_places(spectrum);
            read_trace(self, places, trace, &test);
        }
        g_array_append_val(self->tests, test);
    }
    return rows ? g_steal_pointer(&self) : NULL;
}

void gzoltar_tests_free(GzoltarTests *self) {
    g_array_unref(self->tests);
    g_ptr_array_unref(self->owned);
    g_free(self);
}
