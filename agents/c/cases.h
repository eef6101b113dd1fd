/* Picks the cases of a framework that has no option for it. exchange.h has the protocol. */
#pragma once

#include "probe.h"

#include <stdlib.h>

/* Counts the next case, and tells whether it is to run. The list is read once, since a case may clear the
 * environment. */
static inline bool takes_case(void) {
    static long number;
    static char *list;
    if (number++ == 0) {
        list = find_setting(environ, CASE_VARIABLE "=");
        faultline_event((Event){.kind = EVENT_PICKS}, NULL, 0);
    }
    for (char *at = list; at; at = *at == ',' ? at + 1 : NULL) {
        if (strtol(at, &at, 10) == number) {
            return true;
        }
    }
    return !list;
}
