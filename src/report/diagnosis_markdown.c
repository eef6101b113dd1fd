/* The diagnosis for a pull request. Whatever a user wrote stands in a code span or block, where CommonMark
 * reads no markup, links or mentions. */
#include <string.h>

#include "base/words.h"
#include "report/capture.h"
#include "report/cause.h"
#include "report/diagnosis.h"
#include "report/text.h"
#include "report/values.h"

enum { BUGS_OPEN = 3, BUGS_SHOWN = 15, TESTS_SHOWN = 3, CODE_WIDTH = 100, PROSE_WIDTH = 400 };

/* More backticks than stand together anywhere in `text`, and at least `least`. */
static char *fence_for(const char *text, size_t least) {
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`")) {
        least = MAX(least, strspn(run, "`") + 1);
    }
    return g_strnfill(least, '`');
}

static void print_span(const Output *out, const char *text) {
    g_autofree char *line = text_clip(text, PROSE_WIDTH);
    g_autofree char *fence = fence_for(line, 1);
    const char *padding = fence[1] || !*line ? " " : "";
    text_print(out, STYLE_PLAIN, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

static void print_block(const Output *out, const char *text) {
    g_autofree char *fence = fence_for(text, 3);
    text_print(out, STYLE_PLAIN, "\n%s\n%s%s\n\n", fence, text, fence);
}

static void print_item(const Output *out, const char *label, const char *text) {
    if (text && *text) {
        fprintf(out->file, "- **%s** ", label);
        print_span(out, text);
        fputc('\n', out->file);
    }
}

static void print_tests(const Output *out, const char *label, const Spectrum *spectrum, const GArray *tests) {
    fprintf(out->file, "- **%s** ", label);
    for (guint i = 0; i < MIN(tests->len, TESTS_SHOWN); i++) {
        fputs(i ? ", " : "", out->file);
        print_span(out, spectrum->tests[g_array_index(tests, uint32_t, i)].name);
    }
    if (tests->len > TESTS_SHOWN) {
        fprintf(out->file, " and %u more", tests->len - TESTS_SHOWN);
    }
    fputc('\n', out->file);
}

static void print_suspects(const Output *out, const Diagnosis *diagnosis, const ProbableBug *bug) {
    g_autofree char *leads = report_leads(diagnosis, bug);
    if (leads) {
        fputc('\n', out->file);
        print_item(out, "Where", leads);
        return;
    }
    g_autoptr(GString) rows = g_string_new(NULL);
    for (guint i = 0; i < bug->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(bug->suspects, Suspect, i);
        const char *code = sources_line(diagnosis->evidence.sources,
                                        &diagnosis->evidence.spectrum->elements[suspect->element]);
        g_autofree char *place = report_place(diagnosis, suspect->element);
        g_autofree char *clipped = text_clip(code ? code : "", CODE_WIDTH);
        g_autofree char *seen = report_values_seen(diagnosis, bug, suspect->element);
        g_autofree char *values = text_clip(seen ? seen : "", CODE_WIDTH);
        g_string_append_printf(rows, "%3.0f%%  %s%s%s%s%s\n", 100 * suspect->probability, place,
                               *clipped ? "  " : "", clipped, seen ? "   \u2190 " : "", values);
    }
    print_block(out, rows->str);
}

static void print_failure(const Output *out, const Diagnosis *diagnosis, const Test *test) {
    g_autofree char *message = text_clip_message(test->message, PROSE_WIDTH);
    g_autofree char *stack = report_stack(diagnosis, test);
    print_item(out, "Message", message);
    print_item(out, "Stack", stack);
    g_autofree char *line = report_failing_line(diagnosis, test);
    g_autofree char *clipped = line ? text_clip(line, PROSE_WIDTH) : NULL;
    print_item(out, "At", clipped);
    if (test->rerun && (strlen(test->rerun) > PROSE_WIDTH || strpbrk(test->rerun, "\t\n"))) {
        g_autofree char *lines = g_strconcat(test->rerun, "\n", NULL);
        fputs("- **Rerun**\n", out->file);
        print_block(out, lines);
    } else {
        print_item(out, "Rerun", test->rerun);
    }
}

static void print_cause(const Output *out, const ProbableBug *bug) {
    const Cause *cause = bug->cause;
    fputs(cause || bug->history ? "\n" : "", out->file);
    print_item(out, "History", bug->history);
    if (cause) {
        print_item(out, "Cause", cause->title);
        print_item(out, cause->is_confirmed ? "Proof" : "Known", cause->proof);
        print_item(out, "Show it", cause->command);
    }
    g_autofree char *diff = report_cause_diff(bug);
    if (diff) {
        g_autofree char *fence = fence_for(diff, 3);
        text_print(out, STYLE_PLAIN, "\n%sdiff\n%s%s\n", fence, diff, fence);
    }
}

static void print_bug(const Output *out, const Diagnosis *diagnosis, guint index) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, index);
    const Test *simplest = &spectrum->tests[g_array_index(bug->tests, uint32_t, 0)];
    fprintf(out->file, "\n### Bug %u: %u failing test%s, %s\n", index + 1, bug->tests->len,
            plural(bug->tests->len), report_bug_standing(bug));
    print_cause(out, bug);
    print_suspects(out, diagnosis, bug);
    print_item(out, "Caution", bug->caveat);
    print_item(out, "When", bug->value_condition);
    print_item(out, "When", bug->condition);
    g_autofree char *call = report_call(diagnosis, bug);
    print_item(out, "Call", call);
    print_tests(out, "Tests", spectrum, bug->tests);
    print_failure(out, diagnosis, simplest);
}

static void print_bugs(const Output *out, const Diagnosis *diagnosis) {
    guint count = diagnosis->bugs->len;
    fprintf(out->file, ": %u probable bug%s\n", count, plural(count));
    for (guint i = 0; i < MIN(count, BUGS_SHOWN); i++) {
        if (i == BUGS_OPEN) {
            fprintf(out->file, "\n<details><summary>%u more</summary>\n", count - BUGS_OPEN);
        }
        print_bug(out, diagnosis, i);
    }
    fputs(count > BUGS_SHOWN ? "\n`faultline report` shows the rest.\n" : "", out->file);
    fputs(count > BUGS_OPEN ? "\n</details>\n" : "", out->file);
    if (diagnosis->unexplained->len) {
        fputs("\n### Unexplained\n\n", out->file);
        print_tests(out, "Ran none of the ranked code:", diagnosis->evidence.spectrum,
                    diagnosis->unexplained);
        uint32_t first = g_array_index(diagnosis->unexplained, uint32_t, 0);
        print_failure(out, diagnosis, &diagnosis->evidence.spectrum->tests[first]);
    }
}

void report_diagnosis_markdown(const Output *out, const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    fprintf(out->file, "## %u of %u test%s fail%s", spectrum->failed_count, spectrum->test_count,
            plural(spectrum->test_count), spectrum->failed_count == 1 ? "s" : "");
    if (report_shows_bugs(out, diagnosis)) {
        print_bugs(out, diagnosis);
        return;
    }
    fputc('\n', out->file);
    if (spectrum->failed_count) {
        Capture capture;
        capture_begin(&capture, FORMAT_TEXT);
        capture.out.top = out->top;
        report_diagnosis_text(&capture.out, diagnosis);
        g_autofree char *text = capture_end(&capture);
        print_block(out, text);
    }
}
