/* Demangles with the C++ library, and trims the result. */
#include "runners/native/gcov/names.h"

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

/* What is local to a function, such as a lambda, has that function's name within its own after "_ZZ". */
Framework symbol_framework(const char *name) {
    if (!g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_ZZ")) {
        return FRAMEWORK_NONE;
    }
    bool is_catchs = strstr(name, "C_A_T_C_H_T_E_") || strstr(name, "CATCH2_INTERNAL_TE");
    bool is_doctests = strstr(name, "DOCTEST_ANON_FUNC_") || strstr(name, "DOCTEST_ANON_TMP_") ||
                       (strstr(name, "DOCTEST_ANON_CLASS_") && g_str_has_suffix(name, "1fEv"));
    bool is_plain = (is_catchs || is_doctests) && g_str_has_suffix(name, "v") && !strstr(name, "ITERATOR") &&
                    !strstr(name, "TestName") &&
                    !g_regex_match_simple("[CD][012]Ev$|reg_test", name, G_REGEX_RAW, 0);
    return g_str_has_suffix(name, "8TestBodyEv")       ? FRAMEWORK_GOOGLETEST
           : g_str_has_suffix(name, "11test_methodEv") ? FRAMEWORK_BOOST
           : is_catchs && is_plain                     ? FRAMEWORK_CATCH2
           : is_doctests && is_plain                   ? FRAMEWORK_DOCTEST
                                                       : FRAMEWORK_NONE;
}
