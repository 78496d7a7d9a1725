/* Numbers as big-endian bytes: RFC 8017's I2OSP and OS2IP. Both are constant-time, and `out` does
 * not overlap the input. */
#ifndef RSABENCH_OCTETS_H
#define RSABENCH_OCTETS_H

#include "arith/limbs.h"

/* Writes the lowest `length` bytes of x, which has at least that many. */
void octets_from_limbs(uint8_t *out, size_t length, const limb *x);
/* Pads with zeros. The bytes fit in `limbs`. */
void octets_to_limbs(limb *out, size_t limbs, const uint8_t *bytes, size_t length);

#endif
