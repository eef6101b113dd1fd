/* Looks at each call and variable of a method. A call of an object counts only if the object can be followed
 * back to where this class makes it or looks it up: what is passed in, or comes from somewhere unknown, can
 * be a mock. */
#include "testability/findings/uses.h"

#include "metrics/hierarchy.h"
#include "source/language.h"

typedef struct {
    const KnownCalls *known;
    const SourceMethod *method;
    GArray *uses;
    GHashTable *first_uses; /* a static field to the Code that first uses it; NULL until there is one */
} Finder;

static void add(Finder *self, const Code *trigger, Use use) {
    use.trigger = (Place){self->method, trigger};
    use.shown = use.shown.method ? use.shown : use.trigger;
    g_array_append_val(self->uses, use);
}

static bool is_foreign_code(const Finder *self, const SourceMethod *callee) {
    return callee && callee->body && callee->owner->top != self->method->owner->top;
}

static bool is_text(const Code *value) {
    return value->type && words_hold("String str", value->type->name);
}

/* Tells whether the path is made here from a mere name, so that nothing can stand in for the file. */
static bool is_only_named(const Finder *self, const Code *path) {
    const Code *source = value_source((Place){self->method, path}).code;
    bool is_made =
        source->kind == CODE_NEW || (call_is_static(source) && name_matches(source->name, "of get"));
    return is_text(path) || (is_made && source->size > 2 && is_text(code_next(source + 1))) ||
           (!source_class_is_java(self->method->owner) && path->kind == CODE_NAME && !path->type &&
            value_is_given(path));
}

/* A path that the test chooses can lead into a temporary folder. Still, each test would need a file for a
 * constructor that opens one. */
static void find_file_use(Finder *self, const Code *call, const KnownCall *known, bool has_object) {
    const Code *path = has_object ? call + 1 : code_child(call, 1);
    bool is_setup = self->method->kind == METHOD_CONSTRUCTOR && known->hazard == HAZARD_FILE;
    if (path && (is_setup || value_is_fixed(path))) {
        add(self, call, (Use){known->hazard});
    } else if (path && known->hazard == HAZARD_FILE && is_only_named(self, path)) {
        add(self, call, (Use){known->hazard, .needs_branches = true});
    }
}

/* A calendar that is set to another time does not keep the one that it started with. */
static bool is_reset(const Finder *self, const Code *made) {
    CODE_EACH_NODE (code, self->method->body) {
        if (code->kind == CODE_CALL && name_matches(code->name, "setTime setTimeInMillis clear setSeed") &&
            value_source((Place){self->method, code + 1}).code == made) {
            return true;
        }
    }
    return false;
}

/* No wait at all, a database in memory, and settings that no test would vary. */
static bool names_harmless_thing(const Code *call) {
    const Code *first = code_child(call, 1);
    return first && first->kind == CODE_LITERAL &&
           name_matches(first->name, "0 \":memory:\" ':memory:' \"jdbc:h2:mem:* \"line.separator\" "
                                     "\"file.separator\" \"path.separator\"");
}

static bool is_harmless(const Finder *self, const Code *call, Hazard hazard) {
    if (hazard == HAZARD_CLOCK || hazard == HAZARD_RANDOMNESS) {
        return call->type && call->type->kind != CLASS_PRIMITIVE && is_reset(self, call);
    }
    return hazard != HAZARD_EXIT && hazard != HAZARD_NETWORK && names_harmless_thing(call);
}

static bool is_made_here(const Finder *self, const Code *object) {
    const Code *maker = value_maker((Place){self->method, object}).code;
    const SourceVariable *variable = code_variable(maker);
    if (variable) {
        return variable->kind == VARIABLE_FIELD && variable->owner->origin == ORIGIN_LIBRARY;
    }
    return maker->is_class || maker->kind == CODE_NEW ||
           (call_is_static(maker) && maker[1].type && maker[1].type->origin != ORIGIN_SOURCE);
}

static void find_library_use(Finder *self, const Code *code, const KnownCall *known) {
    bool has_object = !code->is_class && code->kind != CODE_NEW && !code[1].is_class &&
                      code[1].kind != CODE_EMPTY && !call_is_static(code);
    if (known->condition >= WHEN_FILE) {
        find_file_use(self, code, known, has_object);
    } else if (!known->deeds && (!has_object || is_made_here(self, code + 1)) &&
               !is_harmless(self, code, known->hazard)) {
        add(self, code, (Use){known->hazard});
    }
}

/* By convention, a class with such a name talks to something beyond the program. */
static bool is_named_as_service(const SourceClass *class) {
    static const char *const endings[] = {"Service",  "Client",   "Repository", "Dao",
                                          "DAO",      "Gateway",  "Mailer",     "Sender",
                                          "Database", "Notifier", "Publisher"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_str_has_suffix(class->name, endings[i])) {
            return true;
        }
    }
    return false;
}

/* An object that is built around others is steered through those. */
static bool wraps_other_object(const Finder *self, const Code *creation) {
    for (const Code *argument = code_next(creation + 1); argument < code_next(creation);
         argument = code_next(argument)) {
        bool is_plain = argument->type ? argument->type->kind == CLASS_PRIMITIVE || is_text(argument)
                                       : !source_class_is_java(self->method->owner);
        if (!is_plain && !value_is_fixed(argument)) {
            return true;
        }
    }
    return false;
}

static bool is_creation(const Code *code) {
    return code->kind == CODE_NEW || (call_is_static(code) && code->type && code->type->name == code->name);
}

static bool is_getter(const SourceMethod *method) {
    CODE_EACH_NODE (code, method ? method->body : NULL) {
        if (code_is_call(code)) {
            return false;
        }
    }
    return method && method->body;
}

static bool uses_changing_field(const SourceMethod *method) {
    CODE_EACH_NODE (code, method ? method->body : NULL) {
        if (code_variable(code) && code->variable->history.is_changed) {
            return true;
        }
    }
    return false;
}

static const SourceMethod *method_run_on(const SourceClass *class, const Code *call) {
    const Code *arguments = class && source_class_is_java(class) ? code_next(call + 1) : NULL;
    return class ? hierarchy_choose_method(class, call->name, arguments, code_next(call)) : NULL;
}

static void find_built_use(Finder *self, const Code *call, Place built) {
    const SourceClass *class = built.code->type;
    if (!class || class->origin == ORIGIN_LIBRARY || class->top == self->method->owner->top) {
        return;
    }
    const SourceMethod *callee = method_run_on(class, call);
    /* A field of the project's own interface is meant to be replaced. A class of this package that was not
     * read may do anything. */
    const SourceVariable *field = code_variable(call + 1);
    bool is_kept = field && field->kind == VARIABLE_FIELD && !(field->modifiers & MODIFIER_STATIC);
    const SourceClass *declared = is_kept ? field->type.class : NULL;
    bool is_suspect =
        declared && ((declared->origin == ORIGIN_SOURCE && source_class_is_interface(declared)) ||
                     (class->origin == ORIGIN_UNKNOWN && class->package == self->method->owner->package));
    bool is_service = (is_suspect || is_named_as_service(class)) && !wraps_other_object(self, built.code);
    if (is_service || is_foreign_code(self, callee)) {
        add(self, call,
            (Use){is_service ? HAZARD_COLLABORATOR : HAZARD_NONE, ROUTE_BUILT, built,
                  .callee = is_foreign_code(self, callee) ? callee : NULL,
                  .needs_branches = built.method->kind == METHOD_PLAIN || !is_named_as_service(class)});
    }
}

/* Returns the static field that a method without arguments hands out, or NULL. */
static const SourceVariable *field_handed_out(const SourceMethod *accessor) {
    const Code *last = accessor->body && !accessor->n_parameters ? code_last_child(accessor->body) : NULL;
    const SourceVariable *field =
        last && last->kind == CODE_RETURN && last->size > 1 ? code_variable(last + 1) : NULL;
    return field && field->kind == VARIABLE_FIELD && field->modifiers & MODIFIER_STATIC ? field : NULL;
}

static void find_singleton_use(Finder *self, const Code *call, Place found) {
    const Code *code = found.code;
    bool is_accessor = code->kind == CODE_CALL;
    const SourceVariable *field = !is_accessor   ? code_variable(code)
                                  : code->method ? field_handed_out(code->method)
                                                 : NULL;
    bool says_so = is_accessor && code->size == 1 + code[1].size &&
                   name_matches(code->name, "getInstance get_instance instance") && code[1].type &&
                   code[1].type->origin != ORIGIN_LIBRARY;
    bool is_sole_constant =
        field && field->kind == VARIABLE_ENUM_CONSTANT && g_str_equal(field->name, "INSTANCE");
    bool is_shared =
        field && field->modifiers & MODIFIER_STATIC && (field->kind == VARIABLE_FIELD || is_sole_constant);
    const Code *made = is_shared ? field->history.value : NULL;
    const SourceClass *class = made && made->kind == CODE_NEW ? made->type : code->type;
    bool is_project_object = is_shared && class && class->origin == ORIGIN_SOURCE;
    const SourceClass *holder = is_accessor ? code[1].type : field ? field->owner : NULL;
    if (!(is_project_object || (says_so && !(code->method && code->method->body))) || !holder ||
        holder->top == self->method->owner->top || (!is_accessor && field->history.is_changed)) {
        return;
    }
    const SourceMethod *callee = is_project_object ? method_run_on(class, call) : NULL;
    bool has_state =
        is_project_object && (uses_changing_field(callee) ||
                              (is_accessor && class_has_state(class) && (says_so || !is_getter(callee))));
    add(self, call,
        (Use){has_state || says_so ? HAZARD_SINGLETON : HAZARD_NONE, ROUTE_SINGLETON, found,
              .callee = is_foreign_code(self, callee) ? callee : NULL,
              .needs_branches = !(has_state && is_accessor)});
}

static void find_object_use(Finder *self, const Code *call) {
    Place source = value_source((Place){self->method, call + 1}), maker = value_maker(source);
    const SourceVariable *shared = code_variable(maker.code);
    bool is_shared =
        shared && shared->modifiers & MODIFIER_STATIC && shared->history.value && !shared->history.is_changed;
    const Code *made =
        is_shared ? value_maker((Place){shared->history.setter, shared->history.value}).code : maker.code;
    const KnownCall *client = code_is_call(made) ? known_calls_find(self->known, made) : NULL;
    if (client && client->deeds) {
        if (name_matches(call->name, client->deeds)) {
            add(self, call, (Use){client->hazard, is_shared ? ROUTE_SINGLETON : ROUTE_BUILT, maker});
        }
    } else if (is_creation(source.code)) {
        find_built_use(self, call, source);
    } else if (call_is_static(source.code) || code_variable(source.code)) {
        find_singleton_use(self, call, source);
    }
}

static void find_call_use(Finder *self, const Code *call) {
    const KnownCall *known = known_calls_find(self->known, call);
    if (known) {
        find_library_use(self, call, known);
    } else if (call->kind == CODE_CALL && !call_is_static(call)) {
        find_object_use(self, call);
    } else if (call->kind != CODE_REFERENCE && is_foreign_code(self, call->method)) {
        add(self, call,
            (Use){.route = call->kind == CODE_NEW ? ROUTE_BUILT : ROUTE_STATIC, .callee = call->method});
    }
}

/* All uses of one variable in a method are shown at the first. */
static void add_variable_use(Finder *self, const Code *code, Use use) {
    use.shown = (Place){self->method, g_hash_table_lookup(self->first_uses, code->variable)};
    if (!use.shown.code) {
        use.shown.code = code;
        g_hash_table_insert(self->first_uses, code->variable, (gpointer)code);
    }
    add(self, code, use);
}

/* Returns the hazard that a static field of another class is set from, if its value is nearly that alone. */
static Reach reach_of_setting(const Finder *self, const SourceVariable *field) {
    const unsigned largest = 16;
    const Code *value = field->owner->top != self->method->owner->top ? field->history.value : NULL;
    CODE_EACH_NODE (code, value && value->size <= largest && value->kind != CODE_NEW ? value : NULL) {
        const KnownCall *known =
            code->is_class || code_is_call(code) ? known_calls_find(self->known, code) : NULL;
        if (known && known->hazard == HAZARD_ENVIRONMENT && !names_harmless_thing(code)) {
            return (Reach){known->hazard, field->owner->file, code->line};
        }
    }
    return (Reach){0};
}

static void find_state_use(Finder *self, const Code *code) {
    const SourceVariable *field = code->variable;
    bool is_open_switch = source_class_is_java(field->owner) &&
                          !(field->modifiers & (MODIFIER_FINAL | MODIFIER_PRIVATE)) && field->type.class &&
                          (field->type.class->kind == CLASS_PRIMITIVE || is_text(code)) &&
                          !field->type.dimensions;
    Reach reach = field->history.is_changed ? (Reach){0} : reach_of_setting(self, field);
    if (!(field->history.is_changed || is_open_switch || reach.hazard) || method_runs_at_load(self->method)) {
        return;
    }
    self->first_uses = self->first_uses ? self->first_uses : g_hash_table_new(NULL, NULL);
    add_variable_use(self, code,
                     (Use){reach.hazard ? reach.hazard : HAZARD_STATIC_STATE,
                           reach.hazard ? ROUTE_STATIC : ROUTE_DIRECT,
                           .needs_branches = !field->history.is_changed, .reach = reach});
}

static bool is_mirror(const SourceVariable *variable) {
    return variable->type.class && g_strcmp0(variable->type.class->qualified, "java.lang.reflect.Field") == 0;
}

static void find_variable_use(Finder *self, const Code *code) {
    const SourceVariable *variable = code->variable;
    const KnownCall *known = code->is_class || (code->kind == CODE_MEMBER && code[1].is_class)
                                 ? known_calls_find(self->known, code)
                                 : NULL;
    if (known) {
        find_library_use(self, code, known);
    } else if (variable && variable->kind == VARIABLE_FIELD && variable->modifiers & MODIFIER_STATIC &&
               variable->owner->origin == ORIGIN_SOURCE) {
        find_state_use(self, code);
    } else if (variable && variable->kind == VARIABLE_PARAMETER && is_mirror(variable) &&
               !(self->method->modifiers & MODIFIER_PRIVATE)) {
        add(self, code, (Use){HAZARD_REFLECTION, .shown = {self->method}, .needs_branches = true});
    }
}

/* Goes by the name, since the choice among overloads can be wrong. */
static bool is_mentioned(const SourceMethod *method) {
    SOURCE_EACH (class, method->owner->file->classes) {
        SOURCE_EACH (other, class->methods) {
            CODE_EACH_NODE (code, other->body) {
                if (code->name == method->name) {
                    return true;
                }
            }
        }
    }
    return false;
}

/* Serialisation calls its methods by name, and a framework may call any that is annotated. */
static bool is_dead(const SourceMethod *method) {
    return source_class_is_java(method->owner) && method->kind == METHOD_PLAIN && method->body &&
           (method->modifiers & (MODIFIER_PRIVATE | MODIFIER_ANNOTATED)) == MODIFIER_PRIVATE &&
           !method->is_called_at_load && !method->is_called_later && !method->owner->file->problem &&
           !(method->owner->modifiers & MODIFIER_ANNOTATED) &&
           !name_matches(method->name, "readObject* writeObject readResolve writeReplace") &&
           !is_mentioned(method);
}

void uses_find(const KnownCalls *known, const SourceMethod *method, GArray *uses) {
    Finder self = {known, method, uses};
    if (is_dead(method)) {
        add(&self, method->body, (Use){HAZARD_DEAD_CODE, .shown = {method}});
        return;
    }
    CODE_EACH_NODE (code, method->body) {
        if (code_is_call(code)) {
            find_call_use(&self, code);
        } else if (code->kind == CODE_NAME || code->kind == CODE_MEMBER) {
            find_variable_use(&self, code);
        }
    }
    g_clear_pointer(&self.first_uses, g_hash_table_unref);
}
