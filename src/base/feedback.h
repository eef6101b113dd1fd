/* How library code reaches the user without printing: warnings, remarks and progress. */
#pragma once

#include <glib.h>
#include <stddef.h>

typedef enum { NOTICE_REMARK, NOTICE_WARNING } NoticeKind;

typedef struct Feedback Feedback;
struct Feedback {
    void (*notice)(Feedback *self, NoticeKind kind, const char *message);
    void (*progress)(Feedback *self, const char *task, size_t done, size_t total);
};

/* All three may be called from any thread, and do nothing where `self` is NULL. */
void feedback_warn(Feedback *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void feedback_remark(Feedback *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `total` is 0 where it is unknown. The task ends when `done` equals `total`. */
void feedback_progress(Feedback *self, const char *task, size_t done, size_t total);
