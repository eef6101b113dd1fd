/* Keeps the visits that rewritten code reports (watching.h), and writes them when the probe ends a test, in
 * the form of src/runners/watch.h.
 *
 * A test may end in a signal handler, so nothing here uses malloc or a stream. The clock is the system's, in
 * nanoseconds, since it must order the visits of several libraries and processes. */
#include "watching.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum {
    PLACES = 1 << 13,
    FIRST_KEPT = 6,
    MOST_KEPT = 24,
    MOST_READ = 2000,
    TEXT_LIMIT = 80,
    LENGTH_LIMIT = 1024, /* a longer string is given this length */
    VALUES_SIZE = 1024,
    LOG_SIZE = 16 << 20,
    PAGE = 4096, /* or a multiple of it */
};

typedef struct {
    const char *head;
    uint64_t clock;
    uint32_t count, kept, length;
    uint32_t texts[MOST_KEPT], patterns[MOST_KEPT]; /* hashes of the kept visits */
    bool is_last_kept;
    char values[VALUES_SIZE];
} Place;

/* Mapped on first use, and only the pages in use take memory. */
typedef struct {
    Place *table[2 * PLACES];
    uint32_t place_count, logged;
    Place places[PLACES];
    char log[LOG_SIZE];
} Visits;

static Visits *visits;
static atomic_flag is_busy = ATOMIC_FLAG_INIT; /* A visit that finds it set, on another thread, is lost. */
static Place *current;
static uint32_t pattern;
static int saved_errno;

void faultline_on_cut(void (*write_visits)(int descriptor));
void *__asan_region_is_poisoned(void *address, size_t size) __attribute__((weak, visibility("default")));

static uint32_t mix(uint32_t hash, uint32_t item) {
    return (hash ^ item) * 16777619U; /* FNV-1a */
}

static void log_bytes(const char *text, size_t length) {
    memcpy(visits->log + visits->logged, text, length);
    visits->logged += length;
}

static void log_visit(const Place *place) {
    char digits[24], *first = digits + sizeof digits;
    for (uint64_t clock = place->clock; clock; clock /= 10) {
        *--first = (char)('0' + clock % 10);
    }
    *--first = '\t';
    if (visits->logged + 2 * VALUES_SIZE < LOG_SIZE) {
        log_bytes(place->head, strlen(place->head));
        log_bytes(first, (size_t)(digits + sizeof digits - first));
        log_bytes(place->values, place->length);
        log_bytes("\n", 1);
    }
}

static void write_visits(int descriptor) {
    for (Place *place = visits->places; place < visits->places + visits->place_count; place++) {
        if (place->count && !place->is_last_kept) {
            log_visit(place);
        }
        place->count = place->kept = 0;
    }
    syscall(SYS_write, descriptor, visits->log, visits->logged);
    visits->logged = 0;
}

static Place *find_place(const char *head) {
    if (!visits) {
        void *memory = mmap(NULL, sizeof *visits, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED) {
            return NULL;
        }
        visits = memory;
        faultline_on_cut(write_visits);
    }
    size_t slot = (uintptr_t)head % (2 * PLACES);
    while (visits->table[slot] && visits->table[slot]->head != head) {
        slot = (slot + 1) % (2 * PLACES);
    }
    if (!visits->table[slot] && visits->place_count < PLACES) {
        visits->table[slot] = &visits->places[visits->place_count++];
        visits->table[slot]->head = head;
    }
    return visits->table[slot];
}

int faultline_visit_begin(const char *place) {
    if (atomic_flag_test_and_set_explicit(&is_busy, memory_order_acquire)) {
        return false;
    }
    saved_errno = errno;
    struct timespec now;
    current = find_place(place);
    if (current && clock_gettime(CLOCK_MONOTONIC, &now) == 0) {
        current->clock = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
        current->length = pattern = 0;
        current->is_last_kept = false;
        current->count += current->count <= MOST_READ;
        if (current->count <= MOST_READ) {
            return true;
        }
    }
    errno = saved_errno;
    atomic_flag_clear_explicit(&is_busy, memory_order_release);
    return false;
}

int faultline_visit_end(void) {
    uint32_t text = 0;
    for (uint32_t i = 0; i < current->length; i++) {
        text = mix(text, (unsigned char)current->values[i]);
    }
    bool is_new = current->kept < MOST_KEPT;
    for (uint32_t i = 0; is_new && i < current->kept; i++) {
        is_new = current->texts[i] != text && (current->kept < FIRST_KEPT || current->patterns[i] != pattern);
    }
    if (is_new) {
        current->texts[current->kept] = text;
        current->patterns[current->kept++] = pattern;
        current->is_last_kept = true;
        log_visit(current);
    }
    errno = saved_errno;
    atomic_flag_clear_explicit(&is_busy, memory_order_release);
    return true;
}

/* The kernel reads the new signal mask before it looks at the request, which is invalid, so the error tells
 * whether the address can be read, and nothing changes. */
static bool is_mapped(uintptr_t address) {
    return address >= PAGE &&
           (syscall(SYS_rt_sigprocmask, -1, address & ~(uintptr_t)7, NULL, 8) == 0 || errno != EFAULT);
}

static bool is_poisoned(const volatile void *address) {
    return __asan_region_is_poisoned && __asan_region_is_poisoned((void *)address, 1);
}

int faultline_readable(const volatile void *address) {
    return is_mapped((uintptr_t)address) && !is_poisoned(address);
}

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length =
        vsnprintf(current->values + current->length, VALUES_SIZE - current->length, format, arguments);
    va_end(arguments);
    current->length += length > 0 && current->length + (unsigned)length < VALUES_SIZE ? length : 0;
}

static void add_text(const char *name, char kind, const char *text, size_t length) {
    char escaped[2 * TEXT_LIMIT + 1], *out = escaped;
    for (size_t i = 0; i < length && i < TEXT_LIMIT && text[i]; i++) {
        unsigned char byte = (unsigned char)text[i];
        bool is_special = byte == '\\' || byte == '\t' || byte == '\n' || byte == '\r';
        if (is_special || (kind == 'y' && byte >= 0x80)) {
            *out++ = (char)(is_special ? '\\' : 0xc0 | byte >> 6);
            byte = byte == '\t'   ? 't'
                   : byte == '\n' ? 'n'
                   : byte == '\r' ? 'r'
                                  : byte & (is_special ? 0xff : 0xbf);
        }
        *out++ = (char)byte;
    }
    *out = '\0';
    add("\t%s\t%c%zu:%s", name, kind, length, escaped);
    pattern = mix(pattern, length < 2 ? length : 2);
}

/* A pointer to characters need not point to a string, so each page is tried before it is read. */
static void add_string(const char *name, char kind, const char *text) {
    size_t length = 0;
    while (length < LENGTH_LIMIT &&
           ((uintptr_t)(text + length) % PAGE || is_mapped((uintptr_t)(text + length))) &&
           !is_poisoned(text + length) && text[length]) {
        length++;
    }
    add_text(name, kind, text, length);
}

static void add_pointer(const char *name, int kind, const void *pointer) {
    bool is_text = kind != 'p' && faultline_readable(pointer);
    pattern = mix(pattern, !pointer);
    if (is_text) {
        add_string(name, (char)kind, pointer);
    } else {
        add("\t%s\t%s", name, pointer ? "opointer" : "n");
    }
}

static void add_integer(const char *name, bool is_negative, unsigned long long bits) {
    add("\t%s\ti%s%llu", name, is_negative ? "-" : "", is_negative ? -bits : bits);
    pattern = mix(pattern, is_negative ? 2 : bits != 0);
}

static void add_real(const char *name, double number) {
    uint32_t start = current->length;
    add("\t%s\tf%.15g", name, number);
    char *comma =
        memchr(current->values + start, ',', current->length - start); /* as some locales write it */
    if (comma) {
        *comma = '.';
    }
    pattern = mix(pattern, (number > 0) + 2 * (number < 0) + 4 * !__builtin_isfinite(number));
}

int faultline_see(const char *name, int kind, ...) {
    va_list value;
    va_start(value, kind);
    if (kind == 'i' || kind == 'I') {
        long long number = kind == 'i' ? va_arg(value, int) : va_arg(value, long long);
        add_integer(name, number < 0, (unsigned long long)number);
    } else if (kind == 'u' || kind == 'U') {
        add_integer(name, false, kind == 'u' ? va_arg(value, unsigned) : va_arg(value, unsigned long long));
    } else if (kind == 'b' || kind == 'n') {
        unsigned long number = kind == 'b' ? va_arg(value, int) != 0 : va_arg(value, unsigned long);
        add(kind == 'b' ? "\t%s\tb%lu" : "\t%s\tc%lu:container", name, number);
        pattern = mix(pattern, number != 0);
    } else if (kind == 'c') {
        char character = (char)va_arg(value, int);
        add_text(name, character & 0x80 ? 'y' : 's', &character, character != 0);
        pattern = mix(pattern, character < '0' ? (uint32_t)character : 0);
    } else if (kind == 'f' || kind == 'F') {
        add_real(name, kind == 'f' ? va_arg(value, double) : (double)va_arg(value, long double));
    } else if (kind == 'S') {
        const char *text = va_arg(value, const char *);
        size_t length = va_arg(value, unsigned long);
        add_text(name, 's', text, faultline_readable(text) ? length : 0);
    } else if (kind != 'o') {
        add_pointer(name, kind, va_arg(value, const void *));
    }
    va_end(value);
    return true;
}
