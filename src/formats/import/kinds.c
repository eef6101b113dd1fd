/* The table of formats that can be imported, each with the way to recognise it and its reader. */
#include "formats/import/kinds.h"

#include <string.h>

#include "base/input.h"
#include "base/strings.h"

#define XML_ROOT(names) "\\A\\s*(?><\\?.*?\\?>\\s*|<!--.*?-->\\s*)*+<(!DOCTYPE\\s+)?(" names ")[\\s>/\\[]"
#define JSON_KEY(names) "\\A\\s*\\{.*?\"(" names ")\"\\s*:"

enum { HEAD_SIZE = 16 << 10 };

/* The first that matches holds. */
static const InputKind kinds[] = {
    {"lcov", "\\A(\\s*#[^\\n]*\\n)*+\\s*(TN|SF):", lcov_read},
    {"Go cover profile", "\\A\\s*mode: (set|count|atomic)", go_profile_read},
    {"coverage.py database", "\\ASQLite format 3", coveragepy_read},
    {"gcov JSON",
     "\\A\\s*\\{\\s*\"(gcc_version|format_version|current_working_directory|data_file|files)\"\\s*:\\s*[\"[]",
     gcov_json_read},
    {"llvm-cov JSON", "\\A\\s*\\{\\s*(\"data\"\\s*:\\s*\\[|\"(type|version)\".*\"llvm\\.coverage)",
     llvm_json_read},
    {"Istanbul JSON", "\\A\\s*\\{\\s*\\}\\s*\\z|" JSON_KEY("statementMap|branchMap"), istanbul_read},
    {"JaCoCo XML", XML_ROOT("report"), jacoco_read},
    {"Cobertura XML", XML_ROOT("coverage"), cobertura_read},
    {"JUnit XML", XML_ROOT("testsuites?"), .read_results = junit_read},
    {"JaCoCo's execution data", "\\A\\x01\\xc0\\xc0",
     .remedy = "make a report of it with 'jacococli report FILE --classfiles DIR --xml TEST.xml'"},
    {"gcov's raw data", "\\A(adcg|oncg)", .remedy = "convert it with 'gcov --json-format'"},
    {"LLVM's raw profile", "\\A(\\x81rforpl\\xff|\\xfflprofi\\x81)",
     .remedy = "convert it with 'llvm-cov export'"},
    {"V8's raw coverage", JSON_KEY("scriptId"),
     .remedy =
         "it counts the lines after a throw as run, so instrument the code with Istanbul (nyc) instead"},
    {"coverage.py's JSON report", JSON_KEY("show_contexts"), .remedy = "import the .coverage file instead"},
    {"TAP", "\\A(?!\\s*[<{])(.*?\\n)?(TAP version \\d|1\\.\\.\\d|(not )?ok( \\d|\\r?\\n| - ))",
     .read_results = tap_read},
    {"CSV of results",
     "(?i)\\A(?!\\s*[<{])([^\\r\\n]*+[\\r\\n]++){0,20}?([^\\r\\n]*[,;|\\t])?[ \"]*"
     "(outcome|result|verdict|status|exit([ _]?(code|status|val))?|returncode)[ \"]*([,;|\\t\\r\\n]|\\z)",
     .read_results = results_csv_read},
};

struct Kinds {
    GRegex *signatures[G_N_ELEMENTS(kinds)];
};

Kinds *kinds_new(void) {
    Kinds *self = g_new(Kinds, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        self->signatures[i] = g_regex_new(kinds[i].signature, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    }
    return self;
}

void kinds_free(Kinds *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_regex_unref(self->signatures[i]);
    }
    g_free(self);
}

bool kinds_detect(const Kinds *self, const char *path, const InputKind **kind, GError **error) {
    *kind = NULL;
    g_autoptr(Input) input = input_open(path, error);
    if (!input) {
        return false;
    }
    const char *head = "";
    size_t length = 0;
    GError *problem = NULL;
    if (!input_next_chunk(input, &head, &length, &problem) && problem) {
        g_propagate_error(error, problem);
        return false;
    }
    size_t mark = bom_length(head, length);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !*kind; i++) {
        if (g_regex_match_full(self->signatures[i], head + mark, (gssize)MIN(length - mark, HEAD_SIZE), 0, 0,
                               NULL, NULL)) {
            *kind = &kinds[i];
        }
    }
    return true;
}

char *kinds_list(void) {
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!kinds[i].remedy) {
            g_string_append_printf(list, "%s%s", i ? ", " : "", kinds[i].name);
        }
    }
    return g_string_free(list, false);
}
