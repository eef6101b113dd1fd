/* One pass over all assignments notes, for each variable, its value, whether a caller can set it, and whether
 * it changes. The questions about an expression then follow it back through those notes for a few steps. */
#include "testability/findings/origins.h"

#include "metrics/hierarchy.h"
#include "source/language.h"
#include "testability/findings/known_calls.h"

/* How far a value is followed back. It also ends the circle in `a = b; b = a`. */
enum { MOST_STEPS = 12 };

bool call_is_static(const Code *call) {
    return call->kind == CODE_CALL &&
           (call->method ? call->method->modifiers & MODIFIER_STATIC : call[1].is_class);
}

static bool variable_is_given(const SourceVariable *variable) {
    return variable->kind == VARIABLE_PARAMETER || variable->history.is_given;
}

/* Tells whether the call hands back one of its arguments. */
static bool passes_through(const Code *call) {
    return name_matches(call->name,
                        "requireNonNull* checkNotNull ofNullable firstNonNull defaultIfNull getattr cast");
}

static bool any_is_given(const Code *first, const Code *parent) {
    for (const Code *value = first; value < code_next(parent); value = code_next(value)) {
        if (value_is_given(value)) {
            return true;
        }
    }
    return false;
}

bool value_is_given(const Code *value) {
    switch (value->kind) {
    case CODE_NAME:
        return value->variable && variable_is_given(value->variable);
    case CODE_MEMBER:
        return (value->variable && variable_is_given(value->variable)) || value_is_given(value + 1);
    case CODE_INDEX:
        return value_is_given(value + 1);
    case CODE_CAST:
    case CODE_CHOICE:
        return any_is_given(code_next(value + 1), value);
    case CODE_BINARY:
        return value->detail == OPERATOR_OR && any_is_given(value + 1, value);
    case CODE_CALL:
        return passes_through(value) ? any_is_given(value + 1, value) : value_is_given(value + 1);
    default:
        return false;
    }
}

static const Code *only_value(const SourceVariable *variable) {
    return variable && !variable_is_given(variable) && variable->history.n_values == 1
               ? variable->history.value
               : NULL;
}

/* `steps` is a budget for the whole expression, so that shared variables cannot make the time exponential. */
static bool is_fixed(const Code *value, unsigned *steps) {
    const SourceVariable *variable = code_variable(value);
    if (value->kind == CODE_LITERAL || value->kind == CODE_TYPE || value->is_class ||
        (value->kind == CODE_EMPTY && value->type)) {
        return !name_matches(value->name, "devnull");
    }
    if (variable) {
        return variable->owner->origin != ORIGIN_SOURCE ||
               (only_value(variable) && ++*steps < MOST_STEPS && is_fixed(only_value(variable), steps));
    }
    bool is_library_call =
        code_is_call(value) && value[1].type &&
        name_matches(
            value[1].type->qualified,
            "java.io.File java.nio.file.Path* java.lang.S* os os.path os.environ pathlib* builtins.str") &&
        !name_matches(value->name, "createTemp*");
    if (!is_library_call && value->kind != CODE_BINARY && value->kind != CODE_INDEX &&
        value->kind != CODE_MEMBER) {
        return false;
    }
    CODE_EACH_CHILD (part, value) {
        if (!is_fixed(part, steps)) {
            return false;
        }
    }
    return true;
}

bool value_is_fixed(const Code *value) {
    return is_fixed(value, &(unsigned){0});
}

Place value_source(Place value) {
    for (unsigned step = 0; step < MOST_STEPS; step++) {
        const SourceVariable *variable = code_variable(value.code);
        bool is_own = value.code->kind == CODE_NAME || value.code[value.code->size > 1].kind == CODE_THIS;
        if (value.code->kind == CODE_CAST) {
            value.code = code_last_child(value.code);
        } else if (is_own && only_value(variable) &&
                   variable->history.setter->owner->top == value.method->owner->top) {
            value = (Place){variable->history.setter, variable->history.value};
        } else {
            break;
        }
    }
    return value;
}

Place value_maker(Place value) {
    value = value_source(value);
    for (unsigned step = 0; step < MOST_STEPS && value.code->kind == CODE_CALL &&
                            !call_is_static(value.code) && value.code[1].kind != CODE_EMPTY;
         step++) {
        value = value_source((Place){value.method, value.code + 1});
    }
    return value;
}

static bool is_loader(const SourceMethod *method) {
    return method->kind == METHOD_INITIALISER && method->modifiers & MODIFIER_STATIC;
}

bool method_runs_at_load(const SourceMethod *method) {
    bool is_helper = method->modifiers & MODIFIER_STATIC || method->kind == METHOD_CONSTRUCTOR;
    return is_loader(method) || (is_helper && method->modifiers & MODIFIER_PRIVATE &&
                                 method->is_called_at_load && !method->is_called_later);
}

bool class_has_state(const SourceClass *class) {
    EACH_ANCESTOR (ancestor, class) {
        SOURCE_EACH (field, ancestor->origin == ORIGIN_SOURCE ? ancestor->fields : NULL) {
            if (!(field->modifiers & MODIFIER_STATIC) && field->history.is_changed) {
                return true;
            }
        }
    }
    return false;
}

static void note_change(SourceVariable *variable, const SourceMethod *method) {
    if (variable->kind == VARIABLE_FIELD && !variable->history.is_changed) {
        variable->history.is_changed = variable->modifiers & MODIFIER_STATIC ? !method_runs_at_load(method)
                                                                             : method->kind == METHOD_PLAIN;
    }
}

/* `value` is NULL where it is not one expression, as in `count++`. */
static void note_value(SourceVariable *variable, const SourceMethod *method, const Code *value) {
    VariableHistory *history = &variable->history;
    if (value && code_is_null(value)) {
        return;
    }
    history->is_given |= value && !(variable->modifiers & MODIFIER_STATIC) && value_is_given(value);
    if (!history->n_values++) {
        history->value = value;
        history->setter = method;
    }
}

static bool is_container(const SourceVariable *variable) {
    const SourceClass *type = variable->type.class;
    return type && type->origin != ORIGIN_SOURCE &&
           name_matches(type->qualified,
                        "java.util.* java.lang.ThreadLocal java.lang.InheritableThreadLocal "
                        "java.lang.StringBu* builtins.list builtins.dict builtins.set collections.* "
                        "weakref.* contextvars.ContextVar com.google.common.cache.*") &&
           !g_str_has_prefix(type->qualified, "java.util.logging.") &&
           !g_str_has_suffix(type->name, "FieldUpdater"); /* which changes the object that it is given */
}

static bool changes_container(const Code *code) {
    if (code->kind == CODE_INDEX) {
        return code->is_assigned && (code[1].dimensions || is_container(code[1].variable));
    }
    return code->kind == CODE_CALL && is_container(code[1].variable) &&
           name_matches(code->name,
                        "add* put* remove* clear set setProperty setdefault increment* decrement* getAnd* "
                        "compareAndSet compute* merge append* push pop* poll* offer* update* extend "
                        "insert discard");
}

static void note_method(const SourceMethod *method) {
    CODE_EACH_NODE (code, method->body) {
        if (code->kind == CODE_DECLARE && code->size > 1) {
            note_value(code->variable, method, code + 1);
        } else if (code->kind == CODE_LOOP && code->detail == LOOP_EACH && code[1].kind == CODE_DECLARE) {
            code[1].variable->history.is_given = value_is_given(code_next(code + 1));
        }
        const SourceVariable *used = code_variable(code);
        if (!used || used->owner->origin != ORIGIN_SOURCE || code == method->body) {
            continue;
        }
        /* The node before a first child is its parent. */
        const Code *parent = code[-1].size > 1 ? code - 1 : NULL;
        /* In Python, setting an attribute through an object leaves that of its class as it is. */
        if (code->is_assigned && used->modifiers & MODIFIER_STATIC && code->kind == CODE_MEMBER &&
            !code[1].is_class && !source_class_is_java(used->owner)) {
            continue;
        }
        if (code->is_assigned) {
            bool is_plain = parent && parent->kind == CODE_ASSIGN && parent->detail == OPERATOR_NONE;
            note_value(code->variable, method, is_plain ? code_next(code) : NULL);
            note_change(code->variable, method);
        } else if (parent && used->kind == VARIABLE_FIELD && changes_container(parent)) {
            note_change(code->variable, method);
        }
    }
}

static void note_calls(const SourceMethod *caller) {
    CODE_EACH_NODE (code, caller->body) {
        SourceMethod *callee = code_is_call(code) ? (SourceMethod *)code->method : NULL;
        if (callee && callee != caller && callee->owner->file == caller->owner->file) {
            *(is_loader(caller) ? &callee->is_called_at_load : &callee->is_called_later) = true;
        }
    }
}

static void note_class(const SourceClass *class) {
    const unsigned open = MODIFIER_PUBLIC | MODIFIER_PROTECTED | MODIFIER_ANNOTATED;
    SOURCE_EACH (field, class->fields) {
        unsigned modifiers = field->modifiers;
        bool can_be_set = modifiers & (MODIFIER_INJECTED | MODIFIER_SETTABLE) ||
                          (modifiers & open && !(modifiers & (MODIFIER_PRIVATE | MODIFIER_FINAL)));
        field->history.is_given = can_be_set && !(modifiers & MODIFIER_STATIC);
        field->history.is_changed = modifiers & MODIFIER_SETTABLE;
    }
    SOURCE_EACH (method, class->methods) {
        note_calls(method);
        const SourceVariable *field = method->kind == METHOD_INITIALISER && method->name
                                          ? hierarchy_find_field(class, method->name)
                                          : NULL;
        if (field && field->initial == method->body) {
            note_value((SourceVariable *)field, method, method->body);
        }
    }
}

void origins_trace(SourceProject *project) {
    for (unsigned i = 0; i < project->classes->len; i++) {
        note_class(project->classes->pdata[i]);
    }
    for (unsigned i = 0; i < project->methods->len; i++) {
        note_method(project->methods->pdata[i]);
    }
}
