/* Every format is a row in a table of regular expressions. */
#include "runners/native/cases/output.h"

#include "runners/native/cases/pattern.h"

#include <string.h>

enum { LONGEST_VERDICT_LINE = 2000, LONGEST_NAME = 100, MESSAGE_LINES = 8, TAIL_LINES = 4 };

char *output_plain(const char *text, size_t length) {
    char *plain = g_malloc(length + 1), *next = plain;
    for (const char *at = text, *end = text + length; at < end; at++) {
        if (*at == '\033' && at + 1 < end && at[1] == '[') {
            for (at += 2; at < end - 1 && (*at < '@' || *at > '~') && *at != '\n'; at++) {
            }
        } else if (*at != '\r' && *at != '\033') {
            *next++ = (char)(*at ? *at : ' ');
        }
    }
    *next = '\0';
    return plain;
}

/* A count of tests, or a word on the whole program. */
#define TOTAL                                                                                                \
    "(?i)(^|[\\s(])\\d+ +(of|out of|tests?|checks?|cases?|assertions?|passed|failed|failures?|errors?)\\b|"  \
    "^\\W*(all|some|no)\\b.*(pass|ok|succe|fail)|^\\W*(\\w+ )?(results?|totals?|summary|status)\\s*:|"       \
    "^\\W*(\\w+ )?(x?pass|x?fail|skip|error)\\w*\\s*[:=]?\\s+\\d+\\s*($|[,;(]|\\w+: "                        \
    "+\\d)|\\becho\\s|^g?make(\\[\\d+\\])?: |"                                                               \
    "\\b(succ|pass)\\w*[:=] *\\d+\\b.*\\bfail\\w*[:=] *\\d+\\b"

#define WORDS "ok|x?pass(?:ed)?|x?fail(?:ed|ure)?|skip(?:ped)?|success(?:ful)?|succeeded"

static const struct {
    VerdictStyle style;
    const char *pattern; /* with the groups `name` and `word` */
} formats[] = {
    {STYLE_OPENING, "(?|\\[ RUN +\\] (?<name>.+)|^test: (?<name>\\w+))$"},
    {STYLE_BRACKETS,
     "\\[(?= {2})\\s+(?<word>OK|FAILED|SKIPPED|ERROR) +\\] (?!---)(?<name>.+?)( \\(\\d+ ms\\))?$"},
    {STYLE_BRACKETS, "^(?<word>success|failure|skip|error): (?<name>\\w+)( \\[.*)?$"},
    {STYLE_TAP, "(?J)^\\s*(not )?ok +\\d+[ -]*(?<name>.*?)\\s*# *(?<word>(?i)skip|todo)|"
                "^\\s*(?<word>(not )?ok) +\\d+\\b[ -]*(?<name>[^#]*)"},
    {STYLE_UNITY, "^\\S+:\\d+:(?<name>[A-Za-z_][^:]*):(?<word>PASS|FAIL|IGNORE)"},
    {STYLE_CTEST, "Test +#\\d+: (?<name>.+?) \\.*[ *]{3}(?<word>\\w+)"},
    {STYLE_AUTOTEST,
     "^ *(?<name>\\d+: .*?) +(?<word>ok|FAILED|skipped|expected failure|UNEXPECTED PASS)( \\(.*\\))?$"},
    {STYLE_LEADING,
     "^\\W{0,5}(?<word>(?i:" WORDS ")(?= *[]:]| - )|X?(?:PASS|FAIL)(?:ED|URE)?\\b|SKIP(?:PED)?\\b|OK\\b|"
     "^(?:not )?ok(?= ))[]!: -]*(?<name>.*)"},
    {STYLE_LEADING, "^\\s*(?<word>✓|✔|✗|✘) *(?<name>.*)"},
    {STYLE_TRAILING, "^(?<name>.*?)(?:[.:\\t[(=>-]\\s*|\\s{2,}|\\s(?=[A-Z]{2}|ok|pass)|^)(?<word>(?i)" WORDS
                     ")\\b(?:[] !.)]*(?:[[(].*)?|(?<=[A-Z])[: ].*)$"},
    {STYLE_TRAILING, "(?i)^(?<name>\\s*(?:test|case|check)\\S*(?: \\S+){0,3}) (?<word>failed)\\b"},
};

static Verdict verdict_of(const char *word) {
    return pattern_matches("(?i)^(skip|ignore|todo|xfail|expected)", word) ? VERDICT_SKIPPED
           : pattern_matches("(?i)^(ok|pass|succe|✓|✔|$)", word)           ? VERDICT_PASSED
                                                                           : VERDICT_FAILED;
}

/* A home-made line often goes on to the values that were compared. */
static char *steady_name(const char *name) {
    g_autofree char *cut =
        pattern_replace("(?i)^[^\\w/]+(?=\\w)|^(running|testing|checking):? "
                        "+|(:\\s|[\\s,;(]+(want(ed)?|got|expect(ed|ing)?|actual)\\b| \\(|\\s{3}).*|[\\s.:]+$",
                        name, "");
    return g_strndup(cut, LONGEST_NAME);
}

VerdictLine output_verdict(const char *line) {
    for (size_t i = 0;
         i < G_N_ELEMENTS(formats) && strnlen(line, LONGEST_VERDICT_LINE) < LONGEST_VERDICT_LINE; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        bool is_home_made = formats[i].style >= STYLE_LEADING;
        if (!g_regex_match(pattern_compiled(formats[i].pattern), line, 0, &match)) {
            continue;
        }
        if (is_home_made && pattern_matches(TOTAL, line)) {
            break;
        }
        g_autofree char *word = g_match_info_fetch_named(match, "word");
        g_autofree char *found = g_match_info_fetch_named(match, "name");
        g_autofree char *name = pattern_replace("(?i)^\\s*(test|case):\\s+|\\s+$", found ? found : "", "");
        return (VerdictLine){formats[i].style, verdict_of(word ? word : ""),
                             is_home_made ? steady_name(name) : g_steal_pointer(&name)};
    }
    return (VerdictLine){STYLE_NONE};
}

static void clear_late_verdict(void *data) {
    g_free(((LateVerdict *)data)->name);
    g_free(((LateVerdict *)data)->text);
}

/* The formats are Check's, cmocka's XML, and Criterion's. */
GArray *output_late_verdicts(const char *text) {
    const GRegex *format = pattern_compiled(
        "(?mJ)^(?<text>\\S+:\\d+:[FE]:[^:\\n]*:(?<name>\\w+):\\d+:.*)|"
        "<testcase "
        "name=\"(?<name>[^\"]+)\"[^>]*>\\s*<(?:(?<pass>/"
        "testcase)|(?<skip>skipped)|failure[^>]*>(?:<!\\[CDATA\\[(?<text>[^]]*))?"
        ")|"
        "^(?<text>(?:\\[----\\].*\\n){0,8}\\[(?:FAIL|(?<skip>SKIP))\\] (?<name>\\w+::\\w+).*)");
    GArray *found = g_array_new(FALSE, FALSE, sizeof(LateVerdict));
    g_array_set_clear_func(found, clear_late_verdict);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(format, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch_named(match, "name");
        g_autofree char *skip = g_match_info_fetch_named(match, "skip");
        g_autofree char *pass = g_match_info_fetch_named(match, "pass");
        LateVerdict late = {pattern_replace("::", name, "_"), g_match_info_fetch_named(match, "text"),
                            pass && *pass   ? VERDICT_PASSED
                            : skip && *skip ? VERDICT_SKIPPED
                                            : VERDICT_FAILED};
        g_array_append_val(found, late);
    }
    return found;
}

/* The first row that any line matches gives the message: that line and up to `lines` in all. With 0, the
 * lines that are indented or commented below it follow. */
static const struct {
    Blame blame;
    int lines;
    const char *pattern;
} complaints[] = {
    {BLAME_STRONG, 1, "(?m)^SUMMARY: \\w+Sanitizer"},
    {BLAME_STRONG, MESSAGE_LINES, "(?m): Failure$|: FAILED:"},
    {BLAME_STRONG, 2, "\\d: (FATAL )?ERROR: |\\[  ERROR   \\] ---|^terminate called"},
    {BLAME_STRONG, 1,
     "error: in \"|: Assertion .* failed|: runtime error: |:\\d+:[FE]:|:FAIL\\b|\\[   LINE   \\]"},
    {BLAME_STRONG, 1, ":\\d+:\\d+: (fatal )?error: |undefined reference to|No rule to make target"},
    {BLAME_STRONG, MESSAGE_LINES,
     "(?m)^@@ -\\d|^\\*{3} \\d+(,\\d+)? \\*{4}$|^\\d+(,\\d+)?[acd]\\d+(,\\d+)?\\n[<>]"},
    {BLAME_STRONG, 0, "(?m)^\\s*not ok\\b(?!.*# *(?i:todo))| differ(: |$)|^cmp: EOF"},
    {BLAME_STRONG, 0, "(?i)assert\\w* .*fail|check .*failed|\\w\\.c\\w*[:(]\\d+.*\\b(fail|expect|mismatch)"},
    {BLAME_STRONG, 0,
     "(?m)^(?!FAIL:? \\S+( \\(exit status: "
     "\\d+\\))?$).*(\\bFAIL(ED|URE)?\\b.*\\w|\\w.*\\bFAIL(ED|URE)?\\b)|(?i:^\\W*fail(ed)?[]:])|✗|✘"},
    {BLAME_WEAK, 0,
     "(?i)\\b(fail(s|ed|ure)?|mismatch|expected|wrong|incorrect)\\b|not match|should be|not found"},
    {BLAME_WEAK, 0, "(?i)\\berror\\b|segmentation fault|aborted"},
};

static const char *line_start(const char *text, const char *at) {
    while (at > text && at[-1] != '\n') {
        at--;
    }
    return at;
}

/* The start of the first line that matches and is no pass or total, or NULL. */
static const char *find_complaint(const char *pattern, const char *text, bool is_exact) {
    enum { MOST_TRIES = 200 };
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern_compiled(pattern), text, 0, &match);
    for (int tries = 0, end; tries < MOST_TRIES && g_match_info_matches(match);
         g_match_info_next(match, NULL), tries++) {
        g_match_info_fetch_pos(match, 0, &end, NULL);
        const char *start = line_start(text, text + end + (text[end] == '\n'));
        g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
        VerdictLine said = output_verdict(line);
        g_free(said.name);
        if (is_exact ||
            (!pattern_matches(TOTAL, line) && (said.style == STYLE_NONE || said.verdict == VERDICT_FAILED))) {
            return start;
        }
    }
    return NULL;
}

/* Returns the row, and sets `start`; or the number of rows. */
static size_t first_complaint(const char *text, const char **start) {
    size_t row = 0;
    while (row < G_N_ELEMENTS(complaints) &&
           !(*start = find_complaint(complaints[row].pattern, text, complaints[row].lines > 0))) {
        row++;
    }
    return row;
}

Blame output_blame(const char *text) {
    size_t row = *text ? first_complaint(text, &(const char *){NULL}) : G_N_ELEMENTS(complaints);
    return row < G_N_ELEMENTS(complaints) ? complaints[row].blame : BLAME_NONE;
}

char *output_message(const char *output) {
    /* Rulers, and what Make, Ninja and Automake add to every failure. */
    g_autofree char *text = pattern_replace("(?m)^([-=*_~#]{8,}|g?make(\\[\\d+\\])?: (?!\\*\\*\\* No "
                                            "rule).*|FAILED: .*\\n(: && |cd |/).*|ninja: .*|\\[\\d+/\\d+\\] "
                                            "(Building|Linking|Generating|Compiling) .*|"
                                            "FAIL \\S+ \\(exit status: \\d+\\)|\\[ RUN +\\] .*)$\\n?",
                                            output, "");
    g_strchomp(text);
    /* A harness's last line only names the test. */
    char *last = strrchr(text, '\n');
    if (last && pattern_matches("^\\nFAIL:? \\S+$", last) && !pattern_matches("(?m)^PASS:? ", text)) {
        *last = '\0';
    }
    const char *start = NULL, *end = text + strlen(text);
    size_t row = first_complaint(text, &start);
    int lines = start ? complaints[row].lines : TAIL_LINES;
    for (int back = start ? 0 : TAIL_LINES; back > 0; back--) {
        start = line_start(text, MAX((start ? start : end) - 1, text));
    }
    const char *stop = start;
    for (int count = 0; count < (lines ? lines : MESSAGE_LINES) && stop < end; count++) {
        bool goes_on = lines ? !pattern_matches("^(\\[  FAILED|\\[ +OK|test cases: |-{8})", stop)
                             : pattern_matches("^(#|[ \\t]+(?!ok |.*(?i:pass))\\S)", stop);
        if (count > 0 && !goes_on) {
            break;
        }
        stop = strchrnul(stop, '\n');
        stop += *stop != '\0';
    }
    /* A diff does not say what was compared, but a line just before it may. */
    g_autofree char *before = g_str_has_prefix(start, "@@ ") ? g_strndup(text, start - text) : NULL;
    g_autofree char *title =
        before ? pattern_find("(?m)^(.*FAIL.*\\n)(?:(?:---|\\+\\+\\+) .*\\n)*\\z", before) : NULL;
    return g_strstrip(g_strdup_printf("%s%.*s", title ? title : "", (int)(stop - start), start));
}
