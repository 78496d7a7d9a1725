/* The kernels that generate_adx.py writes. All are constant-time. */
#ifndef RSABENCH_ADX_H
#define RSABENCH_ADX_H

#include "arith/modulus.h"

_Static_assert(offsetof(modulus, value) == 0 && offsetof(modulus, complement) == 8 * 128 &&
                   offsetof(modulus, negated_inverse) == 8 * 256 && MAX_MODULUS_LIMBS == 128,
               "adx_strips.py relies on this layout");

typedef struct {
    /* As in struct modulus. */
    multiply_function *multiply;
    square_function *square;
    reduce_function *reduce;
    /* As limbs_mul, limbs_sqr and limbs_submul, for the `division` engine. */
    KERNEL void (*wide_product)(limb *out, const limb *a, const limb *b);
    KERNEL void (*wide_square)(limb *out, const limb *a);
    submul_kernel *submul;
} adx_kernels;

/* From 1 to MAX_MODULUS_LIMBS. Row 0 is empty. */
extern const adx_kernels adx_kernels_by_limbs[];

/* NULL on the portable path. */
const adx_kernels *adx_kernels_for(size_t limbs);

#endif
