/* The runtime prints the cause, and then paragraphs that each open with "goroutine N [STATE]:" and hold two
 * lines for each call: the function with its arguments, and a tab with "FILE:LINE +OFFSET". */
#include "runners/go/last_words.h"

#include <stdlib.h>
#include <string.h>

#define CAUSE "^(panic: |fatal error: |faultline: out of time|SIG[A-Z]+: ).*"

/* Of a crash, the first goroutine is the one that died. A test that hangs has a goroutine of `testing` that
 * waits neither for a subtest nor for its turn. */
static const char *choose_goroutine(char **paragraphs, bool has_hung) {
    const char *first = NULL;
    for (; *paragraphs; paragraphs++) {
        const char *text = strstr(*paragraphs, "goroutine ");
        if (!text || !g_ascii_isdigit(text[strlen("goroutine ")]) || !strstr(text, "]:\n")) {
            continue;
        }
        first = first ? first : text;
        const char *innermost = strchr(text, '\n') + 1;
        if (has_hung && (strstr(text, "\ntesting.tRunner(") || strstr(text, "\ntesting.runExample(")) &&
            !g_str_has_prefix(innermost, "testing.")) {
            return text;
        }
    }
    return first;
}

static void add_frames(const char *goroutine, TestRecord *record) {
    g_auto(GStrv) lines = g_strsplit(goroutine, "\n", -1);
    for (unsigned i = 1; lines[i] && !g_str_has_prefix(lines[i], "created by "); i++) {
        char *colon = strrchr(lines[i], ':'), *arguments = strrchr(lines[i - 1], '(');
        if (lines[i][0] == '\t' && colon && arguments) {
            *colon = *arguments = '\0';
            test_record_add_frame(record, lines[i] + 1, strtoul(colon + 1, NULL, 10), lines[i - 1]);
        }
    }
}

bool go_read_last_words(const char *text, TestRecord *record) {
    g_autoptr(GRegex) regex = g_regex_new(CAUSE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL)) {
        return false;
    }
    g_free(record->message);
    record->message = g_match_info_fetch(match, 0);
    if (g_str_has_prefix(record->message, "faultline") ||
        g_str_has_prefix(record->message, "panic: test timed out")) {
        record->verdict = VERDICT_TIMED_OUT;
    }
    g_auto(GStrv) paragraphs = g_strsplit(text + start, "\n\n", -1);
    const char *goroutine = choose_goroutine(paragraphs, record->verdict == VERDICT_TIMED_OUT ||
                                                             strstr(record->message, "deadlock"));
    if (goroutine) {
        add_frames(goroutine, record);
    }
    return true;
}
