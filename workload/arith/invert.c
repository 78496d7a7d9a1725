/* Constant-time inversion by the division steps of Bernstein and Yang ("safegcd").
 *
 * f starts as m and g as a. Each step halves g, and once g is 0, f is plus or minus the gcd. The
 * steps are worked out on the low limbs alone, a batch at a time, and then applied to the whole
 * numbers as one matrix. d and e follow f and g modulo m, so d ends as plus or minus the inverse.
 * Numbers are held in digits of 60 bits; the top digit carries the sign. */
#include "arith/modulus.h"

#define DIGIT_BITS 60
#define DIGIT_MASK ((INT64_C(1) << DIGIT_BITS) - 1)
#define MAX_DIGITS (MAX_MODULUS_BITS / DIGIT_BITS + 2)
#define HALF_BATCH (DIGIT_BITS / 2)

typedef __int128 wide_digit;

/* Takes (f, g) to (u f + v g, q f + r g), before the halvings. */
typedef struct {
    int64_t u, v, q, r;
} transition;

/* Enough steps for any pair of numbers of this length, when delta starts at one half. The bound is
 * from genproofhd.md in https://github.com/sipa/safegcd-bounds. */
static size_t steps_needed(size_t bits) {
    return (45907 * bits + 30179) / 19929;
}

static int64_t sign_mask(int64_t x) {
    return (int64_t)limb_mask((limb)x >> (LIMB_BITS - 1));
}

/* Half a batch, so that each row of the matrix fits in one register. zeta is -(delta + 1/2). */
static inline transition take_half_batch(int64_t *zeta, limb *low_f, limb *low_g) {
    limb f = *low_f, g = *low_g, f_row = 1, g_row = (limb)1 << 32;
    int64_t z = *zeta;
    for (int step = 0; step < HALF_BATCH; step++) {
        limb positive = (limb)sign_mask(z), odd = limb_mask(g & 1), swap = positive & odd;
        limb next_g = g + (((f ^ positive) - positive) & odd);
        limb next_row = g_row + (((f_row ^ positive) - positive) & odd);
        f ^= (f ^ g) & swap;
        f_row = (f_row ^ ((f_row ^ g_row) & swap)) << 1;
        g = next_g >> 1;
        g_row = next_row;
        z = (z ^ (int64_t)swap) - 1;
    }
    *zeta = z;
    *low_f = f;
    *low_g = g;
    int64_t u = (int32_t)f_row, q = (int32_t)g_row;
    return (transition){u, ((int64_t)f_row - u) >> 32, q, ((int64_t)g_row - q) >> 32};
}

static transition take_batch(int64_t *zeta, limb f, limb g) {
    transition a = take_half_batch(zeta, &f, &g), b = take_half_batch(zeta, &f, &g);
    return (transition){b.u * a.u + b.v * a.q, b.u * a.v + b.v * a.r, b.q * a.u + b.r * a.q,
                        b.q * a.v + b.r * a.r};
}

static void apply_exactly(transition t, int64_t *f, int64_t *g, size_t digits) {
    wide_digit x = ((wide_digit)t.u * f[0] + (wide_digit)t.v * g[0]) >> DIGIT_BITS;
    wide_digit y = ((wide_digit)t.q * f[0] + (wide_digit)t.r * g[0]) >> DIGIT_BITS;
    for (size_t i = 1; i < digits; i++, x >>= DIGIT_BITS, y >>= DIGIT_BITS) {
        x += (wide_digit)t.u * f[i] + (wide_digit)t.v * g[i];
        y += (wide_digit)t.q * f[i] + (wide_digit)t.r * g[i];
        f[i - 1] = (int64_t)x & DIGIT_MASK;
        g[i - 1] = (int64_t)y & DIGIT_MASK;
    }
    f[digits - 1] = (int64_t)x;
    g[digits - 1] = (int64_t)y;
}

/* The multiple of m that makes x d + y e divisible by 2^60, and keeps it between -2m and m. */
static int64_t multiple_to_add(int64_t x, int64_t y, const int64_t *d, const int64_t *e,
                               size_t digits, limb inverse) {
    int64_t lift = (x & sign_mask(d[digits - 1])) + (y & sign_mask(e[digits - 1]));
    limb low = (limb)x * (limb)d[0] + (limb)y * (limb)e[0];
    return lift - (int64_t)((inverse * low + (limb)lift) & DIGIT_MASK);
}

static void apply_modulo(transition t, int64_t *d, int64_t *e, const int64_t *m, size_t digits,
                         limb inverse) {
    int64_t md = multiple_to_add(t.u, t.v, d, e, digits, inverse);
    int64_t me = multiple_to_add(t.q, t.r, d, e, digits, inverse);
    wide_digit x = 0, y = 0;
    for (size_t i = 0; i < digits; i++, x >>= DIGIT_BITS, y >>= DIGIT_BITS) {
        x += (wide_digit)t.u * d[i] + (wide_digit)t.v * e[i] + (wide_digit)md * m[i];
        y += (wide_digit)t.q * d[i] + (wide_digit)t.r * e[i] + (wide_digit)me * m[i];
        if (i > 0) {
            d[i - 1] = (int64_t)x & DIGIT_MASK;
            e[i - 1] = (int64_t)y & DIGIT_MASK;
        }
    }
    d[digits - 1] = (int64_t)x;
    e[digits - 1] = (int64_t)y;
}

/* x = (x, negated under the mask `negate`) + (m, under the mask `add`). */
static void adjust(int64_t *x, int64_t negate, const int64_t *m, int64_t add, size_t digits) {
    int64_t carry = 0;
    for (size_t i = 0; i < digits; i++, carry >>= DIGIT_BITS) {
        carry += (x[i] ^ negate) - negate + (m[i] & add);
        x[i] = i + 1 < digits ? carry & DIGIT_MASK : carry;
    }
}

static void to_digits(int64_t *out, size_t digits, const limb *x, size_t limbs) {
    for (size_t i = 0; i < digits; i++)
        out[i] = (int64_t)limbs_extract(x, limbs, i * DIGIT_BITS, DIGIT_BITS);
}

bool residue_invert(const modulus *m, limb *out, const limb *a) {
    size_t n = m->limbs, digits = n * LIMB_BITS / DIGIT_BITS + 1;
    int64_t value[MAX_DIGITS], f[MAX_DIGITS], g[MAX_DIGITS], d[MAX_DIGITS], e[MAX_DIGITS];
    to_digits(value, digits, m->value, n);
    to_digits(f, digits, m->value, n);
    to_digits(g, digits, a, n);
    to_digits(d, digits, a, 0);
    /* The result is e / a, and R^2 / (x R) is the residue of 1/x. */
    to_digits(e, digits, m->radix_power[0], n);

    int64_t zeta = -1;
    for (size_t steps = 0; steps < steps_needed(m->bits); steps += DIGIT_BITS) {
        transition t = take_batch(&zeta, (limb)f[0], (limb)g[0]);
        apply_exactly(t, f, g, digits);
        apply_modulo(t, d, e, value, digits, 0 - m->negated_inverse);
    }

    int64_t negative = sign_mask(f[digits - 1]);
    adjust(f, negative, value, 0, digits);
    adjust(d, 0, value, sign_mask(d[digits - 1]), digits);
    adjust(d, negative, value, 0, digits);
    adjust(d, 0, value, sign_mask(d[digits - 1]), digits);

    limb unlike_one = (limb)f[0] ^ 1;
    for (size_t i = 1; i < digits; i++)
        unlike_one |= (limb)f[i];
    limb invertible = limb_zero_mask(unlike_one);
    for (size_t i = 0; i < n; i++) {
        size_t at = i * LIMB_BITS / DIGIT_BITS, shift = i * LIMB_BITS % DIGIT_BITS;
        out[i] = ((limb)d[at] >> shift | (limb)d[at + 1] << (DIGIT_BITS - shift)) & invertible;
    }
    return invertible & 1;
}
