/* Turns a selection into orders for the probe, which leaves out only whole top-level tests (names.h): a
 * subtest may count on those before it.
 *
 * The orders are a file of records, in the form of runners/probe.h:
 *
 *   limit   DURATION               the time that a test may take
 *   lenient -                      the command's own -timeout, if it has one, replaces the limit
 *   marks   KEY START END ROLE     where a file's marks lie (files.h); ROLE is `test` or `source`
 *   only    NAME                   run this top-level test, and none that is not listed so
 *   ordered -                      run them in that order
 *   stop    -                      end after the first failure of a test that is asked for
 *   asked   NAME                   report this test, even if its subtests would stand for it
 *   done    NAME                   leave out this top-level test
 *   dead    NAME                   leave out this test, subtest or row, which has panicked or ended a process
 */
#pragma once

#include "runners/go/files.h"

/* `earlier` holds the names of all tests of the last recorded run. `files`, of GoFile, and `variant` may be
 * NULL. */
GString *go_orders_new(const RunOptions *options, const TestSelection *tests, const Variant *variant,
                       const GArray *files, char *const *earlier);

void go_orders_add(GString *orders, const char *kind, const char *name);
