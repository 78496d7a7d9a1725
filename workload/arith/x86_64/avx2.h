/* Montgomery multiplication of four pairs of numbers at once, from the strips that
 * generate_avx2.py writes. All of it is constant-time.
 *
 * An element is `digits` vectors, aligned to 32 bytes, with one digit of each number in a vector.
 * Its radix is R = 2^(digits digit_bits), which is at least 16 m. Then a product of two numbers
 * below 4m is below 3m, and no step needs to subtract m. */
#ifndef RSABENCH_AVX2_H
#define RSABENCH_AVX2_H

#include "arith/ring.h"

#define WIDEST_STRIP 13

typedef struct {
    _Alignas(32) limb mask[LANES];
    limb digit_bits[LANES], negated_inverse[LANES];
    limb scratch[WIDEST_STRIP][LANES];
} lane_constants;

/* total += the strip's digits of a, times b. The top `width` digits of the total are new. */
typedef KERNEL void product_strip(limb *total, const limb *a, size_t rows, const limb *b);
/* The same for the part of a square that has the first `width` digits of a as a factor. */
typedef KERNEL void square_strip(limb *total, const limb *a, size_t rows, lane_constants *c);
/* Clears `width` digits of the total, by adding a multiple of each lane's modulus. */
typedef KERNEL void reduction_strip(limb *total, const limb *fold, size_t rows, lane_constants *c);

typedef struct {
    product_strip *first_product, *product; /* a first strip overwrites the total */
    square_strip *first_square, *square;
    reduction_strip *reduction;
} avx2_strips;

/* From 1 to WIDEST_STRIP. Row 0 is empty. */
extern const avx2_strips avx2_strips_by_width[];

/* Clears one more digit of the total, and leaves the digits above it, carried, in `out`. */
KERNEL void avx2_finish(const limb *total, const limb *value, size_t digits, lane_constants *c,
                        limb *out) __asm__("avx2_finish");

/* How some digits are cut into strips: the first `wider` strips have one digit more. */
typedef struct {
    size_t count, width, wider;
} strip_plan;

strip_plan plan_strips(size_t digits);

typedef struct {
    size_t digits;
    strip_plan product, reduction; /* for `digits`, and for one fewer */
    limb *value, *fold;            /* as in struct lane_modulus, for each lane */
    limb *wide;                    /* scratch of twice the digits */
    lane_constants *constants;
} lane_moduli;

/* The context of these two is a lane_moduli. */
multiply_function avx2_multiply;
square_function avx2_square;

/* Two digits to a word, so that a table stays in the first-level cache. Either works in place. */
void avx2_pack(limb *entry, const limb *element, size_t words);
void avx2_unpack(limb *element, const limb *entry, size_t words);

#endif
