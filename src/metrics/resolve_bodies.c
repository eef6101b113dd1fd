/* Gives each expression its type, and each name and call what it refers to. Types follow declarations, calls
 * and the type arguments of classes; those of generic methods are not inferred, and stay unknown. */
#include <string.h>

#include "metrics/hierarchy.h"
#include "metrics/resolve.h"
#include "source/language.h"

typedef struct {
    Scope *scope;
    GHashTable *locals; /* Name to the innermost SourceVariable */
    GPtrArray *undo;    /* pairs of a Name and what it meant before */
    const SourceClass *root, *type_class, *iterable, *literals[LITERAL_KINDS];
} Resolver;

static TypeUse resolve(Resolver *self, Code *code);
static void resolve_class(Resolver *self, SourceClass *class);

static TypeUse of_class(const SourceClass *class) {
    return (TypeUse){.class = class};
}

static TypeUse record_type(Code *code, TypeUse type) {
    code->type = type.class;
    code->dimensions = type.dimensions;
    return type;
}

static void declare(Resolver *self, SourceVariable *variable) {
    g_ptr_array_add(self->undo, (gpointer)variable->name);
    g_ptr_array_add(self->undo, g_hash_table_lookup(self->locals, variable->name));
    g_hash_table_insert(self->locals, (gpointer)variable->name, variable);
}

static void forget_since(Resolver *self, unsigned mark) {
    for (unsigned i = self->undo->len; i > mark; i -= 2) {
        g_hash_table_insert(self->locals, self->undo->pdata[i - 2], self->undo->pdata[i - 1]);
    }
    g_ptr_array_set_size(self->undo, (int)mark);
}

/* Returns the type of the last. */
static TypeUse resolve_from(Resolver *self, Code *first, const Code *parent) {
    TypeUse type = {0};
    for (Code *child = first; child < code_next(parent); child += child->size) {
        type = resolve(self, child);
    }
    return type;
}

/* Puts the arguments of `owner` in the place of its class's parameters in `type`. */
static TypeUse substitute(Resolver *self, TypeUse type, const TypeUse *owner) {
    if (type.parameter && type.parameter <= owner->n_arguments) {
        TypeUse argument = owner->arguments[type.parameter - 1];
        argument.dimensions += type.dimensions;
        return argument;
    }
    if (type.n_arguments && owner->n_arguments) {
        type.arguments =
            arena_copy(&self->scope->file->arena, type.arguments, type.n_arguments * sizeof type);
        for (unsigned i = 0; i < type.n_arguments; i++) {
            type.arguments[i] = substitute(self, type.arguments[i], owner);
        }
    }
    return type;
}

/* Returns `type` as its ancestor: ArrayList<File> as an Iterable is Iterable<File>. */
static TypeUse view_as(Resolver *self, TypeUse type, const SourceClass *ancestor) {
    for (unsigned steps = 0; type.class && type.class != ancestor && steps < HIERARCHY_MAX_ANCESTORS;
         steps++) {
        const TypeUse *parent = &type.class->superclass;
        for (unsigned i = 0;
             i < type.class->n_interfaces && !(parent->class && hierarchy_is_a(parent->class, ancestor));
             i++) {
            parent = &type.class->interfaces[i];
        }
        type = substitute(self, *parent, &type);
    }
    return type;
}

static TypeUse member_type(Resolver *self, TypeUse declared, TypeUse receiver, const SourceClass *owner) {
    if (!declared.parameter && !declared.n_arguments) {
        return declared;
    }
    TypeUse view = view_as(self, receiver, owner);
    return substitute(self, declared, &view);
}

static TypeUse use_variable(Resolver *self, Code *code, const SourceVariable *variable, TypeUse receiver) {
    code->variable = (SourceVariable *)variable;
    return variable ? member_type(self, variable->type, receiver, variable->owner) : of_class(NULL);
}

static TypeUse resolve_variable(Resolver *self, Code *code) {
    SourceVariable *local = g_hash_table_lookup(self->locals, code->name);
    for (const SourceClass *class = self->scope->class; class; class = class->outer) {
        if (local && local->owner == class) {
            code->variable = local;
            return local->type;
        }
        const SourceVariable *field = hierarchy_find_field(class, code->name);
        if (field) {
            return use_variable(self, code, field, of_class(class));
        }
    }
    const SourceClass *owner = scope_static_owner(self->scope, code->name, false);
    return use_variable(self, code, owner ? hierarchy_find_field(owner, code->name) : NULL, of_class(owner));
}

/* Of what is declared nowhere, "Logger" is taken for a class, and "LOG" and "log" are not. */
static bool is_named_like_class(Name name) {
    return g_ascii_isupper(*name) && name[strcspn(name, "abcdefghijklmnopqrstuvwxyz")];
}

/* What stands before a dot: a value, a class, or the start of a qualified name. */
typedef struct {
    TypeUse type;
    bool is_class;
    Name package;
} Qualifier;

static Qualifier resolve_qualifier(Resolver *self, Code *code);

static Qualifier resolve_member(Resolver *self, Code *code, bool may_be_class) {
    Qualifier object = resolve_qualifier(self, code + 1);
    const SourceClass *class = object.type.class;
    if (!code->name) {
        return (Qualifier){0};
    }
    if (object.type.dimensions) {
        return (Qualifier){of_class(self->literals[LITERAL_INTEGER])};
    }
    if (object.package && may_be_class) {
        Name name = names_join(self->scope->names, object.package, code->name);
        bool is_class = class_index_find(self->scope->index, name) ||
                        (is_named_like_class(code->name) && strchr(object.package, '.'));
        return is_class ? (Qualifier){of_class(scope_class(self->scope, name)), true}
                        : (Qualifier){.package = name};
    }
    const SourceVariable *field = class ? hierarchy_find_field(class, code->name) : NULL;
    if (!field && class && object.is_class && may_be_class &&
        (hierarchy_find_inner(class, code->name) || is_named_like_class(code->name))) {
        return (Qualifier){of_class(scope_inner_class(self->scope, class, code->name)), true};
    }
    return (Qualifier){use_variable(self, code, field, object.type)};
}

static Qualifier resolve_qualifier(Resolver *self, Code *code) {
    Qualifier result =
        code->kind == CODE_MEMBER ? resolve_member(self, code, true) : (Qualifier){resolve(self, code)};
    if (code->kind == CODE_NAME && !code->variable) {
        const SourceClass *class = is_named_like_class(code->name)
                                       ? scope_class(self->scope, code->name)
                                       : scope_find_class(self->scope, code->name);
        result = class ? (Qualifier){of_class(class), true} : (Qualifier){.package = code->name};
    }
    record_type(code, result.type);
    code->is_class = result.is_class;
    return result;
}

/* A lambda given to a library's List<T> or Map<K, V>, with as many parameters, is taken to be given those. */
static void resolve_arguments(Resolver *self, Code *call, TypeUse receiver) {
    bool is_container = receiver.class && receiver.class->origin == ORIGIN_LIBRARY && receiver.n_arguments;
    for (Code *argument = call + 1 + call[1].size; argument < code_next(call); argument += argument->size) {
        if (is_container && argument->kind == CODE_LAMBDA &&
            code_count_children(argument) == receiver.n_arguments + 1U) {
            for (unsigned i = 0; i < receiver.n_arguments; i++) {
                if (argument[i + 1].kind == CODE_DECLARE && !argument[i + 1].variable->type.name) {
                    argument[i + 1].variable->type = receiver.arguments[i];
                }
            }
        }
        resolve(self, argument);
    }
}

static const SourceMethod *choose(const SourceClass *class, Name name, const Code *call) {
    const Code *first = call->kind == CODE_REFERENCE ? NULL : code_next(call + 1);
    return class ? hierarchy_choose_method(class, name, first, code_next(call)) : NULL;
}

/* A call without a receiver goes to the innermost class that has such a method, or to a static import. */
static const SourceClass *implied_receiver(const Resolver *self, const Code *call) {
    for (const SourceClass *class = self->scope->class; class; class = class->outer) {
        if (choose(class, call->name, call)) {
            return class;
        }
    }
    return scope_static_owner(self->scope, call->name, true);
}

static TypeUse resolve_call(Resolver *self, Code *call) {
    TypeUse receiver = resolve_qualifier(self, call + 1).type;
    resolve_arguments(self, call, receiver);
    if (call[1].kind == CODE_EMPTY && call->name) {
        receiver = record_type(call + 1, of_class(implied_receiver(self, call)));
    }
    call->method = receiver.dimensions ? NULL : choose(receiver.class, call->name, call);
    if (!call->method && receiver.class && call->name) {
        call->method = choose(self->root, call->name, call);
    }
    if (!call->method || call->kind == CODE_REFERENCE) {
        return of_class(NULL);
    }
    return member_type(self, call->method->result, receiver, call->method->owner);
}

static TypeUse resolve_construction(Resolver *self, Code *code) {
    TypeUse type = resolve(self, code + 1);
    resolve_from(self, code + 1 + code[1].size, code);
    code->method = choose(type.class, NULL, code);
    return type;
}

/* Returns what a for-each over `type` gives. */
static TypeUse element_type(Resolver *self, TypeUse type) {
    TypeUse element = {0};
    if (type.dimensions) {
        element = type;
        element.dimensions--;
    } else if (type.class && self->iterable && hierarchy_is_a(type.class, self->iterable)) {
        TypeUse view = view_as(self, type, self->iterable);
        element = view.n_arguments ? view.arguments[0] : element;
    }
    return element;
}

static TypeUse resolve_declaration(Resolver *self, Code *code) {
    TypeUse *type = &code->variable->type;
    bool is_inferred = !type->name && !type->class;
    if (type->name && !type->class && !type->is_variable) {
        scope_resolve_type(self->scope, type);
    }
    declare(self, code->variable);
    TypeUse value = resolve_from(self, code + 1, code);
    if (is_inferred) {
        *type = value;
    }
    return *type;
}

static void resolve_loop(Resolver *self, Code *loop) {
    Code *start = loop + 1, *subject = start + start->size;
    if (loop->detail != LOOP_EACH) {
        resolve_from(self, start, loop);
        return;
    }
    TypeUse walked = resolve(self, subject);
    if (!start->variable->type.name) {
        start->variable->type = element_type(self, walked);
    }
    resolve(self, start);
    resolve_from(self, subject + subject->size, loop);
}

static TypeUse resolve_binary(Resolver *self, Code *code) {
    TypeUse type = {0};
    CODE_EACH_CHILD (operand, code) {
        const SourceClass *class = resolve(self, operand).class;
        const SourceClass *string = self->literals[LITERAL_STRING];
        if (operand == code + 1 || class == string ||
            (class == self->literals[LITERAL_REAL] && type.class != string)) {
            type.class = class;
        }
    }
    return code->detail <= OPERATOR_ORDER ? of_class(self->literals[LITERAL_BOOLEAN]) : type;
}

static TypeUse resolve_expression(Resolver *self, Code *code) {
    switch (code->kind) {
    case CODE_NAME:
        return resolve_variable(self, code);
    case CODE_MEMBER:
        return resolve_member(self, code, false).type;
    case CODE_CALL:
    case CODE_REFERENCE:
        return resolve_call(self, code);
    case CODE_NEW:
    case CODE_DELEGATE:
        return resolve_construction(self, code);
    case CODE_BINARY:
        return resolve_binary(self, code);
    case CODE_LITERAL:
        return of_class(self->literals[code->detail]);
    case CODE_THIS:
        return code->size > 1 ? resolve_qualifier(self, code + 1).type : of_class(self->scope->class);
    case CODE_SUPER:
        return self->scope->class->superclass;
    case CODE_TYPE:
        scope_resolve_type(self->scope, code->written);
        return *code->written;
    case CODE_TYPE_VALUE:
        resolve_from(self, code + 1, code);
        return of_class(self->type_class);
    case CODE_INSTANCEOF:
        resolve_from(self, code + 1, code);
        return of_class(self->literals[LITERAL_BOOLEAN]);
    case CODE_CHOICE: {
        Code *value = code + 1 + code[1].size;
        resolve(self, code + 1);
        TypeUse first = resolve(self, value), second = resolve_from(self, value + value->size, code);
        return first.class ? first : second;
    }
    case CODE_ELEMENTS:
        resolve_from(self, code + 1, code);
        return of_class(NULL);
    default: {
        TypeUse type = resolve(self, code + 1);
        resolve_from(self, code + 1 + code[1].size, code);
        return code->kind == CODE_INDEX ? element_type(self, type) : type;
    }
    }
}

static TypeUse resolve(Resolver *self, Code *code) {
    unsigned mark = self->undo->len;
    switch (code->kind) {
    case CODE_DECLARE:
        return record_type(code, resolve_declaration(self, code));
    case CODE_CLASS:
        resolve_class(self, code->declared);
        break;
    case CODE_LOOP:
        resolve_loop(self, code);
        forget_since(self, mark);
        break;
    case CODE_CASE:
        /* What one case declares, the next can use. */
        CODE_EACH_CHILD (child, code) {
            resolve_from(self, child + (child->kind == CODE_BLOCK), child);
        }
        break;
    case CODE_BLOCK:
    case CODE_SWITCH:
    case CODE_TRY:
    case CODE_CATCH:
    case CODE_LAMBDA:
        resolve_from(self, code + 1, code);
        forget_since(self, mark);
        break;
    default:
        if (code->kind >= CODE_NAME) {
            return record_type(code, resolve_expression(self, code));
        }
        resolve_from(self, code + 1, code);
    }
    return of_class(NULL);
}

/* Local and anonymous classes are resolved where they stand, since they see the variables around them. */
static void resolve_class(Resolver *self, SourceClass *class) {
    const SourceClass *outer = self->scope->class;
    const SourceMethod *within = self->scope->method;
    SOURCE_EACH (method, class->methods) {
        unsigned mark = self->undo->len;
        self->scope->class = class;
        self->scope->method = method;
        method->overrides = hierarchy_find_overridden(method);
        for (unsigned i = 0; i < method->n_parameters; i++) {
            declare(self, &method->parameters[i]);
        }
        if (method->body) {
            resolve(self, method->body);
        }
        forget_since(self, mark);
    }
    for (SourceClass *inner = class->next; inner && inner->id <= class->id + class->n_inner;
         inner = inner->next) {
        if (inner->outer == class && !inner->within) {
            resolve_class(self, inner);
        }
    }
    self->scope->class = outer;
    self->scope->method = within;
}

void resolve_bodies(Scope *scope, const Language *language) {
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) undo = g_ptr_array_new();
    Resolver self = {scope,
                     locals,
                     undo,
                     class_index_find(scope->index, language->root_class),
                     class_index_find(scope->index, language->type_class),
                     class_index_find(scope->index, language->iterable_class)};
    for (int kind = LITERAL_BOOLEAN; kind < LITERAL_KINDS; kind++) {
        self.literals[kind] = class_index_find(scope->index, language->literal_classes[kind]);
    }
    SOURCE_EACH (class, scope->file->classes) {
        if (!class->outer) {
            resolve_class(&self, class);
        }
    }
}
