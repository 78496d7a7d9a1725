/* The kernels in plain C, for any CPU. */
#ifndef RSABENCH_PORTABLE_H
#define RSABENCH_PORTABLE_H

#include "arith/kernels.h"

extern const scalar_kernels portable_scalar;

#endif
