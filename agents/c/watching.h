/* Stands at the head of each file that faultline rewrites to watch its values. It is read as any version of C
 * or C++, before the file's own settings, so it includes nothing. The functions are weak: a program that is
 * linked without the probe still works. */
#ifndef FAULTLINE_WATCHING_H
#define FAULTLINE_WATCHING_H

#ifdef __cplusplus
extern "C" {
#endif

/* Counts a visit to the place, whose text is "EVENT\tWATCH\tLINE". Tells whether its values are wanted; if
 * so, faultline_visit_end must follow them. */
int faultline_visit_begin(const char *place) __attribute__((weak));
int faultline_visit_end(void) __attribute__((weak));

/* The kind of the value that follows: b for bool, c char, i int, u unsigned, I and U the long ones, f double,
 * F long double, s a string, y bytes, p another pointer, S a pointer and a length, n a length, and o anything
 * else. */
int faultline_see(const char *name, int kind, ...) __attribute__((weak));

int faultline_readable(const volatile void *address) __attribute__((weak));

#ifdef __cplusplus
}
#endif

#define FAULTLINE_VISIT(place, values)                                                                       \
    ((void)(faultline_visit_begin && faultline_visit_begin(place) && ((void)(values), faultline_visit_end())))

/* clang-format off */
#ifndef __cplusplus

/* An array becomes a pointer after a comma. Class 1 is integers, 3 enumerations and 5 pointers. */
#define FAULTLINE_KIND(x) __extension__ _Generic(((void)0, x),                                               \
    _Bool: 'b', char: 'c', unsigned: 'u', long: 'I', long long: 'I', unsigned long: 'U',                     \
    unsigned long long: 'U', float: 'f', double: 'f', long double: 'F', char *: 's', const char *: 's',      \
    unsigned char *: 'y', const unsigned char *: 'y',                                                        \
    default: __builtin_classify_type(((void)0, x)) == 5 ? 'p'                                                \
             : (__builtin_classify_type(((void)0, x)) | 2) == 3 && sizeof((void)0, x) <= 8 ? 'i' : 'o')
#define FAULTLINE_SEE(name, x) faultline_see(name, FAULTLINE_KIND(x), x)
#define FAULTLINE_READABLE(x) faultline_readable(x)

#else

/* Only the standard library's own sizes and characters are asked for. Overloads tell them by the allocator and
 * by the name of the type, so that no class of the user's is called. */
extern "C++" {
template <class T> struct faultline_type {
    static bool is_standard() {
        const char *name = __builtin_strchr(__PRETTY_FUNCTION__, '=');
        return name && __builtin_strncmp(name, "= std::", 7) == 0;
    }
};
template <int N> struct faultline_rank : faultline_rank<N - 1> {};
template <> struct faultline_rank<0> {};
template <class T> int faultline_other(const char *name, const T &value, faultline_rank<0>) {
    int number = 0;
    if (!__is_enum(T) || sizeof(T) > sizeof number) return faultline_see(name, 'o');
    __builtin_memcpy(&number, (const void *)__builtin_addressof(value), sizeof(T) < sizeof number ? sizeof(T) : sizeof number);
    return faultline_see(name, 'i', number);
}
#if __cplusplus >= 201103L
template <class T> auto faultline_other(const char *name, const T &value, faultline_rank<1>) -> decltype((unsigned long)value.size(), 0) {
    return faultline_type<T>::is_standard() ? faultline_see(name, 'n', (unsigned long)value.size()) : faultline_see(name, 'o');
}
template <class T> auto faultline_other(const char *name, const T &value, faultline_rank<2>)
    -> decltype(T::npos, static_cast<const char *>(value.data()), (unsigned long)value.size(), 0) {
    return faultline_type<T>::is_standard() ? faultline_see(name, 'S', value.data(), (unsigned long)value.size()) : faultline_see(name, 'o');
}
#endif
template <class T> int faultline_show(const char *name, const T &value) { return faultline_other(name, value, faultline_rank<2>()); }
template <class T> int faultline_show(const char *name, T *const &value) { return faultline_see(name, 'p', value); }
#define FAULTLINE_SHOW(type, kind) inline int faultline_show(const char *name, type value) { return faultline_see(name, kind, value); }
FAULTLINE_SHOW(bool, 'b') FAULTLINE_SHOW(char, 'c') FAULTLINE_SHOW(signed char, 'i') FAULTLINE_SHOW(unsigned char, 'i')
FAULTLINE_SHOW(short, 'i') FAULTLINE_SHOW(unsigned short, 'i') FAULTLINE_SHOW(int, 'i') FAULTLINE_SHOW(unsigned, 'u')
FAULTLINE_SHOW(long, 'I') FAULTLINE_SHOW(long long, 'I') FAULTLINE_SHOW(unsigned long, 'U') FAULTLINE_SHOW(unsigned long long, 'U')
FAULTLINE_SHOW(float, 'f') FAULTLINE_SHOW(double, 'f') FAULTLINE_SHOW(long double, 'F') FAULTLINE_SHOW(char *, 's')
FAULTLINE_SHOW(const char *, 's')

/* The arrow of a smart pointer or an iterator may be the user's code. */
template <class T> int faultline_may_follow(const T &) { return 0; }
template <class T> int faultline_may_follow(T *const &pointer) { return faultline_readable(pointer); }
}
#define FAULTLINE_SEE(name, x) faultline_show(name, x)
#define FAULTLINE_READABLE(x) faultline_may_follow(x)

#endif
/* clang-format on */

#endif
