/* Tells the hazards that are no obstacle, because the code already lets a test get round them. */
#pragma once

#include "testability/findings/origins.h"

/* Tells whether the value only stands in where the caller gives none, as in `this(new Mailer())` and
 * `now = now or time.time()`. With `acts`, making the value already acts on the world. */
bool seam_is_default(Place value, bool acts);

/* Tells whether the method only hands one call on, and a test can put another in its place: it implements an
 * interface, or is there to be overridden. Such an adapter is what most remedies lead to. */
bool seam_is_adapter(const SourceMethod *method);

/* Tells whether the node writes to a log. */
bool call_is_logging(const Code *call);
