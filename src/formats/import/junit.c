/* JUnit XML, which has no specification: this follows what pytest, Surefire, JUnit, GoogleTest, CTest, Node
 * and go-junit-report write. */
#include <string.h>

#include "base/xml.h"
#include "formats/import/readers.h"

enum { MAX_STACK_TEXT = 64 << 10 };

typedef struct {
    Results *results;
    GPtrArray *suites;
    GStringChunk *strings; /* of the open test case */
    TestResult test;       /* its name is NULL outside a test case */
    bool is_skipped, in_failure;
    bool is_todo; /* Node writes the failure of a test that is expected to fail */
    GString *stack;
} Reader;

static const char *kept_attribute(Reader *self, const Xml *xml, const char *name) {
    return g_strstrip(g_string_chunk_insert(self->strings, xml_attribute(xml, name, "")));
}

static bool is_one_of(const char *text, const char *const *choices) {
    return g_strv_contains(choices, text);
}

static void open_test(Reader *self, Xml *xml) {
    g_string_chunk_clear(self->strings);
    g_string_truncate(self->stack, 0);
    self->test = (TestResult){kept_attribute(self, xml, "classname"), kept_attribute(self, xml, "name"),
                              .seconds = g_ascii_strtod(xml_attribute(xml, "time", "0"), NULL),
                              .parameter = kept_attribute(self, xml, "value_param")};
    /* GoogleTest writes a failure of a suite's set-up, or of the whole program's, as a case without a name.
     */
    if (!*self->test.name) {
        const char *suite = self->suites->len ? self->suites->pdata[self->suites->len - 1] : "";
        self->test.group = *self->test.group ? self->test.group : suite;
        self->test.name = "(outside any test)";
    }
    /* CTest repeats the name as the class, and Node calls every class "test". */
    if (g_str_equal(self->test.group, self->test.name)) {
        self->test.group = NULL;
    } else if (g_str_equal(self->test.group, "test")) {
        self->test.group = self->suites->len ? self->suites->pdata[self->suites->len - 1] : NULL;
    }
    self->is_todo = false;
    const char *status = xml_attribute(xml, "status", "");
    self->is_skipped = is_one_of(status, (const char *const[]){"notrun", "disabled", "skipped", NULL});
    if (is_one_of(status, (const char *const[]){"fail", "failed", NULL})) {
        self->test.outcome = OUTCOME_FAIL;
    }
}

static void note_failure(Reader *self, const Xml *xml) {
    self->test.outcome = OUTCOME_FAIL;
    self->in_failure = !self->test.message;
    if (self->in_failure) {
        self->test.message = kept_attribute(self, xml, "message");
    }
}

/* CTest writes as skipped the tests that it could not start, and counts them as failures. */
static bool could_not_start(const Xml *xml) {
    static const char *const causes[] = {"Unable to find executable", "Required Files Missing",
                                         "Fixture dependency failed", NULL};
    return is_one_of(xml_attribute(xml, "message", ""), causes);
}

static void on_open(Xml *xml, const char *tag, void *data) {
    Reader *self = data;
    if (g_str_equal(tag, "testcase")) {
        open_test(self, xml);
    } else if (!self->test.name) {
        if (g_str_equal(tag, "testsuite")) {
            g_ptr_array_add(self->suites, g_strdup(xml_attribute(xml, "name", "")));
        }
    } else if (g_str_equal(tag, "failure") || g_str_equal(tag, "error")) {
        note_failure(self, xml);
    } else if (g_str_equal(tag, "skipped")) {
        self->is_skipped = !could_not_start(xml);
        self->is_todo = g_str_equal(xml_attribute(xml, "type", ""), "todo");
        if (!self->is_skipped) {
            note_failure(self, xml);
        }
    } else if (g_str_has_prefix(tag, "flaky") && self->test.outcome == OUTCOME_PASS) {
        self->test.outcome = OUTCOME_FLAKY;
    }
}

static void on_close(Xml *xml G_GNUC_UNUSED, const char *tag, void *data) {
    Reader *self = data;
    self->in_failure = false;
    if (self->test.name && g_str_equal(tag, "testcase")) {
        self->test.stack = g_strstrip(self->stack->str);
        if (!self->test.message || !*self->test.message || g_str_equal(self->test.message, "Failed")) {
            self->test.message = *self->test.stack ? self->test.stack : self->test.message;
        }
        /* One subtest may be skipped while another fails. */
        if (self->is_skipped && (self->test.outcome != OUTCOME_FAIL || self->is_todo)) {
            self->test.outcome = OUTCOME_SKIP;
        }
        results_add(self->results, self->test);
        self->test.name = NULL;
    } else if (!self->test.name && g_str_equal(tag, "testsuite") && self->suites->len) {
        g_ptr_array_set_size(self->suites, (int)self->suites->len - 1);
    }
}

static void on_text(const char *text, size_t length, void *data) {
    Reader *self = data;
    if (self->in_failure && self->stack->len < MAX_STACK_TEXT) {
        g_string_append_len(self->stack, text, (gssize)length);
    }
}

bool junit_read(Results *results, const char *path, GError **error) {
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GString) stack = g_string_new(NULL);
    Reader self = {results, suites, strings, .stack = stack};
    return xml_read(path, &(XmlHandlers){on_open, on_close, on_text}, &self, error);
}
