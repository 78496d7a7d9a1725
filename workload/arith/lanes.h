/* Powers of like shape, side by side in an engine's lane kernels. */
#ifndef RSABENCH_LANES_H
#define RSABENCH_LANES_H

#include "arith/modulus.h"

/* Fills in m->lane, once the rest is ready. */
void lanes_prepare(modulus *m);

size_t lanes_scratch_words(const engine *engine, size_t largest_modulus_limbs);

/* Whether two jobs can share a run. */
bool lanes_alike(const power *a, const power *b);

/* Computes the first of `count` jobs that are alike, and returns how many: 0 if the first would be
 * quicker alone on the scalar kernels. `scratch` is aligned to 64 bytes. */
size_t lanes_powers(limb *scratch, const power *const jobs[], size_t count);

#endif
