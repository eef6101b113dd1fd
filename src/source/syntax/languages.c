#include "source/syntax/languages.h"

#include <string.h>

#include "base/embedded.h"

const TSLanguage *tree_sitter_c(void);
const TSLanguage *tree_sitter_cpp(void);
const TSLanguage *tree_sitter_go(void);
const TSLanguage *tree_sitter_java(void);
const TSLanguage *tree_sitter_javascript(void);
const TSLanguage *tree_sitter_python(void);
const TSLanguage *tree_sitter_rust(void);
const TSLanguage *tree_sitter_typescript(void);
const TSLanguage *tree_sitter_tsx(void);

EMBEDDED_DECLARE(c_query);
EMBEDDED_DECLARE(cpp_query);
EMBEDDED_DECLARE(go_query);
EMBEDDED_DECLARE(java_query);
EMBEDDED_DECLARE(javascript_query);
EMBEDDED_DECLARE(python_query);
EMBEDDED_DECLARE(rust_query);
EMBEDDED_DECLARE(typescript_query);

const LanguageRow syntax_languages[SYNTAX_UNKNOWN] = {
    [SYNTAX_C] = {" .c ", tree_sitter_c, EMBEDDED(c_query)},
    [SYNTAX_CPP] = {" .cc .cpp .cxx .c++ .C .h .hh .hpp .hxx .h++ .ipp .tpp .tcc .inl .cppm .ixx ",
                    tree_sitter_cpp, EMBEDDED(cpp_query), EMBEDDED(c_query)},
    [SYNTAX_GO] = {" .go ", tree_sitter_go, EMBEDDED(go_query)},
    [SYNTAX_JAVA] = {" .java ", tree_sitter_java, EMBEDDED(java_query)},
    [SYNTAX_JAVASCRIPT] = {" .js .mjs .cjs .jsx ", tree_sitter_javascript, EMBEDDED(javascript_query)},
    [SYNTAX_PYTHON] = {" .py .pyi .pyw ", tree_sitter_python, EMBEDDED(python_query)},
    [SYNTAX_RUST] = {" .rs ", tree_sitter_rust, EMBEDDED(rust_query)},
    [SYNTAX_TYPESCRIPT] = {" .ts .mts .cts ", tree_sitter_typescript, EMBEDDED(typescript_query),
                           EMBEDDED(javascript_query)},
    [SYNTAX_TSX] = {" .tsx ", tree_sitter_tsx, EMBEDDED(typescript_query), EMBEDDED(javascript_query)},
};

SyntaxLanguage syntax_language_of(const char *path) {
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, ' ')) {
        return SYNTAX_UNKNOWN;
    }
    g_autofree char *ending = g_strconcat(" ", dot, " ", NULL);
    SyntaxLanguage language = 0;
    while (language < SYNTAX_UNKNOWN && !strstr(syntax_languages[language].endings, ending)) {
        language++;
    }
    return language;
}
