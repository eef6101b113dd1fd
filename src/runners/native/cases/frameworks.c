/* Of two frameworks in one program, the earlier in the table counts. */
#include "runners/native/cases/frameworks.h"

#include "runners/native/cases/listings.h"

/* Catch2 cannot narrow a list of alternatives, or list plainly through another reporter. */
#define CATCH2_FORBIDS ",|^(-[rof]|--(reporter|out|input-file|list))"

static const Framework frameworks[] = {
    {.symbol = "_ZN7testing8internal23MakeAndRegisterTestInfo",
     .list_arguments = {"--gtest_list_tests"},
     .parse_listing = googletest_parse_listing,
     .case_skipped = "(?m)^\\[  PASSED  \\] 0 tests\\.\\n\\[  SKIPPED \\] 1 test"},
    {.symbol = "_ZN5Catch18listTestsNamesOnly", /* version 2 */
     .list_arguments = {"--list-test-names-only"},
     .exits_with_count = true,
     .parse_listing = catch2_parse_listing,
     .forbids_split = CATCH2_FORBIDS},
    {.symbol = "_ZN5Catch7AutoReg",
     .list_arguments = {"--list-tests", "--verbosity=quiet"},
     .parse_listing = catch2_parse_listing,
     .forbids_split = CATCH2_FORBIDS,
     .case_skipped = "(?m)^test cases: 1 \\| 1 skipped"},
    {.symbol = "_ZN7doctest6detail7regTest",
     .lives_in_products = true,
     .list_arguments = {"--list-test-cases"},
     .parse_listing = doctest_parse_listing,
     .forbids_split = "^--?(dt-)?(r|reporters|o|out|f|first|l|last|tc)=|^--?dt-test-case="},
    {.symbol = "_ZN5boost9unit_test9ut_detail24auto_test_unit_registrar",
     .list_arguments = {"--list_content"},
     .lists_on_standard_error = true,
     .parse_listing = boost_parse_listing,
     .forbids_split = "^(-[tke]|--(run_test|logger|log_sink|report_sink)(=|$))",
     /* It would jump out of a crash, and leave no stack to solve the counters with. */
     .case_settings = {"BOOST_TEST_CATCH_SYSTEM_ERRORS=no", "BOOST_TEST_COLOR_OUTPUT=no",
                       "BOOST_TEST_REPORT_LEVEL=short"},
     .case_skipped = " (\\d+) test cases? out of \\1 skipped"},
    {.symbol = "__wrap__cmocka_run_group_tests",
     .parse_listing = probe_parse_listing,
     .case_skipped = "\\[  SKIPPED \\]|ok 1 # SKIP| 0 test\\(s\\) run",
     .verdict_line = "(?m)(?<verdict>\\[ +(OK|FAILED|SKIPPED) +\\]|^(not )?ok \\d+ -) (?<name>.+)$"},
    {.symbol = "__wrap_UnityDefaultTestRun",
     .parse_listing = probe_parse_listing,
     .case_skipped = "(?m)^1 Tests 0 Failures 1 Ignored",
     .verdict_line = ":\\d+:(?<name>[^:\\n]+):(\\e\\[\\d+m)?(?<verdict>PASS|FAIL|IGNORE)"},
};

const Framework *framework_by_symbol(const Framework *known, const char *symbol) {
    for (const Framework *each = frameworks; each < frameworks + G_N_ELEMENTS(frameworks) && each != known;
         each++) {
        if (g_str_has_prefix(symbol, each->symbol)) {
            return each;
        }
    }
    return known;
}
