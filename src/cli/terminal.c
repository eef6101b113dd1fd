/* Writes notices to standard error. On a terminal it also keeps one line of progress, which it erases before
 * each notice. */
#include "cli/terminal.h"

#include <unistd.h>

#include "report/text.h"

enum { BAR_WIDTH = 24, REDRAW_MICROSECONDS = 100000 };

static bool is_capable(FILE *file) {
    return isatty(fileno(file)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool terminal_has_colour(FILE *file) {
    const char *refusal = g_getenv("NO_COLOR");
    return is_capable(file) && !(refusal && *refusal);
}

static void erase_bar(Terminal *self) {
    if (self->bar_shown) {
        fputs("\r\033[K", stderr);
        self->bar_shown = false;
    }
}

static void say(Terminal *self, Style style, const char *label, const char *message) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    erase_bar(self);
    Output out = {stderr, FORMAT_TEXT, terminal_has_colour(stderr)};
    text_print(&out, style, "%s", label);
    text_print(&out, STYLE_PLAIN, "%s\n", message);
}

static bool is_new_warning(Terminal *self, const char *message) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    return g_hash_table_add(self->warnings, g_strdup(message));
}

/* A command may run the tests and rank them several times, and meet the same trouble each time. */
static void show_notice(Feedback *feedback, NoticeKind kind, const char *message) {
    Terminal *self = (Terminal *)feedback;
    if (kind != NOTICE_WARNING || is_new_warning(self, message)) {
        say(self, STYLE_YELLOW, kind == NOTICE_WARNING ? "warning: " : "", message);
    }
}

static void show_progress(Feedback *feedback, const char *task, size_t done, size_t total) {
    Terminal *self = (Terminal *)feedback;
    if (!self->interactive) {
        return;
    }
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    gint64 now = g_get_monotonic_time();
    if (done == total) {
        erase_bar(self);
    } else if (now >= self->next_draw) {
        self->next_draw = now + REDRAW_MICROSECONDS;
        self->bar_shown = true;
        g_autoptr(GString) bar = g_string_new(NULL);
        for (size_t cell = 0; total && cell < BAR_WIDTH; cell++) {
            g_string_append(bar, cell * total < done * BAR_WIDTH ? "\u2588" : "\u2591");
        }
        g_string_append_printf(bar, " %zu", done);
        if (total) {
            g_string_append_printf(bar, "/%zu", total);
        }
        fprintf(stderr, "\r%s %s\033[K", task, bar->str);
    }
}

void terminal_init(Terminal *self) {
    *self = (Terminal){
        .feedback = {show_notice, show_progress},
        .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .interactive = is_capable(stderr),
        .next_draw = g_get_monotonic_time() + REDRAW_MICROSECONDS,
    };
}

void terminal_finish(Terminal *self, const char *error) {
    g_clear_pointer(&self->warnings, g_hash_table_unref);
    erase_bar(self);
    if (error) {
        say(self, STYLE_RED, "error: ", error);
    }
}
