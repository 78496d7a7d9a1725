/* The `division` engine's kernels: a plain product, then the remainder of a long division. */
#include "arith/x86_64/adx.h"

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
    const adx_kernels *adx = adx_kernels_for(m->limbs);
    if (adx)
        adx->wide_product(wide, a, b);
    else
        limbs_mul(wide, a, m->limbs, b, m->limbs);
    reduce(m, out, wide);
}

static KERNEL void square(const void *context, limb *out, const limb *a, size_t times) {
    const modulus *m = context;
    limb wide[2 * MAX_MODULUS_LIMBS];
    const adx_kernels *adx = adx_kernels_for(m->limbs);
    for (; times > 0; times--, a = out) {
        if (adx)
            adx->wide_square(wide, a);
        else
            limbs_sqr(wide, a, m->limbs);
        reduce(m, out, wide);
    }
}

void division_prepare(modulus *m) {
    divisor_prepare(&m->divisor, m->divisor_value, m->value, m->limbs);
    const adx_kernels *adx = m->limbs > 2 ? adx_kernels_for(m->limbs - 2) : NULL;
    m->divisor.submul = adx ? adx->submul : NULL;
    m->multiply = multiply;
    m->square = square;
    m->reduce = reduce;
    limbs_clear(m->one, m->limbs);
    m->one[0] = 1;
}
