/* The table of obstacles, and the arithmetic of costs. The weights are round figures near those that fit
 * EvoSuite's coverage of SF110; docs/testability.md tells what that means for the measured accuracy. */
#include "testability/reach/obstacles.h"

#define KIND(name, topic, weight) [OBSTACLE_##name] = {#name, topic, weight}
#define CONDITION(from, topic, weight) [OBSTACLE_CONDITION + FROM_##from] = {"IF_" #from, topic, weight}

static const char SCREEN_TOPIC[] = "the user interface";
static const char FILES_TOPIC[] = "files and streams";
static const char SERVERS_TOPIC[] = "servers";
static const char NETWORK_TOPIC[] = "the network";
static const char DATABASE_TOPIC[] = "databases";
static const char THREADS_TOPIC[] = "threads";
static const char REFLECTION_TOPIC[] = "reflection";
static const char SYSTEM_TOPIC[] = "the system";
static const char FORMAT_TOPIC[] = "input that must be well formed";
static const char LIBRARIES_TOPIC[] = "other libraries";
static const char COLLABORATORS_TOPIC[] = "the classes that it calls";
static const char GLOBALS_TOPIC[] = "static state";
static const char ARGUMENTS_TOPIC[] = "arguments that are hard to build";
static const char STATE_TOPIC[] = "its inner state";
static const char CONDITIONS_TOPIC[] = "conditions that are hard to meet";
static const char EXCEPTIONS_TOPIC[] = "exception handlers";
static const char ACCESS_TOPIC[] = "private code";
static const char CALLBACKS_TOPIC[] = "callbacks";
static const char CONSTRUCTION_TOPIC[] = "getting an instance";

static const ObstacleKind kinds[OBSTACLES] = {
    KIND(WINDOW, SCREEN_TOPIC, 2.5F),
    KIND(DIALOG, SCREEN_TOPIC, 0.7F),
    KIND(WIDGET, SCREEN_TOPIC, 0.05F),
    KIND(GRAPHICS, SCREEN_TOPIC, 0.3F),
    KIND(TOOLKIT, SCREEN_TOPIC, 1.5F),
    KIND(FILE_NAME, FILES_TOPIC, 0.05F),
    KIND(FILE, FILES_TOPIC, 0.15F),
    KIND(STREAM, FILES_TOPIC, 0.2F),
    KIND(SERVER, SERVERS_TOPIC, 2),
    KIND(NETWORK, NETWORK_TOPIC, 0.3F),
    KIND(DATABASE, DATABASE_TOPIC, 0.3F),
    KIND(THREAD, THREADS_TOPIC, 0.2F),
    KIND(WAIT, THREADS_TOPIC, 0.4F),
    KIND(REFLECTION, REFLECTION_TOPIC, 0.1F),
    KIND(RESOURCE, SYSTEM_TOPIC, 0.05F),
    KIND(SYSTEM, SYSTEM_TOPIC, 0.05F),
    KIND(NATIVE, SYSTEM_TOPIC, 0.7F),
    KIND(XML, FORMAT_TOPIC, 0.1F),
    KIND(SECURITY, FORMAT_TOPIC, 0.3F),
    KIND(PARSING, FORMAT_TOPIC, 0.3F),
    KIND(LOGGING, NULL, 0),
    KIND(FOREIGN, LIBRARIES_TOPIC, 0.15F),
    KIND(UNSEEN, COLLABORATORS_TOPIC, 0.1F),
    KIND(ALWAYS_THROWS, COLLABORATORS_TOPIC, 0.5F),
    KIND(UNSET_GLOBAL, GLOBALS_TOPIC, 0.5F),
    KIND(FRAGILE_CALL, COLLABORATORS_TOPIC, 1.3F),
    KIND(PICKY_CALL, COLLABORATORS_TOPIC, 0.3F),
    KIND(LONG_CALL, COLLABORATORS_TOPIC, 0.15F),
    KIND(STATIC_SETUP, GLOBALS_TOPIC, 0.05F),
    KIND(NEEDS_MOCK, ARGUMENTS_TOPIC, 0.12F),
    KIND(NEEDS_OBJECT, ARGUMENTS_TOPIC, 0.1F),
    KIND(NEEDS_HARD_OBJECT, ARGUMENTS_TOPIC, 0.4F),
    KIND(NEEDS_UNIMPLEMENTED, ARGUMENTS_TOPIC, 0.5F),
    KIND(HARD_ARGUMENT, ARGUMENTS_TOPIC, 0.1F),
    KIND(NEEDS_LIBRARY_OBJECT, ARGUMENTS_TOPIC, 0.1F),
    KIND(NEEDS_FOREIGN_OBJECT, ARGUMENTS_TOPIC, 0.25F),
    KIND(NEEDS_STATE, STATE_TOPIC, 0.4F),
    KIND(NEEDS_ELEMENT, STATE_TOPIC, 0.2F),
    KIND(NEEDS_RESULT, COLLABORATORS_TOPIC, 0.4F),
    KIND(NEEDS_OUTSIDE_RESULT, LIBRARIES_TOPIC, 0.15F),
    KIND(CAST, ARGUMENTS_TOPIC, 0.2F),
    KIND(INDEX, NULL, 0.03F),
    KIND(CALL, NULL, 0.01F),
    CONDITION(CONSTANT, CONDITIONS_TOPIC, 1),
    CONDITION(LOCAL, CONDITIONS_TOPIC, 0.3F),
    CONDITION(ARGUMENT, NULL, 0.02F),
    CONDITION(SETTABLE, NULL, 0.03F),
    CONDITION(STATE, STATE_TOPIC, 0.4F),
    CONDITION(CONTAINER, STATE_TOPIC, 0.25F),
    CONDITION(OBJECT, COLLABORATORS_TOPIC, 0.3F),
    CONDITION(GLOBAL, GLOBALS_TOPIC, 0.6F),
    CONDITION(FOREIGN, LIBRARIES_TOPIC, 1),
    CONDITION(OUTSIDE, SYSTEM_TOPIC, 0.5F),
    KIND(TEXT_CONDITION, CONDITIONS_TOPIC, 0.15F),
    KIND(TYPE_CONDITION, CONDITIONS_TOPIC, 0.3F),
    KIND(NEVER_NULL, CONDITIONS_TOPIC, 0.5F),
    KIND(LOOP, NULL, 0.05F),
    KIND(CATCH, EXCEPTIONS_TOPIC, 0.7F),
    KIND(PRIVATE, ACCESS_TOPIC, 0.1F),
    KIND(CALLBACK, CALLBACKS_TOPIC, 1.5F),
    KIND(UNCALLED, ACCESS_TOPIC, 1.2F),
    KIND(SUBCLASS, CONSTRUCTION_TOPIC, 0.2F),
    KIND(NO_INSTANCE, CONSTRUCTION_TOPIC, 2),
};

const ObstacleKind *obstacle_kind(Obstacle obstacle) {
    return &kinds[obstacle];
}

void cost_add(Cost *self, Obstacle obstacle, float amount) {
    float before = self->amounts[obstacle];
    float more = obstacle < EFFECTS ? amount - before : amount;
    if (more <= 0) {
        return;
    }
    self->amounts[obstacle] += more;
    self->total += more * kinds[obstacle].weight;
}

void cost_extend(Cost *self, const Cost *next) {
    for (Obstacle obstacle = 0; obstacle < OBSTACLES; obstacle++) {
        if (next->amounts[obstacle] > 0) {
            cost_add(self, obstacle, next->amounts[obstacle]);
        }
    }
}
