/* The sentences were written by the experiment that found the cause. They are only laid out here. */
#include "report/cause.h"

#include <string.h>

#include "report/text.h"

enum { DIFF_LINES_SHOWN = 30, DIFF_WIDTH = 120, LABEL_WIDTH = 10, PROSE_WIDTH = 100 };

const char *report_bug_standing(const ProbableBug *bug) {
    static const char *const estimates[] = {"weak evidence", "fair evidence", "strong evidence"};
    return !bug->cause                ? estimates[bug->confidence]
           : bug->cause->is_confirmed ? "cause confirmed"
                                      : "cause unconfirmed";
}

bool report_cause_is_enough(const ProbableBug *bug) {
    return bug->cause && bug->cause->diff &&
           (bug->cause->kind == CAUSE_DEPENDENCY || bug->suspects->len == 1);
}

char *report_cause_sentences(const ProbableBug *bug) {
    const Cause *cause = bug->cause;
    return cause ? g_strdup_printf("Cause: %s. %s", cause->title, cause->proof ? cause->proof : "")
                 : g_strdup(bug->history ? bug->history : "");
}

char *report_cause_diff(const ProbableBug *bug) {
    if (!bug->cause || !bug->cause->diff) {
        return NULL;
    }
    g_auto(GStrv) lines = g_strsplit(bug->cause->diff, "\n", -1);
    GString *head = g_string_new(NULL);
    for (guint i = 0; lines[i] && *lines[i]; i++) {
        if (i == DIFF_LINES_SHOWN) {
            g_string_append(head, "\u2026 '--format json' has the rest\n");
            break;
        }
        g_autofree char *line = g_utf8_make_valid(lines[i], (gssize)strcspn(lines[i], "\r"));
        bool is_long = g_utf8_strlen(line, -1) > DIFF_WIDTH;
        g_string_append_len(head, line, is_long ? g_utf8_offset_to_pointer(line, DIFF_WIDTH) - line : -1);
        g_string_append(head, is_long ? "\u2026\n" : "\n");
    }
    return g_string_free(head, false);
}

/* Breaks the text between words. */
static void print_prose(const Output *out, const char *label, Style style, const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \n", -1);
    for (size_t i = 0, column = 0; words[i]; i++) {
        if (i == 0 || column + strlen(words[i]) > PROSE_WIDTH) {
            text_print(out, STYLE_DIM, "%s  %-*s", i ? "\n" : "", LABEL_WIDTH, i ? "" : label);
            column = 0;
        }
        text_print(out, style, "%s%s%s", column ? " " : "", words[i], words[i + 1] ? "" : "\n");
        column += strlen(words[i]) + 1;
    }
}

static Style diff_style(const char *line) {
    if (g_str_has_prefix(line, "+++ ") || g_str_has_prefix(line, "--- ") || *line == '@') {
        return STYLE_PLACE;
    }
    return *line == '+' ? STYLE_GREEN : *line == '-' ? STYLE_RED : STYLE_DIM;
}

void report_cause_text(const Output *out, const ProbableBug *bug) {
    print_prose(out, "History", STYLE_PLAIN, bug->history);
    const Cause *cause = bug->cause;
    if (!cause) {
        return;
    }
    print_prose(out, "Cause", STYLE_BOLD, cause->title);
    if (report_cause_is_enough(bug) && cause->file && cause->line) {
        text_print(out, STYLE_PLACE, "  %s:%u\n", cause->file, cause->line);
    }
    g_autofree char *diff = report_cause_diff(bug);
    g_auto(GStrv) lines = g_strsplit(diff ? diff : "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        text_print(out, diff_style(*line), "    %s\n", *line);
    }
    print_prose(out, cause->is_confirmed ? "Proof" : "Known", STYLE_PLAIN, cause->proof);
    if (cause->command) { /* to be pasted, so never broken */
        text_print(out, STYLE_DIM, "  %-*s", LABEL_WIDTH, "Show it");
        text_print(out, STYLE_GREEN, "%s\n", cause->command);
    }
}

json_t *report_cause_json(const ProbableBug *bug) {
    const Cause *cause = bug->cause;
    if (!cause) {
        return json_null();
    }
    return json_pack("{ss sb so so so so so so so so}", "kind", cause_kind_name(cause->kind), "confirmed",
                     cause->is_confirmed, "file", json_text(cause->file), "line",
                     cause->line ? json_integer(cause->line) : json_null(), "commit",
                     json_text(cause->commit), "test", json_text(cause->test), "title",
                     json_text(cause->title), "proof", json_text(cause->proof), "diff",
                     json_text(cause->diff), "command", json_text(cause->command));
}
