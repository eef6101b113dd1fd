/* A finding is a trait that sets the failing tests at a place apart from the passing ones. */
#pragma once

#include "experiment/values/traits.h"

typedef struct {
    Trait trait;
    TestMask group;  /* the failing tests that it is about */
    double surprise; /* in nats: how unlikely its counts would be by chance, less the trait's cost */
    double chance;   /* that tests drawn at random would be set apart as well anywhere in the function */
} Finding;
