/* Where values come from: whether a test can hand one in, or the code makes it for itself. */
#pragma once

#include "source/project.h"

/* Sets the `history` of every variable. `project` must be resolved. The functions below need this first. */
void origins_trace(SourceProject *project);

/* Tells whether a test can choose the value: it is, or comes out of, an argument or an injected field. */
bool value_is_given(const Code *value);

/* Tells whether the value is put together from literals, settings and the calls that join paths. */
bool value_is_fixed(const Code *value);

/* An expression, and the method that it is in. */
typedef struct {
    const SourceMethod *method;
    const Code *code;
} Place;

/* Follows a value back through casts and through variables that are set once and cannot be given. It stops at
 * a static field of another class, since the value of that is not made here. */
Place value_source(Place value);

/* Likewise, and further back through the receivers of calls: from `client` to the `X.builder()` in its
 * making. */
Place value_maker(Place value);

/* Tells whether the node calls a method or function that needs no object. */
bool call_is_static(const Code *call);

/* Tells whether it runs only while its class or module loads. */
bool method_runs_at_load(const SourceMethod *method);

/* Tells whether an object of the class changes after it is built. */
bool class_has_state(const SourceClass *class);
