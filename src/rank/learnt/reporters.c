/* A reporter is a function that no passing test runs, and that does nothing but print: it returns no value,
 * changes nothing outside itself, and calls only the functions of output. A function that prints may still be
 * the one under test. So it must also have a name that speaks of failure, or be run by all of several failing
 * tests. */
#include "rank/learnt/reporters.h"

#include "source/syntax/outline.h"

/* Each candidate's file has to be parsed. */
enum { MOST_CANDIDATES = 32 };

static bool is_named(const SyntaxNode *name, const char *pattern) {
    g_autofree char *text = name ? node_text(name) : NULL;
    return text && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool only_prints(const SyntaxNode *body) {
    static const char output[] = "print|puts|putc|^f?write|^log|dump|perror|^(warn|error|debug|info)";
    static const char harmless[] =
        "flush|exit$|^abort$|^va_|format|^(str|repr|len|range|strlen|strerror|toString)$";
    bool prints = false;
    NODE_EACH (node, body) {
        const SyntaxNode *result = node_has(node, TAG_RETURN) ? node_child(node, 0) : NULL;
        bool is_output = node_has(node, TAG_CALLEE)
                             ? is_named(node, output)
                             : node_has(node, TAG_VARIABLE) && is_named(node, "^c(out|err|log)$");
        if ((result && !node_has(result, TAG_NUMBER | TAG_BOOLEAN | TAG_NULL)) ||
            (node_has(node, TAG_WRITE) && !node_has(node, TAG_VARIABLE)) ||
            (node_has(node, TAG_CALLEE) && !is_output && !is_named(node, harmless))) {
            return false;
        }
        prints |= is_output;
    }
    return prints;
}

/* Returns the name of the element's function if that is a reporter, and else NULL. */
static const SyntaxNode *reporter_at(const Evidence *evidence, uint32_t index) {
    const Element *element = &evidence->spectrum->elements[index];
    Tally tally = evidence->tallies[index];
    const SyntaxTree *tree = sources_tree(evidence->sources, element->file);
    const SyntaxNode *function = tree ? syntax_at_line(tree, element->line, TAG_FUNCTION) : NULL;
    bool is_reporter = function_body(function) && only_prints(function_body(function)) &&
                       ((tally.failed > 1 && tally.failed == tally.total_failed) ||
                        is_named(definition_name(function), "fail|mismatch|differ|unexpected|complain"));
    return is_reporter ? definition_name(function) : NULL;
}

/* Tells whether the line belongs to a block that calls the reporter and then gives up, as `show(); return 1;`
 * does. */
static bool is_beside_call(const Evidence *evidence, const Element *element, const SyntaxNode *name) {
    const SyntaxTree *tree = sources_tree(evidence->sources, element->file);
    const SyntaxNode *statement = tree ? syntax_at_line(tree, element->line, TAG_STATEMENT) : NULL;
    if (!statement || node_find(statement, TAG_BRANCH | TAG_LOOP)) {
        return false;
    }
    NODE_EACH_CHILD (sibling, node_parent(statement)) {
        if (!node_has(sibling, TAG_BRANCH | TAG_LOOP) &&
            node_same_text(node_find(sibling, TAG_CALLEE), name)) {
            return sibling->line <= statement->line || only_prints(statement);
        }
    }
    return false;
}

bool *reporters_find(const Evidence *evidence, const Layout *layout) {
    uint32_t count = evidence->spectrum->element_count;
    g_autofree bool *is_cleared = g_new0(bool, layout->routine_count);
    g_autofree uint32_t *entries =
        g_new0(uint32_t, layout->routine_count); /* one more than its most run element */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t routine = layout->positions[i].routine;
        Tally tally = evidence->tallies[i];
        is_cleared[routine] |=
            tally.passed > 0 || tally.total_passed == 0 || !evidence->spectrum->elements[i].function;
        if (tally.failed &&
            (!entries[routine] || tally.failed > evidence->tallies[entries[routine] - 1].failed)) {
            entries[routine] = i + 1;
        }
    }
    bool *reporters = NULL;
    for (uint32_t routine = 0, tried = 0; routine < layout->routine_count && tried < MOST_CANDIDATES;
         routine++) {
        bool is_candidate = !is_cleared[routine] && entries[routine];
        tried += is_candidate;
        const SyntaxNode *name = is_candidate ? reporter_at(evidence, entries[routine] - 1) : NULL;
        reporters = name && !reporters ? g_new0(bool, count) : reporters;
        for (uint32_t i = 0; name && i < count; i++) {
            Tally tally = evidence->tallies[i];
            reporters[i] |= layout->positions[i].routine == routine ||
                            (tally.failed && !tally.passed &&
                             is_beside_call(evidence, &evidence->spectrum->elements[i], name));
        }
    }
    return reporters;
}
