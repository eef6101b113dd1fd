/* Member look-up through inheritance, and the choice among overloads. */
#include "metrics/hierarchy.h"

#include <glib.h>

typedef struct {
    Name name;
    const SourceVariable *field;
    const SourceClass *inner;
    SourceMethod *method;
} Member;

/* A hash table with open addressing, at most two thirds full. */
struct Members {
    SourceMethod *constructor;
    const SourceClass *alone[2]; /* the list of ancestors until there is a better one */
    unsigned n_inheritable;
    size_t mask;
    Member slots[];
};

/* Returns the slot of `name`, or the empty one where it belongs. */
static Member *slot_of(const SourceClass *class, Name name) {
    struct Members *members = class->members;
    size_t at = (size_t)((uintptr_t)name * UINT64_C(0x9E3779B97F4A7C15) >> 40) & members->mask;
    while (members->slots[at].name && members->slots[at].name != name) {
        at = (at + 1) & members->mask;
    }
    return &members->slots[at];
}

static Member *claim_slot(const SourceClass *class, Name name) {
    Member *member = slot_of(class, name);
    member->name = name;
    return member;
}

/* Keeps the first overload first, and takes constant time. */
static void add_overload(SourceMethod **first, SourceMethod *method) {
    if (*first) {
        method->overload = (*first)->overload;
        (*first)->overload = method;
    } else {
        *first = method;
    }
}

void hierarchy_index_members(SourceClass *class, Arena *arena) {
    size_t count = class->n_fields + class->n_inner;
    SOURCE_EACH (method, class->methods) {
        count += method->kind == METHOD_PLAIN;
    }
    size_t capacity = (size_t)1 << g_bit_storage(count + count / 2);
    class->members = arena_alloc(arena, sizeof(struct Members) + capacity * sizeof(Member));
    class->members->mask = capacity - 1;
    class->members->alone[0] = class;
    class->ancestors = class->members->alone;
    SOURCE_EACH (method, class->methods) {
        class->members->n_inheritable +=
            method->kind == METHOD_PLAIN && !(method->modifiers & MODIFIER_PRIVATE);
        if (method->kind == METHOD_CONSTRUCTOR) {
            add_overload(&class->members->constructor, method);
        } else if (method->kind == METHOD_PLAIN) {
            add_overload(&claim_slot(class, method->name)->method, method);
        }
    }
    SOURCE_EACH (field, class->fields) {
        if (field->name) {
            claim_slot(class, field->name)->field = field;
        }
    }
}

void hierarchy_index_inner(const SourceClass *inner) {
    if (inner->kind != CLASS_ANONYMOUS && !inner->within) {
        claim_slot(inner->outer, inner->name)->inner = inner;
    }
}

static void add_once(const SourceClass **list, unsigned *count, const SourceClass *class) {
    for (unsigned i = 0; i < *count; i++) {
        if (list[i] == class) {
            return;
        }
    }
    if (class && *count < HIERARCHY_MAX_ANCESTORS) {
        list[(*count)++] = class;
    }
}

void hierarchy_list_ancestors(SourceClass *class, Arena *arena) {
    const SourceClass *list[HIERARCHY_MAX_ANCESTORS + 1];
    unsigned count = 0;
    add_once(list, &count, class);
    for (unsigned i = 0; i < count; i++) {
        add_once(list, &count, list[i]->superclass.class);
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < list[i]->n_interfaces; j++) {
            add_once(list, &count, list[i]->interfaces[j].class);
        }
    }
    list[count] = NULL;
    class->ancestors = arena_copy(arena, list, (count + 1) * sizeof *list);
}

bool hierarchy_is_a(const SourceClass *class, const SourceClass *ancestor) {
    EACH_ANCESTOR (candidate, class) {
        /* Names are compared because a project can hold its own copy of a library's class. */
        if (candidate->qualified == ancestor->qualified) {
            return true;
        }
    }
    return false;
}

const SourceClass *hierarchy_find_inner(const SourceClass *class, Name name) {
    EACH_ANCESTOR (ancestor, class) {
        const SourceClass *inner = slot_of(ancestor, name)->inner;
        if (inner && (ancestor == class || !(inner->modifiers & MODIFIER_PRIVATE))) {
            return inner;
        }
    }
    return NULL;
}

const SourceVariable *hierarchy_find_field(const SourceClass *class, Name name) {
    EACH_ANCESTOR (ancestor, class) {
        const SourceVariable *field = slot_of(ancestor, name)->field;
        if (field && (ancestor->top == class->top || !(field->modifiers & MODIFIER_PRIVATE))) {
            return field;
        }
    }
    return NULL;
}

const SourceMethod *hierarchy_own_methods(const SourceClass *class, Name name) {
    return name ? slot_of(class, name)->method : class->members->constructor;
}

unsigned hierarchy_count_inheritable(const SourceClass *class) {
    return class->members->n_inheritable;
}

typedef enum { FIT_NONE, FIT_POSSIBLE, FIT_SUBTYPE, FIT_EXACT } Fit;

/* Overloads past this many in one class are not weighed, which keeps the time linear. */
enum { MOST_OVERLOADS = 256 };

static Fit argument_fit(const Code *argument, const TypeUse *parameter, unsigned dimensions) {
    const SourceClass *given = argument->type, *wanted = parameter->class;
    bool wants_primitive = wanted && wanted->kind == CLASS_PRIMITIVE && !dimensions;
    if (code_is_null(argument)) {
        return wants_primitive ? FIT_NONE : FIT_POSSIBLE;
    }
    if (!given || !wanted) {
        return FIT_POSSIBLE;
    }
    bool takes_anything =
        !wanted->ancestors[1] && wanted->kind == CLASS_PLAIN && wanted->origin != ORIGIN_UNKNOWN;
    if (argument->dimensions != dimensions) {
        return takes_anything && argument->dimensions > dimensions ? FIT_POSSIBLE : FIT_NONE;
    }
    if (given == wanted) {
        return FIT_EXACT;
    }
    if (takes_anything || (wants_primitive && given->kind == CLASS_PRIMITIVE)) {
        return FIT_POSSIBLE;
    }
    return hierarchy_is_a(given, wanted) ? FIT_SUBTYPE : FIT_NONE;
}

/* Returns 0 if the method cannot take so many arguments, and more the better their types fit. A misfit does
 * not rule a method out: boxing and unknown ancestors can hide a fit. */
static unsigned method_fit(const SourceMethod *method, const Code *argument, unsigned count) {
    bool is_variadic = method->modifiers & MODIFIER_VARIADIC;
    if (is_variadic ? count + 1 < method->n_parameters : count != method->n_parameters) {
        return 0;
    }
    unsigned score = is_variadic ? 1 : 2;
    bool all_fit = true;
    for (unsigned i = 0; i < MIN(count, method->n_parameters); i++, argument = code_next(argument)) {
        const TypeUse *type = method->parameters ? &method->parameters[i].type : NULL;
        Fit fit = type ? argument_fit(argument, type, type->dimensions) : FIT_POSSIBLE;
        if (fit == FIT_NONE && is_variadic && i + 1 == method->n_parameters) {
            fit = argument_fit(argument, type, type->dimensions - 1);
        }
        all_fit &= fit != FIT_NONE;
        score += 2 * fit;
    }
    return score + (all_fit ? 1U << 24 : 0);
}

const SourceMethod *hierarchy_choose_method(const SourceClass *class, Name name, const Code *first,
                                            const Code *end) {
    unsigned count = 0, best_fit = 0;
    for (const Code *argument = first; argument && argument < end; argument = code_next(argument)) {
        count += argument->kind != CODE_CLASS;
    }
    const SourceMethod *best = NULL;
    EACH_ANCESTOR (ancestor, class) {
        const SourceMethod *method = hierarchy_own_methods(ancestor, name);
        for (unsigned tried = 0; method && tried < MOST_OVERLOADS; method = method->overload, tried++) {
            unsigned fit = first ? method_fit(method, first, count) : 1;
            if (fit > best_fit) {
                best = method;
                best_fit = fit;
            }
        }
        if (!name) {
            break;
        }
    }
    return best;
}

static bool same_parameters(const SourceMethod *method, const SourceMethod *inherited) {
    for (unsigned i = 0; inherited->parameters && i < method->n_parameters; i++) {
        const TypeUse *own = &method->parameters[i].type, *other = &inherited->parameters[i].type;
        bool same_class = own->class && other->class && own->class->name == other->class->name;
        if (!other->is_variable && !(same_class && own->dimensions == other->dimensions)) {
            return false;
        }
    }
    return true;
}

const SourceMethod *hierarchy_find_overridden(const SourceMethod *method) {
    const unsigned not_virtual = MODIFIER_STATIC | MODIFIER_PRIVATE;
    if (method->kind != METHOD_PLAIN || method->modifiers & not_virtual) {
        return NULL;
    }
    EACH_ANCESTOR (ancestor, method->owner) {
        const SourceMethod *other =
            ancestor == method->owner ? NULL : hierarchy_own_methods(ancestor, method->name);
        for (unsigned tried = 0; other && tried < MOST_OVERLOADS; other = other->overload, tried++) {
            if (other->n_parameters == method->n_parameters && !(other->modifiers & not_virtual) &&
                same_parameters(method, other)) {
                return other;
            }
        }
    }
    return NULL;
}
