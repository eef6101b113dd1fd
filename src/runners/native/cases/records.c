/* A failure's message is in its own words where it has any, and else in its runner's. */
#include "runners/native/cases/records.h"

#include "base/process.h"
#include "runners/native/cases/commands.h"
#include "runners/native/cases/divide.h"
#include "runners/native/cases/output.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/cases/titles.h"

#include <string.h>

/* The signal by which the case crashed, or its exit status. */
static char *describe_end(const Case *part) {
    for (unsigned i = part->pieces->len; i-- > 0;) {
        const Piece *piece = part->pieces->pdata[i];
        uint32_t signal = piece->frames    ? (uint32_t)piece->end.value
                          : piece->is_last ? piece->process->signal
                                           : 0;
        if (is_fault(signal)) {
            return g_strdup(g_strsignal((int)signal));
        }
    }
    int status = part->starts->len == 1 ? start_process(part->starts->pdata[0])->status : 0;
    return status > 0 ? g_strdup_printf("exit status %d", status) : NULL;
}

static char *message_of(const Case *test, const Case *part, Verdict verdict) {
    g_autofree char *said = output_message(part->output);
    if (!*said && part->starts->len == 1) {
        g_autofree char *printed =
            start_text(part->starts->pdata[0], 0, ((Start *)part->starts->pdata[0])->pieces->len);
        g_free(said);
        said = output_blame(printed) ? output_message(printed) : output_message(test->output);
    }
    g_autofree char *end = describe_end(part);
    bool is_complaint = output_blame(said) == BLAME_STRONG;
    const char *lead = part->reason                                  ? part->reason
                       : verdict == VERDICT_CRASHED && !is_complaint ? end
                       : *said                                       ? NULL
                                                                     : end;
    if (verdict == VERDICT_TIMED_OUT || (!lead && !*said)) {
        return NULL;
    }
    return g_strconcat(lead ? lead : "", lead && *said && !strstr(lead, said) ? "\n" : "",
                       lead && strstr(lead, said) ? "" : said, NULL);
}

/* The program itself is quicker and easier to debug than its runner, where it gives the same verdict. */
static char *command_of(const Build *build, const Case *test, const Case *part) {
    g_autofree char *selector = g_str_equal(part->name, test->name) ? NULL : case_selector(part);
    bool is_direct = part->starts->len == 1 && !((Start *)part->starts->pdata[0])->input &&
                     (test->is_direct || part->is_direct || selector) && !test->is_built_by_command;
    g_autofree char *direct =
        is_direct ? start_command(build, part->starts->pdata[0], selector, test->output) : NULL;
    if (direct || !part->command) {
        return direct ? command_after_build(build, part, direct) : NULL;
    }
    g_autofree char *filter =
        selector && part->framework == FRAMEWORK_GOOGLETEST ? g_shell_quote(strchr(selector, '=') + 1) : NULL;
    g_autofree char *narrowed = filter ? g_strdup_printf("GTEST_FILTER=%s %s", filter, part->command) : NULL;
    return command_after_build(build, test, narrowed ?: part->command);
}

TestRecord *case_record(const Observer *observer, const Case *test, const Case *part, bool has_details) {
    const Build *build = observer->build;
    TestRecord *record = test_record_new(part->name);
    Verdict manner =
        part->verdict == VERDICT_FAILED && !part->is_whole ? case_manner_of_failure(part) : part->verdict;
    record->verdict = manner;
    record->seconds = part->seconds;
    record->file = g_strdup(part->file);
    record->line = part->line;
    record->input = g_strdup(part->input);
    for (unsigned i = 0; i + 1 < part->parameters->len; i += 2) {
        test_record_add_parameter(record, part->parameters->pdata[i], part->parameters->pdata[i + 1]);
    }
    for (unsigned i = 0; i < part->pieces->len; i++) {
        const GString *observed = ((const Piece *)part->pieces->pdata[i])->observed;
        if (observed->len > 0) {
            test_record_add_observed(record, observed->str, (gssize)observed->len);
        }
    }
    if (has_details && part->verdict != VERDICT_SKIPPED) {
        counters_read(observer->counters, part->pieces, record);
    }
    if (verdict_is_failure(record->verdict)) {
        g_autofree char *message = message_of(test, part, record->verdict);
        record->message = message ? build_shorten_paths(build, message) : NULL;
        record->output = *part->output ? build_shorten_paths(build, part->output) : NULL;
        record->is_settled = part->pieces->len == 0 && part->ground == GROUND_STATED;
        if (has_details) {
            counters_add_frames(observer->counters, part->pieces, record);
            record->command = command_of(build, test, part);
        }
    }
    return record;
}

static bool is_named_like_tests(const char *path) {
    return pattern_matches("(?i)(?<!la|con|at|pro|grea|fas|shor|smar|de)test[^/]*$|/(check|t)[-_][^/]*$",
                           path);
}

static bool has_other_source(const Observer *observer, const TracedProcess *process, const char *path) {
    g_autoptr(GPtrArray) functions = counters_functions(observer->counters, process);
    for (unsigned i = 0; i < functions->len; i++) {
        const char *other = ((const Function *)functions->pdata[i])->path;
        const CatalogFile *file =
            g_str_equal(other, path) ? NULL : catalog_find(observer->build->job->catalog, other);
        if (file && file->role == ROLE_SOURCE) {
            return true;
        }
    }
    return false;
}

/* A program is a test if it is named like one, or if a runner starts it with nothing to work on. A `main.c`
 * may belong to the product in either case, as may the only source that there is. */
void case_mark_test_code(const Observer *observer, const Case *test) {
    for (unsigned i = 0; i < test->starts->len && !test->is_whole; i++) {
        const Start *start = test->starts->pdata[i];
        const Module *program = counters_program(observer->counters, start_process(start));
        const char *path = program ? module_main(program)->path : NULL;
        if (!path || observer_is_test_program(observer, start)) {
            continue;
        }
        bool is_bare = test->is_direct && start->command.arguments->len == 1 && !start->input;
        bool is_test = is_named_like_tests(path) ||
                       (is_named_like_tests(module_path(program)) && start->command.arguments->len == 1) ||
                       (is_bare && !pattern_matches("/main\\.\\w+$", path));
        if (is_test && has_other_source(observer, start_process(start), path)) {
            catalog_mark_test_code(observer->build->job->catalog, path);
        }
    }
}

static GHashTable *ask_for_listing(const Build *build, const Start *start) {
    const GPtrArray *given = start->command.arguments;
    g_autoptr(GString) text = g_string_new(NULL);
    if (given->len > 0) {
        g_auto(GStrv) environment =
            g_environ_unsetenv(g_strdupv((char **)start->command.environment->pdata), COUNTERS_VARIABLE);
        g_autofree char *filter = g_strconcat(
            "--gtest_filter=", command_option((char **)given->pdata, "--gtest_filter") ?: "*/*", NULL);
        ProcessSpec spec = {(const char *[]){given->pdata[0], "--gtest_list_tests", filter, NULL},
                            (const char *const *)environment,
                            g_file_test(start->command.folder, G_FILE_TEST_IS_DIR) ? start->command.folder
                                                                                   : build->tree};
        process_capture(&spec, RUN_DEFAULT_TIMEOUT, text, NULL, &(ProcessEnd){0}, NULL);
    }
    return googletest_parse_listing(text->str);
}

void cases_ask_for_parameters(const Build *build, GPtrArray *cases) {
    g_autoptr(GHashTable) listing = NULL;
    const Start *listed = NULL;
    for (unsigned i = 0; i < cases->len; i++) {
        Case *part = cases->pdata[i];
        if (part->framework != FRAMEWORK_GOOGLETEST || !strchr(part->title, '/')) {
            continue;
        }
        if (listed != part->starts->pdata[0]) {
            g_clear_pointer(&listing, g_hash_table_unref);
            listing = ask_for_listing(build, listed = part->starts->pdata[0]);
        }
        GPtrArray *parameters = g_hash_table_lookup(listing, part->title);
        if (parameters) {
            g_ptr_array_unref(part->parameters);
            part->parameters = g_ptr_array_ref(parameters);
        }
    }
}
