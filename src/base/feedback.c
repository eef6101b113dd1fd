/* Formats a notice and hands it to whoever listens, if anyone does. */
#include "base/feedback.h"

G_GNUC_PRINTF(3, 0)
static void notify(Feedback *self, NoticeKind kind, const char *format, va_list arguments) {
    if (self) {
        g_autofree char *message = g_strdup_vprintf(format, arguments);
        self->notice(self, kind, message);
    }
}

void feedback_warn(Feedback *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    notify(self, NOTICE_WARNING, format, arguments);
    va_end(arguments);
}

void feedback_remark(Feedback *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    notify(self, NOTICE_REMARK, format, arguments);
    va_end(arguments);
}

void feedback_progress(Feedback *self, const char *task, size_t done, size_t total) {
    if (self) {
        self->progress(self, task, done, total);
    }
}
