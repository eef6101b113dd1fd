/* The table of obstacles, and the arithmetic of costs. */
#include "testability/reach/obstacles.h"

#define KIND(name, topic, weight, phrase) [OBSTACLE_##name] = {#name, topic, weight, phrase}
#define CONDITION(from, topic, weight, phrase)                                                               \
    [OBSTACLE_CONDITION + FROM_##from] = {"IF_" #from, topic, weight, phrase}

static const ObstacleKind kinds[OBSTACLES] = {
    KIND(WINDOW, "screen", 4, "needs a screen for %"),
    KIND(DIALOG, "screen", 0.7F, "asks the user through %"),
    KIND(WIDGET, "screen", 0.15F, "works on the user interface through %"),
    KIND(GRAPHICS, "screen", 0.3F, "draws or loads images through %"),
    KIND(TOOLKIT, "screen", 2.5F, "needs a running user interface for %"),
    KIND(FILE_NAME, "files", 0.1F, "looks at the file system through %"),
    KIND(FILE, "files", 0.6F, "opens a file through %"),
    KIND(STREAM, "files", 0.3F, "needs well-formed input for %"),
    KIND(NETWORK, "network", 0.7F, "uses the network through %"),
    KIND(DATABASE, "database", 0.4F, "uses a database through %"),
    KIND(THREAD, "threads", 0.3F, "hands work to another thread through %"),
    KIND(WAIT, "threads", 0.5F, "waits in %"),
    KIND(REFLECTION, "reflection", 0.5F, "uses reflection through %"),
    KIND(RESOURCE, "system", 0.3F, "loads a resource through %"),
    KIND(SYSTEM, "system", 0.3F, "depends on the system through %"),
    KIND(NATIVE, "system", 2, "runs native code or another program through %"),
    KIND(XML, "format", 0.4F, "needs well-formed XML for %"),
    KIND(SECURITY, "format", 0.5F, "needs valid keys or algorithms for %"),
    KIND(PARSING, "format", 0.3F, "needs well-formed text for %"),
    KIND(LOGGING, NULL, 0, NULL),
    KIND(FOREIGN, "libraries", 0.4F, "depends on another library through %"),
    KIND(UNSEEN, "collaborators", 0.2F, "depends on %, whose source was not given"),
    KIND(ALWAYS_THROWS, "collaborators", 1.5F, "always gets an exception from %"),
    KIND(UNSET_GLOBAL, "globals", 1.2F, "needs global state to be set up for %"),
    KIND(FRAGILE_CALL, "collaborators", 0.8F, "needs other objects to be set up for %"),
    KIND(PICKY_CALL, "collaborators", 0.5F, "must get past the checks of %"),
    KIND(LONG_CALL, "collaborators", 0.5F, "runs a great deal of other code through %"),
    KIND(STATIC_SETUP, "globals", 0.5F, "depends on a static initialiser that can fail, through %"),
    KIND(NEEDS_MOCK, "arguments", 0.12F, "needs an implementation or mock for %"),
    KIND(NEEDS_OBJECT, "arguments", 0.03F, "needs an object built for %"),
    KIND(NEEDS_HARD_OBJECT, "arguments", 0.5F, "needs an object that is hard to build for %"),
    KIND(NEEDS_LIBRARY_OBJECT, "arguments", 0.1F, "needs an object of the standard library for %"),
    KIND(NEEDS_FOREIGN_OBJECT, "arguments", 0.25F, "needs an object of another library for %"),
    KIND(NEEDS_STATE, "state", 0.4F, "needs an earlier call to have set %"),
    KIND(NEEDS_ELEMENT, "state", 0.2F, "needs a filled array or collection for %"),
    KIND(NEEDS_RESULT, "collaborators", 0.3F, "needs a usable object from %"),
    KIND(NEEDS_OUTSIDE_RESULT, "libraries", 0.3F, "needs a usable object from %"),
    KIND(CAST, "arguments", 0.3F, "needs a value that can be cast to %"),
    KIND(INDEX, "state", 0.03F, "needs an index within %"),
    KIND(CALL, "collaborators", 0.01F, "has many calls to get through after %"),
    CONDITION(CONSTANT, "conditions", 1.5F, "tests %, which never changes"),
    CONDITION(LOCAL, "conditions", 0.2F, "tests the computed value of %"),
    CONDITION(ARGUMENT, "conditions", 0.03F, "has nested tests of %"),
    CONDITION(SETTABLE, "conditions", 0.08F, "tests the field behind %"),
    CONDITION(STATE, "state", 0.4F, "tests inner state that a caller cannot set (%)"),
    CONDITION(CONTAINER, "state", 0.35F, "tests the contents of an array or collection (%)"),
    CONDITION(OBJECT, "collaborators", 0.4F, "tests what another object answers (%)"),
    CONDITION(GLOBAL, "globals", 0.9F, "tests global state (%)"),
    CONDITION(FOREIGN, "libraries", 0.7F, "tests what another library answers (%)"),
    CONDITION(OUTSIDE, "system", 0.8F, "tests what the outside world answers (%)"),
    KIND(TEXT_CONDITION, "conditions", 0.15F, "needs particular text for %"),
    KIND(TYPE_CONDITION, "conditions", 0.3F, "needs a particular type for %"),
    KIND(NEVER_NULL, "conditions", 1.5F, "tests % for null, which it hardly ever is"),
    KIND(LOOP, "conditions", 0.05F, "has branches inside a loop over %"),
    KIND(CATCH, "exceptions", 1, "has branches that only an exception reaches"),
    KIND(PRIVATE, "access", 0.1F, "has private branches that are reached only through %"),
    KIND(CALLBACK, "callbacks", 1.5F, "has branches in a callback that a test cannot call"),
    KIND(UNCALLED, "access", 2, "has private code that nothing calls"),
    KIND(SUBCLASS, "construction", 0.2F, "is abstract, and can be tested only through a subclass"),
    KIND(NO_INSTANCE, "construction", 2.5F, "has no constructor, factory or subclass that a test can use"),
};

const ObstacleKind *obstacle_kind(Obstacle obstacle) {
    return &kinds[obstacle];
}

void cost_add(Cost *self, Obstacle obstacle, float amount, uint16_t site) {
    float before = self->amounts[obstacle];
    float more = obstacle < EFFECTS ? amount - before : amount;
    if (more <= 0) {
        return;
    }
    if (more > before) {
        self->sites[obstacle] = site;
    }
    self->amounts[obstacle] += more;
    self->total += more * kinds[obstacle].weight;
}

void cost_extend(Cost *self, const Cost *next) {
    for (Obstacle obstacle = 0; obstacle < OBSTACLES; obstacle++) {
        if (next->amounts[obstacle] > 0) {
            cost_add(self, obstacle, next->amounts[obstacle], next->sites[obstacle]);
        }
    }
}
