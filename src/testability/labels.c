/* The set of labels. */
#include "testability/labels.h"

static void label_free(void *data) {
    Label *label = data;
    g_free(label->project);
    g_free(label->class);
    g_free(label);
}

Labels *labels_new(void) {
    Labels *self = g_new(Labels, 1);
    *self =
        (Labels){g_ptr_array_new_with_free_func(label_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
                 g_hash_table_new(g_str_hash, g_str_equal)};
    return self;
}

void labels_free(Labels *self) {
    if (!self) {
        return;
    }
    g_hash_table_unref(self->by_class);
    g_hash_table_unref(self->by_project);
    g_ptr_array_unref(self->list);
    g_free(self);
}

void labels_add(Labels *self, const char *project, const char *class, double coverage, double runs) {
    GHashTable *classes = g_hash_table_lookup(self->by_project, project);
    if (!classes) {
        classes = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(self->by_project, g_strdup(project), classes);
    }
    Label *label = g_hash_table_lookup(classes, class);
    if (!label) {
        label = g_new(Label, 1);
        *label = (Label){g_strdup(project), g_strdup(class), coverage, 0};
        g_ptr_array_add(self->list, label);
        g_hash_table_insert(classes, label->class, label);
        g_hash_table_insert(self->by_class, label->class,
                            g_hash_table_contains(self->by_class, class) ? NULL : label);
    }
    label->runs += runs;
    label->coverage += (coverage - label->coverage) * runs / label->runs;
}

const Label *labels_find(const Labels *self, const char *project, const char *class) {
    GHashTable *classes = g_hash_table_lookup(self->by_project, project);
    return g_hash_table_lookup(classes ? classes : self->by_class, class);
}
