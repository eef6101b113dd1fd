/* Recognises defaults and adapters by the code around a value. Trees have no links upwards, so the path to a
 * node is found by descending to it; that is done only for the few nodes that are hazards. */
#include "testability/findings/seams.h"

#include "metrics/flow.h"
#include "metrics/hierarchy.h"
#include "testability/findings/known_calls.h"

/* Returns the nodes from `root` down to `node`. */
static GPtrArray *path_to(const Code *root, const Code *node) {
    GPtrArray *path = g_ptr_array_new();
    for (const Code *at = root; at <= node; at++) {
        while (code_next(at) <= node) {
            at = code_next(at);
        }
        g_ptr_array_add(path, (gpointer)at);
    }
    return path;
}

static bool is_comparison(const Code *code) {
    return (code->kind == CODE_BINARY || code->kind == CODE_UNARY) && code->detail >= OPERATOR_NOT &&
           code->detail <= OPERATOR_ORDER;
}

static bool is_one_step(const SourceMethod *method) {
    CODE_EACH_NODE (code, method->body) {
        if (flow_decisions(code) || is_comparison(code) ||
            (code->kind == CODE_BLOCK && code_count_children(code) > 1)) {
            return false;
        }
    }
    return true;
}

static bool uses_own_field(const SourceMethod *method) {
    CODE_EACH_NODE (code, method->body) {
        if (code_variable(code) && code->variable->kind == VARIABLE_FIELD &&
            code->variable->owner == method->owner) {
            return true;
        }
    }
    return false;
}

bool seam_is_adapter(const SourceMethod *method) {
    const unsigned fixed = MODIFIER_STATIC | MODIFIER_PRIVATE;
    if (method->kind != METHOD_PLAIN || method->modifiers & fixed || !is_one_step(method)) {
        return false;
    }
    bool is_open = !((method->modifiers | method->owner->modifiers) & MODIFIER_FINAL);
    return method->overrides || method->modifiers & (MODIFIER_OVERRIDE | MODIFIER_PROTECTED) ||
           (is_open && !method->n_parameters && method->is_called_later && !uses_own_field(method));
}

bool call_is_logging(const Code *call) {
    return call->kind == CODE_CALL &&
           name_matches(call->name,
                        "trace* debug* info* warn* error* fatal severe fine* exception critical log");
}

/* Tells whether any node from `first` up to `end`, other than `child`, is given. */
static bool has_given_sibling(const Code *first, const Code *end, const Code *child) {
    for (const Code *other = first; other < end; other = code_next(other)) {
        if (other != child && value_is_given(other)) {
            return true;
        }
    }
    return false;
}

/* Tells whether the condition asks if a given value is there at all. */
static bool tests_presence(const Code *condition) {
    if (condition->kind == CODE_UNARY || code_is_logical(condition)) {
        return tests_presence(condition + 1);
    }
    if (condition->kind == CODE_BINARY) {
        return has_given_sibling(condition + 1, code_next(condition), NULL) &&
               (code_is_null(condition + 1) || code_is_null(code_last_child(condition)) ||
                (condition[1].kind == CODE_LITERAL &&
                 condition[1].detail == LITERAL_STRING)); /* "key" in given */
    }
    if (call_is_static(condition)) {
        return name_matches(condition->name,
                            "nonNull isNull* hasText hasLength isEmpty isBlank isNotEmpty isNotBlank") &&
               has_given_sibling(condition + 1, code_next(condition), NULL);
    }
    bool is_flag = condition->type && condition->type->kind == CLASS_PRIMITIVE;
    return value_is_given(condition) &&
           (condition->kind == CODE_CALL ? name_matches(condition->name, "isPresent isEmpty isBlank")
                                         : !is_flag);
}

/* Tells whether `parent` takes `child` only for want of a given value. `above` holds `parent`, or is NULL. */
static bool falls_back(const Code *above, const Code *parent, const Code *child) {
    if (child == parent + 1) {
        return false;
    }
    if (parent->kind == CODE_CHOICE) {
        return tests_presence(parent + 1) &&
               has_given_sibling(code_next(parent + 1), code_next(parent), child);
    }
    if (parent->kind == CODE_BINARY) { /* Python's `given or default` */
        bool is_value =
            !(parent->type && parent->type->kind == CLASS_PRIMITIVE) && above && !flow_decisions(above);
        return parent->detail == OPERATOR_OR && is_value && has_given_sibling(parent + 1, child, child);
    }
    bool is_fallback =
        name_matches(parent->name, "orElse* requireNonNullElse* firstNonNull defaultIfNull getIfAvailable") ||
        (name_matches(parent->name, "get pop getOrDefault getProperty getattr setdefault") &&
         child > code_next(parent + 1));
    return parent->kind == CODE_CALL && is_fallback && has_given_sibling(parent + 1, child, child);
}

/* Tells whether `call` passes `child` on to a fuller form of `method` that a test can call too. */
static bool is_shorthand(const SourceMethod *method, const Code *call, const Code *child) {
    const SourceMethod *callee = code_is_call(call) && child != call + 1 ? call->method : NULL;
    if (!callee || callee == method || callee->modifiers & MODIFIER_PRIVATE) {
        return false;
    }
    bool is_own = callee->owner == method->owner ||
                  (callee->owner->kind == CLASS_FUNCTION && callee->owner->file == method->owner->file);
    return is_own && (call->kind == CODE_DELEGATE || (method->kind == METHOD_PLAIN && is_one_step(method)));
}

static bool is_under_presence_test(const GPtrArray *path) {
    for (unsigned i = 0; i < path->len; i++) {
        const Code *step = path->pdata[i];
        if (step->kind == CODE_IF && tests_presence(step + 1)) {
            return true;
        }
    }
    return false;
}

/* A variable with one value alone can count as given because that value mixes an argument with the hazard. */
static bool has_other_way_in(const SourceVariable *variable) {
    const unsigned ways =
        MODIFIER_INJECTED | MODIFIER_SETTABLE | MODIFIER_PUBLIC | MODIFIER_PROTECTED | MODIFIER_ANNOTATED;
    return variable->kind == VARIABLE_PARAMETER ||
           (variable->history.is_given && (variable->history.n_values > 1 || variable->modifiers & ways));
}

/* Tells whether a test can put its own value in `variable` in place of the one that `path` leads to. A setter
 * comes too late for what acts as the object is built; another constructor does not. */
static bool can_be_replaced(const SourceVariable *variable, const SourceMethod *method, const GPtrArray *path,
                            bool acts) {
    if (!variable || !has_other_way_in(variable)) {
        return false;
    }
    bool has_other_constructor =
        method->kind == METHOD_CONSTRUCTOR && hierarchy_own_methods(method->owner, NULL)->overload;
    bool is_first_value = variable->kind == VARIABLE_FIELD && method->kind != METHOD_PLAIN;
    return (is_first_value && (!acts || has_other_constructor)) || is_under_presence_test(path);
}

/* A clock or generator in a static field has read nothing yet. It is a default if its name says so, or if a
 * test can set the field. */
static bool is_default_source(const SourceVariable *field) {
    return field->type.class && words_hold("Clock Random SecureRandom", field->type.class->name) &&
           field->modifiers & MODIFIER_STATIC &&
           (g_str_has_prefix(field->name, "DEFAULT_") ||
            (field->modifiers & (MODIFIER_PUBLIC | MODIFIER_FINAL)) == MODIFIER_PUBLIC);
}

bool seam_is_default(Place value, bool acts) {
    const SourceMethod *method = value.method;
    g_autoptr(GPtrArray) path = path_to(method->body, value.code);
    for (unsigned i = path->len - 1; i-- > 0;) {
        const Code *parent = path->pdata[i], *child = path->pdata[i + 1];
        if (falls_back(i ? path->pdata[i - 1] : NULL, parent, child) || is_shorthand(method, parent, child)) {
            return true;
        }
        if (parent->kind == CODE_ASSIGN || parent->kind == CODE_DECLARE) {
            const SourceVariable *target =
                parent->kind == CODE_DECLARE ? parent->variable : code_variable(parent + 1);
            return parent->detail == OPERATOR_NONE && can_be_replaced(target, method, path, acts);
        }
        if (parent->kind < CODE_NAME || is_comparison(parent)) {
            return false;
        }
    }
    const SourceVariable *field = method->name ? hierarchy_find_field(method->owner, method->name) : NULL;
    return can_be_replaced(field, method, path, acts) ||
           (field && value.code == method->body && is_default_source(field));
}
