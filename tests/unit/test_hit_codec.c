/* Packed hits come back as they went in, and damaged bytes are refused. */
#include "unit.h"

#include "store/hit_codec.h"

static GArray *hits_new(void) {
    return g_array_new(false, false, sizeof(Hit));
}

TEST(a_block_is_three_numbers) {
    const Hit block[] = {{302, 7}, {300, 7}, {301, 2}, {301, 7}, {900, 1}};
    g_autoptr(HitCodec) codec = hit_codec_new();
    g_autoptr(GArray) hits = g_array_append_vals(hits_new(), block, G_N_ELEMENTS(block));
    g_autoptr(GByteArray) packed = g_byte_array_new();
    hit_codec_pack(codec, hits, 900, packed);
    const uint8_t expected[] = {0, 0xac, 0x02, 3, 7};
    assert_int_equal(packed->len, sizeof expected);
    assert_memory_equal(packed->data, expected, sizeof expected);
}

TEST(random_hits_survive) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(HitCodec) codec = hit_codec_new();
    g_autoptr(GByteArray) packed = g_byte_array_new();
    for (int round = 0; round < 200; round++) {
        uint32_t limit = g_rand_int_range(random, 1, 3000);
        g_autofree uint32_t *counts = g_new0(uint32_t, limit);
        g_autoptr(GArray) hits = hits_new();
        for (int left = g_rand_int_range(random, 0, 20 * round + 1); left > 0; left--) {
            Hit hit = {g_rand_int_range(random, 0, (int)limit), round % 2 ? 1 : g_rand_int(random) | 1};
            counts[hit.id] = MAX(counts[hit.id], hit.count);
            g_array_append_val(hits, hit);
        }
        hit_codec_pack(codec, hits, limit, packed);
        assert_true(hit_codec_unpack(codec, packed->data, packed->len, limit, hits));
        unsigned next = 0;
        for (uint32_t id = 0; id < limit; id++) {
            if (counts[id]) {
                assert_true(next < hits->len);
                assert_int_equal(g_array_index(hits, Hit, next).id, id);
                assert_int_equal(g_array_index(hits, Hit, next++).count, counts[id]);
            }
        }
        assert_int_equal(next, hits->len);
    }
}

TEST(damage_is_refused) {
    const struct {
        uint8_t bytes[8];
        size_t size;
    } cases[] = {
        {{0, 1, 2}, 3},    /* cut short */
        {{0, 9, 2, 1}, 4}, /* past the limit */
        {{0, 1, 2, 0}, 4}, /* run no times */
        {{1, 1, 2, 1}, 4}, /* not zstd */
        {{2, 1, 2, 1}, 4}, /* of no known kind */
    };
    g_autoptr(HitCodec) codec = hit_codec_new();
    g_autoptr(GArray) hits = hits_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_false(hit_codec_unpack(codec, cases[i].bytes, cases[i].size, 10, hits));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_is_three_numbers),
        cmocka_unit_test(random_hits_survive),
        cmocka_unit_test(damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
