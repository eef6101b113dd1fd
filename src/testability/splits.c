/* Groups and folds of classes. */
#include "testability/splits.h"

#include <string.h>

#include "table/csv.h"

static const char *const NAMES[SPLIT_COUNT] = {"project", "package", "class"};

const char *split_name(SplitUnit unit) {
    return NAMES[unit];
}

bool split_parse(const char *text, SplitUnit *unit, GError **error) {
    for (*unit = 0; *unit < SPLIT_COUNT; ++*unit) {
        if (g_ascii_strcasecmp(text, NAMES[*unit]) == 0) {
            return true;
        }
    }
    return fail(error, "cannot split by '%s'; choose from project, package, class", text);
}

static char *group_name(const Samples *samples, size_t row, SplitUnit unit) {
    const char *class = samples->classes->pdata[row];
    const char *dot = strrchr(class, '.');
    if (unit == SPLIT_CLASS && !*class) {
        return g_strdup_printf("%zu", row);
    }
    size_t length = unit == SPLIT_CLASS            ? strlen(class)
                    : unit == SPLIT_PACKAGE && dot ? (size_t)(dot - class)
                                                   : 0;
    return g_strdup_printf("%s/%.*s", (const char *)samples->projects->pdata[row], (int)length, class);
}

SplitUnit split_group(Samples *samples, SplitUnit wanted) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < samples->classes->len; row++) {
        char *name = group_name(samples, row, wanted);
        void *number = GUINT_TO_POINTER(g_hash_table_size(numbers));
        void *known = NULL;
        number = g_hash_table_lookup_extended(numbers, name, NULL, &known) ? known : number;
        g_hash_table_insert(numbers, name, number);
        samples->data->examples[row].group = GPOINTER_TO_UINT(number);
    }
    return g_hash_table_size(numbers) > 1 || wanted == SPLIT_CLASS ? wanted
                                                                   : split_group(samples, wanted + 1);
}

/* Returns a table from each project to the name of its fold, in lower case; the sheet owns the keys. */
static GHashTable *fold_names(const Sheet *sheet, GError **error) {
    int project = sheet_require(sheet, "project", error);
    int fold = project < 0 ? -1 : sheet_require(sheet, "fold", error);
    if (fold < 0) {
        return NULL;
    }
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        const char *name = sheet_cell(sheet, row, project);
        if (*sheet_cell(sheet, row, fold) &&
            !g_hash_table_insert(names, (char *)name, g_ascii_strdown(sheet_cell(sheet, row, fold), -1))) {
            fail_at(error, sheet_path(sheet), sheet_line(sheet, row),
                    "'%s' is listed twice; a project has one fold", name);
            return NULL;
        }
    }
    return g_steal_pointer(&names);
}

Folds *split_read_folds(const Samples *samples, const char *path, Feedback *feedback, GError **error) {
    g_autoptr(Sheet) sheet = csv_read(path, "fold", error);
    g_autoptr(GHashTable) names = sheet ? fold_names(sheet, error) : NULL;
    if (!names) {
        return NULL;
    }
    size_t size = samples->classes->len;
    g_autofree Folds *folds = g_malloc0(sizeof(Folds) + size);
    g_autoptr(GPtrArray) met = g_ptr_array_new();
    size_t unlisted = 0;
    for (size_t row = 0; row < size && met->len <= FOLDS_MAX; row++) {
        char *name = g_hash_table_lookup(names, samples->projects->pdata[row]);
        guint fold = name ? met->len : FOLDS_MAX;
        if (name && !g_ptr_array_find_with_equal_func(met, name, g_str_equal, &fold)) {
            g_ptr_array_add(met, name);
        }
        folds->of_row[row] = (uint8_t)fold;
        unlisted += !name;
    }
    folds->count = met->len;
    if (met->len == 0 || met->len + (unlisted > 0) < 2 || met->len > FOLDS_MAX) {
        fail_at(error, path, 0, "must put the projects of the data into 2 to %d folds; check their names",
                FOLDS_MAX);
        return NULL;
    }
    if (unlisted > 0) {
        feedback_remark(feedback, "%s: classes of other projects (%zu) are trained on and never tested", path,
                        unlisted);
    }
    return g_steal_pointer(&folds);
}
