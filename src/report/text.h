/* Text for terminals. Whatever a user wrote goes through text_print, and so stays text. */
#pragma once

#include <glib.h>

#include "report/output.h"

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_PLACE } Style;

/* Prints in a style where the output has colour. Control characters, apart from newline and tab, and bytes
 * that are not UTF-8 are shown as U+FFFD. */
void text_print(const Output *out, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The first line of `text`, trimmed, with tabs as spaces, and cut with an ellipsis to `width` characters. */
char *text_clip(const char *text, size_t width);

/* As text_clip, but of a failure's message, whose lines up to any stack trace are joined: the first often
 * says only "Failure". NULL gives "". */
char *text_clip_message(const char *message, size_t width);
