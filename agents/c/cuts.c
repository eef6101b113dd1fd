/* Makes the cuts, and keeps what the program prints between them. The text waits in the slice, so that the
 * last words of a process that crashes are kept too. */
#include "cuts.h"

#include <errno.h>

enum {
    COUNTS_PER_EVENT = 4096,
    LINE_CUTS = 5000,
    FAILURE_CUTS = 200,
    TEXT_LIMIT = 1 << 20,
    LINE_START = 256
};

/* Threads and signal handlers never wait for it: they do without their cut. */
static pid_t holder;

static bool lock(void) {
    pid_t self = (pid_t)(faultline_slice.process | 1);
    return __atomic_exchange_n(&holder, self, __ATOMIC_ACQUIRE) != self;
}

static void unlock(void) {
    __atomic_store_n(&holder, 0, __ATOMIC_RELEASE);
}

bool faultline_cuts(void) {
    static enum { UNKNOWN, YES, NO } answer;
    if (answer == UNKNOWN && faultline_slice.process) {
        answer = find_setting(environ, WHOLE_VARIABLE "=") ? NO : YES;
    }
    return answer == YES;
}

static void move_counts(int file, Slice *slice) {
    static Count counts[COUNTS_PER_EVENT];
    uint64_t *end = (uint64_t *)((char *)slice + slice->size);
    size_t length = 0;
    for (uint64_t *counter = (uint64_t *)(slice + 1); counter < end; counter++) {
        if (*counter) {
            counts[length++] = (Count){(uint64_t)((char *)counter - (char *)slice),
                                       __atomic_exchange_n(counter, 0, __ATOMIC_RELAXED)};
        }
        if (length == COUNTS_PER_EVENT || (length > 0 && counter + 1 == end)) {
            faultline_write_event(file, (Event){.kind = EVENT_COUNTS, .value = slice->place}, counts,
                                  length * sizeof *counts);
            length = 0;
        }
    }
}

static void move_text(int file) {
    if (faultline_slice.text_length > 0) {
        faultline_write_event(file, (Event){.kind = EVENT_TEXT}, faultline_slice.text,
                              faultline_slice.text_length % (SLICE_TEXT + 1));
        faultline_slice.text_length = 0;
    }
}

static void cut(Event event, const void *data, size_t size, long *budget) {
    if (*budget <= 0 || !faultline_is_recording()) {
        return;
    }
    int saved = errno, file = faultline_open_events();
    uint64_t bytes = 0;
    for (Slice *const *slice = faultline_slices(); *slice; slice++) {
        move_counts(file, *slice);
        faultline_flush_slice(*slice);
        bytes += (*slice)->size;
    }
    *budget -= 1 + (long)(bytes / BYTES_PER_CUT);
    move_text(file);
    faultline_write_event(file, event, data, size);
    close_file(file);
    errno = saved;
}

void faultline_cut(Event event, const void *data, size_t size, long *budget) {
    if (lock()) {
        cut(event, data, size, budget);
        unlock();
    }
}

static char line[LINE_START + 1]; /* in lower case */
static size_t line_length, printed;

static bool line_holds(const char *const *words) {
    while (*words && !strstr(line, *words)) {
        words++;
    }
    return *words != NULL;
}

/* Failures have a budget of their own, which a long row of passes cannot use up. */
static void end_line(void) {
    static const char *const bad[] = {"fail",  "not ok", "error", "expect", "assert",
                                      "match", "wrong",  "✗",     NULL};
    static const char *const good[] = {"ok",    "pass",   "skip", "succe", "ignore",
                                       "[ run", "test: ", "✓",    "✔",     NULL};
    static long lines = LINE_CUTS, failures = FAILURE_CUTS;
    line[line_length] = '\0';
    line_length = 0;
    bool is_bad = line_holds(bad);
    if (is_bad || line_holds(good)) {
        cut((Event){.kind = EVENT_PRINT}, NULL, 0, is_bad && lines <= 0 ? &failures : &lines);
    }
}

bool faultline_wants_text(void) {
    return printed < TEXT_LIMIT && faultline_cuts();
}

void faultline_note_printed(const char *text, size_t length) {
    if (!lock()) {
        return;
    }
    for (const char *at = text; at < text + length && printed < TEXT_LIMIT; at++, printed++) {
        if (faultline_slice.text_length >= SLICE_TEXT) {
            int saved = errno, file = faultline_open_events();
            move_text(file);
            close_file(file);
            errno = saved;
        }
        faultline_slice.text[faultline_slice.text_length++] = *at;
        if (*at == '\n') {
            end_line();
            continue;
        }
        /* A verdict stands at the start of a line or at its end, so a long line loses its middle. */
        if (line_length == LINE_START) {
            line_length -= LINE_START / 4;
            memcpy(line + LINE_START / 2, line + line_length, LINE_START / 4);
        }
        line[line_length++] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at ? *at : ' ');
    }
    unlock();
}
