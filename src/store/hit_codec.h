/* Packs a test's hits into a few bytes. A run of consecutive ids with one count, which is what a basic block
 * gives, is three LEB128 numbers: the gap before it, its length and the count. The first byte says whether
 * the rest is those numbers (0) or a zstd frame of them (1). No hits are no bytes. */
#pragma once

#include "spectrum/test_record.h"

/* Holds buffers from one call to the next; not for several threads at once. */
typedef struct HitCodec HitCodec;

HitCodec *hit_codec_new(void);
void hit_codec_free(HitCodec *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HitCodec, hit_codec_free)

/* Replaces `packed` with the hits whose ids are below `limit`. Of a repeated id the largest count is kept. */
void hit_codec_pack(HitCodec *self, const GArray *hits, uint32_t limit, GByteArray *packed);

/* Replaces `hits`, in ascending order of id. Returns false if the bytes are damaged or an id reaches `limit`.
 */
bool hit_codec_unpack(HitCodec *self, const uint8_t *packed, size_t size, uint32_t limit, GArray *hits);
