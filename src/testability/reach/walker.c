/* The walk over statements. Where paths join, the easiest goes on. */
#include "testability/reach/walker.h"

#include <math.h>
#include <string.h>

#include "metrics/flow.h"

/* Past this many, a class's further goals are counted with the last, so that memory stays small. */
enum { MOST_RECORDS = 20000 };

Walker *walker_new(const Survey *survey, bool records) {
    Walker *self = g_new0(Walker, 1);
    self->survey = survey;
    self->effects = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    self->variables = g_array_new(FALSE, TRUE, sizeof(Value));
    if (records) {
        self->goals = g_array_new(FALSE, FALSE, sizeof(Goal));
        self->links = g_array_new(FALSE, FALSE, sizeof(Link));
    }
    return self;
}

void walker_free(Walker *self) {
    g_hash_table_unref(self->effects);
    g_array_unref(self->variables);
    g_clear_pointer(&self->goals, g_array_unref);
    g_clear_pointer(&self->links, g_array_unref);
    g_free(self);
}

void walker_reset(Walker *self) {
    g_array_set_size(self->goals, 0);
    g_array_set_size(self->links, 0);
}

void walker_meet(Walker *self, Cost *cost, Obstacle obstacle, float amount) {
    if (obstacle < EFFECTS) {
        self->possible[obstacle] = fmaxf(self->possible[obstacle], amount);
    }
    cost_add(cost, obstacle, amount);
}

void walker_take_on(Walker *self, const MethodFacts *facts, float share, Cost *cost) {
    const float faintest = 0.01F;
    for (Obstacle effect = 0; effect < EFFECTS; effect++) {
        if (share * facts->effects[effect] > faintest) {
            walker_meet(self, cost, effect, share * facts->effects[effect]);
        }
    }
    self->length += share * facts->length;
}

void walker_add_goals(Walker *self, const Cost *cost, unsigned count) {
    self->n_goals += count;
    if (!self->goals || !count) {
        return;
    }
    if (self->goals->len < MOST_RECORDS) {
        g_array_append_vals(self->goals, &(Goal){self->method, *cost, count}, 1);
    } else {
        g_array_index(self->goals, Goal, MOST_RECORDS - 1).count += count;
    }
}

static void walk_from(Walker *self, const Code *first, const Code *parent, Cost *cost) {
    for (const Code *code = first; code < code_next(parent); code = code_next(code)) {
        walker_statement(self, code, cost);
    }
}

static void walk_if(Walker *self, const Code *code, Cost *cost) {
    const Code *then = code_next(code + 1);
    Cost otherwise;
    walker_condition(self, code + 1, cost, &otherwise);
    walker_statement(self, then, cost);
    walk_from(self, code_next(then), code, &otherwise);
    cost_prefer(cost, &otherwise);
}

static void enter_each(Walker *self, const Code *loop, Cost *cost, Cost *after) {
    const Code *subject = code_next(loop + 1);
    Value walked = walker_value(self, subject, cost);
    walker_need(self, subject, walked, cost);
    *after = *cost;
    bool is_given = walked.from <= FROM_SETTABLE;
    Provenance from = is_given && subject->dimensions ? walked.from : MAX(walked.from, FROM_CONTAINER);
    if (from > FROM_LOCAL) {
        walker_meet(self, cost, OBSTACLE_CONDITION + from, is_given ? 0.5F : 1);
    }
    /* A test fills an array argument itself. An array starts out full of nulls; a collection does not. */
    bool is_filled = walked.from == FROM_ARGUMENT && subject->dimensions;
    walker_assign(self, loop[1].variable,
                  (Value){is_filled ? FROM_ARGUMENT : MAX(walked.from, FROM_CONTAINER),
                          walked.from > FROM_LOCAL && subject->dimensions});
    walker_add_goals(self, cost, 1);
    walker_add_goals(self, after, 1);
}

static void walk_loop(Walker *self, const Code *loop, Cost *cost) {
    const Code *condition = code_next(loop + 1), *step = code_next(condition), *body = code_next(step);
    Cost after = *cost;
    if (loop->detail == LOOP_EACH) {
        enter_each(self, loop, cost, &after);
    } else if (loop->detail == LOOP_WHILE) {
        walker_statement(self, loop + 1, cost);
        walker_condition(self, condition, cost, &after);
    }
    Cost entered = *cost;
    walker_meet(self, cost, OBSTACLE_LOOP, 1);
    walker_statement(self, body, cost);
    if (isinf(cost->total)) {
        *cost = entered;
    }
    walker_statement(self, step, cost);
    if (loop->detail == LOOP_DO) {
        walker_condition(self, condition, cost, &after);
    }
    if (!isinf(after.total)) {
        *cost = after;
    }
}

static void walk_switch(Walker *self, const Code *code, Cost *cost) {
    Value subject = walker_value(self, code + 1, cost);
    walker_add_goals(self, cost, 1);
    for (const Code *item = code_next(code + 1); item < code_next(code); item = code_next(item)) {
        Cost inside = *cost;
        if (!(item->detail & CASE_DEFAULT)) {
            walker_meet(self, &inside, OBSTACLE_CONDITION + MAX(subject.from, FROM_LOCAL), 1);
        }
        walker_add_goals(self, &inside, flow_case_labels(item));
        walker_statement(self, code_last_child(item), &inside);
    }
}

static bool catches_anything(const Code *clause) {
    const char *name = clause[1].type ? clause[1].type->name : "";
    return g_str_equal(name, "Exception") || g_str_equal(name, "Throwable") ||
           g_str_equal(name, "RuntimeException");
}

/* The harder a body is to get through, the easier its handlers are to reach. */
static void walk_try(Walker *self, const Code *code, Cost *cost) {
    Cost entry = *cost;
    CODE_EACH_CHILD (part, code) {
        if (part->kind == CODE_CATCH) {
            Cost handler = entry;
            float passes = isinf(cost->total) ? 0.7F : expf(entry.total - cost->total);
            walker_meet(self, &handler, OBSTACLE_CATCH,
                        catches_anything(part) ? 0.6F * passes : 0.5F + 0.5F * passes);
            walker_statement(self, code_last_child(part), &handler);
            cost_prefer(cost, &handler);
        } else if (part->kind == CODE_FINALLY) {
            /* The compiler copies the block: once for the normal way out, and once for an exception. */
            Cost normal = isinf(cost->total) ? entry : *cost, failing = entry;
            walker_meet(self, &failing, OBSTACLE_CATCH, 0.7F);
            bool was_failing = self->is_in_copy;
            self->is_in_copy = true;
            if (!was_failing) {
                walker_statement(self, part + 1, &failing);
            }
            self->is_in_copy = was_failing;
            walker_statement(self, part + 1, isinf(cost->total) ? &normal : cost);
        } else {
            walker_statement(self, part, cost);
        }
    }
}

static void walk_return(Walker *self, const Code *code, Cost *cost) {
    if (code->size > 1) {
        self->returned = code + 1;
        Value value = walker_value(self, code + 1, cost);
        /* Which of several constants is returned depends on the conditions before. */
        Provenance from = value.from == FROM_CONSTANT ? self->hardest_tested : value.from;
        self->result.from = MAX(self->result.from, from);
        self->result.may_be_null |= value.may_be_null && !(cost->secured & walker_variable_bit(code + 1));
    }
    cost_prefer(&self->exit, cost);
}

static void walk_assertion(Walker *self, const Code *code, Cost *cost) {
    Cost failing;
    walker_condition(self, code + 1, &(Cost[]){*cost}[0], &failing);
}

void walker_statement(Walker *self, const Code *code, Cost *cost) {
    switch (code->kind) {
    case CODE_IF:
        walk_if(self, code, cost);
        break;
    case CODE_LOOP:
        walk_loop(self, code, cost);
        break;
    case CODE_SWITCH:
        walk_switch(self, code, cost);
        break;
    case CODE_TRY:
        walk_try(self, code, cost);
        break;
    case CODE_RETURN:
        walk_return(self, code, cost);
        break;
    case CODE_ASSERT:
        walk_assertion(self, code, cost);
        break;
    case CODE_DECLARE:
        walker_assign(self, code->variable,
                      code->size > 1 ? walker_value(self, code + 1, cost) : (Value){FROM_LOCAL});
        break;
    default:
        if (code->kind >= CODE_NAME) {
            walker_value(self, code, cost);
        } else {
            walk_from(self, code + 1, code, cost);
        }
    }
    if (code->kind >= CODE_RETURN && code->kind <= CODE_YIELD) {
        cost->total = INFINITY;
    }
}

static bool delegates(const SourceMethod *constructor) {
    if (constructor->body) {
        CODE_EACH_CHILD (statement, constructor->body) {
            if (statement->kind == CODE_DELEGATE) {
                return true;
            }
        }
    }
    return false;
}

void walker_walk(Walker *self, const SourceMethod *method) {
    self->method = method;
    self->class = method->owner;
    self->exit = (Cost){.total = INFINITY};
    self->length = method->body ? (float)method->body->size : 0;
    self->needed_parameters = self->n_goals = 0;
    self->tested = self->hardest_tested = FROM_CONSTANT;
    self->result = (Value){0};
    memset(self->possible, 0, sizeof self->possible);
    memset(self->assigned, 0, sizeof self->assigned);
    g_array_set_size(g_array_set_size(self->variables, 0), method->n_variables);
    for (unsigned i = 0; i < method->n_parameters; i++) {
        g_array_index(self->variables, Value, i) = (Value){FROM_ARGUMENT, true, 1 + i % 32};
    }
    Cost cost = {0};
    if (method->kind == METHOD_CONSTRUCTOR && !delegates(method)) {
        walker_construct_implicitly(self, method->owner, &cost);
    }
    if (method->body) {
        walker_statement(self, method->body, &cost);
    }
    cost_prefer(&self->exit, &cost);
    if (!self->n_goals && method->kind != METHOD_INITIALISER) {
        walker_add_goals(self, &(Cost){0}, 1);
    }
}

/* Returns the chance to be stopped by the obstacles from `first` up to `end` on a path. */
static float risk(const Cost *cost, Obstacle first, Obstacle end) {
    float total = 0;
    for (Obstacle obstacle = first; obstacle < end; obstacle++) {
        total += cost->amounts[obstacle] * obstacle_kind(obstacle)->weight;
    }
    return total / (1 + total);
}

void walker_summarise(Walker *self, const SourceMethod *method, MethodFacts *facts) {
    /* A caller does not always get the easiest path, so effects on the others count for a part. */
    const float possible_share = 0.2F, longest = 1e6F;
    walker_walk(self, method);
    Cost *exit = &self->exit;
    if (isinf(exit->total)) {
        exit->amounts[OBSTACLE_ALWAYS_THROWS] = facts->n_implementations ? 0 : 1;
    }
    for (Obstacle effect = 0; effect < EFFECTS; effect++) {
        facts->effects[effect] = fmaxf(exit->amounts[effect], possible_share * self->possible[effect]);
    }
    facts->length = fminf(self->length, longest);
    facts->effects[OBSTACLE_FRAGILE_CALL] =
        fmaxf(facts->effects[OBSTACLE_FRAGILE_CALL], risk(exit, OBSTACLE_NEEDS_STATE, OBSTACLE_CALL));
    facts->effects[OBSTACLE_PICKY_CALL] =
        fmaxf(facts->effects[OBSTACLE_PICKY_CALL], risk(exit, OBSTACLE_CONDITION, OBSTACLE_PRIVATE));
    facts->effects[OBSTACLE_LONG_CALL] = fmaxf(0, logf(facts->length / 50) / logf(longest / 50));
    /* A parameter is needed too where the only way through is to have tested it for null. */
    facts->needed_parameters = self->needed_parameters | (uint32_t)exit->secured;
    facts->result = self->result.from;
    facts->result_may_be_null = self->result.may_be_null;
}
