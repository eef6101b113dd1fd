/* Packs a row of GZoltar's matrix into bits. This loop is most of the time that a large matrix takes to read.
 */
#include "formats/gzoltar/row.h"

#include <string.h>

#include "base/bits.h"

#ifdef __SSE2__
#include <emmintrin.h>

enum { CELLS_PER_STEP = 16 };

/* Packs the cells at `text` into bits, and adds to `stray` any bit by which one differs from "0 " or "1 ". */
static inline uint64_t pack_cells(const char *text, size_t steps, uint64_t *stray) {
    const __m128i zero_cell = _mm_set1_epi16('0' | ' ' << 8);
    __m128i seen = _mm_setzero_si128();
    uint64_t word = 0;
    for (size_t step = 0; step < steps; step++) {
        __m128i low = _mm_xor_si128(_mm_loadu_si128((const __m128i *)text + 2 * step), zero_cell);
        __m128i high = _mm_xor_si128(_mm_loadu_si128((const __m128i *)text + 2 * step + 1), zero_cell);
        seen = _mm_or_si128(seen, _mm_or_si128(low, high));
        word |= (uint64_t)_mm_movemask_epi8(_mm_slli_epi16(_mm_packus_epi16(low, high), 7)) << (16 * step);
    }
    *stray |= _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_srli_epi16(seen, 1), _mm_setzero_si128())) ^ 0xffff;
    return word;
}
#else
enum { CELLS_PER_STEP = 4 };

static inline uint64_t pack_cells(const char *text, size_t steps, uint64_t *stray) {
    uint64_t word = 0;
    for (size_t step = 0; step < steps; step++) {
        uint64_t cells;
        memcpy(&cells, text + 8 * step, sizeof cells);
        cells = GUINT64_FROM_LE(cells) ^ 0x2030203020302030U;
        *stray |= cells & ~0x0001000100010001U;
        word |= (cells * 0x1000200040008000U >> 60) << (4 * step);
    }
    return word;
}
#endif

/* The row exactly as GZoltar writes it. */
static bool parse_exact(const Line *line, size_t width, uint64_t *bits) {
    if (line->length != 2 * width + 1) {
        return false;
    }
    uint64_t stray = 0;
    for (size_t word = 0; word < width / 64; word++) {
        bits[word] = pack_cells(line->text + 128 * word, 64 / CELLS_PER_STEP, &stray);
    }
    size_t steps = width % 64 / CELLS_PER_STEP;
    bits[width / 64] = pack_cells(line->text + width / 64 * 128, steps, &stray);
    for (size_t column = width - width % CELLS_PER_STEP; column < width; column++) {
        const char *cell = line->text + 2 * column;
        stray |= (cell[0] | 1) != '1' || cell[1] != ' ';
        bits[column / 64] |= (uint64_t)(cell[0] & 1) << (column % 64);
    }
    return !stray && (line->text[2 * width] == '+' || line->text[2 * width] == '-');
}

char *gzoltar_row_parse(const Line *line, size_t width, const char *elements_path, uint64_t *bits,
                        Outcome *outcome) {
    if (parse_exact(line, width, bits)) {
        *outcome = line->text[2 * width] == '-' ? OUTCOME_FAIL : OUTCOME_PASS;
        return NULL;
    }
    static const char separators[] = " \t,;";
    memset(bits, 0, bits_words(width) * sizeof *bits);
    const char *end = line->text + line->length;
    const char *at = line->text + strspn(line->text, separators);
    size_t column = 0;
    for (size_t digits; (digits = strspn(at, "0123456789")); column++) {
        if (column < width && strspn(at, "0") < digits) {
            bits_set(bits, column);
        }
        at += digits + strspn(at + digits, separators);
    }
    if (at == end) {
        return g_strdup_printf(
            "the row ends after %zu of %zu cells with no + or -; the matrix is truncated, so "
            "copy or write it again",
            column, width);
    }
    if ((*at != '+' && *at != '-') || at + 1 + strspn(at + 1, separators) != end) {
        return g_strdup_printf("cell %zu is '%.10s', but a row holds only 0 and 1 and a final + or -",
                               column + 1, at);
    }
    if (column != width) {
        return g_strdup_printf(
            "the row has %zu cells, but %s lists %zu elements; take both files from one run", column,
            elements_path, width);
    }
    *outcome = *at == '-' ? OUTCOME_FAIL : OUTCOME_PASS;
    return NULL;
}
