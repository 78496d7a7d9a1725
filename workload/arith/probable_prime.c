#include "arith/probable_prime.h"

/* A square has no Lucas parameter. Any other number has one within the first few. */
#define LAST_LUCAS_PARAMETER 60000
/* The bits of an exponent whose value is always a shift within one limb. */
#define SHIFT_WINDOW 6

static size_t trailing_zeros(const limb *x) {
    size_t zeros = 0;
    while (!limbs_bit(x, zeros))
        zeros++;
    return zeros;
}

static bool equal(const modulus *m, const limb *a, const limb *b) {
    return limbs_compare(a, b, m->limbs) == 0;
}

/* x = the residue of 2^(exponent >> skipped), for an exponent as long as m. Multiplying by a power
 * of two is a shift and one step of long division, so little but the squarings takes time. */
static void power_of_two(const modulus *m, limb *x, const limb *exponent, size_t skipped) {
    size_t n = m->limbs;
    limb storage[MAX_MODULUS_LIMBS], wide[MAX_MODULUS_LIMBS + 1];
    divisor by;
    divisor_prepare(&by, storage, m->value, n);
    /* The divisor is a multiple of m. That is enough for a loose residue, which needs no scaling.
     */
    unsigned scale = m->engine->reduction->loose ? 0 : by.shift;
    limbs_copy(x, m->one, n);
    for (size_t bit = skipped + round_up(m->bits - skipped, SHIFT_WINDOW); bit > skipped;) {
        bit -= SHIFT_WINDOW;
        m->square(m, x, x, SHIFT_WINDOW);
        wide[n] =
            limbs_shift_left(wide, x, n, (unsigned)limbs_extract(exponent, n, bit, SHIFT_WINDOW));
        limbs_shift_left(wide, wide, n + 1, scale);
        divisor_reduce(&by, NULL, wide, 1);
        limbs_shift_right(x, wide, n, scale);
    }
    residue_mul(m, x, x, m->one);
}

bool is_strong_probable_prime(const modulus *m) {
    size_t n = m->limbs;
    limb even[MAX_MODULUS_LIMBS], minus_one[MAX_MODULUS_LIMBS], x[MAX_MODULUS_LIMBS];
    limbs_sub_limb(even, m->value, n, 1);
    limbs_sub(minus_one, m->value, m->one, n);
    size_t zeros = trailing_zeros(even);

    power_of_two(m, x, even, zeros);
    if (equal(m, x, m->one))
        return true;
    for (; zeros > 0; zeros--) {
        if (equal(m, x, minus_one))
            return true;
        residue_sqr(m, x, x);
    }
    return false;
}

/* The Jacobi symbol (a/m), for a above 0. */
static int jacobi(limb a, const modulus *m) {
    int sign = 1;
    limb b = m->value[0];
    for (bool first = true; a != 0; first = false) {
        for (; a % 2 == 0; a /= 2)
            if (b % 8 == 3 || b % 8 == 5)
                sign = -sign;
        if (a % 4 == 3 && b % 4 == 3)
            sign = -sign;
        limb rest = first ? limbs_divide_limb(NULL, m->value, m->limbs, a) : b % a;
        b = a;
        a = rest;
    }
    return b == 1 ? sign : 0;
}

/* The least P from 3 up for which P^2 - 4 is not a square modulo m; 0 if m is composite. */
static limb lucas_parameter(const modulus *m) {
    for (limb p = 3; p <= LAST_LUCAS_PARAMETER; p++) {
        int symbol = jacobi(p * p - 4, m);
        if (symbol != 1)
            return symbol < 0 ? p : 0;
    }
    return 0;
}

bool is_lucas_probable_prime(const modulus *m) {
    size_t n = m->limbs;
    limb parameter = lucas_parameter(m);
    if (parameter == 0)
        return false;
    limb p[MAX_MODULUS_LIMBS], two[MAX_MODULUS_LIMBS], v[2][MAX_MODULUS_LIMBS];
    limb even[MAX_MODULUS_LIMBS + 1];
    even[n] = limbs_add_limb(even, m->value, n, 1);
    size_t zeros = trailing_zeros(even);
    residue_from(m, p, &parameter, 1);
    residue_add(m, two, m->one, m->one);

    /* A ladder on V(k) and V(k + 1), up to the odd part of m + 1. */
    limbs_copy(v[0], two, n);
    limbs_copy(v[1], p, n);
    for (size_t bit = limbs_bits(even, n + 1); bit-- > zeros;) {
        limb *doubled = v[limbs_bit(even, bit)], *other = v[!limbs_bit(even, bit)];
        residue_mul(m, other, v[0], v[1]);
        residue_sub(m, other, other, p);
        residue_sqr(m, doubled, doubled);
        residue_sub(m, doubled, doubled, two);
    }

    /* U(k) = 0 and V(k) = 2 or -2 just when the pair is (2, P) or its negative. */
    if (equal(m, v[0], two) && equal(m, v[1], p))
        return true;
    residue_add(m, even, v[0], two);
    residue_add(m, v[1], v[1], p);
    if (limbs_length(even, n) == 0 && limbs_length(v[1], n) == 0)
        return true;
    for (; zeros > 1; zeros--) {
        if (limbs_length(v[0], n) == 0)
            return true;
        residue_sqr(m, v[0], v[0]);
        residue_sub(m, v[0], v[0], two);
    }
    return false;
}
