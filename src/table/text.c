/* Walks the lines of a text in memory. */
#include "table/text.h"

#include <string.h>

#include "base/error.h"
#include "base/strings.h"

bool text_lines_open(TextLines *self, const char *path, const char *text, size_t length, GError **error) {
    if (length > G_MAXINT32) {
        return fail_at(error, path, 0, "the file is over the limit of 2 GB");
    }
    text = length ? text : "";
    *self = (TextLines){.next = text + bom_length(text, length), .end = text + length};
    const char *invalid = NULL;
    if (g_utf8_validate_len(text, length, &invalid)) {
        return true;
    }
    while (self->next <= invalid && text_lines_next(self)) {
    }
    return fail_at(error, path, self->number, "this is not UTF-8 text (byte 0x%02X); save the file as UTF-8",
                   (unsigned char)*invalid);
}

bool text_lines_next(TextLines *self) {
    if (self->next == self->end) {
        return false;
    }
    const char *at = self->start = self->next;
    /* In steps, or a file with only one kind of line end would be searched to its end for the other. */
    for (const char *found = NULL; !found && at < self->end;) {
        size_t step = MIN((size_t)(self->end - at), 512);
        const char *feed = memchr(at, '\n', step),
                   *carriage = memchr(at, '\r', feed ? (size_t)(feed - at) : step);
        found = carriage ? carriage : feed;
        at = found ? found : at + step;
    }
    self->length = (size_t)(at - self->start);
    at += at < self->end && *at == '\r';
    self->next = at + (at < self->end && *at == '\n');
    self->number++;
    return true;
}
