/* Another function, no call at all, and arguments that are swapped, dropped or added. */
#include "mutate/site.h"

enum { CALLEES_TRIED = 4, ARGUMENTS_TRIED = 4 };

static unsigned argument_count(const SyntaxNode *call) {
    unsigned count = 0;
    for (const SyntaxNode *argument = node_child(call_arguments(call), 0); argument;
         argument = node_next(argument)) {
        count++;
    }
    return count;
}

/* A function that is called in the same way, or one that is defined beside the function called. */
static bool is_other_callee(const SyntaxNode *node, const SyntaxNode *other) {
    if (!node_has(other, TAG_CALLEE | TAG_NAME) || other->size > 1 ||
        g_ascii_isupper(*node->text) != g_ascii_isupper(*other->text)) {
        return false;
    }
    const SyntaxNode *receiver = member_receiver(node);
    unsigned count = argument_count(node_enclosing(node, TAG_CALL));
    if (node_has(other, TAG_CALLEE)) {
        return (receiver ? node_same_text(receiver, member_receiver(other)) : !member_receiver(other)) &&
               count == argument_count(node_enclosing(other, TAG_CALL));
    }
    const SyntaxNode *function = node_enclosing(other, TAG_FUNCTION | TAG_CLASS);
    if (!node_has(function, TAG_FUNCTION) || node_contains(function, node)) {
        return false;
    }
    g_autoptr(GPtrArray) parameters = function_parameters(function);
    bool takes_self = parameters->len && node_spells(parameters->pdata[0], "self");
    return parameters->len - takes_self == count &&
           (takes_self ? node_spells(receiver, "self") : !receiver || node_spells(receiver, "this"));
}

static void mutate_callee(Site *self, const SyntaxNode *name) {
    const char *own = site_text(self, name);
    for (const char *const *group = self->dialect->relatives; *group; group++) {
        g_auto(GStrv) names = g_strsplit(*group, " ", -1);
        for (int i = 0; names[i] && g_strv_contains((const char **)names, own); i++) {
            site_replace(self, MUTATION_CALL, names[2] ? 0.6F : 0.9F, name, names[i]);
        }
    }
    site_replace_with_lookalikes(self, MUTATION_CALL, 0.35F, name, self->tree->root, is_other_callee,
                                 CALLEES_TRIED);
}

static void mutate_arguments(Site *self, const SyntaxNode *list) {
    const SyntaxNode *previous = NULL;
    for (const SyntaxNode *own = node_child(list, 0); own; previous = own, own = node_next(own)) {
        const SyntaxNode *next = node_next(own);
        bool is_keyword = node_is(own, "keyword_argument");
        if (next && !node_is(next, "keyword_argument")) {
            site_replace_bytes(self, MUTATION_ARGUMENT, 0.4F, own->start, next->end,
                               site_format(self, "%s%.*s%s", site_text(self, next),
                                           (int)(next->start - own->end), self->tree->text + own->end,
                                           site_text(self, own)));
        }
        if (is_keyword || !next || node_has(own, TAG_NUMBER)) {
            site_replace_bytes(self, MUTATION_ARGUMENT,
                               is_keyword                 ? 0.5F
                               : self->dialect->has_types ? 0.05F
                                                          : 0.2F,
                               next || !previous ? own->start : previous->end, next ? next->start : own->end,
                               "");
        }
    }
}

static void add_argument(Site *self, float weight, const SyntaxNode *list, const char *text) {
    const SyntaxNode *last = node_child(list, 0);
    while (node_next(last)) {
        last = node_next(last);
    }
    /* A mutation that replaces no bytes adds a statement, so this one takes in what comes before it. */
    const SyntaxNode *before = last ? last : list + 1;
    site_replace(self, MUTATION_ARGUMENT, weight, before,
                 site_format(self, "%s%s%s", site_text(self, before), last ? ", " : "", text));
}

static const SyntaxNode *find_definition(const SyntaxTree *tree, const SyntaxNode *name) {
    NODE_EACH (node, tree->root) {
        if (node_has(node, TAG_NAME) && node_same_text(node, name)) {
            const SyntaxNode *definition = node_enclosing(node, TAG_FUNCTION | TAG_CLASS);
            return node_find(definition,
                             TAG_FUNCTION); /* of a class, the first method is mostly the constructor */
        }
    }
    return NULL;
}

/* A parameter of the function around the call, which it forgets to hand on. */
static void hand_on_parameters(Site *self, const SyntaxNode *call, const SyntaxNode *list) {
    g_autoptr(GPtrArray) parameters = function_parameters(self->function);
    const SyntaxNode *callee = find_definition(self->tree, call_name(call));
    const SyntaxNode *accepted = node_find(callee, TAG_PARAMETERS);
    const SyntaxNode *body = function_body(self->function);
    for (guint i = 0; body && i < parameters->len; i++) {
        const SyntaxNode *parameter = parameters->pdata[i];
        if (code_mentions(call, parameter) || name_is_self(parameter)) {
            continue;
        }
        const char *name = site_text(self, parameter);
        float weight = (accepted && code_mentions(accepted, parameter)) || !code_mentions(body, parameter)
                           ? 0.9F
                           : 0.06F;
        if (g_str_has_suffix(node_parent(parameter)->kind, "splat_pattern")) {
            add_argument(self, MAX(weight, 0.2F), list, site_text(self, node_parent(parameter)));
            continue;
        }
        add_argument(self, weight * 0.6F, list, name);
        if (self->tree->language == SYNTAX_PYTHON) {
            add_argument(self, weight, list, site_fill(self, "$=$", name));
        }
    }
}

static void hand_on_locals(Site *self, const SyntaxNode *list) {
    g_autoptr(GPtrArray) unread =
        lookalikes_of(self, list, self->function, is_unread_before, ARGUMENTS_TRIED);
    for (guint i = 0; i < unread->len; i++) {
        add_argument(self, 0.7F, list, site_text(self, unread->pdata[i]));
        if (self->tree->language == SYNTAX_PYTHON) {
            add_argument(self, 0.7F, list, site_fill(self, "$=$", site_text(self, unread->pdata[i])));
        }
    }
}

/* An argument that another call of the same function has. */
static bool is_argument_elsewhere(const SyntaxNode *list, const SyntaxNode *other) {
    const SyntaxNode *other_list = node_parent(other);
    return other->is_named && node_has(other_list, TAG_ARGUMENTS) && other_list != list &&
           node_has(node_parent(other_list), TAG_CALL) &&
           node_same_text(call_name(node_parent(list)), call_name(node_parent(other_list))) &&
           (node_is(other, "keyword_argument")
                ? !code_mentions(list, other + 1)
                : other == node_child(other_list, argument_count(node_parent(list))));
}

/* Optional arguments of Python's own functions that are often forgotten. */
static void add_usual_arguments(Site *self, const SyntaxNode *call, const SyntaxNode *list) {
    static const char *const usual[][2] = {{"split", "1"},
                                           {"rsplit", "1"},
                                           {"replace", "1"},
                                           {"pop", "None"},
                                           {"pop", "0"},
                                           {"next", "None"},
                                           {"getattr", "None"},
                                           {"get", "\"\""},
                                           {"get", "0"},
                                           {"get", "[]"},
                                           {"sorted", "reverse=True"},
                                           {"sort", "reverse=True"},
                                           {"enumerate", "1"},
                                           {"max", "default=0"},
                                           {"min", "default=0"},
                                           {"compile", "re.I"},
                                           {"compile", "re.S"},
                                           {"open", "encoding=\"utf-8\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        if (node_spells(call_name(call), usual[i][0])) {
            add_argument(self, 0.4F, list, usual[i][1]);
        }
    }
}

static bool is_imported_class(const SyntaxNode *type G_GNUC_UNUSED, const SyntaxNode *other) {
    return other->size == 1 && g_ascii_isupper(*other->text) && !name_is_in_capitals(other) &&
           (node_has(other, TAG_NAME) || node_enclosing(other, TAG_IMPORT));
}

static void widen_type_check(Site *self, const SyntaxNode *call, const SyntaxNode *list) {
    static const char *const usual[] = {"tuple", "list", "str", "bytes", "float", "int"};
    const SyntaxNode *type = node_spells(call_name(call), "isinstance") ? node_child(list, 1) : NULL;
    g_autoptr(GPtrArray) classes =
        lookalikes_of(self, type, type ? self->tree->root : NULL, is_imported_class, CALLEES_TRIED);
    for (guint i = 0; type && i < classes->len + G_N_ELEMENTS(usual); i++) {
        int bracket = node_is(type, "tuple");
        site_replace(
            self, MUTATION_ARGUMENT, 2.0F / (float)(i + 4), type,
            site_format(self, "(%s, %.*s)",
                        i < classes->len ? site_text(self, classes->pdata[i]) : usual[i - classes->len],
                        (int)(type->end - type->start) - 2 * bracket, type->text + bracket));
    }
}

static void mutate_call(Site *self, const SyntaxNode *call) {
    const SyntaxNode *list = call_arguments(call);
    const SyntaxNode *receiver = member_receiver(call_name(call));
    if (!list || !node_is(list + 1, "(") || node_is(list, "generator_expression")) {
        return;
    }
    if (!node_is(node_parent(call), "expression_statement")) {
        float weight = self->dialect->has_types ? 0.2F : 0.5F;
        if (receiver) {
            site_replace(self, MUTATION_CALL, node_spells(receiver, "self") ? 0.03F : weight, call,
                         site_text(self, receiver));
        }
        for (unsigned i = 0;
             i < 2 && node_child(list, i) && !node_is(node_child(list, i), "keyword_argument"); i++) {
            site_replace(self, MUTATION_CALL, weight / (float)(1 + i + (receiver != NULL)), call,
                         node_has(node_parent(call), TAG_RETURN | TAG_ASSIGNMENT | TAG_ARGUMENTS)
                             ? site_text(self, node_child(list, i))
                             : site_operand(self, node_child(list, i)));
        }
    }
    mutate_arguments(self, list);
    g_autoptr(GPtrArray) others =
        lookalikes_of(self, list, self->tree->root, is_argument_elsewhere, ARGUMENTS_TRIED);
    for (guint i = 0; i < others->len; i++) {
        add_argument(self, 0.4F, list, site_text(self, others->pdata[i]));
    }
    if (self->function && self->tree->language != SYNTAX_C) {
        hand_on_parameters(self, call, list);
        hand_on_locals(self, list);
    }
    if (self->tree->language == SYNTAX_PYTHON) {
        add_usual_arguments(self, call, list);
        widen_type_check(self, call, list);
    }
}

void mutate_calls(Site *self, const SyntaxNode *node) {
    if (node_has(node, TAG_CALLEE) && node->size == 1 && node_enclosing(node, TAG_CALL)) {
        mutate_callee(self, node);
    } else if (node_has(node, TAG_CALL)) {
        mutate_call(self, node);
    } else if (node_is(node, "subscript") && node_has(node, TAG_READ) && !node_has(node, TAG_WRITE) &&
               node_child(node, 1)) {
        const char *whole = site_text(self, node_child(node, 0));
        bool is_slice = node_is(node_child(node, 1), "slice");
        site_replace(self, MUTATION_CALL, 0.4F, node,
                     is_slice ? whole
                              : site_format(self, "%s.get(%s)", whole, site_text(self, node_child(node, 1))));
    }
}
