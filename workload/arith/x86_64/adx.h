/* The kernels that generate_adx.py writes. All are constant-time. */
#ifndef RSABENCH_ADX_H
#define RSABENCH_ADX_H

#include "arith/modulus.h"

_Static_assert(offsetof(modulus, value) == 0 && offsetof(modulus, complement) == 8 * 128 &&
                   offsetof(modulus, negated_inverse) == 8 * 256 && MAX_MODULUS_LIMBS == 128,
               "adx_strips.py relies on this layout");

/* From 1 to MAX_MODULUS_LIMBS. Row 0 is empty. */
extern const limb_kernels adx_kernels_by_limbs[];

extern const scalar_kernels adx_scalar;

#endif
