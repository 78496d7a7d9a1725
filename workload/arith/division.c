/* The `division` engine's kernels: a plain product, then the remainder of a long division. */
#include "arith/modulus.h"

static KERNEL void reduce(const modulus *m, limb *out, limb *wide) {
    const divisor *d = &m->divisor;
    size_t n = m->limbs;
    /* The high half is below m, so the shift pushes nothing out. */
    if (d->shift)
        limbs_shift_left(wide, wide, 2 * n, d->shift);
    divisor_reduce(d, NULL, wide, n);
    limbs_shift_right(out, wide, n, d->shift);
}

static KERNEL void multiply(const void *context, limb *out, const limb *a, const limb *b) {
    const modulus *m = context;
    limb wide[2 * MAX_MODULUS_LIMBS];
    if (m->kernels->wide_product)
        m->kernels->wide_product(wide, a, b);
    else
        limbs_mul(wide, a, m->limbs, b, m->limbs);
    reduce(m, out, wide);
}

static KERNEL void square(const void *context, limb *out, const limb *a, size_t times) {
    const modulus *m = context;
    limb wide[2 * MAX_MODULUS_LIMBS];
    for (; times > 0; times--, a = out) {
        if (m->kernels->wide_square)
            m->kernels->wide_square(wide, a);
        else
            limbs_sqr(wide, a, m->limbs);
        reduce(m, out, wide);
    }
}

static void from(const modulus *m, limb *out, const limb *x, size_t x_limbs) {
    size_t n = m->limbs, chunk = (x_limbs + n - 1) / n;
    limb wide[2 * MAX_MODULUS_LIMBS];
    limbs_copy_chunk(out, x, x_limbs, chunk > 0 ? chunk - 1 : 0, n);
    if (limbs_compare(out, m->value, n) >= 0)
        limbs_clear(out, n);
    else if (chunk > 0)
        chunk--;
    while (chunk-- > 0) {
        limbs_copy_chunk(wide, x, x_limbs, chunk, n);
        limbs_copy(wide + n, out, n);
        m->reduce(m, out, wide);
    }
}

static void to(const modulus *m, limb *out, const limb *a) {
    limbs_copy(out, a, m->limbs);
}

static void prepare(modulus *m) {
    divisor_prepare(&m->divisor, m->divisor_value, m->value, m->limbs);
    m->divisor.submul = m->limbs > 2 ? m->engine->scalar->for_length(m->limbs - 2)->submul : NULL;
    m->multiply = multiply;
    m->square = square;
    m->reduce = reduce;
    limbs_clear(m->one, m->limbs);
    m->one[0] = 1;
    for (size_t i = 0; i < RADIX_POWERS; i++)
        limbs_copy(m->radix_power[i], m->one, m->limbs);
}

const reduction division_reduction = {prepare, from, to, .loose = false};
