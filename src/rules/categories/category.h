/* Categories and their choices, and the file in which a user writes them:
 *
 *     category order
 *         rising: start < stop
 *         start = stop
 *         falling: otherwise
 *     value length(input)
 *     whether blank: input regexp '^\s*$'
 *
 * Expressions are SQLite's. Without a name and a colon, an expression is its own name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *label;      /* NULL where it was given none */
    char *expression; /* NULL for "otherwise" */
    size_t line;
} Choice;

typedef enum { CATEGORY_CHOICES, CATEGORY_VALUE, CATEGORY_WHETHER } CategoryKind;

typedef struct {
    CategoryKind kind;
    char *name;
    GArray *choices; /* of Choice; the other kinds have one, for their expression */
    size_t line;
} Category;

/* `name` may be NULL where there is an `expression`, which is NULL for CATEGORY_CHOICES. */
Category *category_new(CategoryKind kind, const char *name, const char *expression);
void category_free(Category *self);

void category_add_choice(Category *self, const char *label, const char *expression);

static inline Choice *category_choice(const Category *self, size_t index) {
    return &g_array_index(self->choices, Choice, index);
}

/* An empty list that owns its categories. */
GPtrArray *categories_new(void);

/* The categories of a file's text. `path` is for messages. Expressions are checked when they are applied. */
GPtrArray *categories_parse(const char *path, const char *text, size_t length, GError **error);

/* The text that categories_parse reads back as the same categories. */
char *categories_format(const GPtrArray *categories);
