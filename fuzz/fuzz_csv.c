/* The CSV reader, and the typing of its columns. */
#include "support.h"
#include "table/csv.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Sheet) sheet = csv_read_text("t.csv", (const char *)data, size, "test", &error);
    g_autoptr(Table) table = sheet ? sheet_to_table(sheet, &error) : NULL;
    g_assert((table == NULL) == (error != NULL));
    return 0;
}
