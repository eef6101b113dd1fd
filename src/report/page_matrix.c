/* Turns each element's tests into stretches of consecutive ones, and compresses them for the page's script.
 */
#include "report/page_matrix.h"

#include <string.h>
#include <zlib.h>

#include "base/bits.h"

enum { BYTE_BUDGET = 24 << 20, FAST_DEFLATE = 1 };

typedef struct {
    uint8_t *bytes;
    uint32_t length, capacity;
    uint32_t last_change;
} Stretches;

static inline void add_change(Stretches *self, uint32_t test) {
    if (self->length + 5 > self->capacity) {
        self->capacity = 2 * self->capacity + 8;
        self->bytes = g_realloc(self->bytes, self->capacity);
    }
    uint32_t length = test - self->last_change;
    for (; length > 127; length >>= 7) {
        self->bytes[self->length++] = (uint8_t)(length | 128);
    }
    self->bytes[self->length++] = (uint8_t)length;
    self->last_change = test;
}

static Stretches *find_stretches(const Spectrum *spectrum) {
    Stretches *columns = g_new0(Stretches, spectrum->element_count);
    size_t words = bits_words(spectrum->element_count);
    g_autofree uint64_t *before = g_new0(uint64_t, words + 1);
    g_autofree uint64_t *row = g_new0(uint64_t, words + 1);
    for (uint32_t test = 0; test < spectrum->test_count; test++) {
        index_set_mark(spectrum->tests[test].elements, row);
        for (size_t i = 0; i < words; i++) {
            for (uint64_t changed = row[i] ^ before[i]; changed; changed &= changed - 1) {
                add_change(&columns[64 * i + (size_t)__builtin_ctzll(changed)], test);
            }
            before[i] = row[i];
            row[i] = 0;
        }
    }
    return columns;
}

static json_t *packed(const GByteArray *bytes) {
    uLongf size = compressBound(bytes->len);
    g_autofree Bytef *deflated = g_malloc(size);
    compress2(deflated, &size, bytes->data, bytes->len, FAST_DEFLATE);
    g_autofree char *text = g_base64_encode(deflated, size);
    return json_string_nocheck(text);
}

json_t *page_matrix(const Spectrum *spectrum, const uint32_t *order) {
    g_autofree Stretches *columns = find_stretches(spectrum);
    g_autoptr(GHashTable) distinct =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autofree int *numbers = g_new(int, spectrum->element_count);
    json_t *ends = json_array();
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        const Stretches *column = &columns[order[i]];
        g_autoptr(GBytes) key = g_bytes_new_take(column->bytes, column->length);
        int number = GPOINTER_TO_INT(g_hash_table_lookup(distinct, key));
        if (!number && bytes->len < BYTE_BUDGET) {
            json_array_append_new(
                ends, json_integer(g_byte_array_append(bytes, column->bytes, column->length)->len));
            number = (int)json_array_size(ends);
            g_hash_table_insert(distinct, g_steal_pointer(&key), GINT_TO_POINTER(number));
        }
        numbers[order[i]] = number - 1;
    }
    json_t *list = json_array();
    for (uint32_t i = 0; i < spectrum->element_count; i++) {
        json_array_append_new(list, json_integer(numbers[i]));
    }
    return json_pack("{so so so}", "column", list, "ends", ends, "bytes", packed(bytes));
}
