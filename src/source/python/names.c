/* Tokens and indentation are enough for this: statements are not parsed. */
#include "source/python/names.h"

#include "base/strings.h"

#include <string.h>

enum { NAME = 'a', STRING = '"', COMPARISON = '<' };

typedef struct {
    char kind; /* one of the above, or the character itself */
    const char *name;
    uint32_t line, depth;
} Token;

typedef struct {
    size_t indent;
    const char *const *classes;
    bool in_function;
} Block;

typedef struct {
    PythonNames *names;
    GStringChunk *strings;
    GString *word;
    const char *at;
    uint32_t line, depth;
    GArray *tokens;        /* of one statement */
    GArray *blocks;        /* the open classes and functions */
    unsigned header_reads; /* how many of the last reads wait for their function's body */
} Scanner;

static bool is_name_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

static void add_token(Scanner *self, char kind, const char *name) {
    Token token = {kind, name, self->line, self->depth};
    g_array_append_val(self->tokens, token);
}

static void take_name(Scanner *self) {
    for (g_string_truncate(self->word, 0); is_name_character(*self->at); self->at++) {
        g_string_append_c(self->word, *self->at);
    }
    add_token(self, NAME, g_string_chunk_insert_const(self->strings, self->word->str));
}

/* Of an f-string's fields, only the dotted names that open them are taken. */
static void take_string(Scanner *self, bool has_fields) {
    const char *quote = self->at;
    size_t length = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    add_token(self, STRING, NULL);
    self->at += length;
    while (*(self->at += strcspn(self->at, "\"'\\\n{")) && (length == 3 || *self->at != '\n') &&
           strncmp(self->at, quote, length) != 0) {
        self->at += *self->at == '\\' && self->at[1];
        self->line += *self->at == '\n';
        for (bool goes_on = *self->at++ == '{' && has_fields; goes_on && is_name_character(*self->at);) {
            take_name(self);
            goes_on = *self->at == '.';
            add_token(self, goes_on ? *self->at++ : STRING, NULL);
        }
    }
    self->at += *self->at == *quote ? length : 0;
}

static void take_word(Scanner *self) {
    size_t prefix = strspn(self->at, "bfrtuBFRTU");
    if (prefix <= 2 && (self->at[prefix] == '"' || self->at[prefix] == '\'')) {
        bool has_fields = strcspn(self->at, "ftFT\"'") < prefix;
        self->at += prefix;
        take_string(self, has_fields);
    } else {
        take_name(self);
    }
}

static void take_symbol(Scanner *self) {
    char symbol = *self->at++;
    bool compares = strchr("=!<>", symbol) && *self->at == '=';
    self->at += compares;
    self->depth -= strchr(")]}", symbol) && self->depth > 0;
    add_token(self, compares ? COMPARISON : symbol, NULL);
    self->depth += strchr("([{", symbol) != NULL;
}

static void take_statement(Scanner *self) {
    g_array_set_size(self->tokens, 0);
    for (bool ended = false; !ended && *self->at;) {
        char next = *self->at;
        if (next == '\n') {
            self->at++;
            self->line++;
            ended = self->depth == 0;
        } else if (next == '\\' && self->at[1] == '\n') {
            self->at += 2;
            self->line++;
        } else if (next == '#') {
            self->at += strcspn(self->at, "\n");
        } else if (g_ascii_isspace(next)) {
            self->at++;
        } else if (is_name_character(next) || next == '"' || next == '\'') {
            take_word(self);
        } else {
            take_symbol(self);
        }
    }
}

static Token token_at(const Scanner *self, unsigned index) {
    return index < self->tokens->len ? g_array_index(self->tokens, Token, index) : (Token){0};
}

static bool is_word(const Scanner *self, unsigned index, const char *word) {
    return g_strcmp0(token_at(self, index).name, word) == 0;
}

/* `line` is 0 where each read keeps its own. A name before `=` is written, or names an argument. */
static unsigned add_reads(Scanner *self, unsigned from, Block block, uint32_t line) {
    unsigned before = self->names->reads->len;
    for (unsigned i = from; i < self->tokens->len; i++) {
        Token token = token_at(self, i);
        if (token.kind == NAME && token_at(self, i + 1).kind != '=') {
            const char *left = token_at(self, i - 2).name ? token_at(self, i - 2).name : "";
            PythonRead read = {token.name, token_at(self, i - 1).kind == '.' ? left : NULL, block.classes,
                               block.in_function, line ? line : token.line};
            g_array_append_val(self->names->reads, read);
        }
    }
    return self->names->reads->len - before;
}

static unsigned find_outside_brackets(const Scanner *self, char kind) {
    unsigned i = 0;
    while (i < self->tokens->len && (token_at(self, i).kind != kind || token_at(self, i).depth > 0)) {
        i++;
    }
    return i;
}

/* Takes `A = `, `A, B = `, `A: T = `, `A[k] = ` and `A += `. */
static bool add_constants(Scanner *self, Block block) {
    unsigned equals = find_outside_brackets(self, '=');
    if (equals == self->tokens->len || token_at(self, 1).kind == NAME) {
        return false;
    }
    unsigned end = MIN(equals, find_outside_brackets(self, ':'));
    for (unsigned i = 0; i < end; i++) {
        if (token_at(self, i).kind == NAME && token_at(self, i + 1).kind != '.' &&
            (i == 0 || token_at(self, i - 1).kind == ',')) {
            PythonConstant constant = {token_at(self, i).name, block.classes ? block.classes[0] : NULL,
                                       token_at(self, 0).line};
            g_array_append_val(self->names->constants, constant);
        }
    }
    add_reads(self, equals, block, token_at(self, 0).line);
    return true;
}

static const char *const *add_class(Scanner *self) {
    const char **names = g_new0(const char *, self->tokens->len), **next = names;
    for (unsigned i = 1; i < self->tokens->len; i++) {
        *next = token_at(self, i).name;
        next += *next != NULL;
    }
    g_ptr_array_add(self->names->classes, names);
    return names;
}

static void add_imports(Scanner *self) {
    for (unsigned i = 1; i < self->tokens->len; i++) {
        Token token = token_at(self, i);
        const char *word = token.kind == '*' ? g_string_chunk_insert_const(self->strings, "*") : token.name;
        if (word) {
            g_hash_table_add(self->names->imported, (char *)word);
        }
    }
}

static Block enclosing_block(Scanner *self, size_t indent) {
    for (; self->blocks->len > 0; g_array_set_size(self->blocks, self->blocks->len - 1)) {
        Block block = g_array_index(self->blocks, Block, self->blocks->len - 1);
        if (block.indent < indent) {
            return block;
        }
    }
    return (Block){0};
}

static void note_statement(Scanner *self, size_t indent) {
    Block block = enclosing_block(self, indent);
    GArray *reads = self->names->reads;
    for (; self->header_reads > 0 && block.in_function; self->header_reads--) {
        g_array_index(reads, PythonRead, reads->len - self->header_reads).line = token_at(self, 0).line;
    }
    self->header_reads = 0;
    if (is_word(self, 0, "import") || is_word(self, 0, "from")) {
        add_imports(self);
    } else if (is_word(self, 0, "class")) {
        g_array_append_val(self->blocks, ((Block){indent, add_class(self), block.in_function}));
    } else if (is_word(self, is_word(self, 0, "async"), "def")) {
        self->header_reads = add_reads(self, find_outside_brackets(self, '('), block, 0);
        g_array_append_val(self->blocks, ((Block){indent, block.classes, true}));
    } else if (block.in_function || !add_constants(self, block)) {
        add_reads(self, 0, block, 0);
    }
}

PythonNames *python_names_scan(const char *text, GStringChunk *strings) {
    PythonNames *names = g_new(PythonNames, 1);
    *names = (PythonNames){g_array_new(false, false, sizeof(PythonConstant)),
                           g_array_new(false, false, sizeof(PythonRead)), g_hash_table_new(NULL, NULL),
                           g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GString) clean = g_string_new(text + bom_length(text, strlen(text)));
    for (char *at = clean->str; (at = strstr(at, "\\\r\n"));) {
        memcpy(at, " \\", 2); /* NOLINT(bugprone-not-null-terminated-result) */
    }
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Block));
    Scanner scanner = {names, strings, word, clean->str, .line = 1, .tokens = tokens, .blocks = blocks};
    while (*scanner.at) {
        size_t indent = strspn(scanner.at, " \t");
        take_statement(&scanner);
        bool is_docstring = tokens->len == 1 && token_at(&scanner, 0).kind == STRING;
        if (tokens->len > 0 && !is_docstring) {
            note_statement(&scanner, indent);
        }
    }
    return names;
}

void python_names_free(PythonNames *self) {
    g_array_unref(self->constants);
    g_array_unref(self->reads);
    g_hash_table_unref(self->imported);
    g_ptr_array_unref(self->classes);
    g_free(self);
}
