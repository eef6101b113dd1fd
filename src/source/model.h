/* The language-neutral model of source code: files, classes, methods and variables.
 *
 * A language's reader fills in what one file says. The fields marked "resolved" need the whole project, and
 * are set by metrics/resolve.h. Everything is owned by the SourceProject. */
#pragma once

#include <glib.h>

#include "source/arena.h"
#include "source/code.h"

typedef struct SourceClass SourceClass;
typedef struct SourceMethod SourceMethod;
typedef struct SourceFile SourceFile;

/* Modifiers, whether written or implied: a field of an interface is public, static and final. */
typedef enum {
    MODIFIER_PUBLIC = 1 << 0,
    MODIFIER_PROTECTED = 1 << 1,
    MODIFIER_PRIVATE = 1 << 2,
    MODIFIER_STATIC = 1 << 3,
    MODIFIER_FINAL = 1 << 4,
    MODIFIER_ABSTRACT = 1 << 5,
    MODIFIER_NATIVE = 1 << 6,
    MODIFIER_SYNCHRONIZED = 1 << 7,
    MODIFIER_OVERRIDE = 1 << 8, /* says that it overrides a method */
    MODIFIER_VARIADIC = 1 << 9,
    MODIFIER_DEPRECATED = 1 << 10,
    MODIFIER_IMPLICIT = 1 << 11, /* supplied by the language, such as the accessor of a record */
    MODIFIER_GENERATED = 1 << 12,
    MODIFIER_INJECTED =
        1 << 13, /* filled or called by a framework, or by a constructor that is not written */
    MODIFIER_SETTABLE = 1 << 14, /* a field with a setter that is not written */
    MODIFIER_WIRING = 1 << 15,   /* a method that puts the program together: `main`, or the maker of a bean */
    MODIFIER_ANNOTATED = 1 << 16,  /* so a framework may use it, whatever its visibility */
    MODIFIER_FIRST_FREE = 1 << 17, /* the bits from here on are a reader's own */
} Modifier;

/* A type where it is written. */
typedef struct TypeUse {
    Name name; /* dotted, without arguments; NULL where the type is inferred or void */
    struct TypeUse *arguments;
    uint8_t n_arguments;
    uint8_t dimensions;
    uint8_t parameter;        /* resolved: 1 + its place among its class's type parameters, or 0 */
    bool is_variable;         /* resolved: a type parameter of a class or method; `class` is its bound */
    const SourceClass *class; /* resolved */
} TypeUse;

typedef struct {
    Name name;
    TypeUse bound;
} TypeParameter;

typedef enum { VARIABLE_LOCAL, VARIABLE_PARAMETER, VARIABLE_FIELD, VARIABLE_ENUM_CONSTANT } VariableKind;

/* How a variable gets its values. Set by testability/findings/origins.h. */
typedef struct {
    const Code *value;          /* the first other than null; NULL if that is not one expression */
    const SourceMethod *setter; /* the method that holds `value` */
    unsigned n_values;
    bool is_given;   /* a caller can choose its value */
    bool is_changed; /* a field: it, or the collection in it, changes after its class or object is set up */
} VariableHistory;

typedef struct SourceVariable {
    Name name;
    TypeUse type;
    VariableKind kind;
    unsigned modifiers;
    unsigned line;
    unsigned index;              /* its place among its class's fields, or its method's variables */
    const SourceClass *owner;    /* the class in which it is declared */
    const Code *initial;         /* of a field, or NULL */
    struct SourceVariable *next; /* the next field of the class */
    VariableHistory history;
} SourceVariable;

/* Lines that hold code. A line can be both declarative and executable. */
typedef struct {
    unsigned code, declarative, executable;
} LineCounts;

/* An initialiser is a block, or a field's initial value, that runs with its class or its object. */
typedef enum { METHOD_PLAIN, METHOD_CONSTRUCTOR, METHOD_INITIALISER } MethodKind;

struct SourceMethod {
    Name name; /* an initialiser has its field's, or NULL; NULL for a library's constructor */
    MethodKind kind;
    unsigned modifiers;
    unsigned line;
    unsigned id; /* its place in the project's `methods`; not set for a library's */
    const SourceClass *owner;
    TypeUse result;
    SourceVariable *parameters; /* NULL for a library's method, whose parameters are only counted */
    TypeUse *thrown;
    TypeParameter *type_parameters;
    unsigned n_parameters, n_thrown, n_type_parameters;
    unsigned n_variables; /* parameters and locals */
    LineCounts lines;
    Code *body;                       /* NULL if it has none */
    const SourceClass *local_classes; /* the named classes declared in its body, the last first */
    SourceMethod *next;               /* the next method of the class */
    const SourceMethod *overload;     /* resolved: another of the class's methods with this name */
    const SourceMethod *overrides;    /* resolved: the nearest method that it overrides or implements */
    /* Whether its own file calls it as a class loads, and later. Set with the history of variables. */
    bool is_called_at_load, is_called_later;
};

typedef enum {
    TOKEN_ALL,
    TOKEN_ALL_UNIQUE,
    TOKEN_IDENTIFIERS,
    TOKEN_IDENTIFIERS_UNIQUE,
    TOKEN_KEYWORDS,
    TOKEN_KEYWORDS_UNIQUE,
    TOKEN_OPERATORS,
    TOKEN_OPERATORS_UNIQUE,
    TOKEN_ASSIGNMENTS,
    TOKEN_SEMICOLONS,
    TOKEN_DOTS,
    TOKEN_RETURNS_AND_PRINTS,
    TOKEN_CONDITIONALS,
    TOKEN_JUMPS,
    TOKEN_EXCEPTIONS,
    TOKEN_NEWS,
    TOKEN_SUPERS,
    TOKEN_COUNTS,
} TokenCount;

typedef enum {
    CLASS_PLAIN,
    CLASS_INTERFACE,
    CLASS_ENUM,
    CLASS_RECORD,
    CLASS_ANNOTATION,
    CLASS_ANONYMOUS,
    CLASS_FUNCTION, /* stands for a function outside any class, which is its first method */
    CLASS_MODULE,   /* holds the variables and statements outside any class or function */
    CLASS_PRIMITIVE,
} ClassKind;

typedef enum {
    ORIGIN_SOURCE,
    ORIGIN_LIBRARY, /* the language's standard library, whose outline is built in */
    ORIGIN_UNKNOWN, /* named in the source and declared nowhere: only its name is known */
} ClassOrigin;

struct SourceClass {
    Name name;      /* "Entry"; "" if anonymous */
    Name qualified; /* "java.util.Map.Entry"; "app.Main$1" if anonymous, "app.Main$1Local" if local */
    Name package;
    ClassKind kind;
    ClassOrigin origin;
    unsigned modifiers;
    unsigned line;
    unsigned first_line, last_line; /* of its whole declaration */
    unsigned id;                    /* its place in the project's `classes`, for ORIGIN_SOURCE */
    const SourceFile *file;         /* NULL unless ORIGIN_SOURCE */
    const SourceClass *outer;       /* NULL at the top level */
    const SourceClass *top;         /* the top-level class around it, or itself */
    const SourceMethod *within;     /* the method that declares a local or anonymous class */
    const SourceClass *next_local;  /* of that method */
    unsigned n_inner;               /* classes inside it at any depth; they follow it in the project's list */
    TypeUse superclass;             /* resolved to the language's implicit parent where none is written */
    TypeUse *interfaces;
    TypeParameter *type_parameters;
    unsigned n_interfaces, n_type_parameters, n_fields;
    SourceVariable *fields;
    SourceMethod *methods;
    LineCounts lines;
    const unsigned *tokens;        /* by TokenCount */
    SourceClass *next;             /* the next class of the file, outer ones first */
    const SourceClass **ancestors; /* resolved: itself, its superclasses, then interfaces; NULL ends it */
    struct Members *members;       /* resolved: its members by name */
    const SourceClass *namesake;   /* resolved: a class of the same qualified name in another file */
};

typedef struct {
    Name name; /* without a final ".*" */
    unsigned line;
    bool is_static, is_wildcard;
    Name alias; /* in Python: the name that it binds */
} SourceImport;

typedef enum { SOURCE_ROLE_PRODUCT, SOURCE_ROLE_TEST, SOURCE_ROLE_GENERATED } SourceRole;

struct SourceFile {
    char *path;
    const struct Language *language; /* NULL for a folder that could not be read */
    GBytes *text;                    /* what to read instead of the file, or NULL */
    Name package;                    /* "" for the default package */
    SourceImport *imports;
    unsigned n_imports;
    SourceClass *classes;
    LineCounts lines;
    SourceRole role;
    bool is_named;       /* asked for by its own path, not found in a folder */
    bool is_measured;    /* false for test and generated code that was read only to resolve names */
    const char *problem; /* why the file could be read only in part, or NULL */
    unsigned problem_line;
    Arena arena;
};

/* Loops over a list of methods, fields or classes. */
#define SOURCE_EACH(item, first) for (__typeof__(&*(first)) item = (first); item; item = item->next)

static inline bool source_class_is_interface(const SourceClass *self) {
    return self->kind == CLASS_INTERFACE || self->kind == CLASS_ANNOTATION;
}

static inline bool source_variable_is_constant(const SourceVariable *self) {
    return self->modifiers & MODIFIER_STATIC && self->modifiers & MODIFIER_FINAL;
}

/* Tells whether the method is one that the source declares: no initialiser, and not implicit. */
static inline bool source_method_is_declared(const SourceMethod *self) {
    return self->kind != METHOD_INITIALISER && !(self->modifiers & MODIFIER_IMPLICIT);
}
