/* The built-in outline of the Java standard library, so that inheritance and calls resolve without a JDK.
 *
 * java_library.txt comes from scripts/JavaLibraryOutline.java. Its first line is the number of classes. Each
 * other line is a class, as words of the form "Kflags:text":
 *     C I E P  the class, interface, enum or primitive itself    O  its outer class    X  its superclass
 *     J  its interfaces    N  a constructor's arity    M  arity, name and result    F  name and type
 * A type is the number of a class, or "#" and the place of a type parameter, then any "<arguments>" and a "["
 * for each dimension. The text is part of the program, so it is not checked. */
#include <string.h>

#include "base/embedded.h"
#include "source/java/java.h"

EMBEDDED_DECLARE(java_library);

enum { MOST_ARGUMENTS = 32 };

typedef struct {
    const char *at;
    SourceClass *classes;
    Names *names;
    NameCache *cache;
    Arena *arena;
} Outline;

static bool skip(Outline *self, char expected) {
    bool found = *self->at == expected;
    self->at += found;
    return found;
}

static unsigned read_number(Outline *self) {
    unsigned number = 0;
    for (; g_ascii_isdigit(*self->at); self->at++) {
        number = number * 10 + (unsigned)(*self->at - '0');
    }
    return number;
}

static Name read_name(Outline *self) {
    size_t length = strcspn(self->at, ": \n");
    Name name = name_cache_find(self->cache, self->at, length)->name;
    self->at += length;
    skip(self, ':');
    return name;
}

static unsigned read_flags(Outline *self) {
    unsigned modifiers = skip(self, 'p') ? MODIFIER_PROTECTED : MODIFIER_PUBLIC;
    modifiers |= skip(self, 's') ? MODIFIER_STATIC : 0;
    modifiers |= skip(self, 'a') ? MODIFIER_ABSTRACT : 0;
    modifiers |= skip(self, 'f') ? MODIFIER_FINAL : 0;
    modifiers |= skip(self, 'v') ? MODIFIER_VARIADIC : 0;
    skip(self, ':');
    return modifiers;
}

static TypeUse read_type(Outline *self) {
    TypeUse type = {0};
    if (skip(self, '#')) {
        type.is_variable = true;
        type.parameter = 1 + read_number(self);
    } else if (g_ascii_isdigit(*self->at)) {
        type.class = &self->classes[read_number(self)];
    }
    if (skip(self, '<')) {
        TypeUse arguments[MOST_ARGUMENTS];
        do {
            arguments[type.n_arguments++] = read_type(self);
        } while (skip(self, ','));
        skip(self, '>');
        type.arguments = arena_copy(self->arena, arguments, type.n_arguments * sizeof *arguments);
    }
    while (skip(self, '[')) {
        type.dimensions++;
    }
    return type;
}

static void read_method(Outline *self, SourceClass *class, MethodKind kind, unsigned modifiers) {
    SourceMethod *method = arena_new(self->arena, SourceMethod, 1);
    *method = (SourceMethod){.kind = kind, .modifiers = modifiers, .owner = class, .next = class->methods};
    method->n_parameters = read_number(self);
    if (kind == METHOD_PLAIN) {
        method->name = read_name(self);
        method->result = read_type(self);
    }
    class->methods = method;
}

static void read_field(Outline *self, SourceClass *class, unsigned modifiers) {
    SourceVariable *field = arena_new(self->arena, SourceVariable, 1);
    *field = (SourceVariable){
        .kind = VARIABLE_FIELD, .modifiers = modifiers, .owner = class, .next = class->fields};
    field->name = read_name(self);
    field->type = read_type(self);
    field->index = class->n_fields++;
    class->fields = field;
}

static void read_class(Outline *self, SourceClass *class) {
    char kind = *self->at++;
    class->kind = kind == 'I'   ? CLASS_INTERFACE
                  : kind == 'E' ? CLASS_ENUM
                  : kind == 'P' ? CLASS_PRIMITIVE
                                : CLASS_PLAIN;
    class->origin = ORIGIN_LIBRARY;
    class->modifiers = read_flags(self);
    class->qualified = read_name(self);
    const char *last = name_last_part(class->qualified);
    class->name = names_intern(self->names, last);
    size_t package_length = last == class->qualified ? 0 : (size_t)(last - 1 - class->qualified);
    class->package = name_cache_find(self->cache, class->qualified, package_length)->name;
    class->top = class;
    while (skip(self, ' ')) {
        char word = *self->at++;
        unsigned modifiers = read_flags(self);
        if (word == 'O') {
            class->outer = read_type(self).class;
            class->top = class->outer->top;
            self->classes[class->outer - self->classes].n_inner++;
            class->package = class->outer->package;
        } else if (word == 'X') {
            class->superclass = read_type(self);
        } else if (word == 'J') {
            TypeUse list = read_type(self);
            class->interfaces = list.arguments;
            class->n_interfaces = list.n_arguments;
        } else if (word == 'F') {
            read_field(self, class, modifiers);
        } else {
            read_method(self, class, word == 'N' ? METHOD_CONSTRUCTOR : METHOD_PLAIN, modifiers);
        }
    }
}

SourceClass *java_load_library(Names *names, Arena *arena) {
    Outline self = {
        .at = EMBEDDED(java_library), .names = names, .cache = name_cache_new(names), .arena = arena};
    unsigned count = read_number(&self);
    self.classes = arena_new(arena, SourceClass, count);
    for (unsigned i = 0; i < count; i++) {
        skip(&self, '\n');
        read_class(&self, &self.classes[i]);
        self.classes[i].next = i + 1 < count ? &self.classes[i + 1] : NULL;
    }
    name_cache_free(self.cache);
    return self.classes;
}
