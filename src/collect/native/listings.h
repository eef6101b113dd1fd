/* Reads the lists of cases that GoogleTest and Catch2 programs print. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    char *selector;        /* the argument that runs this case alone */
    GPtrArray *parameters; /* name, value, name, value... */
    bool disabled;
} ListedCase;

/* Each returns a list of ListedCase. */
GPtrArray *googletest_parse_listing(const char *text);
GPtrArray *catch2_parse_listing(const char *text);
