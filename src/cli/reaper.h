/* Sees to it that no process outlives a command, even if tests leave daemons behind or we are killed. */
#pragma once

/* Returns in a child process, which does the work. The caller's own process passes signals on, and ends as
 * the child does. Call it before any thread starts. */
void reaper_start(void);
