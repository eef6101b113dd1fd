/* Finds the ways into each method of a class. A test calls what it can name, on an object that it has to get
 * first; everything else is reached through the calls within the class. */
#include "testability/reach/goals.h"

#include <math.h>

#include "metrics/hierarchy.h"

/* Chains of private calls longer than this, against the order of the source, count as uncalled. */
enum { MOST_ROUNDS = 12 };

typedef struct {
    Cost entry, through;
    float hard_arguments;
} MethodWay;

typedef struct {
    Cost instance;
    Cost implicit;    /* of its constructor, if it declares none */
    bool is_returned; /* some method hands an object of it to its caller */
} ClassWay;

typedef struct {
    Walker *walker;
    const SourceClass *top;
    SourceClass *const *classes; /* `top` and those inside it */
    unsigned n_classes;
    unsigned first_method;
    MethodWay *method_ways;
    ClassWay *class_ways;
    Cost setup;
} Ways;

static MethodWay *way_to(const Ways *self, const SourceMethod *method) {
    return &self->method_ways[method->id - self->first_method];
}

static ClassWay *way_to_class(const Ways *self, const SourceClass *class) {
    return &self->class_ways[class->id - self->top->id];
}

/* Takes the way through `first` and `second` if it is easier, and tells whether it was. */
static bool offer(Cost *best, const Cost *first, const Cost *second) {
    if (fmaxf(first->total, second->total) >= best->total) {
        return false;
    }
    Cost way = *first;
    cost_extend(&way, second);
    return cost_prefer(best, &way);
}

static void walk_initialisers(Ways *self, const SourceClass *class) {
    Walker *walker = self->walker;
    walker->initialisers = (Cost){0};
    SOURCE_EACH (method, class->methods) {
        if (method->kind != METHOD_INITIALISER) {
            continue;
        }
        unsigned n_goals = walker->goals->len;
        walker_walk(walker, method);
        if (!(method->modifiers & MODIFIER_STATIC)) {
            cost_extend(&walker->initialisers, &walker->exit);
        } else if (class == self->top) {
            cost_extend(&self->setup, &walker->exit);
        }
        /* The branches of static initialisers are not goals. */
        if (method->modifiers & MODIFIER_STATIC) {
            g_array_set_size(walker->goals, n_goals);
        }
    }
}

static void walk_class(Ways *self, const SourceClass *class) {
    Walker *walker = self->walker;
    ClassWay *way = way_to_class(self, class);
    walk_initialisers(self, class);
    SOURCE_EACH (method, class->methods) {
        MethodWay *own = way_to(self, method);
        *own = (MethodWay){.entry.total = INFINITY};
        for (unsigned i = 0; i < method->n_parameters; i++) {
            own->hard_arguments += 1 - survey_argument_ease(walker->survey, method->parameters[i].type.class);
        }
        if (method->kind != METHOD_INITIALISER && (method->body || method->modifiers & MODIFIER_IMPLICIT)) {
            walker_walk(walker, method);
            own->through = walker->exit;
        }
    }
    *way = (ClassWay){.instance.total = INFINITY, .implicit.total = INFINITY};
    if (!hierarchy_own_methods(class, NULL) && !source_class_is_interface(class)) {
        way->implicit = (Cost){0};
        walker->method = NULL;
        walker_construct_implicitly(walker, class, &way->implicit);
    }
}

/* Returns what a test has to do before it can run a constructor of `class`. */
static Cost before_construction(Ways *self, const SourceClass *class) {
    const ClassFacts *all = self->walker->survey->classes, *facts = &all[class->id];
    bool needs_outer = class->outer && !(class->modifiers & MODIFIER_STATIC);
    Cost cost = needs_outer ? way_to_class(self, class->outer)->instance : self->setup;
    if (!class_is_accessible(class) || (!class_is_concrete(class) && !facts->easiest)) {
        cost.total = INFINITY;
    } else if (!class_is_concrete(class)) {
        cost_add(&cost, OBSTACLE_SUBCLASS, 0.2F + 4 * (1 - all[facts->easiest->id].ease));
    }
    return cost;
}

/* Offers a direct call. A generator tries to build every argument, needed or not, and fails with the hard
 * ones. */
static bool offer_call(Ways *self, const SourceMethod *method, const Cost *before) {
    MethodWay *way = way_to(self, method);
    if (way->hard_arguments == 0) {
        return cost_prefer(&way->entry, before);
    }
    Cost cost = *before;
    cost_add(&cost, OBSTACLE_HARD_ARGUMENT, way->hard_arguments);
    return cost_prefer(&way->entry, &cost);
}

/* Such a method, as in the body of an enum constant, runs when the one that it overrides is called. */
static bool overrides_reachable(const Ways *self, const SourceMethod *method) {
    const SourceMethod *above = method->overrides;
    return above && above->owner->top == self->top && !isinf(way_to(self, above)->entry.total);
}

static bool open_class(Ways *self, const SourceClass *class) {
    const Cost nothing = {0};
    ClassWay *way = way_to_class(self, class);
    Cost before = before_construction(self, class);
    bool changed =
        offer(&way->instance, &before, source_class_is_interface(class) ? &nothing : &way->implicit);
    SOURCE_EACH (method, class->methods) {
        MethodWay *own = way_to(self, method);
        bool is_static = method->modifiers & MODIFIER_STATIC;
        if (method->kind == METHOD_INITIALISER) {
            changed |= cost_prefer(&own->entry, is_static ? &self->setup : &before);
            changed |= cost_prefer(&own->entry, &way->instance);
        } else if (method->kind == METHOD_CONSTRUCTOR) {
            changed |= !(method->modifiers & MODIFIER_PRIVATE) && offer_call(self, method, &before);
            changed |= offer(&way->instance, &own->entry, &own->through);
        } else if (!(method->modifiers & MODIFIER_PRIVATE) && class_is_accessible(class)) {
            changed |= offer_call(self, method, is_static ? &self->setup : &way->instance);
        } else if (overrides_reachable(self, method)) {
            changed |= offer(&own->entry, &way_to(self, method->overrides)->entry, &way->instance);
        } else if (!(method->modifiers & MODIFIER_PRIVATE) && way->instance.total < own->entry.total) {
            Cost callback = way->instance;
            cost_add(&callback, OBSTACLE_CALLBACK, way->is_returned ? 0.3F : 1);
            changed |= cost_prefer(&own->entry, &callback);
        }
    }
    return changed;
}

static bool follow_link(Ways *self, const Link *link) {
    const Cost *from = &way_to(self, link->caller)->entry;
    if (link->created) {
        way_to_class(self, link->created)->is_returned |= link->is_returned;
        return offer(&way_to_class(self, link->created)->instance, from, &link->cost);
    }
    return offer(&way_to(self, link->callee)->entry, from, &link->cost);
}

static void settle(Ways *self) {
    const GArray *links = self->walker->links;
    bool changed = true;
    for (unsigned round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        for (unsigned i = 0; i < self->n_classes; i++) {
            changed |= open_class(self, self->classes[i]);
        }
        for (unsigned i = 0; i < links->len; i++) {
            changed |= follow_link(self, &g_array_index(links, Link, i));
        }
    }
}

/* Gives a cost to the objects, and then to the methods, that no way leads to. */
static void close_gaps(Ways *self) {
    bool had_gap = false;
    for (unsigned i = 0; i < self->n_classes; i++) {
        const SourceClass *class = self->classes[i];
        Cost *instance = &way_to_class(self, class)->instance;
        if (isinf(instance->total)) {
            *instance = self->setup;
            cost_add(instance, OBSTACLE_NO_INSTANCE, 1);
            had_gap = true;
        }
    }
    if (had_gap) {
        settle(self);
    }
    for (unsigned i = 0; i < self->n_classes; i++) {
        const SourceClass *class = self->classes[i];
        SOURCE_EACH (method, class->methods) {
            Cost *entry = &way_to(self, method)->entry;
            if (isinf(entry->total)) {
                *entry =
                    method->modifiers & MODIFIER_STATIC ? self->setup : way_to_class(self, class)->instance;
                if (method->modifiers & MODIFIER_PRIVATE) {
                    cost_add(entry, OBSTACLE_UNCALLED, 1);
                }
            }
        }
    }
}

/* A private constructor that does nothing is only there to forbid objects, and generators leave it out. */
static bool is_goal(const Goal *goal) {
    const SourceMethod *method = goal->method;
    bool forbids = method->kind == METHOD_CONSTRUCTOR && method->modifiers & MODIFIER_PRIVATE &&
                   !method->n_parameters && goal->cost.total == 0;
    return !isinf(goal->cost.total) && !forbids;
}

static void complete_goals(Ways *self) {
    GArray *goals = self->walker->goals;
    unsigned count = 0;
    for (unsigned i = 0; i < goals->len; i++) {
        Goal goal = g_array_index(goals, Goal, i);
        if (is_goal(&goal)) {
            Goal *kept = &g_array_index(goals, Goal, count++);
            *kept = (Goal){goal.method, way_to(self, goal.method)->entry, goal.count};
            cost_extend(&kept->cost, &goal.cost);
        }
    }
    g_array_set_size(goals, count);
    for (unsigned i = 0; i < self->n_classes; i++) {
        const ClassWay *way = &self->class_ways[i];
        if (!isinf(way->implicit.total) && class_is_accessible(self->classes[i])) {
            g_array_append_vals(goals, &(Goal){NULL, way->instance, 1}, 1);
        }
    }
    /* Where all that a class does is done as it loads, loading it is the goal. */
    if (!goals->len) {
        g_array_append_vals(goals, &(Goal){NULL, self->setup, 1}, 1);
    }
}

Approach goals_find(Walker *walker, const SourceClass *top) {
    const Survey *survey = walker->survey;
    Ways self = {walker, top, (SourceClass **)survey->project->classes->pdata + top->id, 1 + top->n_inner,
                 UINT_MAX};
    unsigned n_methods = 0;
    for (unsigned i = 0; i < self.n_classes; i++) {
        SOURCE_EACH (method, self.classes[i]->methods) {
            self.first_method = MIN(self.first_method, method->id);
            n_methods++;
        }
    }
    g_autofree MethodWay *method_ways = g_new(MethodWay, n_methods);
    g_autofree ClassWay *class_ways = g_new(ClassWay, self.n_classes);
    self.method_ways = method_ways;
    self.class_ways = class_ways;
    walker_reset(walker);
    const SourceClass *parent = top->superclass.class;
    for (Obstacle effect = 0; parent && parent->origin == ORIGIN_SOURCE && effect < EFFECTS; effect++) {
        if (survey->classes[parent->id].setup.effects[effect] > 0) {
            cost_add(&self.setup, effect, survey->classes[parent->id].setup.effects[effect]);
        }
    }
    for (unsigned i = 0; i < self.n_classes; i++) {
        walk_class(&self, self.classes[i]);
    }
    for (unsigned i = 0; i < walker->links->len; i++) {
        Link *link = &g_array_index(walker->links, Link, i);
        if (link->callee) {
            cost_add(&link->cost, OBSTACLE_PRIVATE, 1);
        }
    }
    settle(&self);
    close_gaps(&self);
    complete_goals(&self);
    return (Approach){self.setup, class_ways[0].instance};
}
