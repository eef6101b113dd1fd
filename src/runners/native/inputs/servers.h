/* One worker's fork servers (agents/c/exchange.h): programs that are kept loaded, and copied for each test.
 */
#pragma once

#include "base/process.h"

typedef struct Servers Servers;

Servers *servers_new(void);
void servers_free(Servers *self);

/* For ProcessSpec.spawn, with the Servers as `spawn_data`. The program must be one that can serve. Returns 0
 * where it has to be started in the ordinary way. */
pid_t servers_spawn(const ProcessSpec *spec);
