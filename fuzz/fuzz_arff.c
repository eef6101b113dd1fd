/* The ARFF reader, and C4.5 on whatever table it gives. */
#include "formats/arff.h"
#include "learn/c45.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = arff_read_text("t.arff", (const char *)data, size, &error);
    g_assert((table == NULL) == (error != NULL));
    g_autoptr(Column) classes =
        table ? g_ptr_array_steal_index(table->columns, table->columns->len - 1) : NULL;
    if (classes && classes->labels && classes->labels->len > 0) {
        g_autoptr(C45Data) coded = c45_data_new(table, classes);
        g_free(c45_cross_validate(coded, 3, C45_DEFAULTS));
    }
    return 0;
}
