/* Primitives on arrays of limbs, shared by the engines and by general big numbers: use these
 * rather than write them again. Unless said otherwise a function is constant-time, its arrays have
 * `n` limbs, and `out` may be the same array as an input. */
#ifndef RSABENCH_LIMBS_H
#define RSABENCH_LIMBS_H

#include "arith/engine.h"

typedef unsigned __int128 double_limb;

/* All ones if `bit` is 1, and 0 if it is 0. The empty asm hides from the compiler that only two
 * values are possible, or it would turn the masking back into a branch. */
static inline limb limb_mask(limb bit) {
    limb mask = 0 - bit;
    __asm__("" : "+r"(mask));
    return mask;
}

/* All ones if x is 0, else 0. */
static inline limb limb_zero_mask(limb x) {
    return limb_mask((~x & (x - 1)) >> (LIMB_BITS - 1));
}

/* 1/odd modulo 2^64. */
limb limb_inverse(limb odd);

void limbs_copy(limb *out, const limb *a, size_t n);
/* Copies the `index`th run of n limbs of x, padded with zeros. `out` does not overlap x. */
void limbs_copy_chunk(limb *out, const limb *x, size_t x_limbs, size_t index, size_t n);
void limbs_clear(limb *out, size_t n);
/* out = a where `mask` is all ones, and b where it is 0. */
void limbs_select(limb *out, limb mask, const limb *a, const limb *b, size_t n);

/* Each returns what is carried or borrowed out of the top limb. */
limb limbs_add(limb *out, const limb *a, const limb *b, size_t n);
limb limbs_sub(limb *out, const limb *a, const limb *b, size_t n);
limb limbs_add_limb(limb *out, const limb *a, size_t n, limb b);
limb limbs_sub_limb(limb *out, const limb *a, size_t n, limb b);
limb limbs_mul_limb(limb *out, const limb *a, size_t n, limb b);
/* out += a * b, and out -= a * b. */
limb limbs_addmul(limb *out, const limb *a, size_t n, limb b);
limb limbs_submul(limb *out, const limb *a, size_t n, limb b);

/* `out` has a_limbs + b_limbs (or 2n) limbs, and overlaps no input. */
void limbs_mul(limb *out, const limb *a, size_t a_limbs, const limb *b, size_t b_limbs);
void limbs_sqr(limb *out, const limb *a, size_t n);

/* `shift` is below 64. A left shift returns the bits that it pushes out. */
limb limbs_shift_left(limb *out, const limb *a, size_t n, unsigned shift);
void limbs_shift_right(limb *out, const limb *a, size_t n, unsigned shift);

static inline bool limbs_bit(const limb *a, size_t bit) {
    return a[bit / LIMB_BITS] >> bit % LIMB_BITS & 1;
}

/* The `width` bits of a from bit `first` up, for a width below 64. Bits past the end are 0. */
static inline limb limbs_extract(const limb *a, size_t n, size_t first, unsigned width) {
    size_t at = first / LIMB_BITS, shift = first % LIMB_BITS;
    limb low = at < n ? a[at] >> shift : 0;
    limb high = at + 1 < n ? a[at + 1] << 1 << (LIMB_BITS - 1 - shift) : 0;
    return (low | high) & (((limb)1 << width) - 1);
}

/* Nothing from here on is constant-time. */

/* The sign of a - b. */
int limbs_compare(const limb *a, const limb *b, size_t n);
/* The length without leading zeros, in limbs and in bits. Both are 0 for the number 0. */
size_t limbs_length(const limb *a, size_t n);
size_t limbs_bits(const limb *a, size_t n);

/* Returns a mod d, for d above 0. `quotient` may be NULL. */
limb limbs_divide_limb(limb *quotient, const limb *a, size_t n, limb d);

/* Long division, for a_limbs >= d_limbs and a divisor whose top limb is not 0. `quotient` has
 * a_limbs - d_limbs + 1 limbs and `remainder` d_limbs; either may be NULL, or alias an input.
 * `scratch` has a_limbs + d_limbs + 1 limbs. */
void limbs_divide(limb *quotient, limb *remainder, const limb *a, size_t a_limbs, const limb *d,
                  size_t d_limbs, limb *scratch);

#endif
