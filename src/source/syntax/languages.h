/* The table of languages: file endings, grammar and query files. Another language is another row. */
#pragma once

#include <tree_sitter/api.h>

#include "source/syntax/tree.h"

typedef struct {
    const char *endings; /* each between spaces */
    const TSLanguage *(*grammar)(void);
    const char *query;
    const char *inherited_query; /* of the language that this one extends, or NULL */
} LanguageRow;

extern const LanguageRow syntax_languages[SYNTAX_UNKNOWN];
