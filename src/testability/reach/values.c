/* The walk over expressions: where each value comes from, and what it takes to use it. */
#include <math.h>

#include "metrics/hierarchy.h"
#include "testability/reach/walker.h"

static bool is_field(const SourceVariable *variable) {
    return variable->kind >= VARIABLE_FIELD;
}

static unsigned field_slot(const SourceVariable *field) {
    return (field->index + 11 * field->owner->id) % WALKER_FIELD_SLOTS;
}

uint64_t walker_variable_bit(const Code *code) {
    const SourceVariable *variable = code_variable(code);
    if (!variable) {
        return 0;
    }
    return UINT64_C(1) << (is_field(variable) ? 32 + field_slot(variable) : variable->index % 32);
}

/* Returns NULL for a variable that an inner class has captured. */
static Value *local_value(const Walker *self, const SourceVariable *variable) {
    bool is_own = variable->owner == self->class && variable->index < self->variables->len;
    return is_own ? &g_array_index(self->variables, Value, variable->index) : NULL;
}

void walker_assign(Walker *self, const SourceVariable *variable, Value value) {
    value.from = MAX(value.from, FROM_LOCAL);
    if (is_field(variable)) {
        self->assigned[field_slot(variable)].field = variable;
        self->assigned[field_slot(variable)].value = value;
    } else if (local_value(self, variable)) {
        value.from = MAX(value.from, local_value(self, variable)->from);
        *local_value(self, variable) = value;
    }
}

/* A constant that is an object can still have state, unless it is one of the library's values, like a
 * Pattern. */
static Provenance constant_provenance(const SourceVariable *field) {
    const SourceClass *type = field->type.class;
    if (field->kind == VARIABLE_ENUM_CONSTANT || (field->initial && !code_is_call(field->initial))) {
        return FROM_CONSTANT;
    }
    return type && type->origin == ORIGIN_LIBRARY && !class_is_container(type) ? FROM_LOCAL : FROM_GLOBAL;
}

static Value field_value(const Walker *self, const SourceVariable *field) {
    if (self->assigned[field_slot(field)].field == field) {
        return self->assigned[field_slot(field)].value;
    }
    bool is_static = field->modifiers & MODIFIER_STATIC;
    if (field->owner->origin != ORIGIN_SOURCE) {
        return (Value){is_static ? FROM_CONSTANT : FROM_STATE};
    }
    unsigned facts = self->survey->classes[field->owner->id].fields[field->index];
    if (is_static && field->modifiers & MODIFIER_FINAL) {
        return (Value){constant_provenance(field)};
    }
    if (is_static) {
        return (Value){FROM_GLOBAL, !(facts & (FIELD_INITIALISED | FIELD_LAZY))};
    }
    bool is_settable = facts & FIELD_INJECTED ||
                       (facts & FIELD_HAS_SETTER && (field->modifiers & MODIFIER_PRIVATE ||
                                                     field->owner->package == self->class->package));
    return (Value){is_settable ? FROM_SETTABLE : FROM_STATE, !(facts & FIELD_INITIALISED)};
}

static Value variable_value(Walker *self, const Code *code, Cost *cost) {
    const SourceVariable *variable = code->variable;
    Value object = {0};
    if (code->kind == CODE_MEMBER) {
        object = walker_value(self, code + 1, cost);
        walker_need(self, code + 1, object, cost);
    }
    if (code->is_class) {
        return (Value){FROM_CONSTANT};
    }
    if (!variable) {
        return code->kind == CODE_MEMBER || g_ascii_isupper(*code->name) ? (Value){object.from}
                                                                         : (Value){FROM_FOREIGN, true};
    }
    if (!is_field(variable)) {
        return local_value(self, variable) ? *local_value(self, variable) : (Value){FROM_STATE};
    }
    Value value = field_value(self, variable);
    if (variable->modifiers & MODIFIER_STATIC && value.from != FROM_CONSTANT) {
        walker_load_class(self, variable->owner, cost);
    }
    /* An object that the test did not build got its fields from code that knew what they need. */
    value.may_be_null &= value.from != FROM_SETTABLE || object.from <= FROM_SETTABLE;
    value.from = MAX(value.from, object.from);
    return value;
}

/* A test makes an argument itself, or mocks it. */
static void need_argument(Walker *self, const Code *code, Cost *cost) {
    const SourceClass *type = code->type;
    if (!type || code->dimensions) {
        return;
    }
    if (type->origin == ORIGIN_UNKNOWN) {
        walker_meet(self, cost, OBSTACLE_NEEDS_FOREIGN_OBJECT, 1);
    } else if (class_is_beyond_generators(type)) {
        walker_meet(self, cost, OBSTACLE_NEEDS_UNIMPLEMENTED, 1);
        walker_meet(self, cost, OBSTACLE_NO_INSTANCE, 1);
    } else if (type->origin == ORIGIN_LIBRARY) {
        if (!g_str_equal(type->package, "java.lang") && !g_str_equal(type->package, "java.util")) {
            walker_meet(self, cost, OBSTACLE_NEEDS_LIBRARY_OBJECT, class_is_concrete(type) ? 0.5F : 1);
        }
    } else {
        walker_meet(self, cost, class_is_concrete(type) ? OBSTACLE_NEEDS_OBJECT : OBSTACLE_NEEDS_MOCK, 1);
        const ClassFacts *facts = &self->survey->classes[type->id];
        /* An interface that nothing implements is simply mocked. */
        if (self->goals && !(source_class_is_interface(type) && facts->ease == 0)) {
            bool is_unimplemented = !class_is_concrete(type) && facts->ease == 0;
            walker_meet(self, cost,
                        is_unimplemented ? OBSTACLE_NEEDS_UNIMPLEMENTED : OBSTACLE_NEEDS_HARD_OBJECT,
                        1 - facts->ease);
        }
    }
}

void walker_need(Walker *self, const Code *code, Value value, Cost *cost) {
    uint64_t bit = walker_variable_bit(code);
    if (!value.may_be_null || cost->secured & bit ||
        (code->type && code->type->kind == CLASS_PRIMITIVE && !code->dimensions)) {
        return;
    }
    cost->secured |= bit;
    self->needed_parameters |= value.parameter ? 1U << (value.parameter - 1) : 0;
    static const Obstacle needs[PROVENANCES] = {
        [FROM_STATE] = OBSTACLE_NEEDS_STATE,
        [FROM_CONTAINER] = OBSTACLE_NEEDS_ELEMENT,
        [FROM_OBJECT] = OBSTACLE_NEEDS_RESULT,
        [FROM_GLOBAL] = OBSTACLE_UNSET_GLOBAL,
        [FROM_FOREIGN] = OBSTACLE_NEEDS_OUTSIDE_RESULT,
        [FROM_OUTSIDE] = OBSTACLE_NEEDS_OUTSIDE_RESULT,
    };
    if (value.from >= FROM_STATE) {
        walker_meet(self, cost, needs[value.from], 1);
    } else if (value.from >= FROM_ARGUMENT) {
        need_argument(self, code, cost);
    }
    bool is_final = code_variable(code) && code->variable->modifiers & MODIFIER_FINAL;
    if (value.from == FROM_SETTABLE && !is_final) {
        walker_meet(self, cost, OBSTACLE_NEEDS_STATE, 0.2F);
    }
}

static Value assignment_value(Walker *self, const Code *code, Cost *cost) {
    const Code *target = code + 1;
    Value value =
        code->kind == CODE_ASSIGN ? walker_value(self, code_next(target), cost) : (Value){FROM_LOCAL};
    Value before = walker_value(self, target, cost);
    if (code->detail != OPERATOR_NONE) {
        value = (Value){MAX(value.from, before.from)};
    }
    if (code_variable(target)) {
        walker_assign(self, target->variable, value);
        cost->secured &= ~walker_variable_bit(target);
    }
    return value;
}

static Value cast_value(Walker *self, const Code *code, Cost *cost) {
    const Code *operand = code_next(code + 1);
    Value value = walker_value(self, operand, cost);
    const SourceClass *type = code->type;
    bool is_safe = !type || type->kind == CLASS_PRIMITIVE || value.from <= FROM_LOCAL ||
                   cost->secured & walker_variable_bit(operand) ||
                   (operand->type && hierarchy_is_a(operand->type, type));
    /* What a class takes from its own containers, it has put there itself. */
    if (!is_safe) {
        walker_meet(self, cost, OBSTACLE_CAST, value.from == FROM_CONTAINER ? 0.3F : 1);
    }
    cost->secured |= value.from == FROM_ARGUMENT ? walker_variable_bit(operand) : 0;
    value.may_be_null &= !(cost->secured & walker_variable_bit(operand));
    return value;
}

static Value element_value(Walker *self, const Code *code, Cost *cost) {
    Value array = walker_value(self, code + 1, cost);
    walker_need(self, code + 1, array, cost);
    Value index = walker_value(self, code_next(code + 1), cost);
    if (array.from > FROM_LOCAL) {
        walker_meet(self, cost, OBSTACLE_INDEX, 1);
    }
    Provenance from = MAX(array.from, index.from);
    bool is_plain = code->type && code->type->kind == CLASS_PRIMITIVE && !code->dimensions;
    return (Value){from <= FROM_ARGUMENT ? from : MAX(from, FROM_CONTAINER),
                   array.from > FROM_LOCAL && !is_plain};
}

static Value choice_value(Walker *self, const Code *code, Cost *cost) {
    Cost otherwise;
    const Code *first = code_next(code + 1);
    walker_condition(self, code + 1, cost, &otherwise);
    Value a = walker_value(self, first, cost), b = walker_value(self, code_next(first), &otherwise);
    cost_prefer(cost, &otherwise);
    return (Value){MAX(MAX(a.from, b.from), FROM_LOCAL), a.may_be_null && b.may_be_null};
}

/* A comparison compiles to a branch even where only its value is wanted. */
static Value truth_value(Walker *self, const Code *code, Cost *cost) {
    Cost otherwise;
    walker_condition(self, code, cost, &otherwise);
    cost_prefer(cost, &otherwise);
    return (Value){MAX(self->tested, FROM_LOCAL)};
}

/* Most lambdas are run at once by the call that they are given to. */
static Value lambda_value(Walker *self, const Code *code, const Cost *cost) {
    Cost inside = *cost, exit = self->exit;
    Value result = self->result;
    walker_meet(self, &inside, OBSTACLE_CALLBACK, 0.3F);
    CODE_EACH_CHILD (child, code) {
        if (child->kind == CODE_DECLARE) {
            walker_assign(self, child->variable, (Value){FROM_CONTAINER});
        } else {
            walker_statement(self, child, &inside);
        }
    }
    self->exit = exit;
    self->result = result;
    return (Value){FROM_LOCAL};
}

Value walker_value(Walker *self, const Code *code, Cost *cost) {
    switch (code->kind) {
    case CODE_NAME:
    case CODE_MEMBER:
        return variable_value(self, code, cost);
    case CODE_CALL:
    case CODE_NEW:
    case CODE_DELEGATE:
        return walker_call(self, code, cost);
    case CODE_ASSIGN:
        return assignment_value(self, code, cost);
    case CODE_CAST:
        return cast_value(self, code, cost);
    case CODE_INDEX:
        return element_value(self, code, cost);
    case CODE_CHOICE:
        return choice_value(self, code, cost);
    case CODE_LAMBDA:
        return lambda_value(self, code, cost);
    case CODE_LITERAL:
        return (Value){FROM_CONSTANT, code->detail == LITERAL_NULL};
    case CODE_REFERENCE:
        walker_link(self, code->method, NULL, code, cost);
        return (Value){FROM_LOCAL};
    case CODE_BINARY:
    case CODE_UNARY:
        if (code->detail == OPERATOR_STEP) {
            return assignment_value(self, code, cost);
        }
        if (code->detail != OPERATOR_NONE && code->detail <= OPERATOR_ORDER) {
            return truth_value(self, code, cost);
        }
        break;
    default:
        if (code->kind < CODE_NAME) {
            walker_statement(self, code, cost);
            return (Value){FROM_LOCAL};
        }
    }
    Value value = {code->kind == CODE_NEW_ARRAY || code->kind == CODE_ELEMENTS ? FROM_LOCAL : FROM_CONSTANT};
    CODE_EACH_CHILD (child, code) {
        Provenance from = walker_value(self, child, cost).from;
        value.from = MAX(value.from, from);
    }
    return value;
}
