/* Walks a method's code as a test would run it, and keeps the cost of the easiest path to each point.
 *
 * A goal is what a generator has to cover: each outcome of a condition, and each method that has no
 * condition. */
#pragma once

#include "testability/reach/survey.h"

/* A goal, with its cost from the start of its method. */
typedef struct {
    const SourceMethod *method;
    Cost cost;
    unsigned count; /* of goals at this cost */
} Goal;

/* A call, or the creation of an object, within one top-level class. */
typedef struct {
    const SourceMethod *caller;
    const SourceMethod *callee; /* NULL for a creation */
    const SourceClass *created;
    const Code *code;
    bool is_returned; /* the object is handed to the caller's caller */
    Cost cost;
} Link;

typedef struct {
    uint8_t from; /* Provenance */
    bool may_be_null;
    uint8_t parameter; /* 1 + the place of the parameter that it is, or 0 */
} Value;

enum { WALKER_FIELD_SLOTS = 32 };

typedef struct {
    const Survey *survey;
    GArray *goals, *links; /* Goal and Link; NULL where only summaries are wanted */

    Cost initialisers; /* of the class whose constructors are walked next; set by the caller that records */

    /* Private: the state of one walk. */
    GHashTable *effects; /* remembers obstacle_of_call */
    const SourceClass *class;
    const SourceMethod *method; /* NULL in a constructor that the language supplies */
    GArray *variables;          /* Value, by the variable's index */
    struct {
        const SourceVariable *field;
        Value value;
    } assigned[WALKER_FIELD_SLOTS];
    Cost exit;               /* the easiest way out so far */
    float possible[EFFECTS]; /* the effects on any path */
    float length;
    uint32_t needed_parameters;
    Value result;
    const Code *returned;
    Provenance hardest_tested;
    unsigned n_goals;
    Provenance tested; /* by the latest condition */
    bool is_in_copy;   /* of a finally block */
} Walker;

/* With `records`, the walker adds to its goals and links. */
Walker *walker_new(const Survey *survey, bool records);
void walker_free(Walker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Walker, walker_free)

/* Empties the goals and links. */
void walker_reset(Walker *self);

/* Walks `method`, and leaves the cost of getting through it in `exit`. */
void walker_walk(Walker *self, const SourceMethod *method);

/* Walks `method`, and fills in what its callers need to know. */
void walker_summarise(Walker *self, const SourceMethod *method, MethodFacts *facts);

/* Adds to `cost` what the constructor that the language supplies for `class` has to pass. */
void walker_construct_implicitly(Walker *self, const SourceClass *class, Cost *cost);

/* Returns the code that a call of `method` runs: its own, or that of one of its few implementations; or NULL.
 */
const SourceMethod *walker_callee(const Survey *survey, const SourceMethod *method);

/* Returns the constructor without arguments that `class`, which may be NULL, has or leaves its work to; or
 * NULL. */
const SourceMethod *walker_implied_constructor(const SourceClass *class);

/* The parts of the walker, for one another. */

/* Adds an obstacle that is met on the way. */
void walker_meet(Walker *self, Cost *cost, Obstacle obstacle, float amount);
void walker_add_goals(Walker *self, const Cost *cost, unsigned count);
void walker_statement(Walker *self, const Code *code, Cost *cost);
Value walker_value(Walker *self, const Code *code, Cost *cost);
Value walker_call(Walker *self, const Code *call, Cost *cost);

/* Adds the goals of a condition. Leaves the cost of its being true in `cost`, and of false in `otherwise`. */
void walker_condition(Walker *self, const Code *code, Cost *cost, Cost *otherwise);

/* Adds what it takes for `value`, that of `code`, to be an object that can be used. */
void walker_need(Walker *self, const Code *code, Value value, Cost *cost);

/* Returns the bit of Cost.secured for the variable that `code` is, or 0. */
uint64_t walker_variable_bit(const Code *code);

/* Notes that a variable now has this value. */
void walker_assign(Walker *self, const SourceVariable *variable, Value value);

/* Adds what a call of something with these facts involves. */
void walker_take_on(Walker *self, const MethodFacts *facts, float share, Cost *cost);

/* Records a call of `callee`, or the creation of an object, if that is a way into the class being walked. */
void walker_link(Walker *self, const SourceMethod *callee, const SourceClass *created, const Code *code,
                 const Cost *cost);

/* Adds what the first use of `class` sets off. */
void walker_load_class(Walker *self, const SourceClass *class, Cost *cost);
