/* Demangles with the C++ library, and trims the result. */
#include "runners/native/gcov/names.h"

#include "runners/native/cases/pattern.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef char *Demangler(const char *name, char *buffer, size_t *size, int *status);

/* Whoever builds C++ has its library; nobody else should pay for loading it. */
static void *load_demangler(void *unused G_GNUC_UNUSED) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    return library ? dlsym(library, "__cxa_demangle") : NULL;
}

char *bare_name(const char *signature) {
    GString *name = g_string_new(NULL);
    int depth = 0;
    for (const char *at = signature; *at; at++) {
        if (depth == 0 && g_str_has_prefix(at, "operator") && !g_ascii_isalnum(at[8]) && at[8] != '_') {
            size_t length = at[8] ? 9 + strcspn(at + 9, "(") : 8;
            const char *arguments = g_strstr_len(at + 8, (gssize)length - 8, at[8] == '<' ? " <" : "<");
            g_string_append_len(name, at, arguments ? arguments - at : (gssize)length);
            break;
        }
        if (strchr("<([{", *at)) {
            depth++;
        } else if (strchr(">)]}", *at)) {
            depth = MAX(depth - 1, 0);
            if (depth == 0 && *at == ')' && at[1] != ':' && name->len > 0) {
                break;
            }
        } else if (depth == 0 && *at == ' ') {
            g_string_truncate(name, 0);
        } else if (depth == 0 && (*at != ':' || (name->len > 0 && !g_str_has_suffix(name->str, "::")))) {
            g_string_append_c(name, *at);
        }
    }
    return g_string_free(name, FALSE);
}

char *demangled_name(const char *linker_name) {
    static GOnce once = G_ONCE_INIT;
    Demangler *demangle = g_str_has_prefix(linker_name, "_Z") ? g_once(&once, load_demangler, NULL) : NULL;
    char *signature = demangle ? demangle(linker_name, NULL, NULL, &(int){0}) : NULL;
    return signature ? signature : g_strdup(linker_name);
}

char *readable_name(const char *linker_name) {
    g_autofree char *signature = demangled_name(linker_name);
    return g_str_equal(signature, linker_name) ? g_steal_pointer(&signature) : bare_name(signature);
}

Framework symbol_framework(const char *symbol) {
    if (g_str_has_suffix(symbol, "8TestBodyEv") || g_str_has_suffix(symbol, "11test_methodEv")) {
        return g_str_has_suffix(symbol, "8TestBodyEv") ? FRAMEWORK_GOOGLETEST : FRAMEWORK_BOOST;
    }
    bool is_catchs = strstr(symbol, "C_A_T_C_H") || strstr(symbol, "CATCH2_INTERNAL_TE");
    /* What is local to a function, such as a lambda, has that function's name within its own after "_ZZ". */
    if ((!is_catchs && !strstr(symbol, "DOCTEST_ANON_")) || g_str_has_prefix(symbol, "_ZZ")) {
        return FRAMEWORK_NONE;
    }
    g_autofree char *name = readable_name(symbol);
    bool is_case =
        pattern_matches(
            "(^|::)_*(C_A_T_C_H|CATCH2_INTERNAL_TE|DOCTEST_ANON_(FUNC|TMP|CLASS))\\w*\\d(::test|::f)?$",
            name) &&
        !pattern_matches("[CD][012]Ev$", symbol);
    return !is_case ? FRAMEWORK_NONE : is_catchs ? FRAMEWORK_CATCH2 : FRAMEWORK_DOCTEST;
}
