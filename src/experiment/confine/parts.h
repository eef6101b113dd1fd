/* The kernel's mechanisms from which confine.c is made. Each acts on the calling process and its future
 * children, and cannot be undone. Those that return false leave the cause in errno. */
#pragma once

#include "experiment/confine/confine.h"

/* namespaces.c: makes the next child the first process of a world of its own, with the same user. */
bool namespaces_prepare(void);

/* In that child: cuts off the network, and makes all files read-only but for overlays. Adds the folders that
 * can be written to `writable`. */
bool namespaces_enter(const Confinement *confinement, GPtrArray *writable);

/* landlock.c: the version of Landlock that the kernel has, or 0. */
int landlock_version(void);

/* The first version that stops signals, which came with Linux 6.12. */
enum { LANDLOCK_WITH_SIGNALS = 6 };

/* Forbids writing anywhere but below the `writable` folders, and, where the version allows, signals to
 * processes outside. Gives up the privileges of root, but for those over files. */
bool landlock_restrict(const GPtrArray *writable);

/* system_calls.c: forbids the sockets that lead out of the namespaces. */
bool system_calls_restrict_sockets(void);

/* For use without namespaces: forbids all sockets and shared System V objects. Calls that change a file's
 * mode, owner or times, which Landlock lets through, wait for an answer. Returns the descriptor to answer on,
 * or -1. */
int system_calls_restrict_all(void);

/* Lets the waiting call go ahead if its file is below `scratch`, and else makes it fail. */
void system_calls_answer(int listener, const char *scratch);
