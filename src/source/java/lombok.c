/* Adds the members that Lombok writes as a class is compiled: constructors, getters, setters and the logger.
 *
 * Like a record's, they have no bodies and are marked implicit. So calls of them resolve, and their fields
 * count as given by the caller, while the metrics still measure only what is written. */
#include "source/java/java.h"

/* Applies what the annotations of the class say of all its members. */
static void spread_modifiers(SourceClass *class) {
    unsigned asked = class->modifiers;
    SOURCE_EACH (field, class->fields) {
        field->modifiers |= asked & LOMBOK_UTILITY ? MODIFIER_STATIC : 0;
        if (!(field->modifiers & MODIFIER_STATIC)) {
            field->modifiers |= asked & (LOMBOK_GETTERS | MODIFIER_SETTABLE);
            field->modifiers |= asked & LOMBOK_VALUE ? MODIFIER_PRIVATE | MODIFIER_FINAL | LOMBOK_GETTERS : 0;
            field->modifiers |= asked & LOMBOK_FINAL_FIELDS ? MODIFIER_FINAL : 0;
        }
        if (field->modifiers & MODIFIER_FINAL) {
            field->modifiers &= ~(unsigned)MODIFIER_SETTABLE;
        }
    }
    SOURCE_EACH (method, asked & LOMBOK_UTILITY ? class->methods : NULL) {
        method->modifiers |= method->kind == METHOD_CONSTRUCTOR ? 0 : MODIFIER_STATIC;
    }
}

/* Tells whether the constructor of this kind takes the field. */
static bool takes(unsigned constructor, const SourceVariable *field) {
    if (field->modifiers & MODIFIER_STATIC || constructor == LOMBOK_NO_ARGUMENTS) {
        return false;
    }
    if (constructor == LOMBOK_REQUIRED_ARGUMENTS) {
        return !field->initial && field->modifiers & (MODIFIER_FINAL | LOMBOK_NON_NULL);
    }
    return !field->initial || !(field->modifiers & MODIFIER_FINAL) || field->modifiers & LOMBOK_DEFAULT;
}

static void add_parameter(SourceMethod *method, const SourceVariable *field) {
    method->parameters[method->n_parameters++] = (SourceVariable){.name = field->name,
                                                                  .type = field->type,
                                                                  .kind = VARIABLE_PARAMETER,
                                                                  .line = field->line,
                                                                  .index = method->n_variables++,
                                                                  .owner = field->owner};
}

static void add_constructor(JavaReader *self, SourceClass *class, unsigned kind) {
    unsigned visibility = class->kind == CLASS_ENUM ? MODIFIER_PRIVATE : MODIFIER_PUBLIC;
    SourceMethod *method =
        java_add_method(self, METHOD_CONSTRUCTOR, visibility | MODIFIER_IMPLICIT, class->line);
    method->name = class->name;
    method->parameters = arena_new(&self->file->arena, SourceVariable, class->n_fields);
    SOURCE_EACH (field, class->fields) {
        if (takes(kind, field)) {
            field->modifiers |= MODIFIER_INJECTED;
            add_parameter(method, field);
        }
    }
}

static SourceMethod *add_accessor(JavaReader *self, const SourceVariable *field, const char *verb,
                                  const char *noun) {
    unsigned modifiers = MODIFIER_PUBLIC | MODIFIER_IMPLICIT | (field->modifiers & MODIFIER_STATIC);
    SourceMethod *method = java_add_method(self, METHOD_PLAIN, modifiers, field->line);
    g_string_printf(self->scratch, "%s%c%s", verb, g_ascii_toupper(*noun), noun + 1);
    method->name = names_intern(self->names, self->scratch->str);
    return method;
}

static void add_accessors(JavaReader *self, const SourceVariable *field) {
    bool is_flag = field->type.name && g_str_equal(field->type.name, "boolean") && !field->type.dimensions;
    bool has_verb = is_flag && g_str_has_prefix(field->name, "is") && g_ascii_isupper(field->name[2]);
    const char *noun = field->name + (has_verb ? 2 : 0);
    if (field->modifiers & LOMBOK_GETTERS) {
        add_accessor(self, field, is_flag ? "is" : "get", noun)->result = field->type;
    }
    if (field->modifiers & MODIFIER_SETTABLE) {
        SourceMethod *setter = add_accessor(self, field, "set", noun);
        setter->parameters = arena_new(&self->file->arena, SourceVariable, 1);
        add_parameter(setter, field);
    }
}

/* @Data and @Value bring a constructor only where the class has no other. */
static unsigned constructors_asked(const SourceClass *class) {
    unsigned asked =
        class->modifiers & (LOMBOK_NO_ARGUMENTS | LOMBOK_REQUIRED_ARGUMENTS | LOMBOK_ALL_ARGUMENTS);
    bool has_other = asked;
    SOURCE_EACH (method, class->methods) {
        has_other |= method->kind == METHOD_CONSTRUCTOR;
    }
    if (class->kind == CLASS_RECORD || has_other) {
        return class->kind == CLASS_RECORD ? 0 : asked;
    }
    return class->modifiers & LOMBOK_VALUE  ? LOMBOK_ALL_ARGUMENTS
           : class->modifiers & LOMBOK_DATA ? LOMBOK_REQUIRED_ARGUMENTS
                                            : 0;
}

void java_add_lombok_members(JavaReader *self, SourceClass *class) {
    spread_modifiers(class);
    unsigned asked = constructors_asked(class);
    for (unsigned kind = LOMBOK_NO_ARGUMENTS; kind <= LOMBOK_ALL_ARGUMENTS; kind <<= 1) {
        if (asked & kind) {
            add_constructor(self, class, kind);
        }
    }
    SOURCE_EACH (field, class->fields) {
        if (field->name && *field->name) {
            add_accessors(self, field);
        }
    }
    if (class->modifiers & LOMBOK_LOGGER) {
        /* Which library's logger it is makes no difference to a test. */
        SourceVariable logger = {.name = names_intern(self->names, "log"),
                                 .type.name = names_intern(self->names, "java.util.logging.Logger"),
                                 .kind = VARIABLE_FIELD,
                                 .modifiers =
                                     MODIFIER_PRIVATE | MODIFIER_STATIC | MODIFIER_FINAL | MODIFIER_IMPLICIT,
                                 .line = class->line};
        java_add_field(self, logger, NULL);
    }
}
