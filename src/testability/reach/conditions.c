/* The walk over conditions. One outcome of a test comes by itself; the other has to be arranged, and costs
 * more the less a test can steer the value. */
#include <math.h>

#include "testability/reach/walker.h"

static void swap(Cost *a, Cost *b) {
    Cost kept = *a;
    *a = *b;
    *b = kept;
}

/* The true outcome is "is null". */
static void test_null(Walker *self, const Code *subject, Cost *cost, Cost *otherwise) {
    Value value = walker_value(self, subject, cost);
    self->tested = value.from;
    *otherwise = *cost;
    if (!value.may_be_null || cost->secured & walker_variable_bit(subject)) {
        walker_meet(self, cost, OBSTACLE_NEVER_NULL,
                    value.from == FROM_SETTABLE || subject->kind == CODE_NAME ? 0.4F : 1);
        return;
    }
    uint32_t needed = self->needed_parameters;
    if (value.from == FROM_GLOBAL || value.from <= FROM_LOCAL) {
        walker_meet(self, otherwise, OBSTACLE_CONDITION + MAX(value.from, FROM_LOCAL), 1);
    } else {
        walker_need(self, subject, value, otherwise);
    }
    otherwise->secured |= walker_variable_bit(subject);
    self->needed_parameters = needed;
}

static bool compares_text(const Code *code) {
    if (code->kind == CODE_BINARY) {
        code++;
    }
    return code->kind == CODE_CALL && code[1].type &&
           (g_str_equal(code[1].type->name, "String") || g_str_equal(code[1].type->name, "Matcher"));
}

static Provenance walk_operands(Walker *self, const Code *code, Cost *cost) {
    if (code->kind != CODE_BINARY && code->kind != CODE_INSTANCEOF) {
        return walker_value(self, code, cost).from;
    }
    Provenance from = FROM_CONSTANT;
    CODE_EACH_CHILD (operand, code) {
        if (operand->kind == CODE_DECLARE) {
            walker_assign(self, operand->variable, (Value){from});
        } else {
            Provenance own = walker_value(self, operand, cost).from;
            from = MAX(from, own);
        }
    }
    return from;
}

/* Returns false if the compiler knows the outcome, and so makes no branch. */
static bool test_value(Walker *self, const Code *code, Cost *cost, Cost *otherwise) {
    Provenance from = self->tested = walk_operands(self, code, cost);
    *otherwise = *cost;
    if (from == FROM_CONSTANT && code->kind != CODE_CALL && code->kind != CODE_BINARY) {
        const Code *value = code_variable(code) && code->variable->initial ? code->variable->initial : code;
        bool is_false = value->kind == CODE_LITERAL && value->name[0] == 'f';
        (is_false ? cost : otherwise)->total = INFINITY;
        return false;
    }
    bool is_order = code->kind == CODE_BINARY && code->detail == OPERATOR_ORDER;
    walker_meet(self, cost, OBSTACLE_CONDITION + from, is_order ? 0.7F : 1);
    if (is_order) {
        walker_meet(self, otherwise, OBSTACLE_CONDITION + from, 0.1F);
    }
    if (compares_text(code)) {
        walker_meet(self, cost, OBSTACLE_TEXT_CONDITION, 1);
    }
    if (code->kind == CODE_INSTANCEOF) {
        walker_meet(self, cost, OBSTACLE_TYPE_CONDITION,
                    code->size > 2 && code_last_child(code)->type == self->class ? 0.1F : 1);
        cost->secured |= walker_variable_bit(code + 1);
    }
    return true;
}

static void walk_logical(Walker *self, const Code *code, Cost *cost, Cost *otherwise) {
    Cost cut_short = {.total = INFINITY};
    CODE_EACH_CHILD (operand, code) {
        walker_condition(self, operand, cost, otherwise);
        if (code->detail == OPERATOR_OR) {
            swap(cost, otherwise);
        }
        cost_prefer(&cut_short, otherwise);
    }
    *otherwise = cut_short;
    if (code->detail == OPERATOR_OR) {
        swap(cost, otherwise);
    }
}

void walker_condition(Walker *self, const Code *code, Cost *cost, Cost *otherwise) {
    if (code_is_logical(code)) {
        walk_logical(self, code, cost, otherwise);
        return;
    }
    if (code->kind == CODE_UNARY && code->detail == OPERATOR_NOT) {
        walker_condition(self, code + 1, cost, otherwise);
        swap(cost, otherwise);
        return;
    }
    if (code->kind == CODE_EMPTY) {
        *otherwise = (Cost){.total = INFINITY};
        return;
    }
    bool is_equality =
        code->kind == CODE_BINARY && (code->detail == OPERATOR_EQUAL || code->detail == OPERATOR_UNEQUAL);
    const Code *left = code + 1, *right = is_equality ? code_next(left) : NULL;
    if (is_equality && (code_is_null(left) || code_is_null(right))) {
        test_null(self, code_is_null(left) ? right : left, cost, otherwise);
    } else if (!test_value(self, code, cost, otherwise)) {
        return;
    }
    self->hardest_tested = MAX(self->hardest_tested, self->tested);
    walker_add_goals(self, cost, 1);
    walker_add_goals(self, otherwise, 1);
    if (is_equality && code->detail == OPERATOR_UNEQUAL) {
        swap(cost, otherwise);
    }
}
