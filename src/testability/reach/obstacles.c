/* The table of obstacles, and the arithmetic of costs. The weights are round figures near those that fit
 * EvoSuite's coverage of SF110; docs/testability.md tells what that means for the measured accuracy. */
#include "testability/reach/obstacles.h"

#define KIND(name, topic, weight, phrase) [OBSTACLE_##name] = {#name, topic, weight, phrase}
#define CONDITION(from, topic, weight, phrase)                                                               \
    [OBSTACLE_CONDITION + FROM_##from] = {"IF_" #from, topic, weight, phrase}

static const ObstacleKind kinds[OBSTACLES] = {
    KIND(WINDOW, "screen", 2.5F, "needs a screen for %"),
    KIND(DIALOG, "screen", 0.7F, "asks the user through %"),
    KIND(WIDGET, "screen", 0.05F, "works on the user interface through %"),
    KIND(GRAPHICS, "screen", 0.3F, "draws or loads images through %"),
    KIND(TOOLKIT, "screen", 1.5F, "needs a running user interface for %"),
    KIND(FILE_NAME, "files", 0.05F, "looks at the file system through %"),
    KIND(FILE, "files", 0.15F, "opens a file through %"),
    KIND(STREAM, "files", 0.2F, "needs well-formed input for %"),
    KIND(SERVER, "servers", 2, "needs a running server for %"),
    KIND(NETWORK, "network", 0.3F, "uses the network through %"),
    KIND(DATABASE, "database", 0.3F, "uses a database through %"),
    KIND(THREAD, "threads", 0.2F, "hands work to another thread through %"),
    KIND(WAIT, "threads", 0.4F, "waits in %"),
    KIND(REFLECTION, "reflection", 0.1F, "uses reflection through %"),
    KIND(RESOURCE, "system", 0.05F, "loads a resource through %"),
    KIND(SYSTEM, "system", 0.05F, "depends on the system through %"),
    KIND(NATIVE, "system", 0.7F, "runs native code or another program through %"),
    KIND(XML, "format", 0.1F, "needs well-formed XML for %"),
    KIND(SECURITY, "format", 0.3F, "needs valid keys or algorithms for %"),
    KIND(PARSING, "format", 0.3F, "needs well-formed text for %"),
    KIND(LOGGING, NULL, 0, NULL),
    KIND(FOREIGN, "libraries", 0.15F, "depends on another library through %"),
    KIND(UNSEEN, "collaborators", 0.1F, "depends on % ^, whose source was not given"),
    KIND(ALWAYS_THROWS, "collaborators", 0.5F, "always gets an exception from %"),
    KIND(UNSET_GLOBAL, "globals", 0.5F, "needs static state to be set up for %"),
    KIND(FRAGILE_CALL, "collaborators", 1.3F, "calls % ^, which fails unless other objects are set up"),
    KIND(PICKY_CALL, "collaborators", 0.3F, "must get past the checks of %"),
    KIND(LONG_CALL, "collaborators", 0.15F, "runs a great deal of other code through %"),
    KIND(STATIC_SETUP, "globals", 0.05F, "sets off a static initialiser through %"),
    KIND(NEEDS_MOCK, "arguments", 0.12F, "needs an implementation of @ for %"),
    KIND(NEEDS_OBJECT, "arguments", 0.1F, "needs an instance of @ for %"),
    KIND(NEEDS_HARD_OBJECT, "arguments", 0.4F, "needs an instance of @ for % ^, and that is hard to build"),
    KIND(NEEDS_UNIMPLEMENTED, "arguments", 0.5F,
         "needs an instance of @ for % ^, and no class that a test can build is one"),
    KIND(HARD_ARGUMENT, "arguments", 0.1F, "takes arguments that are hard to build"),
    KIND(NEEDS_LIBRARY_OBJECT, "arguments", 0.1F, "needs an instance of @ for %"),
    KIND(NEEDS_FOREIGN_OBJECT, "arguments", 0.25F, "needs an instance of another library's @ for %"),
    KIND(NEEDS_STATE, "state", 0.4F, "fails ^ unless an earlier call has set %"),
    KIND(NEEDS_ELEMENT, "state", 0.2F, "fails ^ unless an array or collection holds a value for %"),
    KIND(NEEDS_RESULT, "collaborators", 0.4F, "fails ^ if % is null"),
    KIND(NEEDS_OUTSIDE_RESULT, "libraries", 0.15F, "fails ^ if % is null"),
    KIND(CAST, "arguments", 0.2F, "needs a value that can be cast to %"),
    KIND(INDEX, NULL, 0.03F, NULL),
    KIND(CALL, NULL, 0.01F, NULL),
    CONDITION(CONSTANT, "conditions", 1, "tests % ^, which never changes"),
    CONDITION(LOCAL, "conditions", 0.3F, "branches on the computed value of %"),
    CONDITION(ARGUMENT, NULL, 0.02F, NULL),
    CONDITION(SETTABLE, NULL, 0.03F, NULL),
    CONDITION(STATE, "state", 0.4F, "branches on % ^, inner state that a caller cannot set"),
    CONDITION(CONTAINER, "state", 0.25F,
              "branches on % ^, which depends on what an array or collection holds"),
    CONDITION(OBJECT, "collaborators", 0.3F, "branches on % ^, which another object decides"),
    CONDITION(GLOBAL, "globals", 0.6F, "branches on % ^, which depends on static state"),
    CONDITION(FOREIGN, "libraries", 1, "branches on % ^, which another library decides"),
    CONDITION(OUTSIDE, "system", 0.5F, "branches on % ^, which the outside world decides"),
    KIND(TEXT_CONDITION, "conditions", 0.15F, "needs particular text for %"),
    KIND(TYPE_CONDITION, "conditions", 0.3F, "needs % to be of a particular type"),
    KIND(NEVER_NULL, "conditions", 0.5F, "tests % for null ^, which it hardly ever is"),
    KIND(LOOP, NULL, 0.05F, NULL),
    KIND(CATCH, "exceptions", 0.7F, "has branches ^ that only an exception reaches"),
    KIND(PRIVATE, "access", 0.1F, "has private branches that are reached only by calling %"),
    KIND(CALLBACK, "callbacks", 1.5F, "has code ^ that only a callback reaches"),
    KIND(UNCALLED, "access", 1.2F, "has private code ^ that nothing calls"),
    KIND(SUBCLASS, "construction", 0.2F, "is abstract, and can be tested only through a subclass"),
    KIND(NO_INSTANCE, "construction", 2, "has no constructor, factory or subclass that a test can use"),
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
