#include "arith/lanes.h"

#include "arith/x86_64/adx.h"
#include "arith/x86_64/avx2.h"

/* value, fold, one, the result, two bases, and the two halves of a product. */
#define OWN_ELEMENTS 8

/* The longest digits with which a column, of two products for each digit, fits in 64 bits. */
static unsigned choose_digit_bits(size_t bits, size_t *digits) {
    for (unsigned digit_bits = 30;; digit_bits--) {
        *digits = (bits + HEADROOM_BITS + digit_bits - 1) / digit_bits;
        if (*digits < 2)
            *digits = 2; /* the reduction has a strip and a last row */
        if (2 * *digits < (size_t)1 << (LIMB_BITS - 2 * digit_bits))
            return digit_bits;
    }
}

/* An even number of vectors, so that an element can be packed. */
static size_t element_words(size_t digits) {
    return round_up(digits, 2) * LANES;
}

size_t lanes_scratch_words(size_t largest_modulus_limbs) {
    size_t digits;
    choose_digit_bits(largest_modulus_limbs * LIMB_BITS, &digits);
    return (OWN_ELEMENTS + RING_SCRATCH_ELEMENTS) * element_words(digits);
}

static void to_digits(const lane_modulus *lane, uint32_t *out, const limb *x, size_t limbs,
                      size_t first_digit) {
    for (size_t i = 0; i < lane->digits; i++)
        out[i] = (uint32_t)limbs_extract(x, limbs, (first_digit + i) * lane->digit_bits,
                                         lane->digit_bits);
}

void lanes_prepare(modulus *m) {
    lane_modulus *lane = &m->lane;
    size_t n = m->limbs;
    lane->digit_bits = choose_digit_bits(m->bits, &lane->digits);
    to_digits(lane, lane->value, m->value, n, 0);

    limb x[MAX_MODULUS_LIMBS + 1], mask = ((limb)1 << lane->digit_bits) - 1;
    x[n] = limbs_mul_limb(x, m->value, n, m->negated_inverse & mask);
    limbs_add_limb(x, x, n + 1, 1);
    to_digits(lane, lane->fold, x, n + 1, 1);

    size_t radix_bits = lane->digits * lane->digit_bits;
    limbs_clear(x, n + 1);
    x[radix_bits / LIMB_BITS] = (limb)1 << radix_bits % LIMB_BITS;
    residue_from(m, lane->radix, x, n + 1);
    residue_to(m, x, lane->radix);
    to_digits(lane, lane->one, x, n, 0);
}

bool lanes_alike(const power *a, const power *b) {
    return a->m->lane.digits == b->m->lane.digits &&
           a->m->lane.digit_bits == b->m->lane.digit_bits && a->secret == b->secret &&
           a->exponent_bits == b->exponent_bits && power_bases(a) == power_bases(b);
}

#ifdef __x86_64__

static void put_in_lane(limb *element, size_t lane, const uint32_t *digit, size_t digits) {
    for (size_t i = 0; i < digits; i++)
        element[i * LANES + lane] = digit[i];
}

static void enter(limb *element, size_t lane, const power *job, size_t which) {
    const modulus *m = job->m;
    limb x[MAX_MODULUS_LIMBS];
    const limb *base = job->base[which];
    if (job->base_limbs != m->limbs) {
        residue_from(m, x, base, job->base_limbs);
        residue_to(m, x, x);
        base = x;
    }
    m->multiply(m, x, base, m->lane.radix);
    for (size_t i = 0; i < m->lane.digits; i++)
        element[i * LANES + lane] =
            limbs_extract(x, m->limbs, i * m->lane.digit_bits, m->lane.digit_bits);
}

/* For a number of at most 2m. */
static void leave(const limb *element, size_t lane, const power *job) {
    const modulus *m = job->m;
    size_t n = m->limbs, filled = 0, at = 0;
    limb x[MAX_MODULUS_LIMBS + 2], word = 0;
    x[n] = 0;
    for (size_t i = 0; i < m->lane.digits; i++) {
        limb digit = element[i * LANES + lane];
        x[at] = word |= digit << filled;
        filled += m->lane.digit_bits;
        if (filled >= LIMB_BITS) {
            filled -= LIMB_BITS;
            x[++at] = word = digit >> (m->lane.digit_bits - filled);
        }
    }
    modulus_subtract_once(m, x, x[n]);
    modulus_subtract_once(m, x, 0);
    limbs_copy(job->out, x, n);
}

static bool share_public_exponents(const power *const jobs[], size_t count) {
    if (jobs[0]->secret)
        return false;
    for (size_t i = 1; i < count; i++)
        for (size_t which = 0; which < power_bases(jobs[0]); which++)
            if (limbs_compare(jobs[0]->exponent[which], jobs[i]->exponent[which],
                              power_exponent_limbs(jobs[0])))
                return false;
    return true;
}

/* A rough count of cycles on each side. A run costs the same however many lanes are in use. */
static bool lanes_win(const power *job, size_t count, bool fixed_windows_for_public) {
    size_t n = job->m->limbs, digits = job->m->lane.digits, steps = job->exponent_bits;
    size_t scalar_step = (adx_kernels_for(n) ? 5 : 10) * n * n / 2 + 30;
    size_t lane_step = digits * digits + 4 * digits + 30;
    size_t lane_steps = (fixed_windows_for_public ? steps * 3 / 2 : steps) + 1;
    size_t conversion = power_bases(job) * scalar_step + 20 * digits;
    return lane_steps * lane_step + count * conversion < count * (steps + 1) * scalar_step;
}

bool lanes_powers(limb *scratch, const power *const jobs[], size_t count) {
    bool sliding = share_public_exponents(jobs, count);
    if (!lanes_win(jobs[0], count, !sliding && !jobs[0]->secret))
        return false;
    size_t digits = jobs[0]->m->lane.digits, words = element_words(digits);
    unsigned digit_bits = jobs[0]->m->lane.digit_bits;
    limb *one = scratch, *result = one + words, *base = result + words;
    lane_constants constants;
    lane_moduli moduli = {.digits = digits,
                          .product = plan_strips(digits),
                          .reduction = plan_strips(digits - 1),
                          .value = base + 2 * words,
                          .fold = base + 3 * words,
                          .wide = base + 4 * words,
                          .constants = &constants};
    /* Packing merges an odd element's spare vector into a real one, so it must be 0. */
    for (size_t element = 0; element <= OWN_ELEMENTS; element++)
        limbs_clear(scratch + (element + 1) * words - LANES, LANES);

    const power *in_lane[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const power *job = in_lane[lane] = jobs[lane < count ? lane : 0];
        constants.mask[lane] = ((limb)1 << digit_bits) - 1;
        constants.digit_bits[lane] = digit_bits;
        constants.negated_inverse[lane] = job->m->negated_inverse;
        put_in_lane(moduli.value, lane, job->m->lane.value, digits);
        put_in_lane(moduli.fold, lane, job->m->lane.fold, digits);
        put_in_lane(one, lane, job->m->lane.one, digits);
        for (size_t which = 0; which < power_bases(job); which++)
            if (lane < count)
                enter(base + which * words, lane, job, which);
            else
                put_in_lane(base + which * words, lane, job->m->lane.one, digits);
    }

    ring r = {.context = &moduli,
              .multiply = avx2_multiply,
              .square = avx2_square,
              .select = select_avx2,
              .pack = avx2_pack,
              .unpack = avx2_unpack,
              .one = one,
              .words = words,
              .lanes = LANES,
              .entries_per_multiply = 3 * digits + 16};
    if (sliding)
        power_by_sliding_windows(&r, result, base, jobs[0], scratch + OWN_ELEMENTS * words);
    else
        power_by_fixed_windows(&r, result, base, in_lane, scratch + OWN_ELEMENTS * words);

    /* A multiplication by the plain number 1 divides by L. */
    limbs_clear(base, words);
    for (size_t lane = 0; lane < LANES; lane++)
        base[lane] = 1;
    avx2_multiply(&moduli, result, result, base);
    for (size_t lane = 0; lane < count; lane++)
        leave(result, lane, jobs[lane]);
    return true;
}

#else

bool lanes_powers(limb *scratch, const power *const jobs[], size_t count) {
    (void)scratch, (void)jobs, (void)count;
    return false;
}

#endif
