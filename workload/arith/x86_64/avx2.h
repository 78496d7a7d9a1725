/* Montgomery multiplication of four pairs of numbers at once, from the strips that
 * generate_avx2.py writes. All of it is constant-time.
 * A vector holds one digit of each number. */
#ifndef RSABENCH_AVX2_H
#define RSABENCH_AVX2_H

#include "arith/kernels.h"
#include "arith/strips.h"

#define WIDEST_STRIP 13

typedef struct {
    _Alignas(32) limb mask[VECTOR_WORDS];
    limb digit_bits[VECTOR_WORDS], negated_inverse[VECTOR_WORDS];
    limb scratch[WIDEST_STRIP][VECTOR_WORDS];
    strip_plan product, reduction; /* for all digits, and for one fewer */
} __attribute__((may_alias)) lane_constants;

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

select_function select_avx2;
extern const lane_kernels avx2_four_lanes;

#endif
