/* The categories file, and the evaluation of its expressions. */
#include "rules/categories/partition.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(RawValues) raw = raw_values_new(3);
    raw_values_set(raw, "a", 0, (Value){VALUE_NUMBER, .number = -1.5});
    raw_values_set(raw, "a", 1, (Value){VALUE_TEXT, .text = "[1, 'b']"});
    raw_values_set(raw, "input", 2, (Value){VALUE_TEXT, .text = "move 3 -2\n--fast"});
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) categories = categories_parse("c", (const char *)data, size, &error);
    g_autoptr(Table) table = categories ? partition_tests(categories, "c", raw, NULL, &error) : NULL;
    g_assert((table == NULL) == (error != NULL));
    return 0;
}
