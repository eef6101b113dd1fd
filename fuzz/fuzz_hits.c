/* The packed hits of a stored run: whatever unpacks must pack to the same hits again. */
#include "store/hit_codec.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { LIMIT = 5000 };
    g_autoptr(HitCodec) codec = hit_codec_new();
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(Hit));
    g_autoptr(GArray) again = g_array_new(false, false, sizeof(Hit));
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (hit_codec_unpack(codec, data, size, LIMIT, hits)) {
        hit_codec_pack(codec, hits, LIMIT, packed);
        g_assert(hit_codec_unpack(codec, packed->data, packed->len, LIMIT, again));
        g_assert_cmpmem(hits->data, hits->len * sizeof(Hit), again->data, again->len * sizeof(Hit));
    }
    return 0;
}
