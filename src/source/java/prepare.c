/* Takes comments and indentation out of Java text before it is parsed. Half of a typical file is those, and
 * tree-sitter's lexer spends far longer on a byte than this does. Line breaks stay, so lines keep their
 * numbers.
 * It also respells the valid Java that the grammar refuses. */
#include <string.h>

#include "source/java/java.h"
#include "source/language.h"

typedef struct {
    const char *at, *end;
    char *start, *out;
    enum { NO_PATTERN, PATTERN_NEXT, IN_PATTERN } pattern;
    unsigned pattern_depth;
    bool is_in_label; /* between `case` and its guard, arrow or colon */
    unsigned label_depth;
    bool follows_import;
} Scan;

static bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (unsigned char)byte >= 0x80;
}

static bool looks_at(const Scan *self, const char *text) {
    size_t length = strlen(text);
    return (size_t)(self->end - self->at) >= length && memcmp(self->at, text, length) == 0;
}

/* Steps over one byte, and writes a line feed if it ends a line. */
static void skip_byte(Scan *self) {
    char byte = *self->at++;
    if (byte == '\n' || (byte == '\r' && !looks_at(self, "\n"))) {
        *self->out++ = '\n';
    }
}

static bool at_line_end(const Scan *self) {
    return self->at == self->end || *self->at == '\n' || *self->at == '\r';
}

static void skip_comment(Scan *self) {
    bool is_block = self->at[1] == '*';
    self->at += 2;
    if (is_block) {
        const char *close = memmem(self->at, self->end - self->at, "*/", 2);
        for (const char *end = close ? close + 2 : self->end; self->at < end;) {
            skip_byte(self);
        }
    } else {
        while (!at_line_end(self)) {
            self->at++;
        }
    }
    *self->out++ = ' ';
}

/* Bytes past ASCII become letters: what a literal says is not measured, and its encoding is unknown. */
static void copy_literal_byte(Scan *self) {
    unsigned char byte = *self->at;
    if (at_line_end(self)) {
        skip_byte(self);
    } else {
        *self->out++ = (char)(byte >= 0x80 || !byte ? 'a' + byte % 26 : byte);
        self->at++;
    }
}

static void copy_literal(Scan *self) {
    const char *quote = looks_at(self, "\"\"\"") ? "\"\"\"" : *self->at == '"' ? "\"" : "'";
    size_t length = strlen(quote);
    self->out = mempcpy(self->out, quote, length);
    self->at += length;
    while (self->at < self->end && (length > 1 || !at_line_end(self))) {
        if (*self->at == *quote && looks_at(self, quote)) {
            self->out = mempcpy(self->out, quote, length);
            self->at += length;
            return;
        }
        if (*self->at == '\\' && self->at + 1 < self->end) {
            copy_literal_byte(self);
        }
        copy_literal_byte(self);
    }
}

/* Tells whether the word `enum` that ends at `self.at` opens a declaration. */
static bool declares_enum(Scan self) {
    while (self.at < self.end && g_ascii_isspace(*self.at)) {
        self.at++;
    }
    return self.at < self.end && (is_word_byte(*self.at) || *self.at == '/') &&
           !looks_at(&self, "instanceof ");
}

static bool is_word(const char *word, size_t length, const char *wanted) {
    return length == strlen(wanted) && memcmp(word, wanted, length) == 0;
}

/* Returns the end of what has been written, without the space after it. */
static const char *written_end(const Scan *self) {
    const char *end = self->out;
    while (end > self->start && g_ascii_isspace(end[-1])) {
        end--;
    }
    return end;
}

static char last_written(const Scan *self) {
    const char *end = written_end(self);
    return (char)(end > self->start ? end[-1] : ' ');
}

static char next_byte(Scan self) {
    while (self.at < self.end && g_ascii_isspace(*self.at)) {
        self.at++;
    }
    return (char)(self.at < self.end ? *self.at : ' ');
}

/* Writes another form of the word that ends at `self->at` where the grammar needs one, and tells whether it
 * did.
 */
static bool respell_word(Scan *self, const char *word, size_t length) {
    bool follows_import = self->follows_import;
    self->follows_import = is_word(word, length, "import");
    if (is_word(word, length, "enum") && !declares_enum(*self)) {
        self->out = stpcpy(self->out, JAVA_ENUM_STAND_IN);
    } else if (follows_import && is_word(word, length, "module") && is_word_byte(next_byte(*self))) {
        self->out = stpcpy(self->out, JAVA_MODULE_STAND_IN);
    } else if ((is_word(word, length, "this") || is_word(word, length, "super")) && next_byte(*self) == '(' &&
               strchr(";}.", last_written(self))) {
        self->out = mempcpy(stpcpy(self->out, JAVA_LATE_MARK), word, length);
    } else if (*word == '0' && length > 2 && word[1] == '_') { /* an octal number */
        for (; word < self->at; word++) {
            *self->out = *word;
            self->out += *word != '_';
        }
    } else {
        return false;
    }
    return true;
}

static void copy_word(Scan *self) {
    const char *word = self->at;
    unsigned char bits = 0;
    for (; self->at < self->end && is_word_byte(*self->at); self->at++) {
        bits |= (unsigned char)*self->at;
    }
    size_t length = self->at - word;
    if ((self->is_in_label || self->pattern_depth) && is_word(word, length, "final")) {
        return; /* the grammar refuses it in a pattern */
    }
    if (is_word(word, length, "case") || (is_word(word, length, "when") && !self->label_depth)) {
        self->is_in_label = *word == 'c';
        self->label_depth = 0;
    }
    if (is_word(word, length, "case") || is_word(word, length, "instanceof")) {
        self->pattern = PATTERN_NEXT;
        self->pattern_depth = 0;
    } else if (self->pattern != NO_PATTERN && !self->pattern_depth && word[-1] != '.') {
        self->pattern = self->pattern == PATTERN_NEXT ? IN_PATTERN : NO_PATTERN;
    }
    if (respell_word(self, word, length)) {
        return;
    }
    if (bits < 0x80 || g_utf8_validate_len(word, length, NULL)) {
        self->out = mempcpy(self->out, word, length);
    } else {
        for (; word < self->at; word++) { /* Latin-1 */
            self->out += g_unichar_to_utf8((unsigned char)*word, self->out);
        }
    }
}

/* Tells whether the dot at `self.at` is in the name of a record pattern: `Shape.Circle(`. */
static bool names_record(Scan self) {
    const char *end = self.at + MIN(self.end - self.at, 256);
    while (self.at < end && (is_word_byte(*self.at) || *self.at == '.')) {
        self.at++;
    }
    return looks_at(&self, "(") || looks_at(&self, " (");
}

/* Drops the annotation in `String @Nullable ... names`. */
static void drop_last_annotation(Scan *self) {
    char *at = self->out - (self->out > self->start && self->out[-1] == ' ');
    while (at > self->start && is_word_byte(at[-1])) {
        at--;
    }
    if (at > self->start && at[-1] == '@') {
        self->out = at - 1;
    }
}

/* Tells whether the label that `self.at` is in ends with an arrow rather than a colon. */
static bool ends_with_arrow(Scan self) {
    const char *end = self.at + MIN(self.end - self.at, 4096);
    for (int depth = 0; self.at < end && (depth || (*self.at != ':' && !looks_at(&self, "->"))); self.at++) {
        depth += (*self.at == '(') - (*self.at == ')');
    }
    return !looks_at(&self, ":");
}

/* The grammar takes one pattern a label, so `case A _, B _` becomes two cases. Tells whether it did. */
static bool split_label(Scan *self) {
    const char *end = written_end(self);
    bool is_unnamed = end - self->start > 2 && end[-1] == '_' && !is_word_byte(end[-2]);
    if (*self->at != ',' || self->label_depth || !(is_unnamed || last_written(self) == ')')) {
        self->label_depth += (*self->at == '(') - (*self->at == ')' && self->label_depth);
        self->is_in_label = !strchr(":;{", *self->at) && !looks_at(self, "->");
        return false;
    }
    self->out = stpcpy(self->out, ends_with_arrow(*self) ? "->{}case " : ":case ");
    self->at++;
    self->pattern = PATTERN_NEXT;
    self->pattern_depth = 0;
    return true;
}

static void copy_punctuation(Scan *self) {
    char byte = *self->at;
    if (self->is_in_label && split_label(self)) {
        return;
    }
    if (byte == '.' && self->pattern == IN_PATTERN && names_record(*self)) {
        self->out = stpcpy(self->out, JAVA_DOT_STAND_IN);
        self->at++;
        return;
    }
    if (byte == '.' && looks_at(self, "...")) {
        drop_last_annotation(self);
    }
    if (self->pattern != NO_PATTERN) {
        self->pattern_depth += (byte == '(') - (byte == ')' && self->pattern_depth);
        self->pattern = self->pattern_depth || byte == '.' ? self->pattern : NO_PATTERN;
    }
    *self->out++ = *self->at++;
}

bool java_prepare(const char *text, size_t length, GString *out) {
    /* What grows most is `),` in a label: to five times its length. */
    g_string_set_size(out, 5 * length + 1);
    Scan self = {text, text + length, out->str, out->str};
    const char *code = NULL;
    if (looks_at(&self, "\xEF\xBB\xBF")) {
        self.at += 3;
    }
    while (self.at < self.end) {
        char byte = *self.at;
        if (byte == '\n' || byte == '\r') {
            skip_byte(&self);
        } else if (byte == ' ' || byte == '\t' || byte == '\f' || byte == '\x1A') {
            if (self.out > out->str && self.out[-1] > ' ') {
                *self.out++ = ' ';
            }
            self.at++;
        } else if (byte == '/' && (looks_at(&self, "//") || looks_at(&self, "/*"))) {
            skip_comment(&self);
        } else {
            code = code ? code : self.at;
            if (is_word_byte(byte)) {
                copy_word(&self);
            } else if (byte == '"' || byte == '\'') {
                copy_literal(&self);
            } else {
                copy_punctuation(&self);
            }
        }
    }
    g_string_truncate(out, self.out - out->str);
    return code && source_says_generated(text, code - text);
}
