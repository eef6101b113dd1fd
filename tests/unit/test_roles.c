/* Which files are ranked. */
#include "unit.h"

#include "source/roles.h"

static void expect(FileRole role, const char *const *include, const char *const *exclude, const char *paths) {
    g_auto(GStrv) each = g_strsplit(paths, " ", -1);
    for (char **path = each; *path; path++) {
        if (scope_role(*path, include, exclude) != role) {
            print_error("%s\n", *path);
        }
        assert_int_equal(scope_role(*path, include, exclude), role);
    }
}

TEST(usual_names) {
    expect(
        ROLE_SOURCE, NULL, NULL,
        "src/a.c latest.py contest/attest.c click/testing.py protest.h src/testability/reach.c src/vendor.c "
        "core/src/main/java/org/x/test/TTest.java src/Testament.cpp "
        "spec/parser.js src/spec.rs benches/a.c");
    expect(
        ROLE_TEST, NULL, NULL,
        "tests/a.c Test/a.c pkg/test_a.py a_test.cc conftest.py src/test/java/A.java src/FooTest.cpp tests.c "
        "unit_tests/a.c src/integrationTest/java/A.java src/test/resources/app/src/main/java/A.java "
        "src/it/java/A.java src/jmh/java/A.java pkg/a_test.go pkg/testdata/a.go src/a/tests.rs benches/a.rs "
        "src/a.spec.ts src/a.test.jsx src/__mocks__/a.js spec/ParserSpec.js");
    expect(ROLE_THIRD_PARTY, NULL, NULL,
           "third_party/z/z.c pip/_vendor/six.py build/_deps/x/y.cc include/catch.hpp "
           "vendor/z/src/main/java/Z.java");
}

TEST(globs_override_them) {
    const char *const include[] = {"./vendor/ours/", "test_harness.c", NULL};
    const char *const exclude[] = {"*.pb.cc", "vendor/ours/old", NULL};
    expect(ROLE_SOURCE, include, exclude, "vendor/ours/a/b.c lib/test_harness.c");
    expect(ROLE_EXCLUDED, include, exclude, "src/a.pb.cc vendor/ours/old/a.c");
    expect(ROLE_THIRD_PARTY, include, exclude, "vendor/oursnot/a.c");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(usual_names), cmocka_unit_test(globs_override_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
