/* Surveys a project: fields first, then methods with callees before their callers, then the ease of classes.
 */
#include "testability/reach/survey.h"

#include <math.h>

#include "metrics/hierarchy.h"
#include "source/language.h"
#include "testability/reach/walker.h"

/* How many times ease is passed from the types of arguments to the classes that take them. */
enum { EASE_ROUNDS = 4 };

bool class_is_accessible(const SourceClass *class) {
    for (; class; class = class->outer) {
        if (class->within || class->modifiers & MODIFIER_PRIVATE) {
            return false;
        }
    }
    return true;
}

static bool mentions_parameter(const Code *value) {
    while (value->kind == CODE_CAST || value->kind == CODE_CHOICE) {
        value = code_last_child(value);
    }
    /* As in `this.name = requireNonNull(name)`. */
    if (value->kind == CODE_CALL && value[1].size == 1 && value->size > 2 && value[2].type == value->type) {
        value += 2;
    }
    return code_variable(value) && value->variable->kind == VARIABLE_PARAMETER;
}

static FieldFact assignment_fact(const SourceMethod *method, const Code *assignment) {
    const Code *value =
        assignment->kind == CODE_ASSIGN && !assignment->detail ? code_next(assignment + 1) : NULL;
    if (value && code_is_null(value)) {
        return 0;
    }
    bool is_given = value && mentions_parameter(value);
    if (method->kind != METHOD_PLAIN) {
        return is_given ? FIELD_INJECTED : FIELD_INITIALISED;
    }
    if (is_given && !(method->modifiers & MODIFIER_PRIVATE)) {
        return FIELD_HAS_SETTER;
    }
    return value && (value->kind == CODE_NEW || value->kind == CODE_NEW_ARRAY) ? FIELD_LAZY : FIELD_CHANGED;
}

static void note_assignments(Survey *self, const SourceMethod *method) {
    CODE_EACH_NODE (code, method->body) {
        if (code_is_call(code) && code->method && code->method->owner->origin == ORIGIN_SOURCE) {
            ClassFacts *used = &self->classes[code->method->owner->id];
            used->n_users += used->latest_user != method->owner->top;
            used->latest_user = method->owner->top;
        }
        const SourceVariable *field = code->is_assigned ? code_variable(code) : NULL;
        if (field && field->kind == VARIABLE_FIELD && field->owner->origin == ORIGIN_SOURCE) {
            self->classes[field->owner->id].fields[field->index] |= assignment_fact(method, code - 1);
        }
    }
}

static void note_declarations(Survey *self, const SourceClass *class) {
    uint8_t *facts = self->classes[class->id].fields = arena_new(&self->arena, uint8_t, class->n_fields);
    SOURCE_EACH (field, class->fields) {
        facts[field->index] = field->initial && !code_is_null(field->initial) ? FIELD_INITIALISED : 0;
        facts[field->index] |= field->modifiers & (MODIFIER_PRIVATE | MODIFIER_FINAL) ? 0 : FIELD_HAS_SETTER;
        facts[field->index] |= field->modifiers & MODIFIER_INJECTED ? FIELD_INJECTED : 0;
        facts[field->index] |= field->modifiers & MODIFIER_SETTABLE ? FIELD_HAS_SETTER : 0;
    }
    SOURCE_EACH (method, class->methods) {
        self->methods[method->id].result = FROM_OBJECT;
        const SourceMethod *above = method->body ? method->overrides : NULL;
        if (above && above->owner->origin == ORIGIN_SOURCE && !self->methods[above->id].n_implementations++) {
            self->methods[above->id].implementation = method;
        }
    }
}

static void merge_facts(MethodFacts *into, const MethodFacts *facts) {
    for (Obstacle effect = 0; effect < EFFECTS; effect++) {
        into->effects[effect] = fmaxf(into->effects[effect], facts->effects[effect]);
    }
    into->length += facts->length;
}

/* A method or class whose dependencies are being visited. Classes are numbered after the methods. */
typedef struct {
    unsigned number;
    const Code *code;           /* of a method: the next node to look at */
    const SourceMethod *member; /* of a class: the next method to look at */
} Visit;

typedef struct {
    Survey *survey;
    GArray *stack;
    bool *is_seen;
} Order;

static bool push_method(Order *self, const SourceMethod *method) {
    method = method ? walker_callee(self->survey, method) : NULL;
    if (!method || self->is_seen[method->id]) {
        return false;
    }
    self->is_seen[method->id] = true;
    g_array_append_vals(self->stack, &(Visit){method->id, .code = method->body}, 1);
    return true;
}

static bool push_class(Order *self, const SourceClass *class) {
    unsigned number =
        class && class->origin == ORIGIN_SOURCE ? self->survey->project->methods->len + class->id : 0;
    if (!class || class->origin != ORIGIN_SOURCE || self->is_seen[number]) {
        return false;
    }
    self->is_seen[number] = true;
    g_array_append_vals(self->stack, &(Visit){number, .member = class->methods}, 1);
    return true;
}

/* Pushes the next thing that the method depends on; false when there is none left. */
static bool push_for_method(Order *self, Visit *visit, const SourceMethod *method) {
    if (method->kind == METHOD_CONSTRUCTOR && visit->code == method->body &&
        (push_class(self, method->owner) ||
         push_method(self, walker_implied_constructor(method->owner->superclass.class)))) {
        return true;
    }
    for (; visit->code && visit->code < code_next(method->body); visit->code++) {
        const Code *code = visit->code;
        if (code->is_class && push_class(self, code->type)) {
            return true;
        }
        if (code->kind == CODE_NEW &&
            (push_class(self, code->type) ||
             (!code->method && push_method(self, walker_implied_constructor(code->type))))) {
            return true;
        }
        if (code_is_call(code) && push_method(self, code->method)) {
            return true;
        }
    }
    return false;
}

static bool push_for_class(Order *self, Visit *visit, const SourceClass *class) {
    if (push_class(self, class->superclass.class)) {
        return true;
    }
    for (; visit->member; visit->member = visit->member->next) {
        if (visit->member->kind == METHOD_INITIALISER && push_method(self, visit->member)) {
            return true;
        }
    }
    return false;
}

static void summarise_class(Survey *self, const SourceClass *class) {
    ClassFacts *facts = &self->classes[class->id];
    const SourceClass *parent = class->superclass.class;
    if (parent && parent->origin == ORIGIN_SOURCE) {
        facts->setup = self->classes[parent->id].setup;
    }
    SOURCE_EACH (method, class->methods) {
        if (method->kind == METHOD_INITIALISER) {
            merge_facts(method->modifiers & MODIFIER_STATIC ? &facts->setup : &facts->initialisers,
                        &self->methods[method->id]);
        }
    }
}

/* A search in depth with its own stack, since chains of calls have no limit. In a cycle, the method that
 * closes it sees nothing of the one that opened it. */
static void summarise_methods(Survey *self) {
    const GPtrArray *methods = self->project->methods, *classes = self->project->classes;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_autofree bool *is_seen = g_new0(bool, methods->len + classes->len);
    g_autoptr(Walker) walker = walker_new(self, false);
    Order order = {self, stack, is_seen};
    for (unsigned i = 0; i < classes->len + methods->len; i++) {
        if (i < classes->len) {
            push_class(&order, source_class_is_java(classes->pdata[i]) ? classes->pdata[i] : NULL);
        } else if (source_class_is_java(((const SourceMethod *)methods->pdata[i - classes->len])->owner)) {
            push_method(&order, methods->pdata[i - classes->len]);
        }
        while (stack->len) {
            Visit *visit = &g_array_index(stack, Visit, stack->len - 1);
            unsigned number = visit->number;
            if (number < methods->len
                    ? push_for_method(&order, visit, methods->pdata[number])
                    : push_for_class(&order, visit, classes->pdata[number - methods->len])) {
                continue;
            }
            stack->len--;
            if (number < methods->len) {
                walker_summarise(walker, methods->pdata[number], &self->methods[number]);
            } else {
                summarise_class(self, classes->pdata[number - methods->len]);
            }
        }
    }
}

static float chance_of(const MethodFacts *facts) {
    float total = 0;
    for (Obstacle effect = 0; effect < EFFECTS; effect++) {
        total += facts->effects[effect] * obstacle_kind(effect)->weight;
    }
    return expf(-total);
}

float survey_argument_ease(const Survey *self, const SourceClass *type) {
    const float mocked = 0.2F;
    if (!type || type->origin == ORIGIN_LIBRARY) {
        return type && class_is_beyond_generators(type) ? 0 : 1;
    }
    return type->origin == ORIGIN_SOURCE ? fmaxf(self->classes[type->id].ease, mocked) : 0.6F;
}

/* Returns the ease of getting an object from a constructor or a static factory. */
static float maker_ease(const Survey *self, const SourceMethod *maker) {
    const MethodFacts *facts = &self->methods[maker->id];
    float ease = chance_of(facts);
    for (unsigned i = 0; i < maker->n_parameters; i++) {
        float argument = 0.97F * survey_argument_ease(self, maker->parameters[i].type.class);
        ease *= facts->needed_parameters >> (i % 32) & 1 ? argument : sqrtf(argument);
    }
    return ease;
}

static float own_ease(const Survey *self, const SourceClass *class) {
    const ClassFacts *facts = &self->classes[class->id];
    float ease = class->kind == CLASS_ENUM;
    if (class_is_concrete(class) && !hierarchy_own_methods(class, NULL)) {
        const SourceMethod *inherited = walker_implied_constructor(class);
        ease = chance_of(&facts->initialisers) * (inherited && inherited->owner->origin == ORIGIN_SOURCE
                                                      ? chance_of(&self->methods[inherited->id])
                                                      : 1);
    }
    SOURCE_EACH (method, class->methods) {
        bool is_factory = method->modifiers & MODIFIER_STATIC && method->result.class == class;
        if (!(method->modifiers & MODIFIER_PRIVATE) &&
            (is_factory || (method->kind == METHOD_CONSTRUCTOR && class_is_concrete(class)))) {
            ease = fmaxf(ease, maker_ease(self, method));
        }
    }
    return ease * chance_of(&facts->setup);
}

static void rate_ease(Survey *self, const SourceClass *class, bool is_last_round) {
    float ease = own_ease(self, class);
    self->classes[class->id].ease = fmaxf(self->classes[class->id].ease, ease);
    if (!class_is_concrete(class) || !class_is_accessible(class)) {
        return;
    }
    EACH_ANCESTOR (ancestor, class) {
        if (ancestor == class || ancestor->origin != ORIGIN_SOURCE) {
            continue;
        }
        ClassFacts *facts = &self->classes[ancestor->id];
        facts->n_subclasses += is_last_round;
        facts->ease = fmaxf(facts->ease, ease);
        if (!facts->easiest || ease > self->classes[facts->easiest->id].ease) {
            facts->easiest = class;
        }
    }
}

Survey *survey_new(const SourceProject *project) {
    Survey *self = g_new0(Survey, 1);
    self->project = project;
    self->methods = g_new0(MethodFacts, project->methods->len);
    self->classes = g_new0(ClassFacts, project->classes->len);
    for (unsigned i = 0; i < project->classes->len; i++) {
        note_declarations(self, project->classes->pdata[i]);
    }
    for (unsigned i = 0; i < project->methods->len; i++) {
        note_assignments(self, project->methods->pdata[i]);
    }
    summarise_methods(self);
    for (unsigned round = 1; round <= EASE_ROUNDS; round++) {
        for (unsigned i = 0; i < project->classes->len; i++) {
            rate_ease(self, project->classes->pdata[i], round == EASE_ROUNDS);
        }
    }
    return self;
}

void survey_free(Survey *self) {
    g_free(self->methods);
    g_free(self->classes);
    arena_clear(&self->arena);
    g_free(self);
}
