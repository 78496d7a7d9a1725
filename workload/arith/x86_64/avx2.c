#include "arith/x86_64/avx2.h"

#ifdef __x86_64__

#define AVX2 __attribute__((target("avx2")))
#define SELECT_VECTORS 12

typedef limb vector __attribute__((vector_size(32), aligned(8), may_alias));

_Static_assert(sizeof(lane_constants) <= LANE_CONSTANT_WORDS * sizeof(limb), "no room");

/* The strips write to their scratch. */
static inline lane_constants *constants_of(const lane_moduli *m) {
    return (lane_constants *)m->constants;
}

static inline void reduce(const lane_moduli *m, limb *out) {
    lane_constants *c = constants_of(m);
    limb *total = m->wide;
    for (size_t strip = 0; strip < c->reduction.count; strip++) {
        size_t width = strip_width(&c->reduction, strip);
        avx2_strips_by_width[width].reduction(total, m->fold, m->digits, c);
        total += width * VECTOR_WORDS;
    }
    avx2_finish(total, m->value, m->digits, c, out);
}

static KERNEL void multiply(const void *context, limb *out, const limb *a, const limb *b) {
    const lane_moduli *m = context;
    lane_constants *c = constants_of(m);
    for (size_t strip = 0, at = 0; strip < c->product.count; strip++) {
        size_t width = strip_width(&c->product, strip);
        const avx2_strips *s = &avx2_strips_by_width[width];
        (strip ? s->product : s->first_product)(m->wide + at * VECTOR_WORDS, a + at * VECTOR_WORDS,
                                                m->digits, b);
        at += width;
    }
    reduce(m, out);
}

static KERNEL void square(const void *context, limb *out, const limb *a, size_t times) {
    const lane_moduli *m = context;
    lane_constants *c = constants_of(m);
    for (; times > 0; times--, a = out) {
        for (size_t strip = 0, at = 0; strip < c->product.count; strip++) {
            size_t width = strip_width(&c->product, strip);
            const avx2_strips *s = &avx2_strips_by_width[width];
            (strip ? s->square : s->first_square)(m->wide + 2 * at * VECTOR_WORDS,
                                                  a + at * VECTOR_WORDS, m->digits - at, c);
            at += width;
        }
        reduce(m, out);
    }
}

/* Two digits to a word, so that a table stays in the first-level cache. Either works in place. */
AVX2 static void pack(limb *entry, const limb *element, size_t words) {
    for (size_t i = 0; i < words; i += VECTOR_WORDS)
        *(vector *)(entry + i) =
            *(const vector *)(element + i) | *(const vector *)(element + words + i) << 32;
}

AVX2 static void unpack(limb *element, const limb *entry, size_t words) {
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

AVX2 KERNEL void select_avx2(limb *out, const look_up *wanted) {
    const limb *table = wanted->table;
    size_t words = wanted->words, entries = wanted->entries;
    vector index = {wanted->index[0], wanted->index[1], wanted->index[2], wanted->index[3]};
    for (size_t at = 0; at < words;) {
        size_t left = (words - at) / VECTOR_WORDS;
        if (left >= SELECT_VECTORS)
            at += select_vectors(out + at, table + at, words, entries, index, SELECT_VECTORS);
        else if (left >= 8)
            at += select_vectors(out + at, table + at, words, entries, index, 8);
        else if (left >= 6)
            at += select_vectors(out + at, table + at, words, entries, index, 6);
        else if (left >= 4)
            at += select_vectors(out + at, table + at, words, entries, index, 4);
        else if (left == 3)
            at += select_vectors(out + at, table + at, words, entries, index, 3);
        else if (left == 2)
            at += select_vectors(out + at, table + at, words, entries, index, 2);
        else
            at += select_vectors(out + at, table + at, words, entries, index, 1);
    }
}

/* An even number, so that an element can be packed. */
static size_t vectors(const lane_kernels *kernels, size_t digits) {
    (void)kernels;
    return round_up(digits, 2);
}

static size_t cycles(const lane_kernels *kernels, size_t digits) {
    (void)kernels;
    return digits * digits + 4 * digits + 30;
}

static void start(ring *r, lane_moduli *m) {
    lane_constants *c = constants_of(m);
    for (size_t lane = 0; lane < VECTOR_WORDS; lane++) {
        c->mask[lane] = ((limb)1 << m->digit_bits) - 1;
        c->digit_bits[lane] = m->digit_bits;
        c->negated_inverse[lane] = m->negated_inverse[lane];
    }
    c->product = plan_strips(m->digits, WIDEST_STRIP);
    c->reduction = plan_strips(m->digits - 1, WIDEST_STRIP);
    r->multiply = multiply;
    r->square = square;
    r->select = select_avx2;
    r->pack = pack;
    r->unpack = unpack;
    r->entries_per_multiply = 3 * m->digits + 16;
}

const lane_kernels avx2_four_lanes = {4, VECTOR_WORDS, vectors, cycles, start};

#endif
