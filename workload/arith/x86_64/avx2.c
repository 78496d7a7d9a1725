#include "arith/x86_64/avx2.h"

#ifdef __x86_64__

#define AVX2 __attribute__((target("avx2")))
#define SELECT_VECTORS 12

typedef limb vector __attribute__((vector_size(32), aligned(8), may_alias));

strip_plan plan_strips(size_t digits) {
    size_t count = (digits + WIDEST_STRIP - 1) / WIDEST_STRIP;
    return (strip_plan){count, digits / count, digits % count};
}

static inline size_t strip_width(const strip_plan *plan, size_t strip) {
    return plan->width + (strip < plan->wider);
}

static inline void reduce(const lane_moduli *m, limb *out) {
    limb *total = m->wide;
    for (size_t strip = 0; strip < m->reduction.count; strip++) {
        size_t width = strip_width(&m->reduction, strip);
        avx2_strips_by_width[width].reduction(total, m->fold, m->digits, m->constants);
        total += width * LANES;
    }
    avx2_finish(total, m->value, m->digits, m->constants, out);
}

KERNEL void avx2_multiply(const void *context, limb *out, const limb *a, const limb *b) {
    const lane_moduli *m = context;
    for (size_t strip = 0, at = 0; strip < m->product.count; strip++) {
        size_t width = strip_width(&m->product, strip);
        const avx2_strips *s = &avx2_strips_by_width[width];
        (strip ? s->product : s->first_product)(m->wide + at * LANES, a + at * LANES, m->digits, b);
        at += width;
    }
    reduce(m, out);
}

KERNEL void avx2_square(const void *context, limb *out, const limb *a, size_t times) {
    const lane_moduli *m = context;
    for (; times > 0; times--, a = out) {
        for (size_t strip = 0, at = 0; strip < m->product.count; strip++) {
            size_t width = strip_width(&m->product, strip);
            const avx2_strips *s = &avx2_strips_by_width[width];
            (strip ? s->square : s->first_square)(m->wide + 2 * at * LANES, a + at * LANES,
                                                  m->digits - at, m->constants);
            at += width;
        }
        reduce(m, out);
    }
}

AVX2 void avx2_pack(limb *entry, const limb *element, size_t words) {
    for (size_t i = 0; i < words; i += VECTOR_WORDS)
        *(vector *)(entry + i) =
            *(const vector *)(element + i) | *(const vector *)(element + words + i) << 32;
}

AVX2 void avx2_unpack(limb *element, const limb *entry, size_t words) {
    for (size_t i = 0; i < words; i += VECTOR_WORDS) {
        vector both = *(const vector *)(entry + i);
        *(vector *)(element + i) = both & UINT32_MAX;
        *(vector *)(element + words + i) = both >> 32;
    }
}

/* `count` is a constant wherever this is inlined, so that `found` stays in registers.
 * Returns the words done. */
AVX2 static inline __attribute__((always_inline)) size_t select_vectors(
    limb *out, const limb *table, size_t words, size_t entries, vector index, size_t count) {
    vector found[SELECT_VECTORS] = {{0}};
    for (size_t entry = 0; entry < entries; entry++, table += words, index -= 1) {
        vector mask = (vector)(index == 0);
        __asm__("" : "+x"(mask)); /* see limb_mask */
#pragma GCC unroll 12
        for (size_t i = 0; i < count; i++)
            found[i] |= ((const vector *)table)[i] & mask;
    }
#pragma GCC unroll 12
    for (size_t i = 0; i < count; i++)
        ((vector *)out)[i] = found[i];
    return count * VECTOR_WORDS;
}

AVX2 void select_avx2(limb *out, const limb *table, size_t words, size_t entries,
                      const limb index[LANES]) {
    vector wanted = {index[0], index[1], index[2], index[3]};
    for (size_t at = 0; at < words;) {
        size_t left = (words - at) / VECTOR_WORDS;
        if (left >= SELECT_VECTORS)
            at += select_vectors(out + at, table + at, words, entries, wanted, SELECT_VECTORS);
        else if (left >= 8)
            at += select_vectors(out + at, table + at, words, entries, wanted, 8);
        else if (left >= 6)
            at += select_vectors(out + at, table + at, words, entries, wanted, 6);
        else if (left >= 4)
            at += select_vectors(out + at, table + at, words, entries, wanted, 4);
        else if (left == 3)
            at += select_vectors(out + at, table + at, words, entries, wanted, 3);
        else if (left == 2)
            at += select_vectors(out + at, table + at, words, entries, wanted, 2);
        else
            at += select_vectors(out + at, table + at, words, entries, wanted, 1);
    }
}

#endif
