/* Natural numbers of any length up to BIG_LIMBS, for making and checking keys. Nothing here is
 * constant-time or allocates, and `out` may alias any input. */
#ifndef RSABENCH_BIG_H
#define RSABENCH_BIG_H

#include "arith/limbs.h"

#define MAX_MODULUS_BYTES (MAX_MODULUS_BITS / 8)

/* Room for the product of any two numbers of a key. */
#define BIG_LIMBS (2 * MAX_MODULUS_LIMBS + 4)

typedef struct {
    size_t limbs; /* without leading zeros, so 0 for the number 0; the rest of `at` is undefined */
    limb at[BIG_LIMBS];
} big;

static inline size_t limbs_for_bits(size_t bits) {
    return (bits + LIMB_BITS - 1) / LIMB_BITS;
}

void big_set(big *out, limb value);
void big_copy(big *out, const big *a);
void big_from_limbs(big *out, const limb *a, size_t limbs);
/* Pads with zeros. `limbs` is at least a->limbs. */
void big_to_limbs(limb *out, size_t limbs, const big *a);
void big_from_double_limb(big *out, double_limb value);
/* The lowest two limbs. */
double_limb big_to_double_limb(const big *a);
void big_power_of_two(big *out, size_t exponent);

size_t big_bits(const big *a);
bool big_is(const big *a, limb value);
bool big_is_odd(const big *a);
/* The sign of a - b. */
int big_compare(const big *a, const big *b);

void big_add(big *out, const big *a, const big *b);
void big_add_limb(big *out, const big *a, limb b);
/* For a >= b. */
void big_sub(big *out, const big *a, const big *b);
void big_sub_limb(big *out, const big *a, limb b);
/* The lengths of a and b add up to at most BIG_LIMBS. */
void big_mul(big *out, const big *a, const big *b);
void big_mul_limb(big *out, const big *a, limb b);
/* `shift` is below 64. */
void big_shift_right(big *out, const big *a, unsigned shift);
/* For d above 0. `quotient` and `remainder` may be NULL. */
void big_divide(big *quotient, big *remainder, const big *a, const big *d);
void big_mod(big *out, const big *a, const big *m);

/* These are in euclid.c. Their arguments have at most BIG_LIMBS - 2 limbs, and m is above 0. */
bool big_coprime(const big *a, const big *m);
/* out = 1/a mod m, where m may be even. Returns false, leaving `out` alone, if there is none. */
bool big_invert(big *out, const big *a, const big *m);

#endif
