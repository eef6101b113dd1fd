/* Picks one case of a framework that has no option for it. exchange.h has the protocol. */
#pragma once

#include "probe.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

static inline bool runs_every_case(void) {
    return !getenv(CASE_VARIABLE);
}

/* Counts the next case, and tells whether it is to run. */
static inline bool takes_case(const char *name) {
    static long number;
    const char *wanted = getenv(CASE_VARIABLE);
    if (wanted && !*wanted) {
        struct iovec line[] = {{"\n" CASE_MARK, sizeof CASE_MARK}, {(char *)name, strlen(name)}, {"\n", 1}};
        syscall(SYS_writev, STDOUT_FILENO, line, 3);
    }
    return !wanted || strtol(wanted, NULL, 10) == ++number;
}
