/* Another operator, a lost operand, operands the other way round, and being off by one. */
#include <string.h>

#include "mutate/site.h"

/* What an operator is taken for, the likeliest first. */
static const struct {
    const char *sign, *others;
} swaps[] = {
    {"<", "<=,>,!=,>="},
    {"<=", "<,==,>=,>"},
    {">", ">=,<,!=,<="},
    {">=", ">,==,<=,<"},
    {"==", "!=,<=,>="},
    {"!=", "==,<,>"},
    {"===", "!==,==,<=,>="},
    {"!==", "===,!=,<,>"},
    {"is", "is not,=="},
    {"is not", "is,!="},
    {"in", "not in,=="},
    {"not in", "in,!="},
    {"+", "-,*"},
    {"-", "+"},
    {"*", "+,/"},
    {"/", "*,%"},
    {"//", "/,%,*"},
    {"%", "/"},
    {"**", "*"},
    {"<<", ">>"},
    {">>", "<<"},
    {">>>", ">>"},
    {"&", "|"},
    {"|", "&,^"},
    {"^", "|,&"},
    {"&&", "||"},
    {"||", "&&"},
    {"??", "||"},
    {"and", "or"},
    {"or", "and"},
    {"+=", "-=,="},
    {"-=", "+=,="},
    {"*=", "+=,=,/="},
    {"/=", "*="},
    {"|=", "&=,="},
    {"&=", "|=,="},
    {"=", "+=,|="},
    {"++", "--"},
    {"--", "++"},
};

/* Those that only some languages have. */
static const struct {
    SyntaxLanguage language;
    const char *sign, *other;
} own_swaps[] = {
    {SYNTAX_PYTHON, "/", "//"},       {SYNTAX_PYTHON, "%", "//"},      {SYNTAX_PYTHON, "==", "is"},
    {SYNTAX_PYTHON, "==", "in"},      {SYNTAX_JAVA, ">>", ">>>"},      {SYNTAX_JAVASCRIPT, "||", "??"},
    {SYNTAX_JAVASCRIPT, "==", "==="}, {SYNTAX_TYPESCRIPT, "||", "??"}, {SYNTAX_TYPESCRIPT, "==", "==="},
};

static bool is_any_of(const SyntaxNode *sign, const char *signs) {
    g_autofree char *spaced = g_strconcat(" ", sign->kind, " ", NULL);
    return strstr(signs, spaced) != NULL;
}

static bool has_child(const SyntaxNode *node, SyntaxTags tags) {
    return node_has(node_child(node, 0), tags) || node_has(node_child(node, 1), tags);
}

static void swap_sign(Site *self, const SyntaxNode *sign, const SyntaxNode *whole) {
    bool is_plain_assignment = node_is(sign, "=");
    bool joins_text = has_child(whole, TAG_STRING) && is_any_of(sign, " + % * ");
    if (joins_text ||
        (is_plain_assignment && (node_field(whole, "value") || !node_enclosing(whole, TAG_LOOP)))) {
        return;
    }
    bool has_no_order = has_child(whole, TAG_NULL | TAG_BOOLEAN);
    for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++) {
        g_auto(GStrv) others = node_is(sign, swaps[i].sign) ? g_strsplit(swaps[i].others, ",", -1) : NULL;
        for (int k = 0; others && others[k] && !(k && has_no_order); k++) {
            site_replace(self, MUTATION_OPERATOR, (is_plain_assignment ? 0.3F : 1) / (float)(1 + k), sign,
                         others[k]);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(own_swaps); i++) {
        if (own_swaps[i].language == self->tree->language && node_is(sign, own_swaps[i].sign)) {
            site_replace(self, MUTATION_OPERATOR, 0.4F, sign, own_swaps[i].other);
        }
    }
}

static void change_operands(Site *self, const SyntaxNode *node) {
    const SyntaxNode *left = node_child(node, 0);
    const SyntaxNode *right = node_child(node, 1);
    if (!right || node_next(right)) {
        return;
    }
    const SyntaxNode *sign = left + left->size;
    const char *a = site_text(self, left);
    const char *b = site_text(self, right);
    if (is_any_of(sign, " && || and or ?? ")) {
        site_replace(self, MUTATION_CONDITION, 0.8F, node, a);
        site_replace(self, MUTATION_CONDITION, 0.8F, node, b);
    } else if (is_any_of(sign, " + - * / // % & | << >> ")) {
        site_replace(self, MUTATION_OPERATOR, node_spells(right, "1") ? 1 : 0.4F, node, a);
        site_replace(self, MUTATION_OPERATOR, 0.25F, node, b);
    }
    if (is_any_of(sign, " - / // % or ") || (node_is(sign, "+") && !has_child(node, TAG_NUMBER))) {
        site_replace(
            self, MUTATION_OPERATOR, 0.2F, node,
            site_format(self, "%s %s %s", site_operand(self, right), sign->kind, site_operand(self, left)));
    }
    /* Forgotten brackets: a + b * c for (a + b) * c. */
    const SyntaxNode *first = node_child(right, 0);
    if (is_any_of(sign, " + - || or ") && node_has(right, TAG_BINARY) && first) {
        site_replace_bytes(self, MUTATION_OPERATOR, 0.3F, left->start, first->end,
                           site_format(self, "(%.*s)", (int)(first->end - left->start), left->text));
    }
    if (self->tree->language == SYNTAX_JAVA && is_any_of(sign, " == != ") &&
        declared_sort(left) == SORT_OBJECT && !has_child(node, TAG_NULL)) {
        site_replace(self, MUTATION_CALL, 0.8F, node,
                     site_format(self, "%s%s.equals(%s)", node_is(sign, "!=") ? "!" : "", a, b));
    }
}

/* How likely it is that the value of the node is a number that may be off by one, going by where it stands.
 */
static float counts_something(const SyntaxNode *node) {
    const SyntaxNode *parent = node_parent(node);
    bool is_value =
        node_has(node, TAG_READ | TAG_CALL | TAG_BINARY) && !node_has(node, TAG_WRITE | TAG_CONDITION);
    TypeSort sort = declared_sort(node);
    if (!is_value || sort == SORT_TRUTH ||
        (node_has(node, TAG_BINARY) && !is_any_of(node + 1 + node[1].size, " + - * / // % "))) {
        return 0;
    }
    if ((node_has(parent, TAG_INDEX) && node_child(parent, 0) != node) || node_is(parent, "slice") ||
        node_is(parent, "subscript_argument_list")) {
        return 0.5F;
    }
    if (node_has(parent, TAG_BINARY)) {
        return is_any_of(parent + 1 + parent[1].size, " < <= > >= == != === !== ") &&
                       !has_child(parent, TAG_STRING | TAG_NULL | TAG_NUMBER)
                   ? 0.15F
                   : 0;
    }
    if (node_has(parent, TAG_ARGUMENTS) && node_spells(call_name(node_parent(parent)), "range")) {
        return 0.7F;
    }
    bool is_numeric = sort == SORT_NUMBER || node_has(node, TAG_BINARY) ||
                      (node_has(node, TAG_CALL) &&
                       (node_spells(call_name(node), "len") || node_spells(call_name(node), "strlen")));
    return !node_has(parent, TAG_ARGUMENTS | TAG_RETURN | TAG_ASSIGNMENT) ? 0
           : is_numeric                                                   ? 0.3F
           : sort == SORT_UNKNOWN                                         ? 0.04F
                                                                          : 0;
}

void mutate_operators(Site *self, const SyntaxNode *node) {
    if (!node->is_named && node_has(node_parent(node), TAG_BINARY | TAG_ASSIGNMENT)) {
        swap_sign(self, node, node_parent(node));
    } else if (node_has(node, TAG_BINARY)) {
        change_operands(self, node);
    } else if (node_has(node, TAG_UNARY) && node_child(node, 0)) {
        site_replace(self, node_is(node + 1, "-") ? MUTATION_OPERATOR : MUTATION_CONDITION, 0.8F, node,
                     site_text(self, node_child(node, 0)));
    }
    float weight = counts_something(node);
    if (weight > 0) {
        site_replace(self, MUTATION_OPERATOR, weight, node, site_fill(self, "$ + 1", site_text(self, node)));
        site_replace(self, MUTATION_OPERATOR, weight, node, site_fill(self, "$ - 1", site_text(self, node)));
        site_replace(self, MUTATION_OPERATOR, weight / 2, node,
                     site_fill(self, "-$", site_operand(self, node)));
    }
}
