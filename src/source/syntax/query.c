/* Reads the query files and matches their patterns against a tree.
 *
 * The files are in tree-sitter's query language, but its own engine first analyses the whole grammar, which
 * takes longer than the rest of a diagnosis. So the part of the language that they use is matched here:
 *
 *     (kind child...)   "token"   (_)   [either or]   field: child   child @tag
 *     . child           the first named child, or the one right after what the pattern before it matched
 *     (#match? @tag "regex") and #not-match?, which restrict the latest node that was given that tag
 *
 * A pattern matches a node if each of its child patterns matches some child. The unit test holds the result
 * against tree-sitter's engine. The files are part of the program, so a mistake in one aborts. */
#include "source/syntax/query.h"

#include <string.h>

/* In the order of their bits. */
static const char *const tag_names[] = {
    "function",   "class",     "name",   "body",      "parameters", "parameter", "block",   "statement",
    "condition",  "branch",    "loop",   "return",    "throw",      "jump",      "import",  "declaration",
    "assignment", "call",      "callee", "arguments", "variable",   "access",    "member",  "index",
    "write",      "read",      "binary", "unary",     "string",     "number",    "boolean", "null",
    "comment",    "docstring", "test",   "test_call", "label",      "part"};
G_STATIC_ASSERT(TAG_PART == TAG_BIT(G_N_ELEMENTS(tag_names) - 1));

typedef struct Pattern {
    enum { OF_KIND, ANY_NAMED, EITHER } form;
    uint16_t kind_id; /* 0, which no node has, for a kind that only the inherited grammar knows */
    const char *field;
    SyntaxTags tags;
    GRegex *regex;
    bool is_regex_negated;
    bool is_anchored;
    struct Pattern *children; /* or the alternatives */
    struct Pattern *next, *previous;
} Pattern;

struct Query {
    GSList **by_kind; /* the patterns that may match a node with each kind_id */
    uint32_t kind_count;
};

typedef struct {
    const TSLanguage *grammar;
    const char *at;
    GPtrArray *read; /* the Patterns so far */
} Reader;

SyntaxTags query_tag_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(tag_names); i++) {
        if (g_str_equal(name, tag_names[i])) {
            return TAG_BIT(i);
        }
    }
    return 0;
}

/* Skips white space and comments, and then `text` if that comes next. */
static bool accept(Reader *self, const char *text) {
    while (g_ascii_isspace(*self->at) || *self->at == ';') {
        self->at += *self->at == ';' ? strcspn(self->at, "\n") : 1;
    }
    bool is_next = g_str_has_prefix(self->at, text);
    self->at += is_next ? strlen(text) : 0;
    return is_next;
}

static void expect(Reader *self, const char *text) {
    if (!accept(self, text)) {
        g_error("a query file lacks %s before: %.60s", text, self->at);
    }
}

/* Returns the interned text up to the first of the bytes in `stops`. */
static const char *read_until(Reader *self, const char *stops) {
    g_autofree char *word = g_strndup(self->at, strcspn(self->at, stops));
    self->at += strlen(word);
    return g_intern_string(word);
}

static const char *read_word(Reader *self) {
    return read_until(self, " \n:()[]");
}

static SyntaxTags read_tag(Reader *self) {
    SyntaxTags tag = query_tag_named(read_word(self));
    g_assert(tag);
    return tag;
}

static void read_predicate(Reader *self) {
    bool is_negated = accept(self, "not-");
    expect(self, "match? @");
    SyntaxTags tag = read_tag(self);
    guint after = self->read->len;
    while (!(((Pattern *)self->read->pdata[after - 1])->tags & tag)) {
        after--;
    }
    Pattern *pattern = self->read->pdata[after - 1];
    expect(self, "\"");
    pattern->regex = g_regex_new(read_until(self, "\""), G_REGEX_RAW, 0, NULL);
    pattern->is_regex_negated = is_negated;
    g_assert(pattern->regex);
    expect(self, "\")");
}

static Pattern *read_pattern(Reader *self);

static void read_children(Reader *self, Pattern *parent, const char *closer) {
    for (Pattern *last = NULL; !accept(self, closer);) {
        if (accept(self, "(#")) {
            read_predicate(self);
            continue;
        }
        Pattern *child = read_pattern(self);
        child->previous = last;
        *(last ? &last->next : &parent->children) = child;
        last = child;
    }
}

static Pattern *read_pattern(Reader *self) {
    Pattern *pattern = g_new0(Pattern, 1);
    g_ptr_array_add(self->read, pattern);
    pattern->is_anchored = accept(self, ".");
    if (g_ascii_isalpha(*self->at)) {
        pattern->field = read_word(self);
        expect(self, ":");
    }
    if (accept(self, "\"")) {
        const char *token = read_until(self, "\"");
        pattern->kind_id = ts_language_symbol_for_name(self->grammar, token, strlen(token), false);
        expect(self, "\"");
    } else if (accept(self, "[")) {
        pattern->form = EITHER;
        read_children(self, pattern, "]");
    } else {
        expect(self, "(");
        const char *kind = read_word(self); /* empty in a group, which is one pattern and its predicates */
        pattern->form = !*kind ? EITHER : g_str_equal(kind, "_") ? ANY_NAMED : OF_KIND;
        pattern->kind_id = ts_language_symbol_for_name(self->grammar, kind, strlen(kind), true);
        read_children(self, pattern, ")");
    }
    while (accept(self, "@")) {
        pattern->tags |= read_tag(self);
    }
    return pattern;
}

/* Lists `whole` under each kind that `part` of it allows at the top. */
static void list_by_kind(Query *self, Pattern *whole, const Pattern *part) {
    g_assert(part->form != ANY_NAMED);
    if (part->form == OF_KIND) {
        self->by_kind[part->kind_id] = g_slist_prepend(self->by_kind[part->kind_id], whole);
        return;
    }
    for (const Pattern *option = part->children; option; option = option->next) {
        list_by_kind(self, whole, option);
    }
}

static void read_file(Query *self, const TSLanguage *grammar, const char *text) {
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    Reader reader = {grammar, text, read};
    while (accept(&reader, "") && *reader.at) {
        Pattern *pattern = read_pattern(&reader);
        list_by_kind(self, pattern, pattern);
    }
}

const Query *query_of(SyntaxLanguage language) {
    static Query *queries[SYNTAX_UNKNOWN];
    if (g_once_init_enter(&queries[language])) {
        const LanguageRow *row = &syntax_languages[language];
        Query *self = g_new(Query, 1);
        self->kind_count = ts_language_symbol_count(row->grammar());
        self->by_kind = g_new0(GSList *, self->kind_count);
        read_file(self, row->grammar(), row->query);
        read_file(self, row->grammar(), row->inherited_query ? row->inherited_query : "");
        g_once_init_leave(&queries[language], self);
    }
    return queries[language];
}

static bool match(const Pattern *self, SyntaxNode *node, bool is_tagging);

static bool match_some_child(const Pattern *self, SyntaxNode *parent, bool is_tagging) {
    bool found = false;
    bool is_at_anchor = !self->previous;
    for (SyntaxNode *child = parent + 1; child < parent + parent->size && (is_tagging || !found);
         child += child->size) {
        if (child->is_extra) {
            continue;
        }
        found |= (!self->is_anchored || is_at_anchor) && match(self, child, is_tagging);
        if (self->is_anchored) {
            is_at_anchor =
                (is_at_anchor && !child->is_named) || (self->previous && match(self->previous, child, false));
        }
    }
    return found;
}

static bool match_shape(const Pattern *self, SyntaxNode *node, bool is_tagging) {
    if (self->form == EITHER) {
        bool found = false;
        for (const Pattern *option = self->children; option; option = option->next) {
            found |= match(option, node, is_tagging);
        }
        return found;
    }
    if (self->form == OF_KIND ? node->kind_id != self->kind_id : !node->is_named) {
        return false;
    }
    for (const Pattern *child = self->children; child; child = child->next) {
        if (!match_some_child(child, node, false)) {
            return false;
        }
    }
    for (const Pattern *child = self->children; child && is_tagging; child = child->next) {
        match_some_child(child, node, true);
    }
    return true;
}

static bool meets_predicate(const Pattern *self, const SyntaxNode *node) {
    return !self->regex ||
           self->is_regex_negated !=
               g_regex_match_full(self->regex, node->text, node->end - node->start, 0, 0, NULL, NULL);
}

static bool match(const Pattern *self, SyntaxNode *node, bool is_tagging) {
    if ((self->field && !g_str_equal(self->field, node->field)) || !meets_predicate(self, node) ||
        !match_shape(self, node, is_tagging)) {
        return false;
    }
    node->tags |= is_tagging ? self->tags : 0;
    return true;
}

void query_apply(const Query *self, SyntaxNode *root) {
    for (SyntaxNode *node = root; node < root + root->size; node++) {
        GSList *patterns = node->kind_id < self->kind_count ? self->by_kind[node->kind_id] : NULL;
        for (; patterns; patterns = patterns->next) {
            match(patterns->data, node, true);
        }
    }
}
