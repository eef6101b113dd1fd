/* The agent names a file by its package, knows of no constant that the compiler has copied, and never sees a
 * module that fails to build. These are the hooks of runners/probe.h that make up for it. */
#include "runners/jvm/results.h"

#include <signal.h>
#include <stdlib.h>

#include "source/syntax/outline.h"

/* The agent stops a looping test itself, which saves a new JVM. It gets this much time to do so. */
#define GRACE_SECONDS 1.0

/* How javac and kotlinc, under Maven and under Gradle, word an error: the file, the line and the text. */
#define COMPILER_ERROR                                                                                       \
    "^(?:\\[ERROR\\] |e: )?(?:file://)?(/.*?\\.(?:java|kt|scala|groovy)):\\s?[\\[(]?(\\d+)[\\d,: "           \
    "]*[\\])]?:? ?(?!warning)(\\w.*)$"
#define TOOL_ERROR                                                                                           \
    "^(?:\\[ERROR\\] (?=Failed to execute(?!.*(?:There (?:are test failures|was a timeout)|: $)))|\\* What " \
    "went "                                                                                                  \
    "wrong:\\n(?!.*\\n> There were failing tests))(.*(?:\\n> .*)?)"

static char *resolve(const char *origin, void *data) {
    const JvmProject *project = data;
    bool is_test = false;
    const char *path = jvm_sources_find(project->sources, origin, &is_test);
    if (path && is_test) {
        catalog_mark_test_code(project->job->catalog, path);
    }
    return g_strdup(path);
}

static void explain_death(const char *stem, TestRecord *record, void *data G_GNUC_UNUSED) {
    g_autofree char *note = g_strconcat(stem, ".death", NULL);
    char *cause = NULL;
    if (g_file_get_contents(note, &cause, NULL, NULL)) {
        g_free(record->message);
        record->message = cause;
    }
}

/* The agent's only such record says that it has made parallel tests take turns. */
static void read_own(char **fields G_GNUC_UNUSED, TestRecord *record G_GNUC_UNUSED, void *data) {
    ((JvmProject *)data)->has_parallel_tests = true;
}

static char **first_match(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

bool jvm_output_shows_other_failure(const char *output) {
    return g_regex_match_simple(TOOL_ERROR, output, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* A build tool ends with advice on its own options. The cause comes earlier. */
static void explain_build(const JvmProject *project, TestRecord *record) {
    g_auto(GStrv) compiler = first_match(COMPILER_ERROR, record->output);
    g_auto(GStrv) tool = first_match(TOOL_ERROR, record->output);
    const CatalogFile *file = compiler ? catalog_find(project->job->catalog, compiler[1]) : NULL;
    if (file) {
        g_free(record->message);
        record->message = g_strdup_printf("%s:%s: %s", file->path, compiler[2], compiler[3]);
        uint32_t line = strtoul(compiler[2], NULL, 10);
        test_record_add_frame(record, file->path, line, NULL);
        test_record_add_line(record, catalog_line(project->job->catalog, file->path, line, NULL), 1);
    } else if (tool) {
        g_free(record->message);
        record->message = g_strdup(tool[1]);
    }
}

/* A class file gives the line of a method's first statement. */
static void find_head(const JvmProject *project, TestRecord *record) {
    const SyntaxTree *tree = record->file ? jvm_sources_tree(project->sources, record->file) : NULL;
    const SyntaxNode *function =
        tree && record->line ? syntax_at_line(tree, record->line, TAG_STATEMENT) : NULL;
    const SyntaxNode *name = function ? definition_name(node_enclosing(function, TAG_FUNCTION)) : NULL;
    record->line = name ? name->line : record->line;
}

static void complete(TestRecord *record, void *data) {
    const JvmProject *project = data;
    if (g_str_equal(record->name, PROBE_COMMAND_TEST)) {
        explain_build(project, record);
        return;
    }
    find_head(project, record);
    jvm_constants_credit(project->constants, record);
    if (!record->command) {
        record->command = g_strdup(project->shown);
    }
}

ProbeCommand jvm_probe_command(JvmProject *project, const Variant *variant) {
    return (ProbeCommand){.variant = variant,
                          .grace = GRACE_SECONDS,
                          .shown = project->shown,
                          .last_signal = SIGTERM,
                          .is_made_lenient = project->is_made_lenient,
                          .resolve = resolve,
                          .explain_death = explain_death,
                          .read_own = read_own,
                          .complete = variant ? NULL : complete,
                          .data = project};
}
