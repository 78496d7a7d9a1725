/* Montgomery's form of residue, and its constants. Constant-time. */
#include "arith/modulus.h"

static void from(const modulus *m, limb *out, const limb *x, size_t x_limbs) {
    /* Each chunk after the first is folded in by a reduction, which divides by R. */
    size_t n = m->limbs, chunks = 1;
    limb wide[2 * MAX_MODULUS_LIMBS];
    limbs_copy_chunk(out, x, x_limbs, 0, n);
    for (; chunks * n < x_limbs; chunks++) {
        limbs_copy(wide, out, n);
        limbs_copy_chunk(wide + n, x, x_limbs, chunks, n);
        m->reduce(m, out, wide);
    }
    for (; chunks > RADIX_POWERS; chunks -= RADIX_POWERS)
        m->multiply(m, out, out, m->radix_power[RADIX_POWERS - 1]);
    residue_mul(m, out, out, m->radix_power[chunks - 1]);
}

static void to(const modulus *m, limb *out, const limb *a) {
    limb wide[2 * MAX_MODULUS_LIMBS];
    limbs_copy(wide, a, m->limbs);
    limbs_clear(wide + m->limbs, m->limbs);
    m->reduce(m, out, wide);
    modulus_subtract_once(m, out, 0);
}

static void prepare(modulus *m) {
    size_t n = m->limbs;
    m->multiply = m->kernels->multiply;
    m->square = m->kernels->square;
    m->reduce = m->kernels->reduce;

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

const reduction montgomery_reduction = {prepare, from, to, .loose = true};
