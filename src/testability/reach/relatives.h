/* Features that tell how a generator would fare with the classes around one: what stops it in a superclass,
 * an argument or the package often stops it here too, in ways that the walk over one class does not see. */
#pragma once

#include "testability/reach/profile.h"

typedef struct Relatives Relatives;

/* `outlooks` is by the id of a top-level class, and has `is_known` set for those that were profiled. It must
 * outlive the result. */
Relatives *relatives_new(const SourceProject *project, const Outlook *outlooks);
void relatives_free(Relatives *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relatives, relatives_free)

/* Writes the features of `top` to `profile`. */
void relatives_write(const Relatives *self, Profile *profile, const SourceClass *top);
