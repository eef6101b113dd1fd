/* Reads the lists of cases that test programs print. */
#pragma once

#include "base/error.h"

typedef struct {
    char *name;
    char *selector;        /* the argument that runs this case alone; NULL if the probe picks it */
    GPtrArray *parameters; /* name, value, name, value... */
    bool disabled;
} ListedCase;

/* Each returns a list of ListedCase. */
GPtrArray *googletest_parse_listing(const char *text);
GPtrArray *catch2_parse_listing(const char *text);
GPtrArray *doctest_parse_listing(const char *text);
GPtrArray *boost_parse_listing(const char *text);
GPtrArray *probe_parse_listing(const char *text);
