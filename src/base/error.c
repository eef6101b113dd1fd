/* Makes the errors that every layer returns, with the file and line in front of the cause. */
#include "base/error.h"

#include <errno.h>

GQuark faultline_error_quark(void) {
    return g_quark_from_static_string("faultline");
}

bool fail(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(FAULTLINE_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_at(GError **error, const char *path, size_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return line ? fail(error, "%s:%zu: %s", path, line, cause) : fail(error, "%s: %s", path, cause);
}

bool fail_errno(GError **error, const char *path, const char *action) {
    return fail_at(error, path, 0, "cannot %s: %s", action, g_strerror(errno));
}
