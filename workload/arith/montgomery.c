/* Montgomery multiplication: the portable kernels, and the constants of a modulus. */
#include "arith/x86_64/adx.h"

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

void montgomery_prepare(modulus *m) {
    size_t n = m->limbs;
    const adx_kernels *adx = adx_kernels_for(n);
    m->multiply = adx ? adx->multiply : multiply;
    m->square = adx ? adx->square : square;
    m->reduce = adx ? adx->reduce : reduce;

    /* Doublings and squarings only, so that the time depends on the length alone. */
    limbs_clear(m->one, n);
    m->one[n - 1] = (limb)1 << (m->bits - 1) % LIMB_BITS;
    for (size_t bit = m->bits - 1; bit < n * LIMB_BITS; bit++)
        residue_add(m, m->one, m->one, m->one);
    limb *radix = m->radix_power[0];
    size_t radix_bits = n * LIMB_BITS;
    residue_add(m, radix, m->one, m->one);
    for (int bit = LIMB_BITS - 1 - __builtin_clzll(radix_bits); bit-- > 0;) {
        residue_sqr(m, radix, radix);
        if (radix_bits >> bit & 1)
            residue_add(m, radix, radix, radix);
    }
    for (size_t i = 1; i < RADIX_POWERS; i++)
        residue_mul(m, m->radix_power[i], m->radix_power[i - 1], radix);
}
