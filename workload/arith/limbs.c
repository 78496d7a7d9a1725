#include "arith/limbs.h"

#include "platform/platform.h"

#define BLOCK 4

limb limb_inverse(limb odd) {
    limb inverse = odd; /* right in 3 bits, and each Newton step doubles them */
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

void limbs_copy(limb *out, const limb *a, size_t n) {
    memmove(out, a, n * sizeof(limb));
}

void limbs_copy_chunk(limb *out, const limb *x, size_t x_limbs, size_t index, size_t n) {
    for (size_t i = 0, from = index * n; i < n; i++, from++)
        out[i] = from < x_limbs ? x[from] : 0;
}

void limbs_clear(limb *out, size_t n) {
    memset(out, 0, n * sizeof(limb));
}

void limbs_select(limb *out, limb mask, const limb *a, const limb *b, size_t n) {
    for (size_t i = 0; i < n; i++)
        out[i] = (a[i] & mask) | (b[i] & ~mask);
}

/* Compilers turn these two into one instruction each, and keep the carry in its flag for as long as
 * the code is straight. So the loops that use them take BLOCK limbs at a time. */

static inline limb add_with_carry(limb a, limb b, limb *carry) {
    limb sum, first = __builtin_add_overflow(a, b, &sum);
    *carry = first | __builtin_add_overflow(sum, *carry, &sum);
    return sum;
}

static inline limb sub_with_borrow(limb a, limb b, limb *borrow) {
    limb difference, first = __builtin_sub_overflow(a, b, &difference);
    *borrow = first | __builtin_sub_overflow(difference, *borrow, &difference);
    return difference;
}

limb limbs_add(limb *out, const limb *a, const limb *b, size_t n) {
    limb carry = 0;
    size_t at = 0;
#pragma GCC unroll 1
    for (; at < n % BLOCK; at++)
        out[at] = add_with_carry(a[at], b[at], &carry);
    for (; at < n; at += BLOCK)
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK; i++)
            out[at + i] = add_with_carry(a[at + i], b[at + i], &carry);
    return carry;
}

limb limbs_sub(limb *out, const limb *a, const limb *b, size_t n) {
    limb borrow = 0;
    size_t at = 0;
#pragma GCC unroll 1
    for (; at < n % BLOCK; at++)
        out[at] = sub_with_borrow(a[at], b[at], &borrow);
    for (; at < n; at += BLOCK)
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK; i++)
            out[at + i] = sub_with_borrow(a[at + i], b[at + i], &borrow);
    return borrow;
}

limb limbs_add_limb(limb *out, const limb *a, size_t n, limb b) {
    for (size_t i = 0; i < n; i++) {
        double_limb sum = (double_limb)a[i] + b;
        out[i] = (limb)sum;
        b = (limb)(sum >> LIMB_BITS);
    }
    return b;
}

limb limbs_sub_limb(limb *out, const limb *a, size_t n, limb b) {
    for (size_t i = 0; i < n; i++) {
        double_limb difference = (double_limb)a[i] - b;
        out[i] = (limb)difference;
        b = (limb)(difference >> LIMB_BITS) & 1;
    }
    return b;
}

limb limbs_mul_limb(limb *out, const limb *a, size_t n, limb b) {
    limb carry = 0;
    for (size_t i = 0; i < n; i++) {
        double_limb product = (double_limb)a[i] * b + carry;
        out[i] = (limb)product;
        carry = (limb)(product >> LIMB_BITS);
    }
    return carry;
}

/* out = flip ^ ((flip ^ out) + a * b). With `flip` all ones that subtracts the product. */
static inline __attribute__((always_inline)) limb accumulate(limb *out, const limb *a, size_t n,
                                                             limb b, limb flip) {
    limb high = 0;
    size_t at = 0;
#pragma GCC unroll 1
    for (; at < n % BLOCK; at++) {
        double_limb sum = (double_limb)a[at] * b + (out[at] ^ flip) + high;
        out[at] = (limb)sum ^ flip;
        high = (limb)(sum >> LIMB_BITS);
    }
    for (; at < n; at += BLOCK) {
        limb low[BLOCK], carry = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK; i++) {
            double_limb product = (double_limb)a[at + i] * b;
            low[i] = add_with_carry((limb)product, high, &carry);
            high = (limb)(product >> LIMB_BITS);
        }
        high = add_with_carry(high, 0, &carry);
        carry = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK; i++)
            out[at + i] = add_with_carry(out[at + i] ^ flip, low[i], &carry) ^ flip;
        high = add_with_carry(high, 0, &carry);
    }
    return high;
}

limb limbs_addmul(limb *out, const limb *a, size_t n, limb b) {
    return accumulate(out, a, n, b, 0);
}

limb limbs_submul(limb *out, const limb *a, size_t n, limb b) {
    return accumulate(out, a, n, b, UINT64_MAX);
}

void limbs_mul(limb *out, const limb *a, size_t a_limbs, const limb *b, size_t b_limbs) {
    limbs_clear(out, a_limbs);
    for (size_t i = 0; i < b_limbs; i++)
        out[a_limbs + i] = limbs_addmul(out + i, a, a_limbs, b[i]);
}

void limbs_sqr(limb *out, const limb *a, size_t n) {
    limbs_clear(out, n);
    for (size_t i = 0; i < n; i++)
        out[n + i] = limbs_addmul(out + 2 * i + 1, a + i + 1, n - i - 1, a[i]);
    limbs_shift_left(out, out, 2 * n, 1);
    limb carry = 0;
    for (size_t i = 0; i < n; i++) {
        double_limb low = (double_limb)a[i] * a[i] + out[2 * i] + carry;
        double_limb high = (low >> LIMB_BITS) + out[2 * i + 1];
        out[2 * i] = (limb)low;
        out[2 * i + 1] = (limb)high;
        carry = (limb)(high >> LIMB_BITS);
    }
}

/* Both shifts take two steps, because a shift by 64 is undefined. */

limb limbs_shift_left(limb *out, const limb *a, size_t n, unsigned shift) {
    limb carry = 0;
    for (size_t i = 0; i < n; i++) {
        limb x = a[i];
        out[i] = x << shift | carry;
        carry = x >> 1 >> (LIMB_BITS - 1 - shift);
    }
    return carry;
}

void limbs_shift_right(limb *out, const limb *a, size_t n, unsigned shift) {
    limb carry = 0;
    for (size_t i = n; i-- > 0;) {
        limb x = a[i];
        out[i] = x >> shift | carry;
        carry = x << 1 << (LIMB_BITS - 1 - shift);
    }
}

int limbs_compare(const limb *a, const limb *b, size_t n) {
    while (n-- > 0)
        if (a[n] != b[n])
            return a[n] < b[n] ? -1 : 1;
    return 0;
}

size_t limbs_length(const limb *a, size_t n) {
    while (n > 0 && a[n - 1] == 0)
        n--;
    return n;
}

size_t limbs_bits(const limb *a, size_t n) {
    n = limbs_length(a, n);
    return n == 0 ? 0 : n * LIMB_BITS - (size_t)__builtin_clzll(a[n - 1]);
}
