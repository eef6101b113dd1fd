/* Counts a method's statements, decisions and nesting. What depends on where jumps go is in jumps.c. */
#include "metrics/flow.h"

unsigned flow_case_labels(const Code *self) {
    unsigned values = 0, patterns = 0;
    CODE_EACH_CHILD (label, self) {
        patterns |= label->kind == CODE_TYPE || label->kind == CODE_DECLARE;
        values += label->kind > CODE_CLASS;
    }
    return patterns ? 1 : values;
}

unsigned flow_decisions(const Code *self) {
    switch (self->kind) {
    case CODE_IF:
    case CODE_LOOP:
    case CODE_CATCH:
    case CODE_CHOICE:
    case CODE_GUARD:
        return 1;
    case CODE_CASE:
        return flow_case_labels(self);
    default:
        return 0;
    }
}

bool flow_can_complete(const Code *statement) {
    while (statement->kind == CODE_BLOCK && statement->size > 1) {
        statement = code_last_child(statement);
    }
    const Code *otherwise = statement->kind == CODE_IF ? code_child(statement, 2) : NULL;
    if (otherwise) {
        return flow_can_complete(code_child(statement, 1)) || flow_can_complete(otherwise);
    }
    return statement->kind < CODE_RETURN || statement->kind > CODE_YIELD;
}

/* An `else if` goes on a chain, and is no deeper than its first `if`. */
static unsigned nesting(const Code *code) {
    bool nests = code->kind == CODE_IF || code->kind == CODE_LOOP || code->kind == CODE_SWITCH ||
                 code->kind == CODE_TRY;
    unsigned deepest = nests;
    const Code *otherwise = code->kind == CODE_IF ? code_child(code, 2) : NULL;
    CODE_EACH_CHILD (child, code) {
        unsigned depth = child->size > 1 ? nesting(child) : 0;
        deepest = MAX(deepest, depth + (nests && !(child == otherwise && child->kind == CODE_IF)));
    }
    return deepest;
}

static void count_statement(const Code *code, double *values) {
    switch (code->kind) {
    case CODE_LOCALS:
        values[MEASURE_NOSTD] += code->size > 1;
        values[MEASURE_NOST] += code->size > 1;
        values[MEASURE_NOSTE] += code->size > 1 + code_count_children(code);
        break;
    case CODE_IF:
    case CODE_LOOP:
    case CODE_SWITCH:
    case CODE_CASE:
    case CODE_TRY:
    case CODE_CATCH:
    case CODE_RETURN:
    case CODE_THROW:
    case CODE_BREAK:
    case CODE_CONTINUE:
    case CODE_YIELD:
    case CODE_ASSERT:
    case CODE_LOCK:
    case CODE_EVALUATE:
    case CODE_DELEGATE:
        values[MEASURE_NOST]++;
        values[MEASURE_NOSTE]++;
        break;
    default:
        break;
    }
}

void flow_measure(const SourceMethod *method, double *values) {
    for (Measure measure = 0; measure < METHOD_MEASURES; measure++) {
        values[measure] = 0;
    }
    values[MEASURE_LOC] = method->lines.code;
    values[MEASURE_LOCD] = method->lines.declarative;
    values[MEASURE_LOCE] = method->lines.executable;
    values[MEASURE_NOST] = values[MEASURE_NOSTD] = source_method_is_declared(method);
    values[MEASURE_NOP] = method->n_parameters;
    if (!method->body) {
        return;
    }
    unsigned decisions = 0, cases = 0, switches = 0, short_circuits = 0, tries = 0;
    CODE_EACH_NODE (code, method->body) {
        unsigned own = flow_decisions(code);
        count_statement(code, values);
        decisions += own;
        cases += code->kind == CODE_CASE ? own : 0;
        switches += code->kind == CODE_SWITCH;
        short_circuits += code_is_logical(code) ? code_count_children(code) - 1 : 0;
        tries += code->kind == CODE_TRY;
    }
    values[MEASURE_CC] = 1 + decisions;
    values[MEASURE_CCS] = 1 + decisions + short_circuits;
    values[MEASURE_CCM] = 1 + decisions - cases + switches;
    values[MEASURE_CCE] = values[MEASURE_PATH] = 1;
    if (decisions + switches + tries > 0) {
        values[MEASURE_NESTING] = nesting(method->body);
        values[MEASURE_CCE] = flow_essential_complexity(method->body);
        values[MEASURE_PATH] = flow_count_paths(method->body);
        values[MEASURE_KNOTS] = flow_count_knots(method->body);
    }
}
