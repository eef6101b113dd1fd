/* The one error domain. A message names the file, the line, the cause and what to do. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FAULTLINE_ERROR (faultline_error_quark())
GQuark faultline_error_quark(void);

/* The code of an error that the project's own command would have met too. Other errors have the code 0. */
enum { FAULTLINE_ERROR_RED = 1 };

/* Each sets `error` and returns false, so that a caller can `return fail(...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Opens the message with "path:line: ", or with "path: " where `line` is 0. */
bool fail_at(GError **error, const char *path, size_t line, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* "path: cannot ACTION: reason", with the reason taken from errno. */
bool fail_errno(GError **error, const char *path, const char *action);
