/* A file's role is told from the usual names of folders and files. Where a build tool fixes the layout, as
 * Maven does, that wins, since a package may have any name. */
#include "source/roles.h"

#include <fnmatch.h>

/* Lists of globs for one part of a path. Those in lower case match in any case. */
static const char *const test_folders[] = {
    "test",       "tests",      "testsuite",   "testsuites", "testfixtures", "unittest",
    "unittests",  "selftest",   "__tests__",   "*[-_]test",  "*[-_]tests",   "test[-_]*",
    "tests[-_]*", "*[a-z]Test", "*[a-z]Tests", "__mocks__",  "testdata",     NULL,
};
static const char *const test_files[] = {
    "test.*",        "tests.*",     "test[-_]*",    "tests[-_]*",   "*[-_.]test.*",
    "*[-_.]tests.*", "*unittest.*", "*unittests.*", "conftest.py",  "*[a-z]Test.*",
    "*[a-z]Tests.*", "Test[A-Z]*",  "runtests.*",   "*.spec.[jt]s", "*.spec.[cm][jt]s",
    "*.spec.[jt]sx", NULL,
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

/* Folders that hold tests in one ecosystem only: those for `endings`. */
static const struct {
    const char *const *folders, *const *endings;
} own_test_folders[] = {
    {(const char *const[]){"spec", "specs", NULL},
     (const char *const[]){"*[-_.]spec.*", "*[a-z]spec.[jt]s", NULL}},
    {(const char *const[]){"benches", NULL}, (const char *const[]){"*.rs", NULL}},
    {(const char *const[]){"t", NULL}, (const char *const[]){"*.[ch]", "*.cc", "*.[ch]pp", NULL}},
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

FileRole role_of_source_set(const char *name) {
    bool is_test = g_str_has_prefix(name, "test") || strstr(name, "Test") || g_str_equal(name, "it") ||
                   g_str_equal(name, "jmh");
    return is_test ? ROLE_TEST : ROLE_SOURCE;
}

FileRole role_of_folder(const char *name) {
    return is_named(name, third_party_folders) ? ROLE_THIRD_PARTY
           : is_named(name, test_folders)      ? ROLE_TEST
                                               : ROLE_SOURCE;
}

static FileRole role_of_file(const char *name, char **parts) {
    for (size_t i = 0; i < G_N_ELEMENTS(own_test_folders); i++) {
        for (char **part = parts; part[1]; part++) {
            if (is_named(*part, own_test_folders[i].folders) && is_named(name, own_test_folders[i].endings)) {
                return ROLE_TEST;
            }
        }
    }
    return is_named(name, third_party_files) ? ROLE_THIRD_PARTY
           : is_named(name, test_files)      ? ROLE_TEST
                                             : ROLE_SOURCE;
}

/* Tells whether the parts of a path begin as in src/main/java/A.java. */
static bool opens_source_set(char **part) {
    static const char *const languages[] = {"java", "kotlin", "scala", "groovy", NULL};
    return g_str_equal(part[0], "src") && part[1] && part[2] && part[3] &&
           (g_str_equal(part[1], "main") || g_str_equal(part[1], "test") ||
            g_strv_contains(languages, part[2]));
}

FileRole scope_role(const char *path, const char *const *include, const char *const *exclude) {
    if (scope_matches(path, exclude)) {
        return ROLE_EXCLUDED;
    }
    if (scope_matches(path, include)) {
        return ROLE_SOURCE;
    }
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part && role_of_folder(parts[0]) != ROLE_THIRD_PARTY; part++) {
        if (opens_source_set(part)) {
            return role_of_source_set(part[1]);
        }
    }
    for (char **part = parts; *part; part++) {
        FileRole role = part[1] ? role_of_folder(*part) : role_of_file(*part, parts);
        if (role != ROLE_SOURCE) {
            return role;
        }
    }
    return ROLE_SOURCE;
}
