/* The parts of the Java reader, for one another. The rest of the program sees only java_language. */
#pragma once

#include "source/java/syntax.h"

/* Before Java 5 `enum` was a name. java_prepare respells it so, and the parser spells it back. */
#define JAVA_ENUM_STAND_IN "$enum$"

/* The grammar takes only a simple name for a record pattern, so its dots become a letter: the middle dot. */
#define JAVA_DOT_STAND_IN "\xC2\xB7"

/* The grammar takes `this(...)` and `super(...)` only at the head of a constructor. Elsewhere they get this
 * letter in front, the ordinal indicator, and parse as calls. */
#define JAVA_LATE_MARK "\xC2\xAA"

/* `import module a.b` becomes an import of a name that begins so. */
#define JAVA_MODULE_STAND_IN "$module$."

/* What Lombok's annotations ask for, kept among the modifiers. */
enum {
    LOMBOK_GETTERS = MODIFIER_FIRST_FREE,
    LOMBOK_NO_ARGUMENTS = MODIFIER_FIRST_FREE << 1,
    LOMBOK_REQUIRED_ARGUMENTS = MODIFIER_FIRST_FREE << 2,
    LOMBOK_ALL_ARGUMENTS = MODIFIER_FIRST_FREE << 3,
    LOMBOK_DATA = MODIFIER_FIRST_FREE << 4,
    LOMBOK_VALUE = MODIFIER_FIRST_FREE << 5, /* on a field, it is Spring's annotation of the same name */
    LOMBOK_NON_NULL = MODIFIER_FIRST_FREE << 6,
    LOMBOK_DEFAULT = MODIFIER_FIRST_FREE << 7,
    LOMBOK_LOGGER = MODIFIER_FIRST_FREE << 8,
    LOMBOK_UTILITY = MODIFIER_FIRST_FREE << 9,
    LOMBOK_FINAL_FIELDS = MODIFIER_FIRST_FREE << 10,
};

/* Writes `text` to `out` in a form that parses faster and has the same tokens on the same lines. Returns
 * whether a comment above the code says that the file is generated. */
bool java_prepare(const char *text, size_t length, GString *out);

/* See Language.load_library. */
SourceClass *java_load_library(Names *names, Arena *arena);

typedef struct {
    Names *names;
    JavaParser *parser;
    GString *prepared, *scratch;
    GArray *code; /* Code: the unfinished bodies, the innermost last */

    SourceFile *file;
    JavaTree tree;
    const Syntax *header_end; /* of the package and imports */
    SourceClass **class_link; /* where the file's next class is linked */
    unsigned n_classes;
    struct OpenClass *class; /* the one being read */
    SourceMethod *method;    /* likewise, or NULL */
    unsigned depth;
} JavaReader;

/* Goes a level deeper. Past the limit, flags the file and returns false. Undo with `depth--`. */
bool java_descend(JavaReader *self, const Syntax *node);

/* Returns the dotted name made of the identifiers under `node`. */
Name java_read_name(JavaReader *self, const Syntax *node);

/* Returns the type that `node` spells; an inferred one where it is NULL. */
TypeUse java_read_type(JavaReader *self, const Syntax *node);

/* Returns the Modifiers written on a declaration. */
unsigned java_read_modifiers(const Syntax *declaration);

/* Returns the variable that `declarator` names, with the type and modifiers of `declaration`. */
SourceVariable java_read_variable(JavaReader *self, const Syntax *declaration, const Syntax *declarator);

/* Adds a method without a body to the class being read. */
SourceMethod *java_add_method(JavaReader *self, MethodKind kind, unsigned modifiers, unsigned line);

/* Adds a field to the class being read. `value` may be NULL. */
void java_add_field(JavaReader *self, SourceVariable declared, const Syntax *value);

/* Adds to the class being read, whose own members are all there, those that Lombok would write. */
void java_add_lombok_members(JavaReader *self, SourceClass *class);

/* Reads the members from `first` up to `end` as the class that a compact source file declares by being one.
 */
void java_read_compact_class(JavaReader *self, const Syntax *first, const Syntax *end);

/* Reads the members of a file or class from `first` up to `end`. */
void java_read_members(JavaReader *self, const Syntax *first, const Syntax *end);

/* Reads a class declaration, or with `parent` the body of an anonymous class. NULL if it is nested too deep.
 */
SourceClass *java_read_class(JavaReader *self, const Syntax *node, const TypeUse *parent);

/* Returns the code of a block, an expression or an enum constant in the current method. */
Code *java_read_code(JavaReader *self, const Syntax *node);

/* Returns the initial value in a declarator, or NULL. */
const Syntax *java_initial_value(const Syntax *declarator);
