#include "base/strings.h"

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void sort_strings(GPtrArray *strings) {
    g_ptr_array_sort(strings, compare_strings);
}
