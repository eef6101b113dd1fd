/* One value is spelt in many ways: 'a' or "a", with escapes or without, on one line or several. Texts are
 * therefore compared by their skeletons, from which quotes, brackets, white space and escapes are dropped. */
#include "collect/secrets.h"

#include "base/files.h"
#include "collect/project_files.h"
#include "git/ignored.h"

/* What lies past these limits is not searched, so its values are given by their shape. */
enum { FILE_LIMIT = 4 << 20, PROJECT_LIMIT = 128 << 20 };

/* A bit for the hash of each run of GRAM bytes in the project rules out most texts without a search. */
enum { GRAM = 8, GRAM_HASH_BITS = 25 };

struct PublicText {
    const RunOptions *options;
    IgnoredFiles *ignored;
    GString *project; /* the skeletons of all its files; NULL until needed */
    uint8_t *grams;
    GHashTable *files;   /* path to the skeleton of that one file */
    GHashTable *answers; /* skeleton to whether the project holds it */
};

static void free_string(void *string) {
    g_string_free(string, true);
}

PublicText *public_text_new(const RunOptions *options) {
    PublicText *self = g_new(PublicText, 1);
    *self = (PublicText){options, ignored_files_new(options->root),
                         .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string),
                         .answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

void public_text_free(PublicText *self) {
    ignored_files_free(self->ignored);
    g_clear_pointer(&self->project, free_string);
    g_free(self->grams);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->answers);
    g_free(self);
}

static void append_skeleton(GString *skeleton, const char *text, size_t length) {
    static const bool is_dropped[256] = {
        [0] = 1,   [' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\r'] = 1, ['\''] = 1, ['"'] = 1, ['`'] = 1,
        ['('] = 1, [')'] = 1, ['['] = 1,  [']'] = 1,  ['{'] = 1,  ['}'] = 1,  [','] = 1, ['\\'] = 1};
    size_t used = skeleton->len;
    g_string_set_size(skeleton, used + length);
    for (size_t i = 0; i < length; i++) {
        skeleton->str[used] = text[i];
        used += !is_dropped[(unsigned char)text[i]];
        i += text[i] == '\\' && i + 1 < length && strchr("ntr\\", text[i + 1]);
    }
    g_string_truncate(skeleton, used);
}

/* A NUL ends each file, so that no text is found across two. */
static void append_file(GString *skeleton, const char *root, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, root);
    struct stat status;
    g_autofree char *text = NULL;
    size_t length = 0;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= FILE_LIMIT &&
        g_file_get_contents(path, &text, &length, NULL)) {
        append_skeleton(skeleton, text, length);
        g_string_append_c(skeleton, '\0');
    }
}

/* Where there is no repository to say so, files such as .env are still meant to be private. */
static bool add_project_file(const char *path, const struct stat *status G_GNUC_UNUSED,
                             bool is_ignored G_GNUC_UNUSED, void *data) {
    PublicText *self = data;
    if (path[0] != '.' && !strstr(path, "/.")) {
        append_skeleton(self->project, path, strlen(path));
        g_string_append_c(self->project, '\0');
        append_file(self->project, self->options->root, path);
    }
    return self->project->len < PROJECT_LIMIT;
}

static uint32_t gram_hash(const char *at) {
    uint64_t gram;
    memcpy(&gram, at, GRAM);
    return (uint32_t)(gram * UINT64_C(0x9e3779b97f4a7c15) >> (64 - GRAM_HASH_BITS)); /* Fibonacci hashing */
}

static void read_project(PublicText *self) {
    self->project = g_string_new(NULL);
    project_files_visit(self->options->root, false, add_project_file, self);
    self->grams = g_malloc0(1 << (GRAM_HASH_BITS - 3));
    for (size_t i = 0; i + GRAM <= self->project->len; i++) {
        uint32_t hash = gram_hash(self->project->str + i);
        self->grams[hash / 8] |= 1 << hash % 8;
    }
}

static bool contains(const GString *whole, const GString *part) {
    return memmem(whole->str, whole->len, part->str, part->len) != NULL;
}

static bool project_holds(PublicText *self, const GString *skeleton) {
    void *answer = NULL;
    if (g_hash_table_lookup_extended(self->answers, skeleton->str, NULL, &answer)) {
        return answer != NULL;
    }
    if (!self->project) {
        read_project(self);
    }
    bool holds = true;
    for (size_t i = 0; holds && i + GRAM <= skeleton->len; i++) {
        uint32_t hash = gram_hash(skeleton->str + i);
        holds = self->grams[hash / 8] >> hash % 8 & 1;
    }
    holds = holds && contains(self->project, skeleton);
    g_hash_table_insert(self->answers, g_strdup(skeleton->str), GINT_TO_POINTER(holds));
    return holds;
}

static bool file_holds(PublicText *self, const char *path, const GString *skeleton) {
    GString *file = path ? g_hash_table_lookup(self->files, path) : NULL;
    if (path && !file) {
        file = g_string_new(NULL);
        append_file(file, self->options->root, path);
        g_hash_table_insert(self->files, g_strdup(path), file);
    }
    return file && contains(file, skeleton);
}

static bool words_hold(const char *words, const GString *skeleton) {
    g_autoptr(GString) whole = g_string_new(NULL);
    append_skeleton(whole, words, words ? strlen(words) : 0);
    return contains(whole, skeleton);
}

/* Most values stand in their test's own file, so the project is seldom read. */
static bool test_holds(PublicText *self, const TestRecord *test, const GString *skeleton) {
    const char *below = test->file ? path_below(test->file, self->options->root) : NULL;
    const char *file = below ? below : test->file;
    return words_hold(test->name, skeleton) || words_hold(test->message, skeleton) ||
           (file && !g_path_is_absolute(file) && !ignored_files_hold(self->ignored, file) &&
            file_holds(self, file, skeleton)) ||
           words_hold(test->output, skeleton) ||
           (self->options->inputs && file_holds(self, test->input, skeleton));
}

bool public_text_holds(PublicText *self, const char *text, const TestRecord *test) {
    g_autoptr(GString) skeleton = g_string_new(NULL);
    append_skeleton(skeleton, text, strlen(text));
    return skeleton->len <= 1 || (test && test_holds(self, test, skeleton)) ||
           words_hold(self->options->suite, skeleton) || file_holds(self, self->options->table, skeleton) ||
           project_holds(self, skeleton);
}

/* `unseen` counts the characters that follow the text. */
static void append_shape(GString *out, const char *text, size_t length, size_t unseen) {
    static const char *const kinds[] = {"letters", "digits", "spaces", "punctuation", "non-ASCII"};
    bool has[G_N_ELEMENTS(kinds)] = {false};
    size_t characters = unseen;
    for (const char *at = text; at < text + length; at++) {
        has[g_ascii_isalpha(*at)   ? 0
            : g_ascii_isdigit(*at) ? 1
            : g_ascii_isspace(*at) ? 2
            : *at & 0x80           ? 4
                                   : 3] = true;
        characters += (*at & 0xc0) != 0x80;
    }
    g_string_append_printf(out, "<%zu characters", characters);
    const char *separator = ": ";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (has[i]) {
            g_string_append_printf(out, "%s%s", separator, kinds[i]);
            separator = ", ";
        }
    }
    g_string_append_c(out, '>');
}

char *text_shape(const char *start, size_t characters) {
    GString *out = g_string_new(NULL);
    append_shape(out, start, strlen(start), characters - MIN((size_t)g_utf8_strlen(start, -1), characters));
    return g_string_free(out, false);
}

static void append_screened(PublicText *self, GString *out, const char *text, size_t length,
                            const TestRecord *test) {
    g_autofree char *part = g_strndup(text, length);
    if (public_text_holds(self, part, test)) {
        g_string_append(out, part);
    } else {
        append_shape(out, text, length, 0);
    }
}

/* Matches a quoted string, whose contents are the second group. A probe may have cut it short. */
static GRegex *quoted_string(void) {
    static GRegex *pattern;
    if (g_once_init_enter(&pattern)) {
        g_once_init_leave(&pattern, g_regex_new("(?:\\bb)?(['\"])((?:\\\\.|(?!\\1).)*+)(?:\\1|$)",
                                                G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    }
    return pattern;
}

/* Tells whether a value holds only numbers, dates, constants, names of types in angle brackets and
 * punctuation. */
static bool is_no_text(const char *value) {
    static GRegex *pattern;
    if (g_once_init_enter(&pattern)) {
        g_once_init_leave(
            &pattern,
            g_regex_new("^(?:[-+\\s,:.()\\[\\]{}=]|\\d+(?:[.]\\d*)?(?:e[-+]?\\d+)?j?(?!\\w)|<[\\w.]+>|"
                        "(?:true|false|none|null|nil|undefined|nan|inf|infinity|range)\\b)*+$",
                        G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    }
    return g_regex_match(pattern, value, 0, NULL);
}

char *public_text_screen(PublicText *self, const char *value, const TestRecord *test) {
    if (is_no_text(value) || public_text_holds(self, value, test)) {
        return g_strdup(value);
    }
    GString *out = g_string_new(NULL);
    g_autofree char *between = g_regex_replace_literal(quoted_string(), value, -1, 0, " ", 0, NULL);
    if (!between || !is_no_text(between)) {
        append_shape(out, value, strlen(value), 0);
        return g_string_free(out, false);
    }
    int done = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(quoted_string(), value, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 2, &start, &end);
        g_string_append_len(out, value + done, start - done);
        append_screened(self, out, value + start, end - start, test);
        done = end;
    }
    return g_string_free(g_string_append(out, value + done), false);
}
