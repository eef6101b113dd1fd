/* The walk over calls: into the project by the callee's summary, and elsewhere by the table of effects. */
#include <math.h>
#include <string.h>

#include "metrics/hierarchy.h"
#include "testability/reach/walker.h"

/* What is left of an effect after one more call between it and the test. */
#define FADE 0.93F

enum { MOST_LINKS = 20000 };

/* The first of this many implementations stands for them all. */
enum { FEW_IMPLEMENTATIONS = 5 };

const SourceMethod *walker_callee(const Survey *survey, const SourceMethod *method) {
    if (method->owner->origin != ORIGIN_SOURCE) {
        return NULL;
    }
    const MethodFacts *facts = &survey->methods[method->id];
    return method->body                                      ? method
           : facts->n_implementations <= FEW_IMPLEMENTATIONS ? facts->implementation
                                                             : NULL;
}

const SourceMethod *walker_implied_constructor(const SourceClass *class) {
    for (unsigned steps = 0; class && steps < HIERARCHY_MAX_ANCESTORS;
         class = class->superclass.class, steps++) {
        const SourceMethod *constructor = hierarchy_own_methods(class, NULL);
        if (!constructor) {
            continue;
        }
        while (constructor->n_parameters && constructor->overload) {
            constructor = constructor->overload;
        }
        return constructor;
    }
    return NULL;
}

void walker_link(Walker *self, const SourceMethod *callee, const SourceClass *created, const Code *code,
                 const Cost *cost) {
    const SourceClass *class = created ? created : callee ? callee->owner : NULL;
    if (!self->links || !class || class->top != self->class->top || self->links->len >= MOST_LINKS) {
        return;
    }
    if (created || callee->modifiers & MODIFIER_PRIVATE || !class_is_accessible(class)) {
        g_array_append_vals(self->links,
                            &(Link){self->method, callee, created, code, code == self->returned, *cost}, 1);
    }
}

/* Tells whether two packages share their first two parts, or all of the shorter. */
static bool are_related(const char *a, const char *b) {
    unsigned dots = 0;
    for (; *a && *a == *b && dots < 2; a++, b++) {
        dots += *a == '.';
    }
    return dots == 2 || ((!*a || *a == '.') && (!*b || *b == '.'));
}

static Obstacle effect_of(Walker *self, const SourceClass *class, Name name) {
    GHashTable *by_name = g_hash_table_lookup(self->effects, class);
    if (!by_name) {
        by_name = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(self->effects, (gpointer) class, by_name);
    }
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name));
    if (!known) {
        known = 1 + obstacle_of_call(class, name);
        g_hash_table_insert(by_name, (gpointer)name, GUINT_TO_POINTER(known));
    }
    return known - 1 == OBSTACLE_FOREIGN && are_related(class->package, self->class->package)
               ? OBSTACLE_UNSEEN
               : known - 1;
}

/* Returns the class outside the project whose code a call runs, or NULL if that is not known. */
static const SourceClass *outside_owner(const SourceClass *receiver, const SourceMethod *method) {
    if (method) {
        return receiver && receiver->origin == ORIGIN_LIBRARY && method->owner->superclass.class
                   ? receiver
                   : method->owner;
    }
    if (!receiver) {
        return NULL;
    }
    EACH_ANCESTOR (ancestor, receiver) {
        if (ancestor->origin == ORIGIN_UNKNOWN) {
            return ancestor;
        }
    }
    return receiver->origin == ORIGIN_LIBRARY ? receiver : NULL;
}

void walker_load_class(Walker *self, const SourceClass *class, Cost *cost) {
    if (class->origin != ORIGIN_SOURCE || class->top == self->class->top) {
        return;
    }
    const MethodFacts *setup = &self->survey->classes[class->id].setup;
    if (setup->length > 0) {
        walker_take_on(self, setup, 0.25F, cost);
        walker_meet(self, cost, OBSTACLE_STATIC_SETUP, setup->effects[OBSTACLE_LONG_CALL]);
    }
}

/* Returns the share of a callee's effects that its caller takes on. What many classes call, such as a logger,
 * has had to learn to work anywhere. */
static float exposure(const Walker *self, const SourceClass *class) {
    float users = class->top == self->class->top || hierarchy_is_a(self->class, class)
                      ? 0
                      : (float)self->survey->classes[class->id].n_users;
    return FADE / (1 + 0.6F * log1pf(users / 10));
}

/* Adds what building `class`, or its part of an object, takes where no constructor of it is in the source. */
static void construct_without_source(Walker *self, const SourceClass *class, const Code *code, Cost *cost) {
    if (!class) {
        return;
    }
    EACH_ANCESTOR (ancestor, class) {
        if (ancestor->origin != ORIGIN_SOURCE) {
            Obstacle effect = effect_of(self, ancestor, NULL);
            if (effect != OBSTACLE_NONE) {
                walker_meet(self, cost, effect, effect == OBSTACLE_TOOLKIT && code == NULL ? 0.3F : 1);
            }
            return;
        }
        if (hierarchy_own_methods(ancestor, NULL)) {
            walker_take_on(self, &self->survey->methods[walker_implied_constructor(ancestor)->id], 1, cost);
            return;
        }
        walker_take_on(self, &self->survey->classes[ancestor->id].initialisers, 1, cost);
    }
}

static void run_initialisers(Walker *self, const SourceClass *class, Cost *cost) {
    if (!self->goals) {
        walker_take_on(self, &self->survey->classes[class->id].initialisers, 1, cost);
    } else {
        cost_extend(cost, &self->initialisers);
    }
}

void walker_construct_implicitly(Walker *self, const SourceClass *class, Cost *cost) {
    self->class = class;
    construct_without_source(self, class->superclass.class, NULL, cost);
    run_initialisers(self, class, cost);
}

/* Walks the arguments, and returns the least steerable of their provenances. */
static Provenance walk_arguments(Walker *self, const Code *call, uint32_t needed, Cost *cost) {
    Provenance from = FROM_CONSTANT;
    unsigned place = 0;
    for (const Code *argument = code_next(call + 1); argument < code_next(call);
         argument = code_next(argument)) {
        if (argument->kind == CODE_CLASS) {
            continue;
        }
        Value value = walker_value(self, argument, cost);
        if (needed >> (place++ % 32) & 1) {
            walker_need(self, argument, value, cost);
        }
        from = MAX(from, value.from);
    }
    return from;
}

/* Code that is given nothing of the test's making runs as its authors meant, so its checks mostly pass. */
static void enter(Walker *self, const MethodFacts *facts, float share, bool is_closed, Cost *cost) {
    MethodFacts felt = *facts;
    float left = is_closed ? 0.3F : 1;
    felt.effects[OBSTACLE_FRAGILE_CALL] *= left;
    felt.effects[OBSTACLE_PICKY_CALL] *= left;
    felt.effects[OBSTACLE_PARSING] *= left;
    walker_take_on(self, &felt, share, cost);
}

static Value construct(Walker *self, const Code *call, Cost *cost) {
    const SourceMethod *constructor = call->method;
    const MethodFacts *facts = constructor && constructor->owner->origin == ORIGIN_SOURCE
                                   ? &self->survey->methods[constructor->id]
                                   : NULL;
    Provenance from = walk_arguments(self, call, facts ? facts->needed_parameters : 0, cost);
    walker_link(self, constructor, NULL, call, cost);
    if (facts) {
        enter(self, facts, call->kind == CODE_NEW ? exposure(self, constructor->owner) : 1,
              from <= FROM_LOCAL, cost);
    } else {
        construct_without_source(self, call->type, call, cost);
    }
    if (call[1].kind == CODE_SUPER) {
        run_initialisers(self, self->class, cost);
    }
    if (call->kind == CODE_NEW && call->type) {
        const Code *last = code_last_child(call);
        walker_load_class(self, call->type, cost);
        walker_link(self, NULL, last->kind == CODE_CLASS ? last->declared : call->type, call, cost);
    }
    return (Value){MAX(from, FROM_LOCAL)};
}

static Value call_outside(Walker *self, const Code *call, Value receiver, Cost *cost) {
    const SourceClass *owner = outside_owner(call[1].type, call->method);
    Provenance from = walk_arguments(self, call, 0, cost);
    from = MAX(MAX(from, receiver.from), FROM_LOCAL);
    if (!owner) {
        return (Value){from, from >= FROM_OBJECT};
    }
    Obstacle effect = effect_of(self, owner, call->name);
    if (effect == OBSTACLE_LOGGING) {
        walker_meet(self, cost, effect, 1);
        return (Value){FROM_CONSTANT};
    }
    if (effect == OBSTACLE_PARSING && from <= FROM_LOCAL) {
        return (Value){from};
    }
    if (effect != OBSTACLE_NONE) {
        /* An object that the test hands in can be a stand-in. */
        bool is_given = receiver.from == FROM_ARGUMENT || receiver.from == FROM_SETTABLE;
        walker_meet(self, cost, effect, is_given ? 0.5F : 1);
        Provenance least = effect == OBSTACLE_PARSING                                           ? from
                           : is_given || effect == OBSTACLE_UNSEEN || effect == OBSTACLE_WIDGET ? FROM_OBJECT
                           : effect == OBSTACLE_FOREIGN                                         ? FROM_FOREIGN
                                                        : FROM_OUTSIDE;
        return (Value){MAX(from, least), effect != OBSTACLE_PARSING && effect != OBSTACLE_WIDGET};
    }
    if (class_is_container(owner)) {
        return (Value){MAX(from, FROM_CONTAINER), call->method && call->method->result.is_variable};
    }
    return (Value){from};
}

static Value call_inside(Walker *self, const Code *call, Value receiver, Cost *cost) {
    const SourceMethod *callee = walker_callee(self->survey, call->method);
    const MethodFacts *facts = &self->survey->methods[(callee ? callee : call->method)->id];
    bool is_given = receiver.from == FROM_ARGUMENT || receiver.from == FROM_SETTABLE;
    bool is_own = call[1].kind == CODE_EMPTY || call[1].kind == CODE_THIS || call[1].kind == CODE_SUPER;
    bool is_static = call->method->modifiers & MODIFIER_STATIC;
    Provenance given = walk_arguments(self, call, facts->needed_parameters, cost);
    walker_link(self, call->method, NULL, call, cost);
    walker_meet(self, cost, OBSTACLE_CALL, 1);
    if (is_static) {
        walker_load_class(self, call->method->owner, cost);
    }
    if (call->method->modifiers & MODIFIER_NATIVE) {
        walker_meet(self, cost, OBSTACLE_NATIVE, 1);
    }
    /* A mock answers with whatever number the test likes. */
    if (is_given && !call->method->body && call->type && call->type->kind == CLASS_PRIMITIVE &&
        !call->dimensions) {
        return (Value){receiver.from};
    }
    if (!callee || (is_given && callee != call->method)) {
        return (Value){MAX(receiver.from, FROM_OBJECT), true};
    }
    enter(self, facts, exposure(self, callee->owner),
          MAX(given, receiver.from) <= FROM_LOCAL && (is_static || !is_own), cost);
    Provenance from = facts->result == FROM_ARGUMENT || facts->result <= FROM_LOCAL ? MAX(given, FROM_LOCAL)
                                                                                    : facts->result;
    if (!is_own && !is_static && receiver.from > FROM_LOCAL) {
        from = from == FROM_SETTABLE && is_given ? FROM_SETTABLE : MAX(MAX(from, FROM_OBJECT), receiver.from);
    }
    bool may_be_mocked = is_given && !is_static && !class_is_concrete(call->method->owner);
    return (Value){from, facts->result_may_be_null || may_be_mocked};
}

Value walker_call(Walker *self, const Code *call, Cost *cost) {
    if (call->kind != CODE_CALL) {
        return construct(self, call, cost);
    }
    Value receiver = walker_value(self, call + 1, cost);
    walker_need(self, call + 1, receiver, cost);
    bool is_inside = call->method && call->method->owner->origin == ORIGIN_SOURCE;
    return is_inside ? call_inside(self, call, receiver, cost) : call_outside(self, call, receiver, cost);
}
