/* A hand-written Makefile seldom knows all that its products depend on, and its user makes up for that with
 * `make clean`. This does the same for the copy. */
#pragma once

#include "runners/native/build/build.h"

/* Removes what may be out of date after the changes. With `knows_headers`, only after a file has gone. */
void stale_products_forget(const Build *build, const Changes *changes, bool knows_headers);

/* Makes the programs newer than all that was made by running them, such as a test's recorded output, so that
 * Make runs them again. */
void stale_programs_renew(const Build *build);

/* Deletes the programs that the build has made, so that the steps which follow their links are run again. */
void stale_programs_remove(const Build *build);
