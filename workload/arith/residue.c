#include "arith/modulus.h"

void modulus_subtract_once(const modulus *m, limb *x, limb carry) {
    limb less[MAX_MODULUS_LIMBS];
    limb borrow = limbs_sub(less, x, m->value, m->limbs);
    limbs_select(x, limb_mask(borrow & ~carry), x, less, m->limbs);
}

void residue_from(const modulus *m, limb *out, const limb *x, size_t x_limbs) {
    m->engine->reduction->from(m, out, x, x_limbs);
}

void residue_to(const modulus *m, limb *out, const limb *a) {
    m->engine->reduction->to(m, out, a);
}

void residue_mul(const modulus *m, limb *out, const limb *a, const limb *b) {
    m->multiply(m, out, a, b);
    if (m->engine->reduction->loose)
        modulus_subtract_once(m, out, 0);
}

void residue_sqr(const modulus *m, limb *out, const limb *a) {
    m->square(m, out, a, 1);
    if (m->engine->reduction->loose)
        modulus_subtract_once(m, out, 0);
}

void residue_add(const modulus *m, limb *out, const limb *a, const limb *b) {
    modulus_subtract_once(m, out, limbs_add(out, a, b, m->limbs));
}

void residue_sub(const modulus *m, limb *out, const limb *a, const limb *b) {
    limbs_addmul(out, m->value, m->limbs, limbs_sub(out, a, b, m->limbs));
}
