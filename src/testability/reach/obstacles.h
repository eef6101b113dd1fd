/* What can stand between a test generator and a branch, and the cost of a path as the amount of each. */
#pragma once

#include "source/model.h"

/* Where a value comes from, in the order of how little a test can steer it. */
typedef enum {
    FROM_CONSTANT,
    FROM_LOCAL, /* made or computed on the spot */
    FROM_ARGUMENT,
    FROM_SETTABLE,  /* a field that a constructor or setter takes from its caller */
    FROM_STATE,     /* any other field */
    FROM_CONTAINER, /* an element of an array or collection */
    FROM_OBJECT,    /* the result of a method of another object */
    FROM_GLOBAL,    /* a static variable */
    FROM_FOREIGN,   /* the result of code whose source is not at hand */
    FROM_OUTSIDE,   /* files, the network, the screen and the like */
    PROVENANCES,
} Provenance;

typedef enum {
    /* Effects. One that has been passed once is no harder the next time, so a path has the greatest amount.
     */
    OBSTACLE_WINDOW,
    OBSTACLE_DIALOG,
    OBSTACLE_WIDGET,
    OBSTACLE_GRAPHICS,
    OBSTACLE_TOOLKIT,
    OBSTACLE_FILE_NAME,
    OBSTACLE_FILE,
    OBSTACLE_STREAM,
    OBSTACLE_SERVER,
    OBSTACLE_NETWORK,
    OBSTACLE_DATABASE,
    OBSTACLE_THREAD,
    OBSTACLE_WAIT,
    OBSTACLE_REFLECTION,
    OBSTACLE_RESOURCE,
    OBSTACLE_SYSTEM,
    OBSTACLE_NATIVE,
    OBSTACLE_XML,
    OBSTACLE_SECURITY,
    OBSTACLE_PARSING,
    OBSTACLE_LOGGING,
    OBSTACLE_FOREIGN,
    OBSTACLE_UNSEEN,
    OBSTACLE_ALWAYS_THROWS,
    OBSTACLE_UNSET_GLOBAL,
    OBSTACLE_FRAGILE_CALL,
    OBSTACLE_PICKY_CALL,
    OBSTACLE_LONG_CALL,
    OBSTACLE_STATIC_SETUP,
    EFFECTS,

    /* Values that must be there, and of the right kind. From here on, amounts add up along a path. */
    OBSTACLE_NEEDS_MOCK = EFFECTS,
    OBSTACLE_NEEDS_OBJECT,
    OBSTACLE_NEEDS_HARD_OBJECT,
    OBSTACLE_NEEDS_UNIMPLEMENTED,
    OBSTACLE_HARD_ARGUMENT,
    OBSTACLE_NEEDS_LIBRARY_OBJECT,
    OBSTACLE_NEEDS_FOREIGN_OBJECT,
    OBSTACLE_NEEDS_STATE,
    OBSTACLE_NEEDS_ELEMENT,
    OBSTACLE_NEEDS_RESULT,
    OBSTACLE_NEEDS_OUTSIDE_RESULT,
    OBSTACLE_CAST,
    OBSTACLE_INDEX,
    OBSTACLE_CALL,

    /* Conditions: one for each Provenance of what is tested, then the forms of test. */
    OBSTACLE_CONDITION,
    OBSTACLE_TEXT_CONDITION = OBSTACLE_CONDITION + PROVENANCES,
    OBSTACLE_TYPE_CONDITION,
    OBSTACLE_NEVER_NULL,
    OBSTACLE_LOOP,
    OBSTACLE_CATCH,

    /* Ways in. */
    OBSTACLE_PRIVATE,
    OBSTACLE_CALLBACK,
    OBSTACLE_UNCALLED,
    OBSTACLE_SUBCLASS,
    OBSTACLE_NO_INSTANCE,
    OBSTACLES,
    OBSTACLE_NONE = OBSTACLES,
} Obstacle;

typedef struct {
    const char *name;
    const char *topic; /* what a user is told holds a generator back; NULL for those too slight to name */
    float weight;      /* roughly -ln of the chance to pass one; it picks the easiest of several paths */
} ObstacleKind;

const ObstacleKind *obstacle_kind(Obstacle obstacle);

/* Returns the effect of calling the method `name` (NULL: a constructor) of a class without source. */
Obstacle obstacle_of_call(const SourceClass *class, Name name);

/* Tells whether it is a class of reflection, such as Field, which a generator can neither build nor mock. */
bool class_is_beyond_generators(const SourceClass *class);

/* Tells whether a class of the standard library holds what is put into it. */
bool class_is_container(const SourceClass *class);

/* What a path has had to pass. */
typedef struct {
    float amounts[OBSTACLES];
    float total;      /* the weighted sum of the amounts; infinite where no path leads */
    uint64_t secured; /* a bit for each variable that is known not to be null by now */
} Cost;

/* Adds `amount` of an obstacle. */
void cost_add(Cost *self, Obstacle obstacle, float amount);

/* Goes on along a path that costs `next`. */
void cost_extend(Cost *self, const Cost *next);

/* Takes the other path if it is easier, and tells whether it was. */
static inline bool cost_prefer(Cost *self, const Cost *other) {
    bool is_easier = other->total < self->total;
    if (is_easier) {
        *self = *other;
    }
    return is_easier;
}
