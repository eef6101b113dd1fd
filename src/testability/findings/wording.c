/* Puts a finding into words. Each phrase says only what the code shows: what is called or built, where, and
 * what that does. */
#include "testability/findings/wording.h"

#include "source/language.h"

static bool is_java(const Finding *self) {
    return source_class_is_java(self->class);
}

/* A lambda runs when it is called, not where it is written. */
static bool is_in_lambda(const Finding *self) {
    Place place = self->use.shown;
    CODE_EACH_NODE (code, place.code ? place.method->body : NULL) {
        if (code->kind == CODE_LAMBDA && code < place.code && place.code < code_next(code)) {
            return true;
        }
    }
    return false;
}

static bool is_setup_work(const Finding *self) {
    const SourceMethod *method = self->use.shown.method;
    return method && method->kind != METHOD_PLAIN && hazard_acts(self->use.hazard) && !is_in_lambda(self) &&
           self->use.shown.code == self->use.trigger.code && self->use.route != ROUTE_BUILT;
}

static Hazard hazard_to_mend(const Finding *self) {
    bool is_object = self->use.route == ROUTE_BUILT && self->use.hazard != HAZARD_THREAD;
    return self->use.route == ROUTE_SINGLETON ? HAZARD_SINGLETON
           : is_object                        ? HAZARD_COLLABORATOR
                                              : self->use.hazard;
}

const char *finding_topic(const Finding *self) {
    return is_setup_work(self) ? "constructor" : hazard_kind(hazard_to_mend(self))->topic;
}

const char *finding_remedy(const Finding *self) {
    if (is_setup_work(self)) {
        return self->use.shown.method->modifiers & MODIFIER_STATIC
                   ? "Do this work where the program starts, and pass the result in."
                   : "Do this work in the caller or a factory, and pass the result to the constructor.";
    }
    if (self->use.reach.hazard) {
        return "Pass its value in.";
    }
    if (self->use.route == ROUTE_STATIC) {
        return is_java(self) ? "Pass in its result, or call it through an interface that is passed in."
                             : "Pass in its result, or the function itself.";
    }
    const HazardKind *kind = hazard_kind(hazard_to_mend(self));
    return is_java(self) || !kind->python_remedy ? kind->java_remedy : kind->python_remedy;
}

/* Writes a name as the source has it. An object that is more than a name is written as its type. */
static void append_name(GString *text, const Code *code) {
    const Code *object = code->size > 1 ? code + 1 : NULL;
    if (code->kind == CODE_NEW || code->kind == CODE_DELEGATE) {
        g_string_append(text, code->kind == CODE_DELEGATE ? "super"
                              : code->type                ? code->type->name
                                                          : "object");
        return;
    }
    if (object && object->name && (object->kind == CODE_NAME || object->kind == CODE_MEMBER)) {
        append_name(text, object);
        g_string_append_c(text, '.');
    } else if (object && object->type && object->kind != CODE_EMPTY && object->kind != CODE_THIS) {
        g_string_append_printf(text, "%s.", object->type->name);
    }
    g_string_append(text, code->name ? code->name : "new");
}

char *finding_subject(const Finding *self) {
    const Code *code = self->use.shown.code;
    if (!code) {
        const SourceMethod *method = self->use.shown.method;
        return method ? g_strconcat(method->name, "()", NULL)
                      : g_strconcat("its superclass ", self->class->superclass.class->name, NULL);
    }
    GString *text = g_string_new(code->kind == CODE_NEW && is_java(self) ? "new " : "");
    append_name(text, code);
    if (code_is_call(code)) {
        g_string_append(text, "()");
    } else if (code->kind == CODE_NAME || code[1].kind == CODE_THIS) {
        /* A bare name such as `count` would read as part of the sentence. */
        g_string_append_c(g_string_prepend_c(text, '\''), '\'');
    }
    return g_string_free(text, FALSE);
}

static char *describe_place(const Finding *self) {
    const SourceMethod *method = self->use.shown.method;
    if (!method) {
        return g_strdup("");
    }
    if (method->kind != METHOD_PLAIN && is_in_lambda(self)) {
        return g_strdup(" in a lambda");
    }
    if (method->kind == METHOD_INITIALISER) {
        return g_strdup(!(method->modifiers & MODIFIER_STATIC) ? " when it is built"
                        : is_java(self)                        ? " when the class loads"
                                                               : " on import");
    }
    if (method->kind == METHOD_PLAIN) {
        return method->owner->kind == CLASS_FUNCTION && method->name == method->owner->name
                   ? g_strdup("")
                   : g_strdup_printf(" in %s()", method->name);
    }
    return method->owner->outer ? g_strdup_printf(" in the constructor of %s", method->owner->name)
                                : g_strdup(" in its constructor");
}

/* Appends what the other class does, and where. */
static void append_reach(GString *text, const Finding *self) {
    const SourceMethod *callee = self->use.callee;
    if (self->use.route == ROUTE_STATIC) {
        g_string_append(text, ", which");
    } else if (callee->kind == METHOD_CONSTRUCTOR) {
        g_string_append(text, ", whose constructor");
    } else {
        g_string_append_printf(text, ", whose %s()", callee->name);
    }
    g_autofree char *file = g_path_get_basename(self->reach.file->path);
    bool is_kept = self->reach.is_kept && self->reach.hazard != HAZARD_ENVIRONMENT;
    g_string_append_printf(text, " %s%s (%s:%u)", is_kept ? "relies on code that " : "",
                           hazard_kind(self->reach.hazard)->deed, file, self->reach.line);
}

char *finding_describe(const Finding *self) {
    g_autofree char *subject = finding_subject(self), *place = describe_place(self);
    const char *deed = hazard_kind(self->use.hazard)->deed;
    GString *text = g_string_new(NULL);
    if (self->use.route == ROUTE_STATIC) {
        g_string_printf(text, "%s %s%s", self->use.callee ? "calls" : "uses", subject, place);
    } else if (self->use.route == ROUTE_SINGLETON) {
        g_string_printf(text, "uses the shared object %s%s", subject, place);
    } else if (self->use.route == ROUTE_BUILT) {
        g_string_printf(text, "builds its own collaborator with %s%s", subject, place);
    } else if (self->use.hazard == HAZARD_STATIC_STATE) {
        g_string_printf(text, "uses %s%s, %s state that tests share", subject, place,
                        is_java(self) ? "static" : "global");
    } else if (self->use.hazard == HAZARD_DEAD_CODE) {
        g_string_printf(text, "has the private method %s, which nothing in the class calls", subject);
    } else if (self->use.hazard == HAZARD_REFLECTION) {
        g_string_printf(text,
                        "branches on a java.lang.reflect.Field passed to %s, which a test cannot construct",
                        subject);
    } else {
        g_string_printf(text, "%s through %s%s", deed, subject, place);
    }
    if (self->reach.hazard) {
        append_reach(text, self);
    } else if (self->use.route != ROUTE_DIRECT && hazard_acts(self->use.hazard)) {
        g_string_append_printf(text, ", and %s with it", deed);
    }
    return g_string_free(text, FALSE);
}
