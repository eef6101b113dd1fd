/* A missing guard: a case that should have left the function or the loop early, or skipped a statement.
 *
 * The case is a condition that the watched values found in the failing tests, or else a usual edge case of a
 * value on the line, such as being null or empty. What to do in that case is taken from the function's other
 * exits, from the usual defaults, and from the exception that the tests expect. */
#include <string.h>

#include "mutate/site.h"

enum { SUBJECTS_TRIED = 4, RESULTS_BORROWED = 3, CONDITIONS_BORROWED = 8, HINTS_USED = 3 };

/* A guard that always holds is tried about as early as one with the likeliest condition. */
#define SCOUT_WEIGHT 0.35F

static void add(GArray *list, const char *text, float weight) {
    g_array_append_val(list, ((WeightedText){text, weight}));
}

static bool suits(const Site *self, const char *edge_case, TypeSort sort) {
    bool is_numeric = strstr(edge_case, "$ < ") || g_str_has_prefix(edge_case, "$ == 0");
    bool is_for_array = strstr(edge_case, "*$") || strstr(edge_case, ".length");
    bool is_c = self->tree->language == SYNTAX_C || self->tree->language == SYNTAX_CPP;
    switch (self->dialect->has_types ? sort : SORT_UNKNOWN) {
    case SORT_NUMBER:
        return is_numeric || g_str_equal(edge_case, "!$");
    case SORT_TRUTH:
        return g_str_equal(edge_case, "!$");
    case SORT_POINTER:
        return !is_numeric && !strstr(edge_case, "()");
    case SORT_OBJECT:
        return !is_for_array && (is_c || !is_numeric);
    default:
        return true;
    }
}

static void add_subject(GPtrArray *subjects, const SyntaxNode *node) {
    bool is_new = !name_is_self(node);
    for (guint i = 0; i < subjects->len; i++) {
        is_new &= !node_same_text(subjects->pdata[i], node);
    }
    if (is_new && subjects->len < SUBJECTS_TRIED) {
        g_ptr_array_add(subjects, (void *)node);
    }
}

/* The variables and fields that the code reads first, and then the function's parameters. */
static GPtrArray *subjects_of(const Site *self, const SyntaxNode *code) {
    GPtrArray *subjects = g_ptr_array_new();
    for (const SyntaxNode *node = code; node_contains(code, node); node++) {
        const SyntaxNode *root =
            node_find(node_has(node, TAG_READ) && !node_find(node, TAG_CALL) ? node : NULL, TAG_VARIABLE);
        const SyntaxNode *definition = root ? variable_definition(root) : NULL;
        if (root && node->line == node->last_line &&
            (definition ? definition < code : self->dialect->has_types || node_spells(root, "this"))) {
            add_subject(subjects, node);
        }
    }
    g_autoptr(GPtrArray) parameters =
        self->function ? function_parameters(self->function) : g_ptr_array_new();
    for (guint i = 0; i < parameters->len; i++) {
        add_subject(subjects, parameters->pdata[i]);
    }
    return subjects;
}

GArray *forgotten_conditions(Site *self, const SyntaxNode *code) {
    GArray *conditions = g_array_new(false, false, sizeof(WeightedText));
    for (guint i = 0; i < MIN(self->hints.conditions->len, HINTS_USED); i++) {
        add(conditions, self->hints.conditions->pdata[i], 0.7F / (float)(i + 1));
    }
    g_autoptr(GPtrArray) subjects = subjects_of(self, code);
    for (guint i = 0; i < subjects->len; i++) {
        const char *subject = site_text(self, subjects->pdata[i]);
        TypeSort sort = declared_sort(subjects->pdata[i]);
        float weight = 1.0F / (float)(i + 3);
        for (const char *const *edge_case = self->dialect->edge_cases; *edge_case; edge_case++) {
            if (suits(self, *edge_case, sort)) {
                add(conditions, site_fill(self, *edge_case, subject), weight);
                weight *= 0.6F;
            }
        }
    }
    g_autoptr(GPtrArray) unread =
        lookalikes_of(self, code, code ? self->function : NULL, is_unread_before, SUBJECTS_TRIED);
    for (guint i = 0; i < unread->len; i++) {
        add(conditions, site_text(self, unread->pdata[i]), 0.5F);
        add(conditions, site_negate(self, site_text(self, unread->pdata[i])), 0.3F);
    }
    /* A case that is tested for elsewhere in the file may have been forgotten here. */
    g_autoptr(GPtrArray) others =
        lookalikes_of(self, code, code ? self->tree->root : NULL, is_borrowable_test, CONDITIONS_BORROWED);
    for (guint i = 0; i < others->len; i++) {
        const char *other = site_text(self, others->pdata[i]);
        add(conditions, other, 0.6F / (float)(i + 4));
        add(conditions, site_negate(self, other), 0.4F / (float)(i + 4));
    }
    return conditions;
}

static bool is_exit(const SyntaxNode *node, const SyntaxNode *other) {
    return node_has(other, TAG_STATEMENT) && node_has(other, TAG_RETURN | TAG_THROW) &&
           node_enclosing(other, TAG_FUNCTION) == node_enclosing(node, TAG_FUNCTION) &&
           code_fits_at(node, other);
}

static bool suits_result(const Site *self, const char *value, TypeSort sort) {
    bool is_number = g_ascii_isdigit(value[*value == '-']);
    bool is_truth = g_str_equal(value, self->dialect->yes) || g_str_equal(value, self->dialect->no);
    bool is_c = self->tree->language == SYNTAX_C || self->tree->language == SYNTAX_CPP;
    return !self->dialect->has_types || sort == SORT_UNKNOWN ||
           (sort == SORT_NUMBER    ? is_number
            : sort == SORT_TRUTH   ? is_truth
            : sort == SORT_POINTER ? g_str_equal(value, self->dialect->null)
                                   : is_c || (!is_number && !is_truth));
}

static void add_returns(Site *self, const SyntaxNode *function, GArray *exits) {
    const char *end = self->dialect->end;
    bool returns_value = false;
    NODE_EACH (node, function) {
        returns_value |= node_is(node, "return_statement") && node_child(node, 0);
    }
    if (!returns_value) {
        add(exits, site_format(self, "return%s", end), 0.9F);
        return;
    }
    TypeSort sort = result_sort(function);
    float weight = 0.6F;
    for (const char *const *value = self->dialect->defaults; *value; value++) {
        if (suits_result(self, *value, sort)) {
            add(exits, site_format(self, "return %s%s", *value, end), weight);
            weight *= 0.85F;
        }
    }
    g_autoptr(GPtrArray) parameters = function_parameters(function);
    guint first = parameters->len && name_is_self(parameters->pdata[0]);
    if (first < parameters->len &&
        (!self->dialect->has_types || declared_sort(parameters->pdata[first]) == sort)) {
        add(exits, site_format(self, "return %s%s", site_text(self, parameters->pdata[first]), end), 0.6F);
    }
}

static GArray *possible_exits(Site *self, const SyntaxNode *statement) {
    GArray *exits = g_array_new(false, false, sizeof(WeightedText));
    const SyntaxNode *function = node_enclosing(statement, TAG_FUNCTION);
    const char *end = self->dialect->end;
    if (node_contains(function, node_enclosing(statement, TAG_LOOP))) {
        add(exits, site_format(self, "continue%s", end), 0.8F);
        add(exits, site_format(self, "break%s", end), 0.5F);
    }
    for (guint i = 0; self->dialect->throw &&i < MIN(self->hints.exceptions->len, HINTS_USED); i++) {
        const char *message =
            self->hints.messages->len ? site_fill(self, "\"$\"", self->hints.messages->pdata[0]) : "\"\"";
        const char *exception =
            site_format(self, "%s(%s)", (char *)self->hints.exceptions->pdata[i], message);
        add(exits, site_format(self, "%s%s", site_fill(self, self->dialect->throw, exception), end),
            2.0F / (float)(i + 2));
    }
    g_autoptr(GPtrArray) others = lookalikes_of(self, statement, function, is_exit, RESULTS_BORROWED);
    for (guint i = 0; i < others->len; i++) {
        add(exits, site_text(self, others->pdata[i]), 0.6F);
    }
    add_returns(self, function, exits);
    return exits;
}

/* One step of indentation, as the code around the statement has it. */
static const char *indent_step(Site *self, const SyntaxNode *statement, const char *margin) {
    const char *own = strchr(margin, '\n') + 1;
    const SyntaxNode *outer = node_enclosing(statement, TAG_STATEMENT | TAG_FUNCTION);
    const char *line = memrchr(self->tree->text, '\n', outer->start);
    size_t outer_width = strspn(line ? line + 1 : self->tree->text, " \t");
    return outer_width < strlen(own) ? own + outer_width : "    ";
}

const char *statement_guarded(Site *self, const SyntaxNode *statement, const char *margin,
                              const char *condition, const char *body) {
    const char *step = indent_step(self, statement, margin);
    const Dialect *dialect = self->dialect;
    return site_format(self, "%s%s%s%s%s%s", site_fill(self, dialect->open_if, condition), margin, step, body,
                       dialect->close_if ? margin : "", dialect->close_if ? dialect->close_if : "");
}

/* In Python, the usual guard against an exception is to catch it. */
static void catch_exceptions(Site *self, const SyntaxNode *node, const GArray *exits, const char *margin,
                             const char *step) {
    for (guint i = 0; i < MIN(self->hints.exceptions->len, 2); i++) {
        const char *head = site_format(self, "try:%s%s%s%sexcept %s:%s%s", margin, step,
                                       statement_moved(self, node, site_format(self, "%s%s", margin, step)),
                                       margin, (char *)self->hints.exceptions->pdata[i], margin, step);
        site_replace(self, MUTATION_GUARD, 0.15F, node, site_format(self, "%spass", head));
        for (guint k = 0; k < exits->len; k++) {
            WeightedText exit = g_array_index(exits, WeightedText, k);
            site_replace(self, MUTATION_GUARD, 0.3F * exit.weight, node,
                         site_format(self, "%s%s", head, exit.text));
        }
    }
}

static uint32_t insert_guard(Site *self, const SyntaxNode *node, const char *margin, WeightedText condition,
                             WeightedText exit) {
    return site_replace_bytes(
        self, MUTATION_GUARD, condition.weight * exit.weight, node->start, node->start,
        site_format(self, "%s%s", statement_guarded(self, node, margin, condition.text, exit.text), margin));
}

void mutate_guards(Site *self, const SyntaxNode *node) {
    const char *margin = site_insertion_margin(self, node);
    if (!margin) {
        return;
    }
    g_autoptr(GArray) conditions = forgotten_conditions(self, node);
    g_autoptr(GArray) exits = possible_exits(self, node);
    for (guint k = 0; k < exits->len; k++) {
        WeightedText exit = g_array_index(exits, WeightedText, k);
        self->scout =
            insert_guard(self, node, margin, (WeightedText){self->dialect->yes, SCOUT_WEIGHT}, exit);
        for (guint i = 0; i < conditions->len; i++) {
            insert_guard(self, node, margin, g_array_index(conditions, WeightedText, i), exit);
        }
        self->scout = 0;
    }
    bool is_simple = statement_is_simple(node);
    if (is_simple && node->line == node->last_line && !node_has(node, TAG_DECLARATION) &&
        !(self->dialect->has_types && node_has(node, TAG_RETURN | TAG_THROW))) {
        self->scout = site_drop(self, node, SCOUT_WEIGHT);
        for (guint i = 0; i < conditions->len; i++) {
            WeightedText condition = g_array_index(conditions, WeightedText, i);
            site_replace(self, MUTATION_GUARD, condition.weight, node,
                         statement_guarded(self, node, margin, site_negate(self, condition.text),
                                           site_text(self, node)));
        }
        self->scout = 0;
    }
    if (is_simple && self->tree->language == SYNTAX_PYTHON &&
        node_find(node, TAG_CALL | TAG_INDEX | TAG_ACCESS | TAG_BINARY)) {
        catch_exceptions(self, node, exits, margin, indent_step(self, node, margin));
    }
}
