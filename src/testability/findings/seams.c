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

static bool is_one_step(const SourceMethod *method) {
    CODE_EACH_NODE (code, method->body) {
        if (flow_decisions(code) || (code->kind == CODE_BLOCK && code_count_children(code) > 1)) {
            return false;
        }
    }
    return true;
}

bool seam_is_adapter(const SourceMethod *method) {
    const unsigned fixed = MODIFIER_STATIC | MODIFIER_PRIVATE;
    if (method->kind != METHOD_PLAIN || method->modifiers & fixed || !is_one_step(method)) {
        return false;
    }
    bool is_open = !((method->modifiers | method->owner->modifiers) & MODIFIER_FINAL);
    return method->overrides || method->modifiers & (MODIFIER_OVERRIDE | MODIFIER_PROTECTED) ||
           (is_open && !method->n_parameters && method->is_called_later);
}

bool call_is_logging(const Code *call) {
    return call->kind == CODE_CALL &&
           name_matches(call->name,
                        "trace* debug* info* warn* error* fatal severe fine* exception critical log");
}

static bool has_given_sibling(const Code *parent, const Code *first, const Code *child) {
    for (const Code *other = first; other < code_next(parent); other = code_next(other)) {
        if (other != child && value_is_given(other)) {
            return true;
        }
    }
    return false;
}

/* Tells whether `parent` takes `child` only for want of a given value. */
static bool falls_back(const Code *parent, const Code *child) {
    if (parent->kind == CODE_CHOICE) {
        return child != parent + 1 && has_given_sibling(parent, code_next(parent + 1), child);
    }
    bool is_fallback =
        parent->kind == CODE_CALL
            ? name_matches(parent->name, "orElse* requireNonNullElse* firstNonNull defaultIfNull "
                                         "getOrDefault getIfAvailable getProperty getattr setdefault")
            : parent->kind == CODE_BINARY && parent->detail == OPERATOR_OR &&
                  !(parent->type && parent->type->kind == CLASS_PRIMITIVE);
    is_fallback |=
        parent->kind == CODE_CALL && name_matches(parent->name, "get pop") && code_child(parent, 2) == child;
    return is_fallback && child != parent + 1 && has_given_sibling(parent, parent + 1, child);
}

/* Tells whether `call` passes `child` on to a fuller form of `method` that a test can call too. */
static bool is_shorthand(const SourceMethod *method, const Code *call, const Code *child) {
    const SourceMethod *callee = code_is_call(call) && child != call + 1 ? call->method : NULL;
    return callee && callee != method && callee->owner->file == method->owner->file &&
           !(callee->modifiers & MODIFIER_PRIVATE) &&
           (call->kind == CODE_DELEGATE ? call[1].kind == CODE_THIS : is_one_step(method));
}

static bool is_tested_on(const GPtrArray *path, const SourceVariable *variable) {
    for (unsigned i = 0; i < path->len; i++) {
        const Code *step = path->pdata[i], *condition = step + 1;
        CODE_EACH_NODE (part, step->kind == CODE_IF ? condition : NULL) {
            if (code_variable(part) == variable) {
                return true;
            }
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

/* Tells whether a test can put its own value in `variable` in place of the one that `path` leads to. */
static bool can_be_replaced(const SourceVariable *variable, const SourceMethod *method,
                            const GPtrArray *path) {
    if (!variable || !has_other_way_in(variable)) {
        return false;
    }
    bool is_first_value = variable->kind == VARIABLE_FIELD && method->kind != METHOD_PLAIN;
    return is_first_value || variable->kind == VARIABLE_LOCAL || is_tested_on(path, variable);
}

bool seam_is_default(Place value) {
    const SourceMethod *method = value.method;
    g_autoptr(GPtrArray) path = path_to(method->body, value.code);
    for (unsigned i = path->len - 1; i-- > 0;) {
        const Code *parent = path->pdata[i], *child = path->pdata[i + 1];
        if (falls_back(parent, child) || is_shorthand(method, parent, child)) {
            return true;
        }
        if (parent->kind == CODE_ASSIGN || parent->kind == CODE_DECLARE) {
            const SourceVariable *target =
                parent->kind == CODE_DECLARE ? parent->variable : code_variable(parent + 1);
            return parent->detail == OPERATOR_NONE && can_be_replaced(target, method, path);
        }
        if (parent->kind < CODE_NAME) {
            return false;
        }
    }
    return method->name && can_be_replaced(hierarchy_find_field(method->owner, method->name), method, path);
}
