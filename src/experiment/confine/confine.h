/* Runs a function in a child process that cannot harm the machine, and nor can whatever that starts.
 *
 * Confined code may read what the user can. It cannot write outside its scratch space, reach the network or a
 * local service, or signal a process outside. Its memory and the number of its processes are limited. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    const char *const
        *overlaid;       /* folders that should seem writable, such as the project's; NULL ends them */
    const char *scratch; /* an existing folder that is writable in any case */
    uint64_t memory;     /* the bytes that all the confined processes together may hold */
} Confinement;

/* `has_overlay` tells whether the overlaid folders, the home and /tmp can be written to. Such writes go to
 * memory, are seen by no other process, and vanish with the task. Where the system forbids namespaces, they
 * fail. */
typedef void (*ConfinedTask)(bool has_overlay, void *data);

/* Starts the task in a copy of this process, and returns the id to pass to the functions below. Returns 0,
 * and says why, where the system cannot confine it. No other thread may be at work. */
pid_t confined_start(const Confinement *confinement, ConfinedTask task, void *data, GError **error);

bool confined_has_ended(pid_t id);

/* Kills the task and all that it started, and waits for them. Call it once for each task, ended or not. */
void confined_finish(pid_t id);
