/* Mutations against hand-worked fixes, their diffs against `patch`, and combined builds against single ones.
 */
#include "unit.h"

#include "base/files.h"
#include "base/process.h"
#include "experiment/mutants/failure_text.h"
#include "mutate/combined.h"

static SyntaxTree *parse(const char *path, const char *text) {
    return syntax_parse(path, text, strlen(text));
}

static GPtrArray *list_of(const char *words) {
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) parts = g_strsplit(words, "|", -1);
    for (char **part = parts; *part; part++) {
        g_ptr_array_add(list, g_strdup(*part));
    }
    return list;
}

/* In `text`, «old→new» marks the fix, which is looked for among the mutations of its line. */
static bool is_proposed(const char *path, const char *text) {
    g_autoptr(GRegex) mark = g_regex_new("«(.*)→(.*)»", G_REGEX_DOTALL, 0, NULL);
    g_autofree char *before = g_regex_replace(mark, text, -1, 0, "\\1", 0, NULL);
    g_autofree char *after = g_regex_replace(mark, text, -1, 0, "\\2", 0, NULL);
    uint32_t line = 1;
    for (const char *at = text; at < strstr(text, "«"); at++) {
        line += *at == '\n';
    }
    g_autoptr(GPtrArray) conditions = list_of("n > 9");
    g_autoptr(GPtrArray) texts = list_of("3 itmes left|3 items left");
    g_autoptr(GPtrArray) exceptions = list_of("KeyError");
    g_autoptr(GPtrArray) messages = list_of("too big");
    g_autoptr(GPtrArray) names = list_of("size");
    g_autoptr(SyntaxTree) tree = parse(path, before);
    g_autoptr(GArray) mutations =
        mutations_of_line(tree, line, &(MutationHints){conditions, texts, NULL, exceptions, messages, names});
    bool found = false;
    for (guint i = 0; i < mutations->len; i++) {
        g_autoptr(GString) changed = mutation_apply(&g_array_index(mutations, Mutation, i), tree);
        found |= g_str_equal(changed->str, after);
    }
    return found;
}

TEST(the_patterns_of_real_fixes_are_proposed) {
    static const char *const fixes[][2] = {
        {"a.py", "def f(a, b):\n  return a «/→//» b\n"},
        {"a.py", "def f(a, b):\n  return «a→b».x\n"},
        {"a.py", "def f(a):\n  return a.«lstrip→strip»()\n"},
        {"a.py", "def f(a, key):\n  return sorted(a«→, key=key»)\n"},
        {"a.py", "def f(a):\n  if «a→a is not None»:\n    g()\n"},
        {"a.py", "def f(a):\n  return «a.x→list(a.x)»\n"},
        {"a.py", "def f(n):\n  return f'{n} «itmes→items» left'\n"},
        {"a.py", "def f(a):\n«  g(a)\n→»  h()\n"},
        {"a.py", "def f(a):\r\n\t«→if not a:\r\n\t\treturn None\r\n\t»return a[0]\r\n"},
        {"a.py", "def f(n):\n  «→if n > 9:\n    raise KeyError(\"too big\")\n  »return n\n"},
        {"a.py", "def f(a):\n  try:\n    g()\n  except «OSError→(OSError, KeyError)» as e:\n    pass\n"},
        {"a.py", "def f(a):\n  return a in ('x', 'y'«→, '3 items left'»)\n"},
        {"a.py", "def f(a, n):\n  return a[:«n→-n»]\n"},
        {"a.py", "def f(a):\n  «a = g(\n    a)→try:\n    a = g(\n      a)\n  except KeyError:\n    pass»\n"},
        {"a.py", "def f(a):\n  raise E(«'bad'→\"too big\"»)\n"},
        {"a.py", "def f(a):\n  b = a * 2\n  return «g(a)→b»\n"},
        {"a.py", "def f(a):\n  b = a * 2\n  return g(a«→, b=b»)\n"},
        {"a.py", "def f(a):\n  x, y«→, *_» = a\n"},
        {"a.py", "from m import Box\ndef f(a):\n  return isinstance(a, «A→(Box, A)»)\n"},
        {"a.py", "def f(self, o):\n  return self.a == o.a and self.b == o.b«→ and self.size == o.size»\n"},
        {"a.py", "def f(self):\n  self.size = 9\ndef g(self, n):\n  «→self.size = n\n  »h()\n"},
        {"a.py", "def f(s):\n  if s.x:\n    s.y()\n  g()\ndef h(s):\n  for i in s:\n    «→if s.x:\n      "
                 "s.y()\n    »g()\n"},
        {"A.java",
         "class A { int E = K_C;\n boolean f(int p) {\n  return p != K_A && p != K_B«→ && p != K_C»;\n} }"},
        {"a.c", "int f(int n) {\n  for (int i = 0; i «<=→<» n; i++) g(i);\n}"},
        {"a.c", "int f(int *p) {\n  «→if (!p) {\n    return -1;\n  }\n  »return *p;\n}"},
        {"a.c",
         "int f(int n) {\n  switch (n) {\n  case 1:\n    g();«→\n    break;»\n  case 2:\n    h();\n  }\n}"},
        {"a.cc", "int f(int a, int b) {\n  return std::«min→max»(a, b);\n}"},
        {"a.cc", "void f(int a, int b) {\n  g(«a, b→b, a»);\n}"},
        {"A.java", "class A { boolean f(String s) {\n  if («→s == null || »s.isEmpty()) g();\n} }"},
        {"A.java", "class A { boolean f(String s, String t) {\n  return «s == t→s.equals(t)»;\n} }"},
        {"a.ts", "function f(a: number[], i: number) {\n  return a[«i→i - 1»];\n}"},
        {"a.js", "const f = (a) => {\n  return a.«some→every»(g);\n};"},
        {"a.go", "package p\nfunc f(a int) bool {\n\treturn a «>→>=» 0\n}"},
        {"a.rs", "fn f(a: u8) -> u8 {\n    a + «1→2»\n}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fixes); i++) {
        if (!is_proposed(fixes[i][0], fixes[i][1])) {
            FAIL_WITH("not proposed: %s", fixes[i][1]);
        }
    }
    assert_false(is_proposed("a.c", "int f(int n, char *s) {\n  return «n→s»;\n}"));
    assert_false(is_proposed("a.py", "def f(a):\n  return a  # a «<→<=» 2\n"));
}

TEST(a_guard_has_a_scout_without_a_condition) {
    g_autoptr(SyntaxTree) tree = parse("a.py", "def f(a):\n  return a[0]\n");
    g_autoptr(GArray) mutations = mutations_of_line(tree, 2, NULL);
    const Mutation *guard = NULL, *scout = NULL;
    for (guint i = 0; i < mutations->len; i++) {
        const Mutation *one = &g_array_index(mutations, Mutation, i);
        guard = g_str_has_prefix(one->text, "if not a:\n    return None") ? one : guard;
        scout = g_str_has_prefix(one->text, "if True:\n    return None") ? one : scout;
    }
    assert_true(guard && scout && guard->scout == mutation_key(scout) && scout->scout == 0);
}

TEST(the_sides_of_a_failed_comparison_are_found) {
    static const char *const messages[][3] = {
        {"AssertionError: assert 0 == 8\n +  where 0 = f.size", "0", "8"},
        {"AssertionError: assert 'a...' == 'a...'\n  \n  - a_b\n  ?  ^\n  + a-b", "a_b", "a-b"},
        {"AssertionFailedError: expected: <a\n- b> but was: <c>", "a\n- b", "c"},
        {"line 1 of the output: expected \"<h2>\", got \"<p>\"", "<h2>", "<p>"},
        {"# Expected: cont\n# Actual:   none", "cont", "none"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++) {
        g_auto(GStrv) sides = compared_texts(messages[i][0]);
        assert_non_null(sides);
        assert_string_equal(sides[0], messages[i][1]);
        assert_string_equal(sides[1], messages[i][2]);
    }
    assert_null(compared_texts("KeyError: 'b'"));
}

static char *run_in(const char *folder, const char *script) {
    GString *output = g_string_new(NULL);
    ProcessEnd end;
    assert_true(process_capture(&(ProcessSpec){(const char *[]){"sh", "-c", script, NULL}, .folder = folder},
                                0, output, output, &end, NULL));
    if (end.status) {
        FAIL_WITH("%s: %s", script, output->str);
    }
    return g_string_free(output, false);
}

static void write_in(const char *folder, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

TEST(patch_applies_each_diff_exactly) {
    static const char *const texts[] = {"def f(a):\r\n  g(a)\r\n  g(a)\r\n  return a < 1",
                                        "# caf\xe9\ndef f():\n  g(1)\n  h()\n\n\n\n\n"};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    for (size_t k = 0; k < G_N_ELEMENTS(texts); k++) {
        g_autoptr(SyntaxTree) tree = parse("a b.py", texts[k]);
        for (uint32_t line = 2; line <= 4; line++) {
            g_autoptr(GArray) mutations = mutations_of_line(tree, line, NULL);
            for (guint i = 0; i < MIN(mutations->len, 8); i++) {
                g_autoptr(GString) diff =
                    mutation_diff(&g_array_index(mutations, Mutation, i), tree, "a b.py");
                g_autoptr(GString) expected = mutation_apply(&g_array_index(mutations, Mutation, i), tree);
                assert_true(g_utf8_validate(diff->str, -1, NULL));
                write_in(folder, "a b.py", texts[k]);
                write_in(folder, "diff", diff->str);
                g_autofree char *patched = run_in(folder, "patch -s -p1 --fuzz=0 < diff && cat 'a b.py'");
                assert_string_equal(patched, expected->str);
            }
        }
    }
    remove_tree(folder, NULL);
}

/* The oracle is one program that holds each mutant as a function of its own. */
TEST(a_combined_build_behaves_as_each_mutant_does) {
    g_autoptr(SyntaxTree) tree = parse(
        "a.c", "int F(int a, int b) {\n  int c = a + 2;\n  if (a < b && c)\n    c -= b;\n  else\n    c++;\n"
               "  b = c > 3 ? a : 7;\n  return c * 10 + b;\n}\n");
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) mutants = g_array_new(false, false, sizeof(CombinedMutant));
    g_autoptr(GString) singles = g_string_new(tree->text);
    g_autoptr(GString) calls = g_string_new("SHOW(F)");
    for (uint32_t line = 2; line <= 8; line++) {
        GArray *mutations = mutations_of_line(tree, line, NULL);
        g_ptr_array_add(lists, mutations);
        for (guint i = 0; i < mutations->len; i++) {
            const Mutation *mutation = &g_array_index(mutations, Mutation, i);
            if (mutation_can_combine(mutation, tree) && !strchr(mutation->text, '/')) {
                g_array_append_val(mutants, ((CombinedMutant){mutation, mutants->len + 1}));
                g_autoptr(GString) single = mutation_apply(mutation, tree);
                g_string_append_printf(singles, "int F%u%s", mutants->len, single->str + strlen("int F"));
                g_string_append_printf(calls, " SHOW(F%u)", mutants->len);
            }
        }
    }
    assert_true(mutants->len > 100);
    const char *head = "#include <stdio.h>\n#include <stdlib.h>\n#define SHOW(f) printf(\"%d %d %d\\n\", "
                       "f(1, 2), f(0, 0), f(5, -1));\n";
    g_autoptr(GString) combined = mutations_combine(tree, (CombinedMutant *)mutants->data, mutants->len);
    g_string_append_printf(combined, "%sint main(void) { SHOW(F) }", head);
    g_autofree char *oracle = g_strdup_printf("%s%sint main(void) { %s }", head, singles->str, calls->str);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    write_in(folder, "oracle.c", oracle);
    write_in(folder, "combined.c", combined->str);
    g_autofree char *expected = run_in(folder, "cc -w oracle.c -o oracle && ./oracle");
    g_autofree char *script = g_strdup_printf(
        "cc -w combined.c -o combined && for n in $(seq 0 %u); do " MUTANT_VARIABLE "=$n ./combined; done",
        mutants->len);
    g_autofree char *found = run_in(folder, script);
    assert_string_equal(found, expected);
    remove_tree(folder, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_patterns_of_real_fixes_are_proposed),
                                       cmocka_unit_test(a_guard_has_a_scout_without_a_condition),
                                       cmocka_unit_test(the_sides_of_a_failed_comparison_are_found),
                                       cmocka_unit_test(patch_applies_each_diff_exactly),
                                       cmocka_unit_test(a_combined_build_behaves_as_each_mutant_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
