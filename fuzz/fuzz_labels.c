/* The readers of labels, of tables of metrics and of grids. */
#include "learn/learners.h"
#include "support.h"
#include "testability/label_files.h"
#include "testability/splits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(size > 0 && data[0] == '<' ? "jacoco.xml" : "labels.csv", data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Labels) labels = labels_new();
    bool read = labels_read(labels, path, "", &error);
    g_assert(read == (error == NULL));
    for (size_t i = 0; i < labels->list->len; i++) {
        const Label *label = labels->list->pdata[i];
        g_assert(label->coverage >= -1e-9 && label->coverage <= 1 + 1e-9);
    }
    g_autoptr(Samples) samples = samples_from_table(path, NULL, (FeatureChoice){0}, NULL, NULL);
    if (samples) {
        split_group(samples, SPLIT_PROJECT);
        g_free(split_read_folds(samples, path, NULL, NULL));
    }
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) axes = g_strsplit(text ? text : "", " ", 4);
    for (const Learner *learner = learners_list(); learner->name; learner++) {
        g_autoptr(GArray) grid = settings_grid(learner->defaults, (const char *const *)axes, NULL);
        g_assert(!grid || grid->len > 0);
    }
    return 0;
}
