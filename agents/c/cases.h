/* Picks one case of a framework that has no option for it. exchange.h has the protocol. */
#pragma once

#include "probe.h"

#include <stdlib.h>
#include <sys/uio.h>

enum { EVERY_CASE = -1, LIST_CASES = 0 };

/* Read once, since a case may clear the environment. */
static inline long wanted_case(void) {
    static bool known;
    static long wanted;
    if (!known) {
        const char *value = find_setting(environ, CASE_VARIABLE "=");
        wanted = value ? strtol(value, NULL, 10) : EVERY_CASE;
        known = true;
    }
    return wanted;
}

/* Counts the next case, and tells whether it is to run. */
static inline bool takes_case(const char *name) {
    static long number;
    if (wanted_case() == LIST_CASES) {
        struct iovec line[] = {{"\n" CASE_MARK, sizeof CASE_MARK}, {(char *)name, strlen(name)}, {"\n", 1}};
        syscall(SYS_writev, STDOUT_FILENO, line, 3);
    }
    return wanted_case() == EVERY_CASE || wanted_case() == ++number;
}
