/* What is known of a whole project before any one class is judged: how fields get their values, what a call
 * of each method involves, and how easy each class is to build. */
#pragma once

#include "source/project.h"
#include "testability/reach/obstacles.h"

typedef enum {
    FIELD_INITIALISED = 1 << 0, /* given a value of its own by an initialiser or constructor */
    FIELD_INJECTED = 1 << 1,    /* taken from a constructor's argument */
    FIELD_HAS_SETTER = 1 << 2,
    FIELD_CHANGED = 1 << 3, /* assigned in some other way */
    FIELD_LAZY = 1 << 4,    /* given a new object by a method */
} FieldFact;

/* What a caller takes on by calling a method. */
typedef struct {
    float effects[EFFECTS];
    float length;               /* nodes of code that it can run, its callees' included */
    uint32_t needed_parameters; /* a bit for each that must not be null */
    uint8_t result;             /* Provenance */
    bool result_may_be_null;
    const SourceMethod *implementation; /* of an abstract method: the first in the project */
    unsigned n_implementations;
} MethodFacts;

typedef struct {
    uint8_t *fields;            /* FieldFacts, by the field's index */
    MethodFacts setup;          /* of its static initialisers, and its superclasses' */
    MethodFacts initialisers;   /* of what every constructor runs: instance initialisers */
    float ease;                 /* the rough chance that a test can build one without a mock */
    const SourceClass *easiest; /* its concrete subclass with the greatest ease */
    unsigned n_subclasses;      /* concrete and named ones, at any depth */
    unsigned n_users;           /* top-level classes that call it */
    const SourceClass *latest_user;
} ClassFacts;

typedef struct {
    const SourceProject *project;
    MethodFacts *methods; /* by id */
    ClassFacts *classes;  /* by id */
    Arena arena;
} Survey;

/* `project` must be resolved, and outlive the result. */
Survey *survey_new(const SourceProject *project);
void survey_free(Survey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* Returns the rough chance that a test comes by a usable argument of `type`, which may be NULL. */
float survey_argument_ease(const Survey *self, const SourceClass *type);

/* Tells whether objects of just this class can exist. */
static inline bool class_is_concrete(const SourceClass *class) {
    return !source_class_is_interface(class) && !(class->modifiers & MODIFIER_ABSTRACT);
}

/* Tells whether a test in the same package can name the class. */
bool class_is_accessible(const SourceClass *class);
