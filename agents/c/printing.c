/* Sees what a program prints, by standing before the C library's functions. The output itself goes where and
 * when it would have gone. Libraries such as libstdc++ and cmocka print through these functions too, and a
 * program's own definitions take their place. */
#undef _FORTIFY_SOURCE
#define __NO_INLINE__ 1 /* or stdio.h would define some of them */
#include "cuts.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library has its own names. */

int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list arguments);

/* The definition that ours hides. */
#define NEXT(name)                                                                                           \
    ({                                                                                                       \
        static __typeof__(name) *next;                                                                       \
        next ? next : (next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name));                                  \
    })

enum { UNCHECKED = -1, LONGEST_PRINT = 2048 };

static bool is_wanted(const FILE *stream) {
    return (stream == stdout || stream == stderr) && faultline_wants_text();
}

static int print(FILE *stream, int flag, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int before = errno;
    int result = flag == UNCHECKED ? NEXT(vfprintf)(stream, format, arguments)
                                   : NEXT(__vfprintf_chk)(stream, flag, format, arguments);
    if (result > 0 && is_wanted(stream)) {
        char text[LONGEST_PRINT];
        int after = errno;
        errno = before; /* for %m */
        vsnprintf(text, sizeof text, format, again);
        errno = after;
        text[sizeof text - 2] = '\n';
        faultline_note_printed(text, result < LONGEST_PRINT ? (size_t)result : sizeof text - 1);
    }
    va_end(again);
    return result;
}

#define PRINT(stream, flag, format)                                                                          \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    int result = print(stream, flag, format, arguments);                                                     \
    va_end(arguments);                                                                                       \
    return result

EXPORTED int printf(const char *format, ...) {
    PRINT(stdout, UNCHECKED, format);
}

EXPORTED int fprintf(FILE *stream, const char *format, ...) {
    PRINT(stream, UNCHECKED, format);
}

EXPORTED int __printf_chk(int flag, const char *format, ...) {
    PRINT(stdout, flag, format);
}

EXPORTED int __fprintf_chk(FILE *stream, int flag, const char *format, ...) {
    PRINT(stream, flag, format);
}

EXPORTED int vprintf(const char *format, va_list arguments) {
    return print(stdout, UNCHECKED, format, arguments);
}

EXPORTED int vfprintf(FILE *stream, const char *format, va_list arguments) {
    return print(stream, UNCHECKED, format, arguments);
}

EXPORTED int __vprintf_chk(int flag, const char *format, va_list arguments) {
    return print(stdout, flag, format, arguments);
}

EXPORTED int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list arguments) {
    return print(stream, flag, format, arguments);
}

EXPORTED size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    size_t written = NEXT(fwrite)(data, size, count, stream);
    if (is_wanted(stream)) {
        faultline_note_printed(data, size * written);
    }
    return written;
}

EXPORTED int fputs(const char *text, FILE *stream) {
    int result = NEXT(fputs)(text, stream);
    if (is_wanted(stream)) {
        faultline_note_printed(text, strlen(text));
    }
    return result;
}

EXPORTED int puts(const char *text) {
    int result = NEXT(puts)(text);
    if (is_wanted(stdout)) {
        faultline_note_printed(text, strlen(text));
        faultline_note_printed("\n", 1);
    }
    return result;
}

static int put(int character, FILE *stream) {
    int result = NEXT(fputc)(character, stream);
    if (is_wanted(stream)) {
        faultline_note_printed(&(char){(char)character}, 1);
    }
    return result;
}

EXPORTED int fputc(int character, FILE *stream) {
    return put(character, stream);
}

EXPORTED int putc(int character, FILE *stream) {
    return put(character, stream);
}

EXPORTED int putchar(int character) {
    return put(character, stdout);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
