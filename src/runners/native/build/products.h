/* The instrumented programs and libraries of a build, and what their symbols tell of them. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    bool is_program;
    bool can_serve;  /* it may run as a fork server */
    bool may_thread; /* it, or a library that is not the project's, may start threads */
    bool has_cases;  /* it is built on a test framework */
    int64_t time;    /* of its last change, in microseconds */
} Product;

/* Returns every Product below `folder`, in order of path. */
GPtrArray *products_find(const char *folder);

/* Returns the shared libraries below `folder`, and the product at `path`. */
GPtrArray *products_find_around(const char *folder, const char *path);

/* The product that `path` leads to, or NULL. */
const Product *products_get(GPtrArray *products, const char *path);
