/* Sorts a test's hits, writes them as runs of consecutive ids, and reads them back without trusting the
 * bytes. */
#include "store/hit_codec.h"

#include <zstd.h>

#include "base/sieve.h"

enum { PLAIN, COMPRESSED };
enum { WORTH_COMPRESSING = 200, MAX_RUN_BYTES = 15 };

struct HitCodec {
    GArray *counts; /* by id; all 0 between calls */
    Sieve present;
    GArray *ids;
    GByteArray *numbers;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
};

HitCodec *hit_codec_new(void) {
    HitCodec *self = g_new(HitCodec, 1);
    *self = (HitCodec){
        .counts = g_array_new(false, true, sizeof(uint32_t)),
        .ids = g_array_new(false, false, sizeof(uint32_t)),
        .numbers = g_byte_array_new(),
        .compressor = ZSTD_createCCtx(),
        .decompressor = ZSTD_createDCtx(),
    };
    return self;
}

void hit_codec_free(HitCodec *self) {
    g_array_unref(self->counts);
    sieve_clear(&self->present);
    g_array_unref(self->ids);
    g_byte_array_unref(self->numbers);
    ZSTD_freeCCtx(self->compressor);
    ZSTD_freeDCtx(self->decompressor);
    g_free(self);
}

static uint8_t *put_number(uint8_t *at, uint32_t number) {
    for (; number >= 0x80; number >>= 7) {
        *at++ = (uint8_t)(number | 0x80);
    }
    *at++ = (uint8_t)number;
    return at;
}

static bool take_number(const uint8_t **at, const uint8_t *end, uint32_t *number) {
    *number = 0;
    for (unsigned shift = 0; shift < 32 && *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        *number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static size_t scatter(HitCodec *self, const GArray *hits, uint32_t limit) {
    g_array_set_size(self->counts, MAX(self->counts->len, limit));
    sieve_reserve(&self->present, limit);
    g_array_set_size(self->ids, hits->len);
    uint32_t *counts = (uint32_t *)self->counts->data;
    for (unsigned i = 0; i < hits->len; i++) {
        Hit hit = g_array_index(hits, Hit, i);
        if (hit.id < limit && hit.count > counts[hit.id]) {
            counts[hit.id] = hit.count;
            sieve_add(&self->present, hit.id);
        }
    }
    return sieve_drain(&self->present, (uint32_t *)self->ids->data);
}

static size_t write_runs(HitCodec *self, size_t count) {
    const uint32_t *ids = (uint32_t *)self->ids->data;
    uint32_t *counts = (uint32_t *)self->counts->data;
    g_byte_array_set_size(self->numbers, count * MAX_RUN_BYTES);
    uint8_t *at = self->numbers->data;
    uint32_t next = 0;
    for (size_t first = 0, end; first < count; first = end) {
        uint32_t times = counts[ids[first]];
        for (end = first; end < count && ids[end] - ids[first] == end - first && counts[ids[end]] == times;
             end++) {
            counts[ids[end]] = 0;
        }
        at = put_number(put_number(put_number(at, ids[first] - next), end - first), times);
        next = ids[end - 1] + 1;
    }
    return at - self->numbers->data;
}

void hit_codec_pack(HitCodec *self, const GArray *hits, uint32_t limit, GByteArray *packed) {
    g_byte_array_set_size(packed, 0);
    size_t count = scatter(self, hits, limit);
    if (count == 0) {
        return;
    }
    size_t size = write_runs(self, count);
    g_byte_array_set_size(packed, 1 + size);
    if (size >= WORTH_COMPRESSING) {
        size_t smaller =
            ZSTD_compressCCtx(self->compressor, packed->data + 1, size, self->numbers->data, size, 1);
        if (!ZSTD_isError(smaller)) {
            packed->data[0] = COMPRESSED;
            g_byte_array_set_size(packed, 1 + smaller);
            return;
        }
    }
    packed->data[0] = PLAIN;
    memcpy(packed->data + 1, self->numbers->data, size);
}

static bool read_runs(const uint8_t *at, const uint8_t *end, uint32_t limit, GArray *hits) {
    /* Ids ascend and every run takes three bytes, so `limit` bounds the result. */
    g_array_set_size(hits, limit);
    Hit *out = (Hit *)hits->data;
    uint32_t count = 0;
    uint32_t id = 0;
    while (at < end) {
        uint32_t gap, length, times;
        if (!take_number(&at, end, &gap) || !take_number(&at, end, &length) ||
            !take_number(&at, end, &times) || (uint64_t)id + gap + length > limit || times == 0) {
            g_array_set_size(hits, 0);
            return false;
        }
        for (id += gap; length > 0; length--) {
            out[count++] = (Hit){id++, times};
        }
    }
    g_array_set_size(hits, count);
    return true;
}

bool hit_codec_unpack(HitCodec *self, const uint8_t *packed, size_t size, uint32_t limit, GArray *hits) {
    g_array_set_size(hits, 0);
    if (size == 0) {
        return true;
    }
    if (packed[0] == PLAIN) {
        return read_runs(packed + 1, packed + size, limit, hits);
    }
    unsigned long long full = ZSTD_getFrameContentSize(packed + 1, size - 1);
    if (packed[0] != COMPRESSED || full == 0 || full > MIN((uint64_t)limit * MAX_RUN_BYTES, INT32_MAX)) {
        return false;
    }
    g_byte_array_set_size(self->numbers, full);
    uint8_t *numbers = self->numbers->data;
    return ZSTD_decompressDCtx(self->decompressor, numbers, full, packed + 1, size - 1) == full &&
           read_runs(numbers, numbers + full, limit, hits);
}
