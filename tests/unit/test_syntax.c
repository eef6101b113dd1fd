/* The syntax layer, against hand-worked values and against tree-sitter's own query engine. */
#include "source/java/package.h"
#include "source/parse_memory.h"
#include "source/syntax/outline.h"
#include "source/syntax/query.h"
#include "unit.h"

static const struct {
    const char *path, *text;
    const char *outline, *writes, *reads, *conditions, *calls, *tests;
} samples[] = {
    {"a.py",
     "import os\nclass T(Base):\n  def test_a(self, n: int, *r, k=q):  # c\n    x, (y, self.z) = n // 2, "
     "f(k=1)\n"
     "    x += s.t.u(y) if y else r[0]\n    with g() as h:\n      if not x: return 1\n",
     "T.test_a(self n r k)", "x y self.z x h", "Base int q self n x s.t s y y r[0] r x", "y not x", "f u g",
     "T/test_a"},
    {"a.c",
     "#include <a.h>\nstatic char *f(int n, int (*cb)(int q), char *v[]) {\n int a = n, *b; /* c */\n"
     " if (a < 2) v[a] = g(b->c);\n for (; n; n--) s.go(1);\n}\nvoid test_x(void) {}\nSTART_TEST(check) { "
     "}\n",
     "f(n cb v) test_x()", "a b v[a] n", "n a v a b->c b n n s", "a < 2 n", "g go", "/test_x /check"},
    {"a.cc",
     "struct S { int m(const T &t, int k = 1) { for (auto &e : t) if (e) n += ns::h<int>(k); } };\n"
     "int S::o() { return 1; }\nTEST_F(Suite, Name) { }\nTEST_CASE(\"a b\", \"[t]\") { }\n",
     "S.m(t k) o() TEST_F()", "e n", "t e n k", "e", "h TEST_CASE", "Suite/Name /a b"},
    {"A.java",
     "package p.q;\nclass A { @Test void adds(int a, String... r) { int b = a; this.c += b++;\n"
     " while (b > 0) o.m(new L<T>(), x -> x); } }",
     "A.adds(a r) (x)", "b this.c b", "a this.c this b b o x", "b > 0", "m L", "A/adds"},
    {"a.go",
     "package p\nfunc (s *S) m(a, b int) { x, y := a, s.f; x += b\n for x < y { s.g(x) } }\nfunc TestA(t *T) "
     "{}\n",
     "m(s a b) TestA(t)", "x y x", "a s.f s x b x y s x", "x < y", "g", "/TestA"},
    {"a.rs",
     "impl<T> S<T> { fn m(&self, a: u8) { let (x, mut y) = A::new(a); y += self.f; if y > x { v.go(); } } }\n"
     "#[test]\nfn adds() {}\n",
     "S.m(self a) adds()", "x y y", "a y self.f self y x v", "y > x", "new go", "/adds"},
    {"a.js",
     "import z from 'z';\nconst f = (a, {b, c: d = e}, ...r) => { let [x] = a; if (x) o.p += o.m(b); };\n"
     "it('adds up', () => {});\n",
     "f(a b d r) ()", "f x o.p", "e a x o.p o o b", "x", "m it", "/adds up"},
    {"a.ts", "class A { m(a: number, b?: T): void { for (let i = 0; i < a; i++) g(b!); } }", "A.m(a b)",
     "i i", "i a i b", "i < a", "g", ""},
    {"a.tsx", "function F({a}: P) { return a ? <>{g(a)}</> : null; }", "F(a)", "", "a a", "a", "g", ""},
};

static SyntaxTree *parse(const char *path, const char *text) {
    return syntax_parse(path, text, strlen(text));
}

static void append_word(GString *text, const SyntaxNode *node) {
    g_string_append(text, text->len && text->str[text->len - 1] != '(' ? " " : "");
    g_string_append_len(text, node->text, node->end - node->start);
}

static void assert_tagged(const SyntaxTree *tree, SyntaxTags tag, const char *expected) {
    g_autoptr(GString) text = g_string_new(NULL);
    NODE_EACH (node, tree->root) {
        if (node->tags & tag) {
            append_word(text, tag == TAG_CALL ? call_name(node) : node);
        }
    }
    assert_string_equal(text->str, expected);
}

static void assert_outline(const SyntaxTree *tree, const char *expected) {
    g_autoptr(GString) text = g_string_new(NULL);
    NODE_EACH (node, tree->root) {
        if (node->tags & TAG_FUNCTION &&
            !node_is(node_field(node, "declarator"), "parenthesized_declarator")) {
            g_autofree char *name = definition_qualified_name(node);
            g_autoptr(GPtrArray) parameters = function_parameters(node);
            g_string_append_printf(text, "%s%s(", text->len ? " " : "", name ? name : "");
            for (guint i = 0; i < parameters->len; i++) {
                append_word(text, parameters->pdata[i]);
            }
            g_string_append_c(text, ')');
        }
    }
    assert_string_equal(text->str, expected);
}

static void assert_tests(const SyntaxTree *tree, const char *expected) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) tests = syntax_tests(tree);
    for (guint i = 0; i < tests->len; i++) {
        const SyntaxTest *test = &g_array_index(tests, SyntaxTest, i);
        g_string_append_printf(text, "%s%s/%s", i ? " " : "", test->suite ? test->suite : "", test->title);
    }
    assert_string_equal(text->str, expected);
}

TEST(every_language_is_tagged) {
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(SyntaxTree) tree = parse(samples[i].path, samples[i].text);
        assert_outline(tree, samples[i].outline);
        assert_tagged(tree, TAG_WRITE, samples[i].writes);
        assert_tagged(tree, TAG_READ, samples[i].reads);
        assert_tagged(tree, TAG_CONDITION, samples[i].conditions);
        assert_tagged(tree, TAG_CALL, samples[i].calls);
        assert_tests(tree, samples[i].tests);
    }
}

TEST(lines_lead_to_their_nodes) {
    g_autoptr(SyntaxTree) tree = parse("a.py", "\xef\xbb\xbf"
                                               "def f():\r\n  x = g(1,\r\n    2)\r\n\r\ny = 3\r\n");
    assert_int_equal(tree->error_line, 0);
    assert_true(node_spells(syntax_at_line(tree, 3, TAG_STATEMENT), "x = g(1,\r\n    2)"));
    assert_true(node_spells(definition_name(syntax_at_line(tree, 3, TAG_FUNCTION)), "f"));
    assert_null(syntax_at_line(tree, 5, TAG_FUNCTION));
    NodeRange third = syntax_line(tree, 3);
    assert_int_equal(third.end - third.first, 2);
    assert_true(node_spells(third.first, "2"));
    assert_null(parse("a.txt", ""));
}

static bool is_same_code(const char *path, const char *text, const char *other_text) {
    g_autoptr(SyntaxTree) tree = parse(path, text);
    g_autoptr(SyntaxTree) other = parse(path, other_text);
    return node_same_code(tree->root, other->root, 0);
}

TEST(only_comments_and_layout_mean_nothing) {
    assert_true(is_same_code("a.py", "if a:\n  b(1, 2)\n", "# c\r\nif a:  # d\r\n    b(1,\r\n 2)\r\n"));
    assert_true(is_same_code("a.py", "", "# c\n"));
    assert_false(is_same_code("a.py", "x = a // 2", "x = a // 3"));
    assert_false(is_same_code("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"));
    assert_false(is_same_code("a.py", "x = 'a\\n b'", "x = 'a\\n  b'"));
    assert_true(is_same_code("a.c", "int f(){return 1;}", "int f() {\n  // c\n  return 1;\n}\n"));
    assert_false(is_same_code("a.c", "#define A 1\n", "#define A 2\n"));
    assert_false(is_same_code("a.go", "package p\n//go:embed a\nvar s string",
                              "package p\n//go:embed b\nvar s string"));
}

static bool meets_predicates(const TSQuery *query, const TSQueryMatch *match, const char *text) {
    uint32_t count;
    uint32_t length;
    const TSQueryPredicateStep *steps = ts_query_predicates_for_pattern(query, match->pattern_index, &count);
    for (uint16_t i = 0; count && i < match->capture_count; i++) {
        TSNode node = match->captures[i].node;
        if (match->captures[i].index == steps[1].value_id) {
            g_autofree char *own =
                g_strndup(text + ts_node_start_byte(node), ts_node_end_byte(node) - ts_node_start_byte(node));
            return g_regex_match_simple(ts_query_string_value_for_id(query, steps[2].value_id, &length), own,
                                        0, 0) ==
                   g_str_equal(ts_query_string_value_for_id(query, steps[0].value_id, &length), "match?");
        }
    }
    return true;
}

/* Returns the tags that tree-sitter's engine gives to each node. It also rejects a misspelt kind or field. */
static SyntaxTags *tags_by_tree_sitter(const SyntaxTree *tree) {
    const LanguageRow *row = &syntax_languages[tree->language];
    SyntaxTags *tags = g_new0(SyntaxTags, tree->root->size);
    uint32_t offset;
    TSQueryError problem;
    parse_memory_begin();
    TSQuery *query = ts_query_new(row->grammar(), row->query, strlen(row->query), &offset, &problem);
    if (!query) {
        FAIL_WITH("problem %d at: %.60s", problem, row->query + offset);
    }
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, row->grammar());
    TSQueryCursor *cursor = ts_query_cursor_new();
    ts_query_cursor_exec(cursor, query,
                         ts_tree_root_node(ts_parser_parse_string(parser, NULL, tree->text, tree->length)));
    for (TSQueryMatch match; ts_query_cursor_next_match(cursor, &match);) {
        for (uint16_t i = 0; i < match.capture_count && meets_predicates(query, &match, tree->text); i++) {
            TSNode captured = match.captures[i].node;
            const char *name = ts_query_capture_name_for_id(query, match.captures[i].index, &offset);
            NODE_EACH (node, tree->root) {
                if (node->start == ts_node_start_byte(captured) && node->end == ts_node_end_byte(captured) &&
                    node->kind_id == ts_node_symbol(captured) &&
                    !(node->is_extra && !g_str_equal(name, "comment"))) {
                    tags[node - tree->root] |= query_tag_named(name);
                }
            }
        }
    }
    ts_parser_delete(parser);
    parse_memory_end();
    return tags;
}

TEST(patterns_match_as_in_tree_sitter) {
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(SyntaxTree) tree = parse(samples[i].path, samples[i].text);
        g_autofree SyntaxTags *expected = tags_by_tree_sitter(tree);
        for (uint32_t j = 0; j < tree->root->size; j++) {
            tree->root[j].tags = 0;
        }
        query_apply(query_of(tree->language), tree->root);
        NODE_EACH (node, tree->root) {
            SyntaxTags wanted = expected[node - tree->root];
            SyntaxTags compared = syntax_languages[tree->language].inherited_query ? wanted : ~(SyntaxTags)0;
            if ((node->tags & compared) != wanted) {
                FAIL_WITH("%s: %s at byte %u has %jx for %jx", samples[i].path, node->kind, node->start,
                          (uintmax_t)node->tags, (uintmax_t)wanted);
            }
        }
    }
}

TEST(the_package_of_a_jvm_file) {
    const char *const cases[][2] = {
        {"\xEF\xBB\xBF/* x\npackage no;\n*/ // y\r\npackage a.b; class C {}", "a.b"},
        {"@file:Suppress(\n\"x\")\npackage a.`in`\n", "a.in"},
        {"package a\npackage b.c\npackage object d {}", "a.b.c"},
        {"class C { String s = \"\"\"\npackage a;\"\"\"; }", "(none)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *package = package_declared_in(cases[i][0]);
        assert_string_equal(package ? package : "(none)", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_language_is_tagged),
        cmocka_unit_test(lines_lead_to_their_nodes),
        cmocka_unit_test(only_comments_and_layout_mean_nothing),
        cmocka_unit_test(patterns_match_as_in_tree_sitter),
        cmocka_unit_test(the_package_of_a_jvm_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
