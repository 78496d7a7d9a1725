#include "arith/portable/portable.h"

#include "arith/modulus.h"

static KERNEL void reduce(const modulus *m, limb *out, limb *wide) {
    size_t n = m->limbs;
    /* Each row clears one limb, which then keeps that row's carry. */
    for (size_t i = 0; i < n; i++)
        wide[i] = limbs_addmul(wide + i, m->value, n, wide[i] * m->negated_inverse);
    limb carry = limbs_add(out, wide + n, wide, n);
    limbs_submul(out, m->value, n, carry);
}

static KERNEL void multiply(const void *context, limb *out, const limb *a, const limb *b) {
    const modulus *m = context;
    limb wide[2 * MAX_MODULUS_LIMBS];
    limbs_mul(wide, a, m->limbs, b, m->limbs);
    reduce(m, out, wide);
}

static KERNEL void square(const void *context, limb *out, const limb *a, size_t times) {
    const modulus *m = context;
    limb wide[2 * MAX_MODULUS_LIMBS];
    for (; times > 0; times--, a = out) {
        limbs_sqr(wide, a, m->limbs);
        reduce(m, out, wide);
    }
}

static KERNEL void select(limb *out, const look_up *wanted) {
    const limb *table = wanted->table;
    size_t words = wanted->words, entries = wanted->entries;
    limb mask[MAX_TABLE_ENTRIES];
    for (size_t entry = 0; entry < entries; entry++)
        mask[entry] = limb_zero_mask(wanted->index[0] ^ entry);
    for (size_t at = 0; at < words; at += VECTOR_WORDS) {
        limb found[VECTOR_WORDS] = {0};
        for (size_t entry = 0; entry < entries; entry++)
            for (size_t i = 0; i < VECTOR_WORDS; i++)
                found[i] |= table[entry * words + at + i] & mask[entry];
        for (size_t i = 0; i < VECTOR_WORDS; i++)
            out[at + i] = found[i];
    }
}

static const limb_kernels *for_length(size_t limbs) {
    static const limb_kernels any = {.multiply = multiply, .square = square, .reduce = reduce};
    (void)limbs;
    return &any;
}

const scalar_kernels portable_scalar = {for_length, select, .half_cycles = 10};
