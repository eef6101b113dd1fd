/* What is known of calls into the standard libraries and their best-known neighbours. */
#pragma once

#include <glib.h>

#include "testability/findings/hazards.h"

typedef enum {
    WHEN_ALWAYS,
    WHEN_NO_ARGUMENTS,
    WHEN_ONE_ARGUMENT,
    WHEN_NO_CLOCK, /* no argument is a clock */
    /* The rest are about files. */
    WHEN_FILE,         /* as WHEN_PATH, if the first argument is a file */
    WHEN_FILE_OR_NAME, /* likewise, or a string */
    WHEN_PATH,         /* it depends on who chooses the path: the receiver, or else the first argument */
} CallCondition;

/* Names are separated by spaces. One that ends in "*" is a prefix, and "new" stands for a constructor. */
typedef struct {
    const char *owners; /* qualified names of classes or modules */
    const char *members;
    Hazard hazard;
    CallCondition condition;
    /* Where the call only makes a client: the methods of that, or of what it returns, that do the deed. */
    const char *deeds;
} KnownCall;

typedef struct KnownCalls KnownCalls;

KnownCalls *known_calls_new(Names *names);
void known_calls_free(KnownCalls *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownCalls, known_calls_free)

/* Returns what is known of a call, creation or field of a class without source, or NULL. */
const KnownCall *known_calls_find(const KnownCalls *self, const Code *code);

/* Tells whether `name` is among `patterns`, which are written as in KnownCall. */
bool name_matches(const char *name, const char *patterns);
