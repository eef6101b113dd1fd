/* What a test's name tells: its relatives, its parameters and its words. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The length of "f" in "f[1-a]" or "f(int)". */
size_t test_name_before_parameters(const char *name);

/* The length of the start of `name` that the cases of one parameterised test share: "f" of "f[1-a]",
 * "f(1, a)", "f/3" or "f_3_1". */
size_t test_name_family(const char *name);

/* The length of the start that names the test's class, file or suite; 0 if there is none. */
size_t test_name_container(const char *name);

/* The length of the outermost group in "pkg.Suite#title", "tests/suite.py::Class::title[1]" or
 * "Suite.Title/3"; 0 if there is none. */
size_t test_name_suite(const char *name);

/* The "title" or "Title" of those names. */
char *test_name_title(const char *name);

/* The ending of the path of the test's file, if the name is pytest's, JUnit's or unittest's; or NULL. */
char *test_name_file(const char *name);

/* "tests/test_a.py::TestB::test_c[1]" as JUnit XML has it: "tests.test_a.TestB.test_c[1]". Else NULL. */
char *test_name_dotted(const char *name);

/* The parameters in "f[1-a]", "f(1, a)" or "f[2] x=1, y=2", as name, value, name, value... Those without a
 * name are called arg1, arg2 and so on. */
GPtrArray *test_name_parameters(const char *name);

/* The words of the family's name in lower case, a space between them, without any that give a verdict. */
char *test_name_words(const char *name);

/* Whether a word of the family's name gives a verdict, as in "failing_3". */
bool test_name_gives_verdict(const char *name);

typedef enum { WORD_NEUTRAL, WORD_PASS, WORD_FAIL } WordVerdict;

/* Whether `word`, in any letter case, says that a test passed or failed. */
WordVerdict word_verdict(const char *word);
