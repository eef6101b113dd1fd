/* Reads and writes the categories file. */
#include "rules/categories/category.h"

#include <string.h>

#include "base/error.h"
#include "table/text.h"

enum { MAX_CATEGORIES = 10000, MAX_CHOICES = 1000 };

static const char *const keywords[] = {
    [CATEGORY_CHOICES] = "category", [CATEGORY_VALUE] = "value", [CATEGORY_WHETHER] = "whether"};

static void clear_choice(void *pointer) {
    Choice *choice = pointer;
    g_free(choice->label);
    g_free(choice->expression);
}

Category *category_new(CategoryKind kind, const char *name, const char *expression) {
    Category *self = g_new(Category, 1);
    *self =
        (Category){kind, g_strdup(name ? name : expression), g_array_new(false, false, sizeof(Choice)), 0};
    g_array_set_clear_func(self->choices, clear_choice);
    if (expression) {
        category_add_choice(self, name, expression);
    }
    return self;
}

void category_free(Category *self) {
    if (!self) {
        return;
    }
    g_free(self->name);
    g_array_unref(self->choices);
    g_free(self);
}

void category_add_choice(Category *self, const char *label, const char *expression) {
    Choice choice = {g_strdup(label), g_strdup(expression), 0};
    g_array_append_val(self->choices, choice);
}

static void free_category(void *category) {
    category_free(category);
}

GPtrArray *categories_new(void) {
    return g_ptr_array_new_with_free_func(free_category);
}

/* Cuts "label: expression" at its first colon outside quotes. `*label` is NULL if there is none. */
static char *split_label(char *text, char **label) {
    char quote = 0;
    *label = NULL;
    for (char *at = text; *at; at++) {
        if (*at == ':' && !quote) {
            *at = '\0';
            *label = g_strstrip(text);
            return g_strstrip(at + 1);
        }
        bool apostrophe = *at == '\'' && at > text && g_ascii_isalpha(at[-1]);
        if (quote ? *at == quote : *at == '"' || (*at == '\'' && !apostrophe)) {
            quote = (char)(quote ? 0 : *at);
        }
    }
    return g_strstrip(text);
}

typedef struct {
    const char *path;
    size_t line;
    GPtrArray *categories;
    Category *current;
    GError **error;
} Parser;

static bool finish_category(const Parser *self) {
    return !self->current || self->current->choices->len > 0 ||
           fail_at(self->error, self->path, self->current->line,
                   "category \"%s\" has no choices; list them below it, indented, as LABEL: PREDICATE",
                   self->current->name);
}

static bool read_choice(const Parser *self, char *text) {
    Category *category = self->current;
    if (!category || category->kind != CATEGORY_CHOICES) {
        return fail_at(self->error, self->path, self->line,
                       "an indented line is a choice, and needs a line \"category NAME\" above it");
    }
    char *label = NULL, *expression = split_label(text, &label);
    bool otherwise = g_ascii_strcasecmp(expression, "otherwise") == 0;
    if (!*expression || (label && !*label) || (otherwise && !label)) {
        return fail_at(self->error, self->path, self->line,
                       "a choice reads LABEL: PREDICATE, LABEL: otherwise, or PREDICATE");
    }
    if (category->choices->len == MAX_CHOICES) {
        return fail_at(self->error, self->path, self->line, "a category may have at most %d choices",
                       MAX_CHOICES);
    }
    for (guint i = 0; i < category->choices->len; i++) {
        const Choice *earlier = category_choice(category, i);
        if (g_strcmp0(earlier->label ? earlier->label : earlier->expression, label ? label : expression) ==
                0 ||
            (otherwise && !earlier->expression)) {
            return fail_at(self->error, self->path, self->line, "this choice repeats the one on line %zu",
                           earlier->line);
        }
    }
    category_add_choice(category, label, otherwise ? NULL : expression);
    category_choice(category, category->choices->len - 1)->line = self->line;
    return true;
}

static bool read_heading(Parser *self, char *text) {
    size_t word = strcspn(text, " \t");
    CategoryKind kind = CATEGORY_CHOICES;
    while (kind <= CATEGORY_WHETHER &&
           (word != strlen(keywords[kind]) || g_ascii_strncasecmp(text, keywords[kind], word) != 0)) {
        kind++;
    }
    char *name = g_strstrip(text + word), *expression = NULL;
    if (kind == CATEGORY_VALUE || kind == CATEGORY_WHETHER) {
        expression = split_label(name, &name);
    }
    if (kind > CATEGORY_WHETHER || (name && !*name) || (expression && !*expression)) {
        return fail_at(
            self->error, self->path, self->line,
            "expected \"category NAME\", \"value EXPRESSION\", \"whether PREDICATE\" or an indented choice");
    }
    if (self->categories->len == MAX_CATEGORIES) {
        return fail_at(self->error, self->path, self->line, "a file may have at most %d categories",
                       MAX_CATEGORIES);
    }
    if (!finish_category(self)) {
        return false;
    }
    self->current = category_new(kind, name, expression);
    self->current->line = self->line;
    if (expression) {
        category_choice(self->current, 0)->line = self->line;
    }
    g_ptr_array_add(self->categories, self->current);
    return true;
}

GPtrArray *categories_parse(const char *path, const char *text, size_t length, GError **error) {
    g_autoptr(GPtrArray) categories = categories_new();
    Parser parser = {.path = path, .categories = categories, .error = error};
    TextLines lines;
    if (!text_lines_open(&lines, path, text, length, error)) {
        return NULL;
    }
    while (text_lines_next(&lines)) {
        g_autofree char *line = g_strndup(lines.start, lines.length);
        bool indented = g_ascii_isspace(*line);
        parser.line = lines.number;
        if (*g_strstrip(line) && *line != '#' &&
            !(indented ? read_choice(&parser, line) : read_heading(&parser, line))) {
            return NULL;
        }
    }
    if (categories->len == 0) {
        fail_at(error, path, 0, "the file names no category; start one with \"category NAME\"");
    }
    return categories->len > 0 && finish_category(&parser) ? g_steal_pointer(&categories) : NULL;
}

char *categories_format(const GPtrArray *categories) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < categories->len; i++) {
        const Category *category = categories->pdata[i];
        bool listed = category->kind == CATEGORY_CHOICES;
        g_string_append_printf(text, listed ? "%s %s\n" : "%s %.0s", keywords[category->kind],
                               category->name);
        for (guint c = 0; c < category->choices->len; c++) {
            const Choice *choice = category_choice(category, c);
            g_string_append_printf(text, "%s%s%s%s\n", listed ? "    " : "",
                                   choice->label ? choice->label : "", choice->label ? ": " : "",
                                   choice->expression ? choice->expression : "otherwise");
        }
    }
    return g_string_free(text, false);
}
