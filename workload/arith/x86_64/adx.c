#include "arith/x86_64/adx.h"

#include "arith/x86_64/avx2.h"

#ifdef __x86_64__

static const limb_kernels *for_length(size_t limbs) {
    return &adx_kernels_by_limbs[limbs];
}

const scalar_kernels adx_scalar = {for_length, select_avx2, .half_cycles = 5};

#endif
