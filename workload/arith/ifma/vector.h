/* The few operations on eight words that the IFMA kernels use. vector_model.inc says in plain C
 * what each does. None lets a word reach a branch, an address or a general register. */
#ifndef RSABENCH_IFMA_VECTOR_H
#define RSABENCH_IFMA_VECTOR_H

#include "arith/ifma/ifma.h"

typedef uint8_t word_set; /* bit i stands for word i */

#ifdef IFMA_MODEL
#include "arith/ifma/vector_model.inc"
#else
#include "arith/ifma/vector_avx512.inc"
#endif

/* Makes the compiler read memory again, where holding it in registers would only spill them. */
#define FORGET_MEMORY() __asm__ volatile("" ::: "memory")

#endif
