/* The scanner of Python's names takes any text, and gives the reads in the order of their lines. */
#include "source/python/names.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    g_autoptr(PythonNames) names = python_names_scan(text ? text : "", strings);
    const PythonRead *reads = (PythonRead *)names->reads->data;
    for (unsigned i = 1; i < names->reads->len; i++) {
        g_assert(reads[i - 1].line <= reads[i].line);
    }
    return 0;
}
