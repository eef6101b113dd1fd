/* The level follows the sum of the marked lines' probabilities. But those are shared among the ranked lines
 * only, and the cause may lie elsewhere: in a data file, a macro, or the test itself. So evidence is not
 * called strong where the marked code draws on something unranked, or where one wrong expectation would
 * explain it all. */
#include "rank/bugs/confidence.h"

#include "source/syntax/outline.h"

/* docs/ranking.md says how often each level is right. */
#define STRONG_SUM 0.85
#define FAIR_SUM 0.5

/* What looks like several bugs is often one with several symptoms, each of which has its own suspect lines.
 */
#define STRONG_SUM_AMONG_SEVERAL 0.93

/* To mark a line with less than this would only mislead. */
#define LEAST_MARKED 0.03

static const Suspect *suspect_at(const ProbableBug *bug, guint index) {
    return &g_array_index(bug->suspects, Suspect, index);
}

static bool is_named(const SyntaxNode *node, const char *pattern) {
    g_autofree char *text = node_text(node);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A call in the line's function that reads from outside the program, or a constant on the line. In Python a
 * constant's definition is ranked like any line. */
static const SyntaxNode *unranked_input(const Evidence *evidence, const Element *element) {
    static const char readers[] =
        "^(f?open|loads?|safe_load|read_(text|bytes|csv)|read(All\\w+|String|File\\w*)|"
        "getResource\\w*|getProperty|getenv|environ|now|today|time|random|rand)$";
    const SyntaxTree *tree = sources_tree(evidence->sources, element->file);
    const SyntaxNode *statement = tree ? syntax_at_line(tree, element->line, TAG_STATEMENT) : NULL;
    const SyntaxNode *function = node_enclosing(statement, TAG_FUNCTION);
    for (const SyntaxNode *node = function; node_contains(function, node); node++) {
        bool may_be_constant = tree->language != SYNTAX_PYTHON && node->line == element->line &&
                               node_has(node, TAG_VARIABLE | TAG_CALLEE);
        if ((node_has(node, TAG_CALLEE | TAG_MEMBER) && is_named(node, readers)) ||
            (may_be_constant && is_named(node, "^(?!EOF$|TRUE$|FALSE$)[A-Z][A-Z0-9_]{2,}$"))) {
            return node;
        }
    }
    return NULL;
}

/* Why the cause may lie outside the ranked code, or NULL. */
static char *doubt_of(const ProbableBug *bug, const Evidence *evidence) {
    const Spectrum *spectrum = evidence->spectrum;
    for (guint i = 0; i < bug->suspects->len; i++) {
        const SyntaxNode *input = unranked_input(evidence, &spectrum->elements[suspect_at(bug, i)->element]);
        if (input) {
            return g_strdup_printf(
                "this code depends on `%.*s`, so the cause may lie outside the lines that tests run",
                (int)(input->end - input->start), input->text);
        }
    }
    const Test *example = &spectrum->tests[g_array_index(bug->tests, uint32_t, 0)];
    bool is_only_expectation = bug->tests->len == 1 && example->message && example->frame_count == 0;
    return is_only_expectation ? g_strdup("this rests on one test, which may itself be wrong") : NULL;
}

/* What the user could do about weak evidence. */
static const char *advice(const ProbableBug *bug, const Evidence *evidence) {
    Tally best = evidence->tallies[suspect_at(bug, 0)->element];
    return best.passed == 0       ? "a passing test that runs some of the same code"
           : bug->tests->len == 1 ? "a second, smaller test that fails in the same way"
                                  : "a smaller test of the code that these tests share";
}

void bug_judge(ProbableBug *bug, const Evidence *evidence, uint32_t lines_for_half, bool is_alone) {
    double sum = 0, strong = is_alone ? STRONG_SUM : STRONG_SUM_AMONG_SEVERAL;
    for (guint i = 0; i < bug->suspects->len; i++) {
        sum += suspect_at(bug, i)->probability;
    }
    bug->marks_none = suspect_at(bug, 0)->probability < LEAST_MARKED;
    bug->confidence = CONFIDENCE_WEAK;
    if (evidence->spectrum->failed_count == evidence->spectrum->test_count) {
        bug->caveat = g_strdup("no test passes, so no line is ruled out; one that passes would help most");
    } else if (sum < FAIR_SUM) {
        bug->caveat = g_strdup_printf(
            "expect to read about %u lines of 'faultline locate --top %u'; %s would narrow it down",
            lines_for_half, MAX(2 * lines_for_half, 20), advice(bug, evidence));
    } else {
        bug->caveat = sum >= strong ? doubt_of(bug, evidence) : NULL;
        bug->confidence = sum >= strong && !bug->caveat ? CONFIDENCE_STRONG : CONFIDENCE_FAIR;
    }
}
