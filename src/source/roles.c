#include "source/roles.h"

#include <fnmatch.h>

/* Lists of globs for one part of a path. Those in lower case match in any case. */
static const char *const test_folders[] = {
    "test",       "tests",      "testsuite",   "testsuites", "testfixtures", "unittest",
    "unittests",  "selftest",   "__tests__",   "*[-_]test",  "*[-_]tests",   "test[-_]*",
    "tests[-_]*", "*[a-z]Test", "*[a-z]Tests", NULL,
};
static const char *const test_files[] = {
    "test.*",        "tests.*",     "test[-_]*",    "tests[-_]*",  "*[-_.]test.*",
    "*[-_.]tests.*", "*unittest.*", "*unittests.*", "conftest.py", "*[a-z]Test.*",
    "*[a-z]Tests.*", "Test[A-Z]*",  "runtests.*",   NULL,
};
static const char *const third_party_folders[] = {
    "third[-_]party",  "thirdparty",   "3rdparty",      "3rd[-_]party",
    "vendor",          "vendored",     "_vendor",       "extern",
    "external",        "externals",    "deps",          "_deps",
    "subprojects",     "node_modules", "site-packages", "dist-packages",
    "vcpkg_installed", "googletest*",  "gtest",         "gmock",
    "catch2*",         NULL,
};
static const char *const third_party_files[] = {
    "catch.hpp", "catch_amalgamated.*", "doctest.h", "gtest*.h",   "gtest*.cc", "gmock*.h",    "gmock*.cc",
    "acutest.h", "greatest.h",          "minunit.h", "munit.[ch]", "utest.h",   "cmocka.[ch]", NULL,
};

static bool is_named(const char *name, const char *const *globs) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (; *globs; globs++) {
        if (fnmatch(*globs, strchr(*globs, 'T') ? name : lower, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool scope_matches(const char *path, const char *const *globs) {
    const char *slash = strrchr(path, '/');
    for (; globs && *globs; globs++) {
        g_autofree char *glob = g_canonicalize_filename(*globs, "/"); /* without "./" or a last slash */
        if (!glob[1] || fnmatch(glob + 1, path, FNM_LEADING_DIR) == 0 ||
            (slash && fnmatch(glob + 1, slash + 1, 0) == 0)) {
            return true;
        }
    }
    return false;
}

FileRole scope_role(const char *path, const char *const *include, const char *const *exclude) {
    if (scope_matches(path, exclude)) {
        return ROLE_EXCLUDED;
    }
    if (scope_matches(path, include)) {
        return ROLE_SOURCE;
    }
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    /* Maven's layout says which is which, whatever the modules and packages are called. */
    for (char **part = parts; part[0] && part[1] && part[2] && part[3]; part++) {
        if (g_str_equal(part[0], "src") && (g_str_equal(part[1], "main") || g_str_equal(part[1], "test"))) {
            return g_str_equal(part[1], "main") ? ROLE_SOURCE : ROLE_TEST;
        }
    }
    for (char **part = parts; *part; part++) {
        if (is_named(*part, part[1] ? third_party_folders : third_party_files)) {
            return ROLE_THIRD_PARTY;
        }
        if (is_named(*part, part[1] ? test_folders : test_files)) {
            return ROLE_TEST;
        }
    }
    return ROLE_SOURCE;
}
